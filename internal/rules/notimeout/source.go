package notimeout

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/analysis"
)

// Unbounded reports whether the wait has no deadline, and how that is known.
// file is the source of w.At; without it, only the functions that can have no deadline tell.
func (w Wait) Unbounded(pkgs []*packages.Package, file string) (reason string, ok bool) {
	program := analysis.NewProgram(pkgs, os.ReadFile)
	src := source(program.Packages())
	name := strings.TrimPrefix(w.callee, "net/")
	switch {
	case w.calls("ListenAndServe", "ListenAndServeTLS", "Serve", "ServeTLS"):
		return name + " makes a server with no timeouts", true
	case w.calls("Get", "Head", "Post", "PostForm"):
		return name + " uses http.DefaultClient, which has no Timeout", !src.changesDefaults()
	}
	pkg, nodes := program.OnLine(file, w.At.Line)
	if w.kind == connRead {
		return "nothing in the package sets a deadline on a connection",
			pkg != nil && !source{pkg}.mentions("SetDeadline", "SetReadDeadline", "AfterFunc")
	}
	callee := strings.NewReplacer("(*", "", ")", "").Replace(w.callee)
	i := slices.IndexFunc(nodes, func(n ast.Node) bool { return pkg.Called(n) == callee })
	if i < 0 {
		return "", false
	}
	call, _ := pkg.Call(nodes[i])
	receiver := variableOf(pkg, analysis.Operand(call, analysis.Receiver))
	switch {
	case w.kind == newClient:
		return "the http.Server has neither ReadHeaderTimeout nor ReadTimeout", src.lacks(receiver, "ReadHeaderTimeout", "ReadTimeout")
	case w.kind == idleClient:
		return "the http.Server has neither IdleTimeout nor ReadTimeout", src.lacks(receiver, "IdleTimeout", "ReadTimeout")
	case w.calls("(*Client).Do") && src.mayExpire(pkg, cmp.Or[ast.Node](pkg.Func(call), call)):
		return "", false
	case receiver != nil && analysis.Name(receiver) == "net/http.DefaultClient":
		return "http.DefaultClient has no Timeout, and the request has no deadline", !src.changesDefaults()
	}
	return "the http.Client has no Timeout, and the request has no deadline",
		src.lacks(receiver, "Timeout") && !src.mentions("ResponseHeaderTimeout")
}

type source []*analysis.Package

// named lists the places where any of the names is written in p.
func named(p *analysis.Package, names ...string) (ids []*ast.Ident) {
	for _, name := range names {
		ids = append(ids, p.Named(name, analysis.Span{To: token.Pos(p.Fset.Base())})...)
	}
	return ids
}

func (s source) mentions(names ...string) bool {
	return slices.ContainsFunc(s, func(p *analysis.Package) bool { return len(named(p, names...)) > 0 })
}

// mayExpire reports whether the request that fn sends could have a deadline.
func (s source) mayExpire(pkg *analysis.Package, fn ast.Node) bool {
	if pkg.HasName(fn, "NewRequest") && !slices.ContainsFunc([]string{"NewRequestWithContext", "WithContext", "Clone"}, func(name string) bool { return pkg.HasName(fn, name) }) {
		return false
	}
	// The context may come from a caller, which is out of sight unless this is the whole program.
	whole := slices.ContainsFunc(s, func(p *analysis.Package) bool { return p.Pkg.Name() == "main" })
	return !whole || s.mentions("WithTimeout", "WithDeadline", "WithTimeoutCause", "WithDeadlineCause", "TimeoutHandler", "AfterFunc", "Timeout")
}

func (s source) changesDefaults() bool {
	return slices.ContainsFunc(s, func(p *analysis.Package) bool {
		return slices.ContainsFunc(named(p, "DefaultClient", "DefaultTransport"), func(id *ast.Ident) bool {
			stmt := analysis.Enclosing[*ast.AssignStmt](p, id)
			return stmt != nil && id.Pos() < stmt.TokPos
		})
	})
}

// variableOf returns the variable or the field that e names, or nil.
func variableOf(p *analysis.Package, e ast.Expr) *types.Var {
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		field, _ := p.TypesInfo.Uses[sel.Sel].(*types.Var)
		return field
	}
	return p.Var(e)
}

// lacks reports whether a variable or field is only ever given literals without the fields, and never has one set.
func (s source) lacks(v *types.Var, fields ...string) bool {
	// A parameter's value comes from its callers.
	if v == nil || v.Kind() == types.ParamVar || v.Kind() == types.RecvVar {
		return false
	}
	given, declared := !analysis.Is[*types.Pointer](v.Type().Underlying()), false
	for _, p := range s {
		mentions := p.Uses(v)
		if def := p.Def(v); def != nil {
			mentions, declared = append(slices.Clip(mentions), def), true
		}
		for _, id := range mentions {
			if sel, ok := p.Parent(p.Whole(id)).(*ast.SelectorExpr); ok && slices.Contains(fields, sel.Sel.Name) && p.Assigned(sel) {
				return false
			}
			value := p.Given(p.Whole(id))
			if value != nil && !literalWithout(value, fields) {
				return false
			}
			given = given || value != nil
		}
	}
	return given && declared
}

func literalWithout(value ast.Expr, fields []string) bool {
	switch v := value.(type) {
	case *ast.UnaryExpr:
		return literalWithout(v.X, fields)
	case *ast.CallExpr:
		return types.ExprString(v.Fun) == "new"
	case *ast.SelectorExpr:
		return v.Sel.Name == "DefaultClient"
	case *ast.CompositeLit:
		return !slices.ContainsFunc(v.Elts, func(element ast.Expr) bool {
			pair, keyed := element.(*ast.KeyValueExpr)
			return !keyed || slices.Contains(fields, types.ExprString(pair.Key))
		})
	}
	return false
}
