package bound

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"math/bits"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// The most bytes that are set aside on the word of a number alone. It may come
// from outside, and the loop may stop long before it gets there.
const (
	mostIfAlways   = 16 << 20
	mostIfFiltered = 1 << 20
)

// mostIfBrief is the most bytes that Capped sets aside, whatever the data.
const mostIfBrief = 32 << 10

// largestBlowUp is how many times its input's size a loop that may add little is given without a limit.
const largestBlowUp = 8

// limit writes total as a size that is neither negative nor huge.
func (e *Estimate) limit(total term, elemSize int64) {
	x := e.x
	most := int64(mostIfFiltered)
	if x.capped {
		most = mostIfBrief
	} else if !e.Filtered() {
		most = mostIfAlways
	}
	shift := bits.Len64(uint64(max(most/max(elemSize, 1), 1))) - 1
	limit := fmt.Sprintf("1<<%d", shift)
	whole := e.Always && x.Exits(analysis.Body(x.top), x.top)&^analysis.Continues == 0
	if total.exact {
		e.Runs = cmp.Or(total.runs, total.text) + " > 0"
	}
	inProportion := whole || elemSize <= largestBlowUp*total.bytes
	switch {
	case total.known:
		e.Size, e.Runs = total.text, ""
		if total.value > 1<<shift {
			e.Size = limit
		}
	case total.bytes > 0 && inProportion && !x.capped:
		e.Size = total.text
	case x.hasMinMax():
		e.SizeIfRuns = fmt.Sprintf("min(%s, %s)", total.text, limit)
		if e.Size = e.SizeIfRuns; total.bytes == 0 {
			e.Size = fmt.Sprintf("min(max(%s, 0), %s)", total.text, limit)
		}
	default:
		if total.text != x.name {
			x.prelude = append(x.prelude, x.variable()+" := "+total.text)
		}
		clamp := fmt.Sprintf("if %[1]s > %[2]s {\n%[1]s = %[2]s\n}", x.name, limit)
		if total.bytes == 0 {
			clamp += fmt.Sprintf(" else if %[1]s < 0 {\n%[1]s = 0\n}", x.name)
		}
		x.prelude = append(x.prelude, x.d.RuleCode(clamp))
		e.Size = x.name
	}
	if e.SizeIfRuns == "" {
		e.SizeIfRuns = e.Size
	}
}

// filters reports whether any addition is under a condition.
func (x *estimator) filters() bool {
	return x.Exits(analysis.Body(x.top), x.top)&^analysis.Returns != 0 || slices.ContainsFunc(x.adds, func(a Add) bool {
		for n := x.Parent(a.Stmt); n != nil && n != x.top && a.Stmt.Pos() < x.top.End(); n = x.Parent(n) {
			if analysis.Is[*ast.IfStmt](n) || analysis.Is[*ast.CaseClause](n) {
				return true
			}
		}
		return false
	})
}

// Filtered reports whether the loop may add far less than the estimate.
func (e Estimate) Filtered() bool {
	return !e.Always && e.x.filters() || e.x.Exits(analysis.Body(e.x.top), e.x.top)&(analysis.Breaks|analysis.Jumps) != 0
}

func (x *estimator) hasMinMax() bool {
	return x.GoAtLeast(x.top, "go1.21") && analysis.Is[*types.Builtin](x.Lookup(x.top.Pos(), "min")) && analysis.Is[*types.Builtin](x.Lookup(x.top.Pos(), "max"))
}

// Above puts the prelude and then text, if there is any, above the loop.
func (e Estimate) Above(text string) {
	if e.Prelude != "" && text != "" {
		text = "\n" + text
	}
	if text = e.Prelude + text; text != "" {
		e.x.d.AddAbove(e.x.top, text)
	}
}

// Inside returns the size for use in the given statements of the loop, and puts what it needs above the loop.
func (e Estimate) Inside(stmts []ast.Stmt) string {
	x := e.x
	stays := !slices.ContainsFunc(e.needs, func(need ast.Expr) bool {
		hidden := slices.ContainsFunc(stmts, func(s ast.Stmt) bool { return !x.VisibleAt(need, s) })
		return hidden || !x.Unchanged(need, x.top.Pos(), x.top.End()) || x.MayPanic(need)
	}) && !slices.ContainsFunc(stmts, e.hiddenAt)
	if stays || e.Size == x.name {
		e.Above("")
		return e.Size
	}
	name := x.LocalName(x.top, "n", "size")
	e.Above(name + " := " + e.Size)
	return name
}

// hiddenAt reports whether a name that the estimate adds to the user's expressions means something else at stmt.
func (e Estimate) hiddenAt(stmt ast.Stmt) bool {
	return slices.ContainsFunc([]string{"len", "min", "max", "int", "strings", "bytes"}, func(name string) bool {
		used := strings.Contains(e.Size, name+"(") || strings.Contains(e.Size, name+".")
		return used && e.x.Lookup(stmt.Pos(), name) != e.x.Lookup(e.x.top.Pos(), name)
	})
}

// Remake replaces made, the expression in an earlier statement that makes the
// empty collection, by text that uses Size. It moves the statement down to the
// loop if the size is known only there. It reports whether it could do either.
func (e Estimate) Remake(stmt ast.Stmt, made ast.Expr, text string) bool {
	x := e.x
	list, end := x.Siblings(x.top)
	start := slices.Index(list, stmt)
	if e.Prelude == "" && e.validAt(stmt, made, list[start+1:end], start >= 0) {
		x.d.Replace(made, text)
		return true
	}
	v := x.Target(made)
	alone := start >= 0 && x.Declaration(x.Def(v)) == stmt
	if !alone || !x.VisibleAt(made, x.top) || x.Uses(v)[0].Pos() < analysis.Body(x.top).Pos() {
		return false
	}
	x.d.Delete(stmt)
	e.Above(x.TextRange(stmt.Pos(), made.Pos()) + text + x.TextRange(made.End(), stmt.End()))
	return true
}

// validAt reports whether the size can be evaluated at made, with the given statements still to come.
func (e Estimate) validAt(stmt ast.Stmt, made ast.Expr, between []ast.Stmt, sameBlock bool) bool {
	x := e.x
	const near = 64 // statements
	adjacent := sameBlock && len(between) <= near
	adjacent = adjacent && x.Quiet(stmt) && !slices.ContainsFunc(between, func(s ast.Stmt) bool {
		return !analysis.Is[*ast.DeclStmt](s) && !analysis.Is[*ast.AssignStmt](s) || !x.Quiet(s)
	})
	return !e.hiddenAt(stmt) && !slices.ContainsFunc(e.needs, func(need ast.Expr) bool {
		return !x.VisibleAt(need, stmt) || !adjacent && !x.readable(need, made.Pos(), x.top.Pos())
	})
}
