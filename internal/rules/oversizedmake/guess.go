package oversizedmake

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
)

func (r room) isLargeConstant() bool {
	n, known := r.KnownInt(r.size)
	return known && n >= manyElements && n*r.unit >= manyBytes
}

var limitName = regexp.MustCompile(`^(max|limit)|Max|Limit|(?i:(page|batch)size|perpage)`)

// isGuess reports whether the size is only a bound on what will be added, and may be far above it.
func (r room) isGuess() bool {
	adds := r.additions()
	if slices.ContainsFunc(adds, r.fillsAll) {
		return false
	}
	if _, known := r.KnownInt(r.size); known {
		return r.isLargeConstant()
	}
	size := r.Source(r.size)
	if analysis.Any(size, func(id *ast.Ident) bool {
		return limitName.MatchString(id.Name) && analysis.Is[*types.Var](r.TypesInfo.Uses[id])
	}) {
		return true
	}
	if r.unit < 4 {
		return false
	}
	return analysis.Any(size, func(length *ast.CallExpr) bool {
		of := r.Measured(length)
		if of == nil {
			return false
		}
		isText := r.IsBasic(of, types.IsString) || r.IsSliceOf(of, types.Byte)
		// Several additions may well cover every round between them.
		isFilter := len(adds) == 1 && r.filters(adds[0], of)
		return isText && r.unit >= 8 || isFilter
	})
}

// additions lists the statements of the function that add to what is made.
func (r room) additions() (adds []ast.Stmt) {
	targets := r.Targets(r.call)
	if targets == nil {
		return nil
	}
	for _, e := range r.Occurrences(targets[0], r.Func(r.call)) {
		if place, _, name := r.Replaced(r.Parent(e)); place == e && name == "append" {
			adds = append(adds, r.Parent(e).(ast.Stmt))
		}
		if element, ok := r.Parent(e).(*ast.IndexExpr); ok && r.Assigned(element) {
			adds = append(adds, r.Parent(element).(ast.Stmt))
		}
	}
	return adds
}

// fillsAll reports whether a statement adds on every round of a loop that the size counts.
func (r room) fillsAll(add ast.Stmt) bool {
	loop := r.Loop(add)
	if loop == nil || r.isSkipped(add, loop) {
		return false
	}
	bound := r.CounterOf(loop).To
	if ranged, ok := loop.(*ast.RangeStmt); ok {
		bound = ranged.X
	}
	if bound == nil {
		return false
	}
	_, counted := r.KnownInt(bound)
	return counted || len(r.Occurrences(bound, r.Source(r.size))) > 0 || r.Same(bound, r.size)
}

// filters reports whether a statement adds on only some rounds of a loop over all.
func (r room) filters(add ast.Stmt, all ast.Expr) bool {
	loop := r.Loop(add)
	if loop == nil || !r.isSkipped(add, loop) {
		return false
	}
	over, _ := r.Walks(loop)
	if ranged, ok := loop.(*ast.RangeStmt); ok {
		over = ranged.X
	}
	return r.Same(over, all)
}

// isSkipped reports whether some rounds of a loop may go on to the next without running add.
func (r room) isSkipped(add, loop ast.Stmt) bool {
	list := analysis.Body(loop).List
	i := slices.Index(list, add)
	if i < 0 {
		return !r.addsEitherWay(add)
	}
	return slices.ContainsFunc(list[:i], func(stmt ast.Stmt) bool { return r.Exits(stmt, loop)&analysis.Continues != 0 })
}

// addsEitherWay reports whether add is one of several in the branches of one statement.
func (r room) addsEitherWay(add ast.Stmt) bool {
	choice := analysis.Holding(analysis.Body(r.Loop(add)).List, add)
	branch, ok := choice.(*ast.IfStmt)
	if !ok || branch.Else == nil {
		return false
	}
	adds := r.additions()
	within := func(n ast.Node) bool {
		return slices.ContainsFunc(adds, func(other ast.Stmt) bool { return analysis.Within(other, n) })
	}
	return within(branch.Body) && within(branch.Else)
}
