package twin

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// An appender is a function whose first result is a slice. Most results are a chain: a start
// such as nil, a literal, a make or another appender's result, and appends to that.
type appender struct {
	*function
	// starts are those of the chains that do not start with the variable that is built.
	starts []ast.Expr
	// copied are the other results, which the twin works out as before and then appends. An array
	// of its own can then stay on the stack. shares says that one of them may not be new memory.
	copied []ast.Expr
	shares bool
	// startsWithItself says that a chain starts with a call of the function itself.
	startsWithItself bool
	// trims are the results v[:n] of the variable that is built.
	trims []*ast.SliceExpr
	// reads are the mentions of that variable that look at its elements or its length.
	reads []*ast.Ident
	// cuts says that it drops its last elements, as a trailing comma.
	cuts bool
	// dst and offset name the twin's parameter and its length on entry, once they are chosen.
	dst, offset string
}

// appenderOf returns the function that n calls, if that is an appender.
func appenderOf(p *rule.Pass, n ast.Node) *appender {
	home, decl := p.HomeOfCall(n)
	if decl == nil {
		return nil
	}
	return analysis.Cached(home.Package, "appender", decl, func() *appender {
		fn := functionOf(home, decl, "append")
		if fn == nil || !analysis.Is[*types.Slice](fn.result().Type().Underlying()) {
			return nil
		}
		for _, built := range append(fn.candidates(), nil) {
			if a := (&appender{function: new(*fn)}); a.read(built) {
				return a
			}
		}
		return nil
	})
}

// addStart reports whether e gives new memory, or none.
func (a *appender) addStart(e ast.Expr, stmt ast.Node) bool {
	call, name := a.Call(e)
	lit, _ := e.(*ast.CompositeLit)
	switch from := a.Converted(e); {
	case a.isNil(e):
		a.starts = append(a.starts, e)
		return true
	case !types.AssignableTo(firstType(a.TypeOf(e)), a.result().Type()):
		return false
	case lit != nil:
		// In a call of append, an element needs its type, and can have no key.
		if slices.ContainsFunc(lit.Elts, needsLiteral) {
			return false
		}
	case from != nil:
		if !a.IsBasic(from, types.IsString) || !a.IsSliceOf(e, types.Byte) {
			return false
		}
	case name == "make":
		hasBoth := len(call.Args) == 3 && !a.HasValue(call.Args[1], "0")
		if hasBoth && !a.canDrop(call.Args[2]) {
			return false
		}
	case a.calleeOf(e) == nil:
		return false
	}
	a.starts = append(a.starts, e)
	a.allocates(stmt)
	return true
}

func needsLiteral(element ast.Expr) bool {
	lit, ok := element.(*ast.CompositeLit)
	return ok && lit.Type == nil || analysis.Is[*ast.KeyValueExpr](element)
}

func (a *appender) isNil(e ast.Expr) bool { return a.IsNil(e) || a.IsNil(a.Converted(e)) }

// canDrop reports whether nothing would miss a capacity.
func (a *appender) canDrop(room ast.Expr) bool {
	return a.Pure(room) && !a.MayPanic(room) && !a.Strands(room)
}

// calleeOf returns the appender whose result of the same type e is, or nil.
func (a *appender) calleeOf(e ast.Expr) *appender {
	call, _ := a.Call(e)
	if call == nil || !isDirect(a.Pass, call) || !types.Identical(firstType(a.TypeOf(e)), a.result().Type()) {
		return nil
	}
	if a.Callee(call) == a.obj {
		a.startsWithItself = true
		return a
	}
	return newOnly(appenderOf(a.Pass, call))
}

// newOnly returns a if all of its results are new memory, and otherwise nil.
func newOnly(a *appender) *appender {
	if a == nil || a.shares {
		return nil
	}
	return a
}

func firstType(t types.Type) types.Type {
	if results, ok := t.(*types.Tuple); ok && results.Len() > 0 {
		return results.At(0).Type()
	}
	return t
}

// readBuilt reports whether the variable only grows from a new start, and no other name comes to share its memory.
func (a *appender) readBuilt() bool {
	v := a.built
	if !analysis.IsLocal(v) || v.Name() == "_" || !types.Identical(v.Type(), a.result().Type()) {
		return false
	}
	switch init, nth := a.Init(v); {
	case v == a.result():
	case v.Kind() == types.ResultVar, nth != 0:
		return false
	case init == nil:
		if spec, ok := a.Parent(a.Def(v)).(*ast.ValueSpec); !ok || len(spec.Names) > 1 {
			return false
		}
	case !a.addStart(startOf(a.Pass, init), analysis.Enclosing[ast.Stmt](a, init)):
		return false
	}
	return !slices.ContainsFunc(a.Uses(v), func(id *ast.Ident) bool { return !a.staysInside(id) || !a.readMention(id) })
}

func (a *appender) readMention(id *ast.Ident) bool {
	if a.Assigned(id) {
		return a.readAssignment(id)
	}
	// A chain that starts here must end in the variable, or be the result.
	if trim, ok := a.Parent(id).(*ast.SliceExpr); ok && slices.Contains(a.trims, trim) && ast.Unparen(trim.X) == id {
		return true
	}
	whole := wholeChain(a.Pass, id)
	ret, _ := a.Parent(whole).(*ast.ReturnStmt)
	targets := a.Targets(whole)
	isResult := slices.Contains(a.returns, ret) && ast.Unparen(ret.Results[0]) == whole
	if isResult || len(targets) == 1 && a.Var(targets[0]) == a.built {
		a.cuts = a.cuts || analysis.Is[*ast.SliceExpr](a.Parent(id))
		return true
	}
	if cut, ok := a.Parent(a.Parent(a.Parent(id))).(*ast.SliceExpr); ok && dropsLast(a.Pass, cut) && a.Var(cut.X) == a.built {
		return true // it counts from the end, and so needs no offset
	}
	// Another result is built in the same memory, over what this mention would read.
	stmt := analysis.Enclosing[ast.Stmt](a, id)
	overwrites := func(e ast.Expr) bool { return analysis.Within(e, stmt) && !a.isNil(e) }
	if analysis.Is[*ast.ReturnStmt](stmt) && slices.ContainsFunc(slices.Concat(a.starts, a.copied), overwrites) {
		return false
	}
	if whole != ast.Expr(id) || a.Sets(id) {
		return false
	}
	if seesMoreThanElements(a.Pass, id) || a.UsageOfMention(id).Outlives() {
		return false
	}
	a.reads = append(a.reads, id)
	return true
}

// readAssignment accepts v = append(v, ...) and, as the first use of a named result, a new start.
func (a *appender) readAssignment(id *ast.Ident) bool {
	value := a.AssignedValue(id)
	if value == nil {
		return false
	}
	stmt := a.Parent(id)
	if a.Var(startOf(a.Pass, value)) == a.built {
		a.allocates(stmt)
		return true
	}
	isFirst := a.Uses(a.built)[0] == id && a.Loop(id) == nil && a.Func(id) == a.decl
	startsHere := a.StartsZero(a.built) && !a.Mentions(value, a.built)
	return isFirst && startsHere && a.addStart(startOf(a.Pass, value), stmt)
}

// seesMoreThanElements reports whether the use of a slice can tell its capacity, or nil from empty.
func seesMoreThanElements(p *rule.Pass, e ast.Expr) bool {
	if analysis.Is[*ast.BinaryExpr](p.Parent(e)) {
		return analysis.Is[*types.Slice](p.Under(e))
	}
	call, name := p.Call(p.Parent(e))
	if call == nil || !analysis.Is[*types.Slice](p.Under(e)) {
		return false
	}
	switch {
	case name == "cap", strings.HasSuffix(name, ".Clone"), name == "reflect.DeepEqual", strings.HasPrefix(name, "encoding/json."):
		return true
	case strings.HasPrefix(name, "fmt."):
		format, _ := p.StringValue(call.Args[min(1, len(call.Args)-1)])
		first, _ := p.StringValue(call.Args[0])
		return strings.Contains(first+format, "%#")
	}
	return baseOf(p, call) == e
}
