package repeatedconstantwork

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// longestRun bounds the search in a long function.
const longestRun = 24

// A run is a stretch of statements that builds one value from constants, and
// perhaps from a key.
type run struct {
	stmts   []ast.Stmt
	span    analysis.Span
	value   *types.Var        // the one variable that later code uses
	err     *types.Var        // the error variable that later code uses, if any
	key     *types.Var        // the one input that varies, if any
	returns []*ast.ReturnStmt // all of them give up with an error
}

// findRuns matches the longest runs in a list of statements.
func (f *finder) findRuns(list []ast.Stmt) {
	if len(list) < 2 || f.isTaken(list[0]) || f.seldom(list[0]) {
		return
	}
	for i := 0; i < len(list); i++ {
		if !analysis.Is[*ast.AssignStmt](list[i]) && !analysis.Is[*ast.DeclStmt](list[i]) {
			continue
		}
		end, w := i, slight
		for ; end < len(list)-1 && end < i+longestRun && f.movable(list[end]); end++ {
			w = max(w, f.weigh(list[end]))
		}
		for ; w > slight && end > i; end-- {
			if r := f.runOf(list[i:end]); r != nil && f.report(r) {
				for _, stmt := range r.stmts {
					f.taken[stmt] = true
				}
				i = end - 1
				break
			}
		}
	}
}

// movable reports whether stmt only computes, and would do the same in a function of its own.
func (f *finder) movable(stmt ast.Stmt) bool {
	if analysis.Is[*ast.LabeledStmt](stmt) || analysis.Is[*ast.ReturnStmt](stmt) || f.Effects(stmt)&^(analysis.Writes|analysis.Varies) != 0 || f.samples(stmt) {
		return false
	}
	return !analysis.Any(stmt, func(n ast.Stmt) bool {
		switch n := n.(type) {
		case *ast.BranchStmt:
			target := f.BranchTarget(n)
			return target == nil || !analysis.Within(target, stmt)
		case *ast.DeferStmt:
			fn := f.Callee(n.Call)
			return fn == nil || fn.Name() != "Close" || fn.Pkg() == f.Pkg
		}
		return false
	})
}

// samples reports whether n varies for another reason than the order of a map.
func (f *finder) samples(n ast.Node) bool {
	return analysis.Any(n, func(call *ast.CallExpr) bool {
		name := f.Called(call)
		ordersOnly := strings.HasPrefix(name, "maps.") || strings.HasPrefix(name, "slices.")
		return !ordersOnly && f.Effects(call)&analysis.Varies != 0
	})
}

// runOf returns the run that the statements make, or nil if they make none.
func (f *finder) runOf(stmts []ast.Stmt) *run {
	r := &run{stmts: stmts, span: analysis.Span{From: stmts[0].Pos(), To: stmts[len(stmts)-1].End()}}
	if !f.findOutputs(r) || !f.findInputs(r) || !f.findReturns(r) {
		return nil
	}
	// The run must end with the value: what comes after it would be work for nothing.
	last := stmts[len(stmts)-1]
	if f.Failing(last) == nil && !analysis.Is[*ast.DeferStmt](last) && !f.Mentions(last, r.value) && !analysis.DeclaredIn(r.value, last) {
		return nil
	}
	return r
}

func (f *finder) findOutputs(r *run) bool {
	for _, stmt := range r.stmts {
		for _, id := range f.Idents(stmt) {
			obj := f.TypesInfo.Defs[id]
			if obj == nil || !f.Mentions(analysis.Span{From: r.span.To, To: f.Top(id).End()}, obj) {
				continue
			}
			v, _ := obj.(*types.Var)
			switch {
			case v != nil && analysis.IsError(v.Type()) && r.err == nil:
				r.err = v
			case v == nil || v.IsField() || r.value != nil:
				return false
			default:
				r.value = v
			}
		}
	}
	return r.value != nil && !analysis.Is[*types.Signature](r.value.Type().Underlying())
}

func (f *finder) findInputs(r *run) bool {
	for _, stmt := range r.stmts {
		for _, v := range f.Free(stmt) {
			switch {
			case analysis.DeclaredIn(v, r.span) || v == r.key || v == r.err:
			case analysis.IsError(v.Type()) && r.err == nil && f.redeclares(stmt, v):
				r.err = v
			case f.ConstantVar(v):
			case r.key == nil && isKey(v.Type()) && f.Private(v) && !f.SetBetween(v, r.span.From, r.span.To):
				r.key = v
			default:
				return false
			}
		}
	}
	return true
}

// redeclares reports whether stmt sets err with a := that does not read it.
func (f *finder) redeclares(stmt ast.Stmt, err *types.Var) bool {
	assign, ok := stmt.(*ast.AssignStmt)
	return ok && assign.Tok == token.DEFINE && f.Private(err) &&
		!slices.ContainsFunc(assign.Rhs, func(e ast.Expr) bool { return f.Mentions(e, err) })
}

// isKey reports whether equal values of t are alike in every way, which NaN and -0 are not.
func isKey(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&(types.IsString|types.IsInteger|types.IsBoolean) != 0
}

// findReturns accepts returns that differ only in an error, which is never nil.
func (f *finder) findReturns(r *run) bool {
	home := f.Func(r.stmts[0])
	var lastWithErr ast.Stmt
	for _, stmt := range r.stmts {
		if r.err != nil && (f.Mentions(stmt, r.err) || analysis.DeclaredIn(r.err, stmt)) {
			lastWithErr = stmt
		}
		for ret := range analysis.Inside[*ast.ReturnStmt](stmt) {
			if f.Func(ret) == home {
				r.returns = append(r.returns, ret)
			}
		}
	}
	for _, ret := range r.returns {
		n := len(ret.Results)
		if n == 0 || !f.Fails(ret) || f.otherResults(ret) != f.otherResults(r.returns[0]) ||
			slices.ContainsFunc(ret.Results[:n-1], func(e ast.Expr) bool { return !f.blankValue(e, r) }) {
			return false
		}
	}
	// With returns, the caller's err is nil afterwards, so it must have been so before.
	if len(r.returns) == 0 || r.err == nil {
		return true
	}
	return f.Failing(lastWithErr) == r.err && f.Leaves(lastWithErr.(*ast.IfStmt).Body)
}

func (f *finder) blankValue(e ast.Expr, r *run) bool {
	lit, isLiteral := e.(*ast.CompositeLit)
	isEmpty := f.IsNil(e) || isLiteral && len(lit.Elts) == 0
	return (f.IsConstant(e) || isEmpty) && f.VisibleAt(e, r.stmts[0])
}

// otherResults returns the text of a return statement up to its error.
func (f *finder) otherResults(ret *ast.ReturnStmt) string {
	return f.TextRange(ret.Pos(), ret.Results[len(ret.Results)-1].Pos())
}

// report records the match of a run, unless the run is no fault or one expression says it all.
func (f *finder) report(r *run) bool {
	var nodes []ast.Node
	var costs []rule.Cost
	w, working := slight, 0
	for _, stmt := range r.stmts {
		nodes, costs, w = append(nodes, stmt), append(costs, f.lateCosts(stmt)...), max(w, f.weigh(stmt))
		if check, ok := stmt.(*ast.IfStmt); !ok || check.Init != nil || f.Failing(check) == nil {
			working++
		}
	}
	usage := f.usageAfter(r)
	dearest := f.dearest(append([]ast.Node{f.Line(f.Def(r.value))}, nodes...)...)
	switch {
	case r.key == nil && (working < 2 || f.oneExpression(r)):
		return false // it is matched as an expression
	case r.key != nil && (w < looped || !f.fewKeys(r, w)):
		return false // a look-up would cost as much, or the keys are data
	case usage&analysis.Changed != 0,
		!slices.ContainsFunc(nodes, func(n ast.Node) bool { return f.worthKeeping(n, r.value.Type(), usage) && f.weigh(n) > slight }):
		return false
	}
	d := f.Draft(f.Top(r.stmts[0]), "build %s once, at its first use; it depends only on constants, and nothing changes it afterwards", r.value.Name())
	f.judge(d, r.value.Type(), usage)
	d.KeepsForGood(f.footprint(r.value.Type(), nodes...))
	for _, stmt := range r.stmts {
		f.refuseState(d, stmt)
		f.reviewExported(d, stmt)
		if f.Effects(stmt)&analysis.Varies != 0 {
			d.Review("the order of a map is now drawn once; check that %s is not meant to differ between calls", r.value.Name())
		}
	}
	if !d.Refused() {
		f.extract(d, r)
	}
	site := rule.Site{Node: dearest, Costs: append(costs, f.Cost(r.span)), Fixes: []*rule.Draft{d}}
	if r.key != nil {
		site.Title, site.Doubtful = "building the same value again for each call with the same key", !f.fixedKeys(r)
		site.Why = "The value depends only on " + r.key.Name() + ", so calls with the same " + r.key.Name() + " repeat the work."
		site.Remedy = "Keep the value for each key that succeeds, for example in a sync.Map."
	}
	f.Found(site)
	return true
}

// oneExpression reports whether the run is only a constant expression with names for its parts.
func (f *finder) oneExpression(r *run) bool {
	return f.ConstantVar(r.value) && !slices.ContainsFunc(r.stmts, func(stmt ast.Stmt) bool {
		return !analysis.DeclaredIn(r.value, stmt) && f.Failing(stmt) == nil && f.weigh(stmt) > slight
	})
}

// usageAfter says what the code after a run does with its value.
func (f *finder) usageAfter(r *run) analysis.Usage {
	var usage analysis.Usage
	for _, id := range f.Uses(r.value) {
		if id.Pos() >= r.span.To {
			usage |= f.UsageOfMention(id)
		} else if analysis.Enclosing[*ast.DeferStmt](f, id) != nil {
			usage |= analysis.Changed
		}
	}
	return usage
}
