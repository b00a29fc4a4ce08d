package twin

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A startSite is the call of another appender at the start of a chain. Its owner converts it.
type startSite struct{ at place }

func (s startSite) place() place               { return s.at }
func (startSite) convert(*family, *rule.Draft) {}

func (a *appender) inner() (sites []site) {
	for _, start := range a.starts {
		if callee := a.calleeOf(start); callee != nil {
			sites = append(sites, startSite{place{a.Pass, start.(*ast.CallExpr), callee}})
		}
	}
	for call := range analysis.Inside[*ast.CallExpr](a.decl.Body) {
		if s := appended(a.Pass, call); s != nil && a.builds(s.outer) {
			s.owner = a
			sites = append(sites, s)
		}
	}
	return sites
}

// builds reports whether an append is a link in one of the function's chains.
func (a *appender) builds(link ast.Expr) bool {
	start := untrimmed(startOf(a.Pass, link))
	return slices.Contains(a.starts, start) || a.built != nil && a.Var(start) == a.built
}

// rewrite makes each chain start with the twin's parameter:
//
//	func quantity(n int) []byte {        func appendQuantity(b []byte, n int) []byte {
//		var b []byte                 =>
//		return append(b, byte(n))            return append(b, byte(n))
func (a *appender) rewrite(f *family, d *rule.Draft) {
	declared, asParameter := a.canBeParameter()
	// A return that gives up on what was built needs the parameter as it came.
	asParameter = asParameter && !slices.ContainsFunc(slices.Concat(a.starts, a.copied), func(e ast.Expr) bool { return e.Pos() > declared.End() })
	dst := a.parameter(asParameter)
	first := a.decl.Body.List[0]
	if len(a.reads)+len(a.trims) > 0 {
		d.AddAbove(first, a.offsetName()+" := "+d.Builtin("len")+"("+dst+")")
	}
	init, _ := a.Init(a.built)
	isNew := false // the declaration gives the variable no more than the parameter has
	for _, start := range a.starts {
		if asParameter && start == init && a.addsNothing(f, start) {
			isNew = true
			continue
		}
		d.Move(start)
		a.startFrom(f, d, start, dst)
	}
	switch {
	case a.built == nil:
	case a.built == a.result():
		d.AddAbove(first, a.built.Name()+" = "+dst)
	case asParameter && (init == nil || isNew):
		d.Delete(declared)
	case asParameter:
		d.ReplaceRange(declared.Pos(), init.Pos(), dst+" = ")
	case init == nil && a.Declaration(a.Def(a.built)) != nil:
		d.Replace(a.Declaration(a.Def(a.built)), a.built.Name()+" := "+dst)
	case init == nil:
		d.InsertAfter(a.Parent(a.Def(a.built)), " = "+dst)
	}
	for _, e := range a.copied {
		d.InsertBefore(e, d.Builtin("append")+"("+dst+", ")
		d.InsertAfter(e, "...)")
	}
	if a.shares && f.isNeeded(a.function) {
		d.Refuse("the other callers of %s may count on memory that its result shares", a.obj.Name())
	}
	for _, trim := range a.trims {
		if analysis.Is[*ast.BinaryExpr](trim.High) {
			d.InsertBefore(trim.High, a.offsetName()+"+(")
			d.InsertAfter(trim.High, ")")
		} else {
			d.InsertBefore(trim.High, a.offsetName()+"+")
		}
	}
	for _, id := range a.reads {
		a.skipOffset(d, id)
	}
	if a.cuts {
		d.Prove("%s must never drop more elements than it has added, which used to panic", a.obj.Name())
	}
	d.Move(a.decl)
	typ := a.Text(a.decl.Type.Results.List[0].Type)
	f.rename(d, a, dst+" "+typ, "appends its result to "+dst, func(call func(string) string) string { return a.wrap(d, typ, call) })
}

func (a *appender) parameter(asBuilt bool) string {
	if asBuilt {
		return a.built.Name()
	}
	if a.dst == "" {
		a.dst = a.LocalName(a.decl.Body.List[0], "dst", "prefix")
	}
	return a.dst
}

func (a *appender) offsetName() string {
	if a.offset == "" {
		a.offset = a.LocalName(a.decl.Body.List[0], "start", "offset")
	}
	return a.offset
}

// roomOf returns the capacity of an empty make, or nil.
func (a *appender) roomOf(start ast.Expr) ast.Expr {
	if call, name := a.Call(start); name == "make" && len(call.Args) == 3 && a.HasValue(call.Args[1], "0") {
		return call.Args[2]
	}
	return nil
}

// addsNothing reports whether a start has no elements, and no room that is worth keeping.
// A constant capacity is, for the function's other callers, unless it can pass that to its twin.
func (a *appender) addsNothing(f *family, start ast.Expr) bool {
	if a.IsConstant(a.roomOf(start)) {
		return !f.isNeeded(a.function) || a.passedRoom() != ""
	}
	return a.isNil(start) || a.IsEmptyMake(start)
}

// startFrom makes a start add its elements to dst.
func (a *appender) startFrom(f *family, d *rule.Draft, start ast.Expr, dst string) {
	call, name := a.Call(start)
	lit, _ := start.(*ast.CompositeLit)
	open := d.Builtin("append") + "(" + dst + ", "
	switch room := a.roomOf(start); {
	case a.addsNothing(f, start):
		d.Replace(start, dst)
	case room != nil && !a.GoAtLeast(start, "go1.21") && a.canDrop(room):
		d.Replace(start, dst)
	case room != nil:
		d.NeedGo("go1.21")
		d.Replace(start, d.Qualify("slices", "Grow")+"("+dst+", "+d.As(room, types.Int)+")")
		if a.mayBeEmpty(start) {
			d.Prove("a slice that stayed nil is now empty if %s has nothing to add", a.obj.Name())
		}
	case lit != nil:
		d.ReplaceRange(lit.Pos(), lit.Lbrace+1, open)
		d.ReplaceRange(lit.Rbrace, lit.End(), ")")
	case a.Converted(start) != nil:
		d.ReplaceRange(call.Pos(), call.Lparen+1, open)
		d.ReplaceRange(call.Args[0].End(), call.End(), "...)")
	case name == "make": // the compiler adds the zeros in place
		d.ReplaceRange(call.Pos(), call.Lparen+1, open+"make(")
		d.ReplaceRange(call.Args[1].End(), call.End(), ")...)")
	case f.converts(call):
		f.passFirst(d, place{a.Pass, call, a.calleeOf(call)}, dst)
	default:
		d.Refuse("%s builds on too many other functions", a.obj.Name())
	}
}

// skipOffset makes a mention of the variable see only what the function has added.
func (a *appender) skipOffset(d *rule.Draft, id *ast.Ident) {
	test, _ := a.Parent(a.Parent(id)).(*ast.BinaryExpr)
	compares := test != nil && test.Op.Precedence() == token.EQL.Precedence()
	index, _ := a.Parent(id).(*ast.IndexExpr)
	switch {
	case compares && a.Measured(test.X) != nil && a.HasValue(test.Y, "0"):
		d.Replace(test.Y, a.offsetName())
	case index != nil && a.HasValue(index.Index, "0"):
		d.Replace(index.Index, a.offsetName())
	case index != nil && analysis.Is[*ast.BasicLit](index.Index):
		d.InsertBefore(index.Index, a.offsetName()+"+")
	default:
		d.Replace(id, id.Name+"["+a.offsetName()+":]")
	}
}
