package bound

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// An Add is a statement that adds Count elements, and those of each Spread. Lists of them are in source order.
type Add struct {
	ast.Stmt
	Count  int
	Spread []ast.Expr
	// Guessed says that Count is only what is typical.
	Guessed bool
}

// An Estimate says how many elements a loop adds. Its text is valid just above the loop.
type Estimate struct {
	// Prelude holds statements that must run first, or is empty.
	Prelude string
	// Size is the estimate.
	Size string
	// Runs, if not empty, is a condition that holds just when the loop's body
	// runs. Where it holds, SizeIfRuns is a shorter Size.
	Runs, SizeIfRuns string
	// Always says that each round that does not return adds something.
	Always bool
	// Exact says that a loop that runs to its end adds just Size elements.
	Exact bool
	// Small says that Size is a constant, and too little memory to matter.
	Small bool

	needs []ast.Expr
	x     *estimator
}

type estimator struct {
	*rule.Pass
	d       *rule.Draft
	top     ast.Stmt
	adds    []Add
	name    string // of the variable that holds the estimate, once there is one
	prelude []string
	rough   bool // a part of the estimate is a guess, or is left out
	capped  bool // the size may not pass mostIfBrief
	sparse  bool // an inner or later loop may add far less than its share
}

// Of estimates what loop, and later loops beside it, add in elements of the
// given size. If it cannot, it refuses d. It may edit the loop's header.
func Of(p *rule.Pass, d *rule.Draft, loop ast.Stmt, adds []Add, elemSize int64) Estimate {
	return (&estimator{Pass: p, d: d, top: loop, adds: adds}).estimate(elemSize)
}

// Capped is Of for a collection that is Brief. It sets aside so little that it does no harm if none is used.
func Capped(p *rule.Pass, d *rule.Draft, loop ast.Stmt, adds []Add, elemSize int64) Estimate {
	return (&estimator{Pass: p, d: d, top: loop, adds: adds, capped: true}).estimate(elemSize)
}

func (x *estimator) estimate(elemSize int64) Estimate {
	p, d, loop, adds := x.Pass, x.d, x.top, x.adds
	e := Estimate{x: x, Always: x.always(loop)}
	total, ok := x.first()
	if !ok || !p.InList(loop) {
		d.Refuse("the loop's header does not say how often it runs")
		return e
	}
	for _, later := range x.laterLoops() {
		if t, ok := x.closed(later); ok && x.harmless(t, later) {
			total = plus(total, t)
		}
	}
	e.needs = total.needs
	for _, need := range e.needs {
		d.Rely(need)
	}
	e.limit(total, elemSize)
	e.review(total, elemSize)
	inLoop := analysis.Between(adds, loop)
	guessed := slices.ContainsFunc(adds, func(a Add) bool { return a.Guessed })
	approximate := x.rough || x.capped || guessed
	e.Exact = !approximate && len(inLoop) == len(adds)
	e.Prelude = strings.Join(x.prelude, "\n")
	return e
}

// Guess is Of for a loop that does not say how often it runs: it makes room for count elements.
func Guess(p *rule.Pass, d *rule.Draft, loop ast.Stmt, adds []Add, count int64) Estimate {
	size := fmt.Sprint(count)
	return Estimate{Size: size, SizeIfRuns: size, x: &estimator{Pass: p, d: d, top: loop, adds: adds}}
}

// first estimates the top loop.
func (x *estimator) first() (term, bool) {
	trips, ok := x.trips(x.top)
	if !ok {
		return trips, false
	}
	fixed, inner := x.round(x.top)
	// Where branches add, only one element in each of them makes the count certain.
	oneEach := x.always(x.top) && fixed == 1 && inner == nil
	x.rough = x.rough || x.filters() && !oneEach
	var steady, ragged []term
	for _, t := range inner {
		switch {
		case x.harmless(t, x.top) || x.besides(t, trips):
			steady = append(steady, t)
		case x.ofElement(t):
			ragged = append(ragged, t)
		default:
			fixed, x.rough = max(fixed, 1), true
		}
	}
	if loop, ok := x.top.(*ast.RangeStmt); ok && analysis.Has[*ast.CallExpr](loop.X) && analysis.Is[*types.Slice](x.Under(loop.X)) {
		name := x.LocalName(loop, nameOf(x.Pass, loop), "items")
		x.prelude = append(x.prelude, name+" := "+x.Text(loop.X))
		x.d.Replace(loop.X, name)
		x.rough = x.rough || ragged != nil
		trips.text, trips.needs, ragged = "len("+name+")", nil, nil
		fixed = max(fixed, int64(1-len(steady)))
	}
	if slices.ContainsFunc(trips.needs, func(e ast.Expr) bool { return !x.Quiet(e) }) || !x.headerStartsQuietly() {
		return trips, false
	}
	if len(ragged) > 0 {
		total := x.countFirst(sum(fixed, append(steady, ragged...)))
		if slices.ContainsFunc(steady, func(t term) bool { return !t.known }) {
			total.bytes = 0 // the same data is counted in every round
		}
		return total, true
	}
	return times(trips, sum(fixed, steady)), true
}

func nameOf(p *rule.Pass, loop *ast.RangeStmt) string {
	if v := p.Var(loop.Value); v != nil && len(v.Name()) > 2 {
		return rule.Plural(v.Name())
	}
	return "items"
}

func (x *estimator) headerStartsQuietly() bool {
	loop, ok := x.top.(*ast.ForStmt)
	return !ok || x.Quiet(loop.Init.(*ast.AssignStmt).Rhs[0])
}

func sum(fixed int64, terms []term) term {
	if fixed > 0 || len(terms) == 0 {
		terms = append(terms, number(max(fixed, 1)))
	}
	total := terms[0]
	for _, t := range terms[1:] {
		total = plus(total, t)
	}
	return total
}

// closed estimates a loop in one expression.
func (x *estimator) closed(loop ast.Stmt) (term, bool) {
	trips, ok := x.trips(loop)
	fixed, inner := x.round(loop)
	if !ok || fixed == 0 && len(inner) == 0 {
		return trips, false
	}
	x.rough = x.rough || inner != nil
	filters := fixed > 0 && !x.always(loop)
	x.sparse = x.sparse || filters || x.stopsEarly(loop)
	inner = slices.DeleteFunc(inner, func(t term) bool {
		return slices.ContainsFunc(t.needs, func(e ast.Expr) bool { return !x.VisibleAt(e, loop) })
	})
	return times(trips, sum(fixed, inner)), true
}

// round returns what one round of a loop adds at most.
func (x *estimator) round(loop ast.Stmt) (fixed int64, inner []term) {
	var most func(n ast.Node) int64
	most = func(n ast.Node) (count int64) {
		adds := analysis.Between(x.adds, n)
		if len(adds) == 0 {
			return 0
		}
		if adds[0].Stmt == n {
			for _, e := range adds[0].Spread {
				if t, ok := x.length(e); ok {
					inner = append(inner, t)
				}
			}
			return int64(adds[0].Count)
		}
		if analysis.Body(n) != nil {
			if t, ok := x.closed(n.(ast.Stmt)); ok {
				inner = append(inner, t)
				return 0
			}
			x.rough = true
			return 1
		}
		if block, ok := n.(*ast.BlockStmt); ok && !analysis.Is[*ast.CaseClause](block.List[0]) {
			for _, stmt := range x.holdingAdds(block.List) {
				count += most(stmt)
			}
			return count
		}
		for c := range x.Cursor(n).Children() {
			if part := most(c.Node()); analysis.Is[*ast.IfStmt](n) || analysis.Is[*ast.CaseClause](c.Node()) {
				count = max(count, part)
			} else {
				count += part
			}
		}
		return count
	}
	fixed = most(analysis.Body(loop))
	return fixed, inner
}

// harmless reports whether t, which stands in loop, can be evaluated above the top loop.
func (x *estimator) harmless(t term, loop ast.Stmt) bool {
	return !slices.ContainsFunc(t.needs, func(e ast.Expr) bool {
		return !x.VisibleAt(e, x.top) || !x.readable(e, x.top.Pos(), loop.End())
	})
}

// readable reports whether e may be evaluated at from, where the code does so only before to.
func (x *estimator) readable(e ast.Expr, from, to token.Pos) bool {
	return x.Unchanged(e, from, to) && !x.MayPanic(e) && !x.mayBeLocked(e, from, to)
}

// mayBeLocked reports whether e is a map, and the code between two positions may
// wait for its turn to use it. Unlike a slice's, its length is shared memory.
func (x *estimator) mayBeLocked(e ast.Expr, from, to token.Pos) bool {
	if !analysis.Is[*types.Map](x.Under(e)) {
		return false
	}
	span := analysis.Span{From: from, To: to}
	return slices.ContainsFunc(x.Idents(span), func(id *ast.Ident) bool {
		stmt := analysis.Enclosing[ast.Stmt](x, id)
		return analysis.Within(stmt, span) && !x.Computes(stmt)
	})
}

// fieldOf returns v for v.f.g or len(v.f.g), where v is the only pointer on the way.
func (x *estimator) fieldOf(e ast.Expr) *types.Var {
	e = cmp.Or(x.Measured(e), e)
	root, hops := x.Root(e)
	if root == nil || hops != 1 || !analysis.Is[*types.Pointer](root.Type().Underlying()) {
		return nil
	}
	hidden := analysis.Any(e, func(sel *ast.SelectorExpr) bool { return passesEmbeddedPointer(x.TypesInfo.Selections[sel]) })
	if hidden || analysis.Has[*ast.IndexExpr](e) {
		return nil
	}
	return root
}

// passesEmbeddedPointer reports whether a promoted field lies behind a pointer that the selector does not name.
func passesEmbeddedPointer(sel *types.Selection) bool {
	if sel == nil {
		return false
	}
	t := sel.Recv().Underlying()
	if ptr, ok := t.(*types.Pointer); ok {
		t = ptr.Elem().Underlying()
	}
	for _, i := range sel.Index()[:len(sel.Index())-1] {
		if t = t.(*types.Struct).Field(i).Type().Underlying(); analysis.Is[*types.Pointer](t) {
			return true
		}
	}
	return false
}

// besides reports whether t reads only fields beside one that the loop's header reads anyway.
func (x *estimator) besides(t, trips term) bool {
	return x.Computes(x.top) && !slices.ContainsFunc(t.needs, func(e ast.Expr) bool {
		root := x.fieldOf(e)
		return root == nil || !slices.ContainsFunc(trips.needs, func(h ast.Expr) bool { return x.fieldOf(h) == root })
	})
}

// ofElement reports whether t depends only on the element that the top loop ranges over.
func (x *estimator) ofElement(t term) bool {
	loop, ok := x.top.(*ast.RangeStmt)
	if !ok || t.bytes == 0 {
		return false
	}
	if analysis.Has[*ast.CallExpr](loop.X) || analysis.Is[*types.Basic](x.Under(loop.X)) {
		return false
	}
	value := x.Var(loop.Value)
	return value != nil && analysis.DeclaredIn(value, loop) && !slices.ContainsFunc(t.needs, func(e ast.Expr) bool {
		if x.fieldOf(e) == value {
			return false
		}
		readable := x.Settled(e) && !x.MayPanic(e) && !x.mayBeLocked(e, loop.Pos(), e.Pos())
		return !readable || !slices.Equal(x.Free(e), []*types.Var{value})
	})
}

// countFirst adds a loop that sums each round's share.
func (x *estimator) countFirst(round term) term {
	loop := x.top.(*ast.RangeStmt)
	value := x.Var(loop.Value)
	step := x.variable() + " += " + round.text
	if slices.ContainsFunc(round.needs, func(e ast.Expr) bool { return x.fieldOf(e) == value }) {
		step = fmt.Sprintf("if %s != nil {\n%s\n}", value.Name(), step)
		if !x.Computes(loop) {
			x.d.Review("the fields of each %s are now read before the loop, outside any lock that it takes", value.Name())
		}
	}
	x.prelude = append(x.prelude, fmt.Sprintf("%s := 0\nfor _, %s := range %s {\n%s\n}", x.name, value.Name(), x.Text(loop.X), step))
	return term{text: x.name, bytes: round.bytes}
}

func (x *estimator) variable() string {
	if x.name == "" {
		x.name = x.LocalName(x.top, "n", "size")
	}
	return x.name
}

func (x *estimator) always(loop ast.Stmt) bool {
	body := analysis.Body(loop).List
	// Every round gets as far as the first statement that may skip the rest.
	reached := analysis.Cached(x.Package, "reached in every round", loop, func() []ast.Stmt {
		if i := slices.IndexFunc(body, func(stmt ast.Stmt) bool { return x.Exits(stmt, loop)&^analysis.Returns != 0 }); i >= 0 {
			return body[:i+1]
		}
		return body
	})
	return slices.ContainsFunc(x.holdingAdds(reached), x.adding)
}

// adding reports whether stmt adds an element on every path through it.
func (x *estimator) adding(stmt ast.Stmt) bool {
	switch stmt := stmt.(type) {
	case *ast.BlockStmt:
		for _, inner := range stmt.List {
			if x.adding(inner) {
				return true
			}
			if analysis.Has[*ast.BranchStmt](inner) {
				break
			}
		}
	case *ast.IfStmt:
		return x.adding(stmt.Body) && x.adding(stmt.Else)
	}
	return stmt != nil && slices.ContainsFunc(analysis.Between(x.adds, stmt), func(a Add) bool { return a.Stmt == stmt && a.Count > 0 })
}

// mostLoops bounds how many later loops an estimate takes in, so that it stays readable.
const mostLoops = 8

// laterLoops lists the loops after the top one, in its block, that add too.
func (x *estimator) laterLoops() []ast.Stmt {
	list, i := x.Siblings(x.top)
	loops := slices.DeleteFunc(x.holdingAdds(list[i+1:]), func(stmt ast.Stmt) bool { return analysis.Body(stmt) == nil })
	return loops[:min(len(loops), mostLoops)]
}

// holdingAdds returns the statements of a list that are or hold an add.
func (x *estimator) holdingAdds(list []ast.Stmt) (stmts []ast.Stmt) {
	if len(list) == 0 {
		return nil
	}
	for _, add := range analysis.Between(x.adds, analysis.Span{From: list[0].Pos(), To: list[len(list)-1].End()}) {
		stmts = append(stmts, analysis.Holding(list, add))
	}
	return slices.Compact(stmts)
}
