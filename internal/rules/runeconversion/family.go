package runeconversion

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/lift"
)

// A family is all the expressions, variables and results that a slice of runes
// passes through. They become strings together, or not at all.
type family struct {
	*rule.Pass
	conversions []*ast.CallExpr
	variables   []*types.Var
	producers   []*ast.FuncDecl // the functions that return it

	// What is done with it.
	lengths []*ast.CallExpr
	indexes []*ast.IndexExpr
	cuts    []*ast.SliceExpr
	strings []*ast.CallExpr
	endings []*ast.CallExpr // append(x[:n], '…'), in a string that is returned
	ranges  []*ast.RangeStmt
	recases []*ast.AssignStmt // x[0] = unicode.ToUpper(...)

	walks []walk
	runs  []run
	seen  map[any]bool
}

// follow returns the family of a conversion, or nil if anything needs the slice itself.
func follow(p *rule.Pass, conversion *ast.CallExpr) *family {
	f := &family{Pass: p, seen: map[any]bool{}}
	if !f.member(conversion) {
		return nil
	}
	f.findWalks()
	f.findRuns()
	if !f.staysLinear() || !f.staysInBounds() {
		return nil
	}
	// Other variables would see the changed rune too.
	if len(f.recases) > 0 && (len(f.variables) > 1 || !analysis.IsLocal(f.variables[0])) {
		return nil
	}
	return f
}

// first returns the conversion that comes first in the source.
func (f *family) first() *ast.CallExpr {
	return slices.MinFunc(f.conversions, func(a, b *ast.CallExpr) int { return int(a.Pos() - b.Pos()) })
}

func (f *family) isNew(key any) bool {
	seen := f.seen[key]
	f.seen[key] = true
	return !seen
}

// member adds an expression, with where its value comes from and where it goes.
func (f *family) member(e ast.Expr) bool {
	e = ast.Unparen(e)
	return !f.isNew(e) || isRunes(f.TypeOf(e)) && f.origin(e) && f.use(e)
}

func (f *family) origin(e ast.Expr) bool {
	if v := f.Var(e); v != nil {
		return f.variable(v)
	}
	if cut, ok := e.(*ast.SliceExpr); ok {
		return f.member(cut.X)
	}
	if converted(f.Pass, e) != nil {
		f.conversions = append(f.conversions, e.(*ast.CallExpr))
		return true
	}
	decl := f.CalledDecl(e)
	return decl != nil && f.producer(decl)
}

func (f *family) use(e ast.Expr) bool {
	if targets := f.Targets(e); targets != nil {
		return f.Var(targets[0]) != nil && f.variable(f.Var(targets[0]))
	}
	switch outer := f.Parent(e).(type) {
	case *ast.CallExpr:
		return f.passed(outer, e)
	case *ast.IndexExpr:
		return f.indexed(outer)
	case *ast.SliceExpr:
		f.cuts = append(f.cuts, outer)
		return !outer.Slice3 && f.member(outer)
	case *ast.RangeStmt:
		f.ranges = append(f.ranges, outer)
		return outer.Tok != token.ASSIGN && (len(f.recases) == 0 || f.Var(e) == nil)
	case *ast.ReturnStmt:
		decl, ok := f.Func(outer).(*ast.FuncDecl)
		return ok && f.producer(decl)
	}
	return false
}

func (f *family) passed(call *ast.CallExpr, e ast.Expr) bool {
	if f.Measured(call) != nil {
		f.lengths = append(f.lengths, call)
		return true
	}
	if f.Converted(call) != nil {
		f.strings = append(f.strings, call)
		return f.IsExactly(call, types.String)
	}
	if f.addsEnding(call, e) {
		f.endings = append(f.endings, call)
		return true
	}
	decl := f.CalledDecl(call)
	i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return ast.Unparen(arg) == e })
	return decl != nil && f.canChange(decl) && f.variable(f.Signature(decl).Params().At(i))
}

func (f *family) indexed(element *ast.IndexExpr) bool {
	if !f.Sets(element) {
		f.indexes = append(f.indexes, element)
		return true
	}
	stmt, ok := f.Parent(element).(*ast.AssignStmt)
	if !ok || stmt.Tok != token.ASSIGN || len(stmt.Lhs) != 1 {
		return false
	}
	f.recases = append(f.recases, stmt)
	// Such a function gives a valid rune for a valid one, so a string can hold it.
	call, name := f.Call(stmt.Rhs[0])
	recases := strings.HasPrefix(name, "unicode.To") && f.Same(call.Args[0], element)
	return recases && f.Var(element.X) != nil && f.HasValue(element.Index, "0") && f.Loop(stmt) == nil
}

// canChange reports whether all the calls of a function are in sight.
func (f *family) canChange(decl *ast.FuncDecl) bool {
	fn := f.TypesInfo.Defs[decl.Name].(*types.Func)
	plain := func(call *ast.CallExpr) bool { return len(call.Args) == fn.Signature().Params().Len() }
	if fn.Signature().Variadic() || lift.HasOtherCallers(f.Pass, decl, len(f.Calls(fn))) {
		return false
	}
	return all(f.Calls(fn), plain)
}

func (f *family) variable(v *types.Var) bool {
	if !f.isNew(v) {
		return true
	}
	f.variables = append(f.variables, v)
	if !isRunes(v.Type()) || !f.Private(v) || !f.declared(v) {
		return false
	}
	return all(f.Uses(v), func(id *ast.Ident) bool {
		if !f.Assigned(id) {
			return f.member(id)
		}
		return f.Given(id) != nil && f.member(f.Given(id))
	})
}

// declared adds the values that a variable starts with.
func (f *family) declared(v *types.Var) bool {
	switch decl := f.Parent(f.Def(v)).(type) {
	case *ast.Field:
		fn, ok := f.Func(decl).(*ast.FuncDecl)
		if !ok || v.Kind() != types.ParamVar || !f.canChange(fn) {
			return false
		}
		obj := f.TypesInfo.Defs[fn.Name].(*types.Func)
		given := func(call *ast.CallExpr) bool { return f.member(call.Args[analysis.ParamIndex(obj, v)]) }
		// Parameters that share their type change together.
		return all(f.Calls(obj), given) && all(decl.Names, func(name *ast.Ident) bool { return f.variable(f.Var(name)) })
	case *ast.ValueSpec:
		if decl.Type != nil && len(decl.Names) > 1 {
			return false
		}
	}
	init, _ := f.Init(v)
	return f.StartsZero(v) || init != nil && f.member(init)
}

func (f *family) producer(decl *ast.FuncDecl) bool {
	if !f.isNew(decl) {
		return true
	}
	f.producers = append(f.producers, decl)
	results := f.Signature(decl).Results()
	if results.Len() != 1 || results.At(0).Name() != "" {
		return false
	}
	if !isRunes(results.At(0).Type()) || !f.canChange(decl) {
		return false
	}
	returns := slices.Collect(analysis.Inside[*ast.ReturnStmt](decl))
	return all(returns, func(ret *ast.ReturnStmt) bool { return f.Func(ret) != decl || f.member(ret.Results[0]) }) &&
		all(f.Calls(f.TypesInfo.Defs[decl.Name].(*types.Func)), func(call *ast.CallExpr) bool { return f.member(call) })
}

// staysLinear reports whether no loop will go through the string again on each of its rounds.
func (f *family) staysLinear() bool {
	for _, element := range f.indexes {
		nearEnd := f.IsConstant(element.Index) || f.fromEnd(element) > 0
		if !nearEnd && !f.isWalked(element) && f.repeats(element.X, element) {
			return false
		}
	}
	for _, length := range f.lengths {
		v := f.Var(length.Args[0])
		if v != nil && f.Reassigned(v) && f.repeats(length.Args[0], length) {
			return false
		}
	}
	return all(f.cuts, func(cut *ast.SliceExpr) bool { return !f.repeats(cut.X, cut) }) &&
		all(f.strings, func(back *ast.CallExpr) bool { return !f.repeats(back.Args[0], back) })
}

// repeats reports whether n may run many times for one conversion that gives runes.
func (f *family) repeats(runes ast.Expr, n ast.Node) bool {
	v := f.Var(runes)
	if v == nil {
		return false
	}
	if f.Func(n) != f.Func(f.Def(v)) || f.OutermostLoop(n, v.Pos()) != nil {
		return true
	}
	owner, _ := f.Owner(n).(*types.Func)
	if v.Kind() != types.ParamVar {
		return false
	}
	return f.Recursive(n) || slices.ContainsFunc(f.Calls(owner), func(call *ast.CallExpr) bool {
		return f.repeats(call.Args[analysis.ParamIndex(owner, v)], call)
	})
}

// staysInBounds reports whether no cut can reach into the room that an earlier one left behind. A string has none.
func (f *family) staysInBounds() bool {
	shortens, kept := 0, false
	for _, cut := range f.cuts {
		if cut.High != nil {
			shortens++
			kept = kept || f.Converted(f.Parent(cut)) == nil
		}
	}
	return !kept || shortens == 1
}

// fromEnd returns k if an element is x[len(x)-k], perhaps by way of variables, and otherwise 0.
func (f *family) fromEnd(element *ast.IndexExpr) int64 {
	// A length that was taken earlier may be that of another string.
	if !analysis.Within(f.lengthIn(element.Index), element) && !f.neverChanges(element.X) {
		return 0
	}
	var back int64
	for e := f.Source(element.Index); ; {
		if of := f.Measured(e); of != nil && f.Same(of, element.X) && f.Pure(of) {
			return back
		}
		difference, ok := e.(*ast.BinaryExpr)
		if !ok || difference.Op != token.SUB {
			return 0
		}
		k, ok := f.IntValue(difference.Y)
		if !ok {
			return 0
		}
		e, back = f.Source(difference.X), back+k
	}
}

// neverChanges reports whether runes are a variable that is set once, or the conversion of one.
func (f *family) neverChanges(runes ast.Expr) bool {
	if text := converted(f.Pass, runes); text != nil {
		runes = text
	}
	v := f.Var(runes)
	return v != nil && f.Private(v) && !f.Reassigned(v)
}

// lengthIn returns what an index such as n-1 counts back from.
func (f *family) lengthIn(index ast.Expr) ast.Expr {
	if difference, ok := f.Source(index).(*ast.BinaryExpr); ok {
		return f.lengthIn(difference.X)
	}
	return f.Source(index)
}

func all[T any](list []T, ok func(T) bool) bool {
	return !slices.ContainsFunc(list, func(v T) bool { return !ok(v) })
}
