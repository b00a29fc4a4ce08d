package serialwork

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/pitstop/pitstop/internal/analysis"
)

// A round is what one pass through a loop's body does to the memory that all passes share.
type round struct {
	program *program
	reads   map[place]bool
	// writes holds a round's own elements and, with no index, the totals that every round adds to.
	writes    map[place]bool
	dependent bool
	active    []ast.Node // the functions being followed
	budget    int        // of calls to follow
}

const callBudget = 2000

// isIndependent reports whether a counted loop's rounds could run in any
// order. Each may read anything that none writes, write its own elements, and
// add to sums and lists that it does not read. Whatever cannot be followed counts against.
func (p *program) isIndependent(pkg *analysis.Package, loop ast.Stmt) bool {
	answer, known := p.independent[loop]
	if !known {
		r := &round{program: p, reads: map[place]bool{}, writes: map[place]bool{}, budget: callBudget}
		s := &scope{round: r, Package: pkg, locals: map[types.Object]value{}}
		if body := s.counted(loop); body != nil && !s.leavesEarly(loop) {
			s.walk(body)
			answer = !r.dependent && len(r.writes) > 0 && !r.conflicts()
		}
		p.independent[loop] = answer
	}
	return answer
}

const counter = "#"

// counted declares a loop's variables and returns its body, if its rounds are known before it starts.
func (s *scope) counted(loop ast.Stmt) *ast.BlockStmt {
	switch loop := loop.(type) {
	case *ast.RangeStmt:
		switch s.TypeOf(loop.X).Underlying().(type) {
		case *types.Chan, *types.Signature:
			return nil
		}
		s.declare(loop.Key, value{formula: counter})
		if loop.Value != nil {
			element := place{s.placeOf(loop.X).then("[]").path, counter}
			s.declare(loop.Value, value{refersTo: element})
			s.reads[element] = true
		}
		return loop.Body
	case *ast.ForStmt:
		init, _ := loop.Init.(*ast.AssignStmt)
		if init == nil || len(init.Lhs) != 1 || loop.Cond == nil || !stepsEvenly(loop.Post) {
			return nil
		}
		s.declare(init.Lhs[0], value{formula: counter})
		s.walk(loop.Cond)
		return loop.Body
	}
	return nil
}

func stepsEvenly(post ast.Stmt) bool {
	if step, ok := post.(*ast.AssignStmt); ok {
		return step.Tok == token.ADD_ASSIGN || step.Tok == token.SUB_ASSIGN
	}
	_, ok := post.(*ast.IncDecStmt)
	return ok
}

// leavesEarly reports whether a round can end the loop or move its counter. Returning an error does not count.
func (s *scope) leavesEarly(loop ast.Stmt) bool {
	body := analysis.Body(loop)
	if counted, ok := loop.(*ast.ForStmt); ok && s.SetBetween(s.Var(counted.Init.(*ast.AssignStmt).Lhs[0]), body.Pos(), body.End()) {
		return true
	}
	return s.Exits(body, loop)&(analysis.Breaks|analysis.Jumps) != 0 || analysis.Any(body, func(ret *ast.ReturnStmt) bool {
		return s.Func(ret) == s.Func(loop) && !s.ReturnsError(ret)
	})
}

func (s *scope) declare(name ast.Expr, v value) {
	if id, ok := name.(*ast.Ident); ok && s.TypesInfo.Defs[id] != nil {
		if !analysis.Shares(s.TypesInfo.Defs[id].Type()) {
			v.refersTo = place{}
		}
		s.locals[s.TypesInfo.Defs[id]] = v
	}
}

func (s *scope) valueOf(e ast.Expr) value {
	if !analysis.Shares(s.TypeOf(e)) {
		return value{formula: s.formula(e)}
	}
	return value{refersTo: s.placeOf(e)}
}

func (s *scope) walk(root ast.Node) {
	ast.Inspect(root, func(n ast.Node) bool { return !s.dependent && s.visit(n) })
}

// visit reports whether n's children are still to be visited.
func (s *scope) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.GoStmt, *ast.SendStmt, *ast.SelectStmt:
		s.dependent = true
	case *ast.UnaryExpr:
		s.dependent = s.dependent || n.Op == token.ARROW
	case *ast.AssignStmt:
		s.assign(n)
		return false
	case *ast.IncDecStmt:
		s.walkIndexes(n.X)
		s.write(n.X, true, true)
		return false
	case *ast.IfStmt:
		return !s.keepsExtreme(n)
	case *ast.ValueSpec:
		for i, name := range n.Names {
			if s.declare(name, value{}); len(n.Values) == len(n.Names) {
				s.declare(name, s.valueOf(n.Values[i]))
			}
		}
	case *ast.RangeStmt:
		s.innerRange(n)
	case *ast.Field:
		for _, name := range n.Names {
			s.declare(name, value{})
		}
	case *ast.CallExpr:
		s.call(n)
		return false
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.SliceExpr, *ast.StarExpr:
		s.read(n.(ast.Expr))
		return false
	}
	return true
}

func (s *scope) innerRange(loop *ast.RangeStmt) {
	s.dependent = s.dependent || analysis.Is[*types.Chan](s.Under(loop.X))
	element := s.placeOf(loop.X).then("[]")
	s.declare(loop.Key, value{})
	s.declare(loop.Value, value{refersTo: element})
	if loop.Value != nil && !analysis.Shares(s.TypeOf(loop.Value)) {
		s.reads[element] = true
	}
}

func (s *scope) read(e ast.Expr) {
	if p := s.placeOf(e); p.shared() {
		s.reads[p] = true
	}
	s.walkIndexes(e)
}

// walkIndexes visits what is computed on the way to the memory that e names.
func (s *scope) walkIndexes(e ast.Expr) {
	switch e := ast.Unparen(e).(type) {
	case nil, *ast.Ident:
	case *ast.SelectorExpr:
		s.walkIndexes(e.X)
	case *ast.StarExpr:
		s.walkIndexes(e.X)
	case *ast.IndexExpr:
		s.walkIndexes(e.X)
		s.walk(e.Index)
	case *ast.SliceExpr:
		s.walkIndexes(e.X)
		for _, bound := range []ast.Expr{e.Low, e.High, e.Max} {
			if bound != nil {
				s.walk(bound)
			}
		}
	default:
		s.walk(e)
	}
}
