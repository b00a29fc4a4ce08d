// Package repeatedconstantwork is the cause repeated-constant-work.
package repeatedconstantwork

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "repeated-constant-work",
	Area:   "Work done again",
	Title:  "building the same value on every call",
	Why:    "The value depends only on constants, so each call repeats the work and throws the result away.",
	Remedy: "Build it once: in a package-level variable if that is cheap, and otherwise at first use, with sync.OnceValue.",
	Before: "func escape(s string) string {\n\treturn strings.NewReplacer(\"<\", \"&lt;\").Replace(s)\n}",
	After:  "var escapeReplacer = strings.NewReplacer(\"<\", \"&lt;\")\n\nfunc escape(s string) string {\n\treturn escapeReplacer.Replace(s)\n}",
	HoldsBack: []string{
		"A value that is changed afterwards, or that depends on a package variable that can change, gets no edit. One that depends on an exported variable is for review.",
		"A map or slice that is returned or stored gets no edit. One that is handed to unknown code is for review.",
		"A value that may take over a megabyte is for review, since it stays for good.",
		"Work that can fail, panic or take long is done at its first use, not at start-up.",
		"Work that depends on a key is kept for each key that succeeds. That is for review unless the keys come from a fixed set.",
	},
}, find)

func find(p *rule.Pass) {
	p.Package = p.Trusting() // see reviewExported
	f := &finder{Pass: p, taken: map[ast.Node]bool{}}
	for block := range analysis.InFuncs[*ast.BlockStmt](p.Package) {
		f.findRuns(block.List)
	}
	for clause := range analysis.InFuncs[*ast.CaseClause](p.Package) {
		f.findRuns(clause.Body)
	}
	for fn := range analysis.Nodes[*ast.FuncDecl](p.Package) {
		if fn.Body != nil && !p.InTest(fn) {
			ast.Inspect(fn.Body, f.visit)
		}
	}
}

type finder struct {
	*rule.Pass
	taken map[ast.Node]bool // the statements of the runs that have a match
}

func (f *finder) isTaken(n ast.Node) bool { return n != nil && (f.taken[n] || f.isTaken(f.Parent(n))) }

// seldom is RunsOnce, also for the work of a command that nothing is seen to repeat.
func (f *finder) seldom(n ast.Node) bool {
	if f.RunsOnce(n) {
		return true
	}
	decl, ok := f.Func(n).(*ast.FuncDecl)
	inCommand := ok && f.Pkg.Name() == "main" && decl.Recv == nil
	if !inCommand || f.Repeated(n) {
		return false
	}
	fn := f.TypesInfo.Defs[decl.Name].(*types.Func)
	uses := f.Uses(fn)
	if f.MentionedElsewhere(fn) || len(uses) != 1 || analysis.Within(uses[0], decl) {
		return false
	}
	if call := f.CallOf(uses[0]); call != nil {
		return f.RunsOnce(call)
	}
	return fn.Signature().Params().Len() == 0 // one with parameters may be a handler
}

// visit matches the largest expressions that build a constant value.
func (f *finder) visit(n ast.Node) bool {
	switch n.(type) {
	case *ast.CallExpr, *ast.CompositeLit:
	default:
		return true
	}
	e := n.(ast.Expr)
	if f.isTaken(e) || f.seldom(e) || f.TypesInfo.Types[e].IsVoid() || f.IsConstant(e) {
		return !f.IsConstant(e)
	}
	if f.weigh(e) == slight || f.givesIterator(e) {
		return true
	}
	if f.Constant(e) {
		if call, _ := f.Call(e); call != nil && f.weighItself(call) == slight && f.weigh(call.Fun) == slight && f.UsageOf(e)&analysis.Changed != 0 {
			return true // only an argument is dear, and that may stay as it is
		}
		if address, ok := f.Parent(e).(*ast.UnaryExpr); ok {
			e = address
		}
		f.constant(e)
		return false
	}
	return !f.unproven(e)
}

// constant matches an expression that gives an equal value every time.
func (f *finder) constant(e ast.Expr) {
	typ := f.TypeOf(e)
	usage := f.UsageOf(e)
	if v, stmt := f.Declares(e); v != nil && analysis.Is[*types.Tuple](typ) && analysis.IsError(f.TypeOf(f.Targets(e)[1])) {
		usage = f.usageAfter(&run{value: v, span: analysis.Span{To: stmt.End()}}) // the error may go anywhere
	}
	if f.fillsVariable(e) {
		return
	}
	if v := f.Target(e); v != nil && analysis.Global(v) || !f.worthKeeping(e, typ, usage) {
		return
	}
	d := f.Draft(f.Top(e), "build it once; it depends only on constants, and nothing changes it afterwards")
	f.judge(d, typ, usage)
	d.KeepsForGood(f.footprint(typ, e))
	f.hoist(d, e)
	f.Found(rule.Site{
		Node: f.dearest(e), Costs: append(f.lateCosts(e), f.Cost(e)), Fixes: []*rule.Draft{d},
		Doubtful: f.weigh(e) < heavy && !analysis.Shares(typ) || onStack(e, typ),
	})
}

// fillsVariable reports whether e is only the start of an array or struct that is then filled in.
func (f *finder) fillsVariable(e ast.Expr) bool {
	v := f.Target(e)
	return v != nil && !analysis.Shares(v.Type()) && f.Reassigned(v) && f.weigh(e) == modest
}

// onStack reports whether the compiler may well build e without allocating.
func onStack(e ast.Expr, typ types.Type) bool {
	lit, ok := e.(*ast.CompositeLit)
	return ok && (!analysis.Is[*types.Map](typ.Underlying()) || len(lit.Elts) <= 8)
}

func (f *finder) hoist(d *rule.Draft, e ast.Expr) {
	typ := f.TypeOf(e)
	if tuple, ok := typ.(*types.Tuple); ok && tuple.Len() != 2 {
		d.Refuse("the call has more than two results")
	}
	switch outer := f.Parent(e).(type) {
	case *ast.ExprStmt, *ast.DeferStmt, *ast.GoStmt:
		d.Refuse("the result is not used")
	case *ast.CompositeLit, *ast.KeyValueExpr:
		if lit, ok := e.(*ast.CompositeLit); ok && lit.Type == nil {
			d.Refuse("the literal is part of another")
		}
	case *ast.SelectorExpr:
		if f.Sets(outer) {
			d.Refuse("a part of the value is changed")
		}
	}
	f.reviewExported(d, e)
	if f.refuseState(d, e); d.Refused() {
		return
	}
	kind := kindOf(typ)
	value := rule.Value{At: e, Name: f.NameFor(e, kind), Type: typ, From: e, Expr: f.Lifted(d, e), Light: f.light(e)}
	if v, _ := f.Declares(e); f.byPointer(v, e.End()) && types.Identical(v.Type(), typ) {
		if value.Type = types.NewPointer(typ); analysis.Is[*ast.CompositeLit](e) {
			value.Expr = "&" + value.Expr
		} else {
			value.Expr, value.Body = "", "table := "+value.Expr+"\nreturn &table"
		}
	}
	name := f.Once(d, value)
	if kind == "Replacer" {
		f.Substitute(d, e, name)
	} else {
		d.Replace(e, name) // the local name stays, for other edits may use it
	}
}

// unproven matches dear set-up whose inputs are not shown to be constant, and
// reports whether it did.
func (f *finder) unproven(e ast.Expr) bool {
	site := rule.Site{Node: e, Withheld: "its inputs are not shown to be the same on every call"}
	switch call, name := f.Call(e); name {
	case "time.LoadLocation":
		if _, ok := f.KnownString(call.Args[0]); ok {
			d := f.Draft(f.Top(e), "load the time zone once, at its first use")
			d.Review("the zone database is read once, and a failure is remembered; check that it need not be read again")
			f.hoist(d, e)
			site.Fixes, site.Withheld = []*rule.Draft{d}, ""
		}
	case "strings.NewReplacer":
		site.Fixes = []*rule.Draft{f.OutOfLoop(e, "build the Replacer on the loop's first turn only; it is the same on every turn")}
	default:
		if !slices.Contains(parsers, name) {
			return false
		}
	}
	if len(site.Fixes) > 0 && site.Fixes[0] != nil {
		f.reviewExported(site.Fixes[0], e)
	}
	if v := f.Target(e); v == nil || !analysis.Global(v) {
		site.Costs = append(f.lateCosts(e), f.Cost(e))
		f.Found(site)
	}
	return true
}
