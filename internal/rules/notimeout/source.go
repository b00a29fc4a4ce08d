package notimeout

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/pitstop/pitstop/internal/analysis"
)

// Unbounded reports whether the wait has no deadline, and how that is known.
// file is the source of w.At; without it, only the functions that can have no deadline tell.
func (w Wait) Unbounded(pkgs []*packages.Package, file string) (reason string, ok bool) {
	src := source(pkgs)
	name := strings.TrimPrefix(w.callee, "net/")
	switch {
	case w.calls("ListenAndServe", "ListenAndServeTLS", "Serve", "ServeTLS"):
		return name + " makes a server with no timeouts", true
	case w.calls("Get", "Head", "Post", "PostForm"):
		return name + " uses http.DefaultClient, which has no Timeout", !src.changesDefaults()
	}
	pkg, fn, call := src.callAt(file, w.At.Line, w.callee)
	if w.kind == connRead {
		return "nothing in the package sets a deadline on a connection",
			pkg != nil && !source{pkg}.mentions(nil, "SetDeadline", "SetReadDeadline", "AfterFunc")
	}
	if call == nil {
		return "", false
	}
	receiver := objectOf(pkg.TypesInfo, analysis.Operand(call, analysis.Receiver))
	switch {
	case w.kind == newClient:
		return "the http.Server has neither ReadHeaderTimeout nor ReadTimeout", src.lacks(receiver, "ReadHeaderTimeout", "ReadTimeout")
	case w.kind == idleClient:
		return "the http.Server has neither IdleTimeout nor ReadTimeout", src.lacks(receiver, "IdleTimeout", "ReadTimeout")
	case w.calls("(*Client).Do") && src.mayExpire(pkg, fn):
		return "", false
	case receiver != nil && receiver.Name() == "DefaultClient" && receiver.Pkg().Path() == "net/http":
		return "http.DefaultClient has no Timeout, and the request has no deadline", !src.changesDefaults()
	}
	return "the http.Client has no Timeout, and the request has no deadline",
		src.lacks(receiver, "Timeout") && !src.mentions(nil, "ResponseHeaderTimeout")
}

type source []*packages.Package

func (s source) nodes() iter.Seq2[*packages.Package, ast.Node] {
	return func(yield func(*packages.Package, ast.Node) bool) {
		for _, pkg := range s {
			for _, file := range pkg.Syntax {
				for n := range ast.Preorder(file) {
					if !yield(pkg, n) {
						return
					}
				}
			}
		}
	}
}

// callAt finds the innermost function around a line, and in it the call of the method that a stack names.
func (s source) callAt(file string, line int, callee string) (pkg *packages.Package, fn ast.Node, call *ast.CallExpr) {
	callee = strings.NewReplacer("(*", "", ")", "").Replace(callee)
	for p, n := range s.nodes() {
		start := p.Fset.Position(n.Pos())
		if start.Filename != file || start.Line > line || p.Fset.Position(n.End()).Line < line {
			continue
		}
		switch n := n.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			pkg, fn = p, n
		case *ast.CallExpr:
			if pkg != nil && analysis.Name(typeutil.StaticCallee(p.TypesInfo, n)) == callee {
				call = n
			}
		}
	}
	return pkg, fn, call
}

// mentions reports whether one of the names stands in a node, or anywhere if that is nil.
func (s source) mentions(within ast.Node, names ...string) bool {
	for _, n := range s.nodes() {
		if id, ok := n.(*ast.Ident); ok && slices.Contains(names, id.Name) && (within == nil || analysis.Within(id, within)) {
			return true
		}
	}
	return false
}

// mayExpire reports whether the request that fn sends could have a deadline.
func (s source) mayExpire(pkg *packages.Package, fn ast.Node) bool {
	here := source{pkg}
	if here.mentions(fn, "NewRequest") && !here.mentions(fn, "NewRequestWithContext", "WithContext", "Clone") {
		return false
	}
	// The context may come from a caller, which is out of sight unless this is the whole program.
	whole := slices.ContainsFunc(s, func(p *packages.Package) bool { return p.Name == "main" })
	return !whole || s.mentions(nil, "WithTimeout", "WithDeadline", "WithTimeoutCause", "WithDeadlineCause", "TimeoutHandler", "AfterFunc", "Timeout")
}

func (s source) changesDefaults() bool {
	for _, n := range s.nodes() {
		if assign, ok := n.(*ast.AssignStmt); ok {
			if target := types.ExprString(assign.Lhs[0]); strings.Contains(target, ".DefaultClient") || strings.Contains(target, ".DefaultTransport") {
				return true
			}
		}
	}
	return false
}

func objectOf(info *types.Info, e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return info.ObjectOf(e)
	case *ast.SelectorExpr:
		return info.ObjectOf(e.Sel)
	}
	return nil
}

// lacks reports whether a variable or field is only ever given literals without the fields, and never has one set.
func (s source) lacks(v types.Object, fields ...string) bool {
	if v == nil {
		return false
	}
	_, isPointer := v.Type().Underlying().(*types.Pointer)
	variable, _ := v.(*types.Var)
	// A parameter's value comes from its callers.
	if variable == nil || variable.Kind() == types.ParamVar || variable.Kind() == types.RecvVar {
		return false
	}
	given := !isPointer
	for pkg, n := range s.nodes() {
		for target, value := range assignments(n) {
			if sel, ok := target.(*ast.SelectorExpr); ok && slices.Contains(fields, sel.Sel.Name) && objectOf(pkg.TypesInfo, sel.X) == v {
				return false
			}
			if objectOf(pkg.TypesInfo, target) == v {
				if !literalWithout(value, fields) {
					return false
				}
				given = true
			}
		}
	}
	return given && slices.ContainsFunc(s, func(p *packages.Package) bool { return p.Types == v.Pkg() })
}

// assignments yields what n assigns to, with the value or nil where that is one of several results.
func assignments(n ast.Node) iter.Seq2[ast.Expr, ast.Expr] {
	var targets, values []ast.Expr
	switch n := n.(type) {
	case *ast.AssignStmt:
		targets, values = n.Lhs, n.Rhs
	case *ast.KeyValueExpr:
		targets, values = []ast.Expr{n.Key}, []ast.Expr{n.Value}
	case *ast.ValueSpec:
		for _, name := range n.Names {
			if values = n.Values; values != nil {
				targets = append(targets, name)
			}
		}
	}
	if len(values) != len(targets) {
		values = make([]ast.Expr, len(targets))
	}
	return func(yield func(target, value ast.Expr) bool) {
		for i := range targets {
			if !yield(targets[i], values[i]) {
				return
			}
		}
	}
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
