package repeatedcall

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/lift"
)

// mostLevels is how many functions a value is passed down through.
const mostLevels = 3

// A place is where the value can be worked out once.
type place struct {
	repeater ast.Node // a loop, or a function literal
	anchor   ast.Stmt // the statement that holds it
	formula  lift.Formula
	unclear  bool // code out of sight may change what the formula reads
}

// A level is a function that can be given the value, since it depends only on the parameters.
type level struct {
	decl    *ast.FuncDecl
	formula lift.Formula
	callers []caller // those that gain by it
}

// A caller works the value out at a place of its own, or is given it in turn.
type caller struct {
	call  *ast.CallExpr
	place *place
	level *level
}

func (l *level) places() (places []*place) {
	for _, c := range l.callers {
		if c.place != nil {
			places = append(places, c.place)
		} else {
			places = append(places, c.level.places()...)
		}
	}
	return places
}

// A source gives the formula of the value in the terms of some code around it.
type source func(lift.Region) (lift.Formula, bool)

type search struct {
	*rule.Pass
	seen map[*ast.FuncDecl]bool // a function can take the value only once
}

// inCallers returns the function around n as a level, if a loop in one of its callers would gain by that.
func (s *search) inCallers(n ast.Node, value source, depth int) *level {
	decl := analysis.Enclosing[*ast.FuncDecl](s, n)
	if decl == nil || s.seen[decl] || depth > mostLevels {
		return nil
	}
	fn := s.TypesInfo.Defs[decl.Name].(*types.Func)
	if s.Decl(fn) == nil || !s.Repeated(decl.Body) && !s.calledBack(fn) {
		return nil
	}
	f, ok := value(lift.Region{Pass: s.Pass, Node: decl})
	isOwn := func(v *types.Var) bool { return v != fn.Signature().Recv() && analysis.ParamIndex(fn, v) < 0 }
	if !ok || slices.ContainsFunc(f.Inputs(), isOwn) || !lift.CanReshape(s.Pass, decl) {
		return nil
	}
	if !f.Reads.None() && !s.runsWithin(n, decl) {
		return nil
	}
	s.seen[decl] = true
	l := &level{decl: decl, formula: f}
	operands := append(slices.Collect(fn.Signature().Params().Variables()), fn.Signature().Recv())
	isOther := func(v *types.Var) bool { return v != nil && len(s.Uses(v)) > 0 && !slices.Contains(f.Inputs(), v) }
	usesAll := f.Reads.None() && !slices.ContainsFunc(operands, isOther)
	for _, call := range s.Calls(fn) {
		if s.InTest(call) || analysis.Within(call, decl) || s.isPutOff(call) {
			continue
		}
		if usesAll && s.Costly(call) && s.Reusable(call) {
			continue // the whole call can move
		}
		atCall := func(r lift.Region) (lift.Formula, bool) { return r.AtCall(f, call) }
		c := caller{call: call, level: s.inCallers(call, atCall, depth+1)}
		if c.level == nil {
			c.place = s.above(call, atCall)
		}
		if c.level != nil || c.place != nil {
			l.callers = append(l.callers, c)
		}
	}
	if len(l.callers) == 0 {
		return nil
	}
	return l
}

// calledBack reports whether a function literal leads to fn, within the levels that are searched.
func (s *search) calledBack(fn *types.Func) bool {
	return analysis.Cached(s.Package, "called back", fn, func() bool {
		return slices.ContainsFunc(s.Calls(fn), func(call *ast.CallExpr) bool {
			owner, ok := s.Owner(call).(*types.Func)
			return analysis.Is[*ast.FuncLit](s.Func(call)) || ok && s.calledBack(owner)
		})
	})
}

// above returns the place above the outermost loop or literal around n in which the value stays the same, or nil.
func (s *search) above(n ast.Node, value source) (best *place) {
	for repeater := s.repeater(n); repeater != nil; repeater = s.repeater(repeater) {
		f, ok := value(lift.Region{Pass: s.Pass, Node: repeater})
		anchor := s.Line(repeater)
		if !ok || anchor == nil || !s.inputsStay(f, repeater, anchor) {
			break
		}
		disturbance := s.Disturbs(analysis.Body(repeater), f.Reads)
		if loop, ok := repeater.(ast.Stmt); ok {
			disturbance = s.Disturbs(loop, f.Reads)
		}
		if disturbance == analysis.Disturbed || !f.Reads.None() && !s.runsWithin(n, anchor) {
			break
		}
		// A function of the package may change the memory between two calls of the literal.
		unclear := analysis.Is[*ast.FuncLit](repeater) && !f.Reads.None() && !s.CallIs(s.Parent(repeater), analysis.Computes)
		best = &place{repeater, anchor, f, unclear || disturbance == analysis.Unclear}
	}
	return best
}

// repeater returns the innermost loop or function literal that may run n many times, or nil.
func (s *search) repeater(n ast.Node) ast.Node {
	if loop := s.Loop(n); loop != nil {
		return loop
	}
	lit, ok := s.Func(n).(*ast.FuncLit)
	if !ok || lit.Type.Params.NumFields() == 0 {
		return nil // one without parameters is most often run once, or later
	}
	if call, ok := s.Parent(lit).(*ast.CallExpr); ok && ast.Unparen(call.Fun) == lit {
		return nil
	}
	return lit
}

// inputsStay reports whether the variables of f have one value from just above anchor for as long as repeater may run.
func (s *search) inputsStay(f lift.Formula, repeater ast.Node, anchor ast.Stmt) bool {
	return !slices.ContainsFunc(f.Inputs(), func(v *types.Var) bool {
		switch {
		case analysis.DeclaredIn(v, anchor):
			return true
		case !s.Private(v):
			return !s.runsWithin(analysis.Body(repeater), anchor) || s.MayChange(anchor, v.Type())
		case s.runsWithin(analysis.Body(repeater), anchor):
			return s.SetBetween(v, anchor.Pos(), anchor.End())
		}
		// The literal may be called at any later time, and a loop around may come to an earlier assignment again.
		if loop := s.OutermostLoop(anchor, v.Pos()); loop != nil {
			return s.SetBetween(v, loop.Pos(), s.Top(anchor).End())
		}
		return s.SetBetween(v, anchor.Pos(), s.Top(anchor).End()) || s.Reassigned(v) && s.HasGoto(s.Top(anchor))
	})
}

// runsWithin reports whether n runs only while outer does: each literal between them is an argument that is not kept.
func (s *search) runsWithin(n, outer ast.Node) bool {
	for lit := analysis.Enclosing[*ast.FuncLit](s, n); lit != nil && analysis.Within(lit, outer); lit = analysis.Enclosing[*ast.FuncLit](s, lit) {
		call, ok := s.Parent(lit).(*ast.CallExpr)
		if !ok || s.isPutOff(call) {
			return false
		}
		atOnce := s.CallIs(call, analysis.OnlyReads) && !analysis.HoldsCode(s.TypeOf(call))
		if !atOnce && s.UsageOf(lit).Outlives() {
			return false
		}
	}
	return true
}

func (s *search) isPutOff(call *ast.CallExpr) bool {
	return analysis.Is[*ast.GoStmt](s.Parent(call)) || analysis.Is[*ast.DeferStmt](s.Parent(call))
}
