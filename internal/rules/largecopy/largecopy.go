// Package largecopy is the cause large-copy.
package largecopy

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "large-copy",
	Area:   "A dear way to do it",
	Title:  "copying a large value",
	Why:    "A range variable, a parameter and an assignment each copy the whole struct or array, however little of it is then used.",
	Remedy: "Use a pointer to the value, or index the slice.",
	Before: "for _, o := range orders {\n\ttotal += o.Cents\n}",
	After:  "for i := range orders {\n\to := &orders[i]\n\ttotal += o.Cents\n}",
	HoldsBack: []string{
		"No edit where the copy is changed, captured or has its address taken, or for a parameter of a function that other packages or tests call.",
		"Graded review where the original may change while the copy is in use, and for the receiver of an exported method.",
	},
}, find)

// large is the size in bytes from which a copy costs more than a few instructions.
const large = 128

// copying names the runtime's functions that copy. Smaller copies are the line's own instructions.
var copying = []string{"runtime.duffcopy", "runtime.memmove", "runtime.typedmemmove", "runtime.wbMove"}

func find(p *rule.Pass) {
	for loop := range analysis.Nodes[*ast.RangeStmt](p.Package) {
		findRange(p, loop)
	}
	for stmt := range analysis.Nodes[*ast.AssignStmt](p.Package) {
		findAssignment(p, stmt)
	}
	for decl := range analysis.Nodes[*ast.FuncDecl](p.Package) {
		if decl.Body != nil {
			findParameters(p, decl)
		}
	}
}

func site(p *rule.Pass, at ast.Node, t types.Type, where ...ast.Node) rule.Site {
	s := rule.Site{Node: at, Title: fmt.Sprintf("copying a value of %d bytes", p.SizeOf(t)), Doubtful: p.SizeOf(t) < 4*large}
	for _, n := range where {
		cost := p.Cost(n, copying...)
		cost.Own = true
		s.Costs = append(s.Costs, cost)
	}
	return s
}

func findRange(p *rule.Pass, loop *ast.RangeStmt) {
	v := p.Var(loop.Value)
	if v == nil || v.Name() == "_" {
		return
	}
	over := p.TypeOf(loop.X)
	switch {
	case p.SizeOf(v.Type()) >= large:
		s := site(p, loop.Value, v.Type(), loop.Value)
		s.Fixes = []*rule.Draft{pointAtElement(p, loop, v)}
		p.Found(s)
	case analysis.Is[*types.Array](over.Underlying()) && p.SizeOf(over) >= 4*large && p.TypesInfo.Types[loop.X].Addressable():
		s := site(p, loop.X, over, loop.X)
		d := p.Draft(loop, "range over a pointer to the array, which the loop does not change")
		checkOriginal(p, d, loop.Body, loop.X, over)
		checkOriginal(p, d, loop.Body, loop.X, v.Type())
		d.InsertBefore(loop.X, "&")
		s.Fixes = []*rule.Draft{d}
		p.Found(s)
	}
}

// pointAtElement: for _, v := range xs becomes for i := range xs { v := &xs[i].
func pointAtElement(p *rule.Pass, loop *ast.RangeStmt, v *types.Var) *rule.Draft {
	d := p.Draft(loop, "point at each element in place; the loop only reads it")
	indexable := analysis.Is[*types.Slice](p.Under(loop.X)) || analysis.Is[*types.Array](p.Under(loop.X)) && p.TypesInfo.Types[loop.X].Addressable()
	declares := loop.Tok == token.DEFINE && len(loop.Body.List) > 0
	if !indexable || !declares || !p.IsPlace(loop.X) {
		d.Refuse("the elements have no address that the loop could take")
		return d
	}
	if p.Redeclares(loop.Body, v) || !p.VisibleAt(loop.X, loop.Body) {
		d.Refuse("the loop declares a name again that the edit needs")
	}
	if p.MayAffect(loop.Body, loop.X) {
		d.Review("the loop must not assign to %s", p.Text(loop.X))
	}
	checkOriginal(p, d, loop.Body, loop.X, v.Type())
	index := p.Text(loop.Key)
	if index == "_" {
		index = p.LocalName(loop.Body, "i", "j", "k")
	}
	d.ReplaceRange(loop.Key.Pos(), loop.Value.End(), index)
	d.AddAbove(loop.Body.List[0], fmt.Sprintf("%s := &%s[%s]", v.Name(), p.Operand(loop.X), index))
	usePointer(p, d, v)
	return d
}

// findAssignment reports v := xs[i], and the like of it for a field or a pointer.
func findAssignment(p *rule.Pass, stmt *ast.AssignStmt) {
	v, from := p.Var(stmt.Lhs[0]), ast.Unparen(stmt.Rhs[0])
	copies := analysis.Is[*ast.IndexExpr](from) || analysis.Is[*ast.SelectorExpr](from)
	if !copies || p.Def(v) != stmt.Lhs[0] || p.SizeOf(v.Type()) < large {
		return
	}
	if p.Reassigned(v) {
		return // the copy is made to be changed
	}
	s := site(p, stmt, v.Type(), stmt)
	if !p.TypesInfo.Types[from].Addressable() || len(stmt.Lhs) > 1 || !p.InList(stmt) {
		s.Withheld = "the value has no address that could be taken here"
		p.Found(s)
		return
	}
	d := p.Draft(stmt, "point at the value in place; it is only read")
	list, i := p.Siblings(stmt)
	uses := p.Uses(v)
	for _, later := range analysis.Between(list[i+1:], analysis.Span{To: uses[len(uses)-1].End()}) {
		checkOriginal(p, d, later, from, v.Type())
	}
	if p.HasGoto(p.Func(stmt)) {
		d.Refuse("a goto hides what runs while the copy is in use")
	}
	d.InsertBefore(stmt.Rhs[0], "&")
	usePointer(p, d, v)
	s.Fixes = []*rule.Draft{d}
	p.Found(s)
}

// checkOriginal looks for what may change, in region, the place that a copy of type t was made from.
func checkOriginal(p *rule.Pass, d *rule.Draft, region ast.Node, place ast.Expr, t types.Type) {
	for _, v := range p.Free(place) {
		if p.SetBetween(v, region.Pos(), region.End()) {
			d.Refuse("%s is set while the copy is in use", v.Name())
		}
	}
	if p.MayChange(region, t) {
		d.Review("nothing may change %s while the value is in use, since there is no longer a copy", p.Text(place))
	}
}

// usePointer makes the uses of v suit a pointer to what it held.
func usePointer(p *rule.Pass, d *rule.Draft, v *types.Var) {
	if p.Reassigned(v) || p.Captured(v) {
		d.Refuse("the copy is changed, captured or has its address taken")
	}
	for _, id := range p.Uses(v) {
		switch outer := p.Parent(id).(type) {
		case *ast.SelectorExpr:
			continue
		case *ast.IndexExpr:
			if ast.Unparen(outer.X) == id {
				continue
			}
		}
		d.Replace(id, "*"+id.Name)
	}
}
