package quadraticsearch

import (
	"fmt"
	"go/ast"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// indexInField keeps the map in the struct beside the list, and follows every
// append in the package. It returns nil unless the list is an unexported field.
func (s *search) indexInField(names map[mapKey]string) *rule.Draft {
	if s.inner != nil {
		// All of a method's callers gain if the edit goes into it.
		if inner := read(s.Pass, s.inner); inner.list.field != nil {
			s = inner
		}
	}
	field := s.list.field
	if field == nil || s.answer == value || analysis.Has[*ast.CallExpr](s.list.base) {
		return nil
	}
	// Every use of the field must be in sight, and few enough for a person to review.
	const mostUses = 200
	if s.Def(field) == nil || s.MentionedElsewhere(field) || len(s.Uses(field)) > mostUses {
		return nil
	}
	decl := s.Parent(s.Def(field)).(*ast.Field)
	spec := analysis.Enclosing[*ast.TypeSpec](s, decl)
	if spec == nil || spec.TypeParams != nil {
		return nil
	}
	key := mapKey{field: field, answer: s.answer, definition: s.about(s.key, "v")}
	if names[key] == "" {
		names[key] = s.GlobalName(s.wantedName(), field.Name()+"Lookup")
	}
	name := names[key]
	x := &index{search: s, d: s.Draft(decl, "keep a map of the keys beside %s, and look them up there", field.Name())}
	x.d.Review("no %s may be copied, compared or filled by reflection, and no key in %s may change once it is appended", spec.Name.Name, field.Name())
	x.d.AddBelow(decl, fmt.Sprintf("%s %s // follows %s", name, x.mapType(), field.Name()))
	for _, id := range s.Uses(field) {
		x.followUse(id, name)
	}
	for _, e := range s.OfType(s.TypesInfo.Defs[spec.Name]) {
		if lit, ok := e.(*ast.CompositeLit); ok && len(lit.Elts) > 0 && !analysis.Is[*ast.KeyValueExpr](lit.Elts[0]) {
			x.d.Refuse("a literal lists the fields without their names")
		}
	}
	x.d.Move(s.at)
	x.checkKey(s.at)
	x.checkWanted()
	if x.answer == positions && s.SetBetween(field, s.at.Pos(), s.at.End()) {
		x.d.Refuse("the slice grows while its elements are in use")
	}
	x.lookUp(s.Operand(s.list.base) + "." + name)
	return x.d
}

// followUse keeps the map of the given name true at one mention of the list's field.
func (x *index) followUse(id *ast.Ident, name string) {
	if entry, ok := x.Parent(id).(*ast.KeyValueExpr); ok {
		if !x.isEmpty(entry.Value) {
			x.d.Refuse("a literal fills %s", id.Name)
		}
		return
	}
	use := x.Parent(id).(*ast.SelectorExpr)
	there := *x.search
	there.list = list{ast.Unparen(use.X), x.list.field}
	here := &index{search: &there, d: x.d, name: there.Operand(use.X) + "." + name}
	stmt, _ := x.Parent(use).(*ast.AssignStmt)
	x.d.Move(use)
	switch {
	case here.rearranges(use):
		x.d.Refuse("%s is changed other than by appending to it", id.Name)
	case !x.Sets(use):
	case analysis.Has[*ast.CallExpr](use):
		x.d.Refuse("%s is reached through a call", id.Name)
	case here.appended(use) != nil:
		x.d.AddBelow(stmt, fmt.Sprintf("if %s == nil {\n%[1]s = %s{}\n}", here.name, x.mapType()))
		here.follow(stmt)
	case stmt != nil && len(stmt.Lhs) == 1 && x.InList(stmt) && x.isEmpty(stmt.Rhs[0]):
		x.d.AddBelow(stmt, here.name+" = nil")
	default:
		x.d.Refuse("%s is changed other than by appending to it", id.Name)
	}
}

// isEmpty reports whether e is plainly a slice of no elements.
func (s *search) isEmpty(e ast.Expr) bool {
	call, name := s.Call(e)
	cut, _ := e.(*ast.SliceExpr)
	switch {
	case s.IsNil(e) || s.IsEmptyMake(e):
		return true
	case name == "make":
		return s.HasValue(call.Args[1], "0")
	}
	return cut != nil && s.HasValue(cut.High, "0")
}
