package charclass

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// tableBeside is the fix for a set that is a field of a method's receiver. It returns nil for any other.
// The table is an array in the same struct, so the zero value and every copy have the right one.
//
//	&Lexer{delims: delims}   =>   &Lexer{delims: delims, delimsTable: *byteTable(delims)}
func (s *search) tableBeside() *rule.Draft {
	sel, _ := s.set.(*ast.SelectorExpr)
	if sel == nil || s.kind != member || !s.IsExactly(sel, types.String) {
		return nil
	}
	field, _ := s.TypesInfo.Uses[sel.Sel].(*types.Var)
	if field == nil || s.Def(field) == nil || s.Var(sel.X) == nil {
		return nil
	}
	// A receiver that is no pointer would copy the table on every call.
	if !analysis.Is[*types.Pointer](s.Under(sel.X)) || len(s.TypesInfo.Selections[sel].Index()) > 1 {
		return nil
	}
	name := analysis.Cached(s.Package, "table beside a field", field, func() string { return s.GlobalName(field.Name() + "Table") })
	d := s.Draft(s.node, "keep a table beside %s, and look each character up in it", field.Name())
	d.Review("the struct gains a field of 256 bytes; check that few of them are made, and that nothing prints or encodes one")
	if s.MentionedElsewhere(field) || field.Exported() || s.isMadeWithoutNames(analysis.NamedOf(s.TypeOf(sel.X))) {
		d.Refuse("%s may be set where the edit cannot set its table", field.Name())
	}
	d.AddBelow(s.Parent(s.Def(field)), name+" [256]"+d.Builtin("bool")+" // says for each byte whether it is in "+field.Name())
	for _, id := range s.Uses(field) {
		s.setTable(d, id, name)
	}
	table := s.Text(sel.X) + "." + name
	if s.byRune {
		table = "&" + table
	}
	rewrite := s.Rewrite()
	s.lookUp(d, rewrite, table, set{})
	rewrite.Apply(d)
	return d
}

// isMadeWithoutNames reports whether a struct gets its fields from a literal without keys, or from another type.
func (s *search) isMadeWithoutNames(typ *types.Named) bool {
	if typ == nil || typ.TypeParams().Len() > 0 {
		return true
	}
	return slices.ContainsFunc(s.OfType(typ.Obj()), func(e ast.Expr) bool {
		if lit, ok := e.(*ast.CompositeLit); ok {
			return len(lit.Elts) > 0 && !analysis.Is[*ast.KeyValueExpr](lit.Elts[0])
		}
		return s.Converted(e) != nil && !s.IsNil(s.Converted(e))
	})
}

// setTable fills the table where a mention of the field gives that a value.
func (s *search) setTable(d *rule.Draft, id *ast.Ident, name string) {
	defer d.Move(d.Move(id))
	fill := func(set ast.Expr) string {
		if !s.Pure(set) && !s.isFieldOfVariable(set) {
			d.Refuse("%s would be worked out twice", s.Text(set))
		}
		return "*" + d.Helper("byteTable", helpers["byteTable"]) + "(" + s.Text(set) + ")"
	}
	if pair, ok := s.Parent(id).(*ast.KeyValueExpr); ok && pair.Key == id {
		d.InsertAfter(pair, ", "+name+": "+fill(pair.Value))
		return
	}
	place, _ := s.Whole(id).(*ast.SelectorExpr)
	if place == nil || !s.Sets(place) {
		return
	}
	stmt, _ := s.Parent(place).(*ast.AssignStmt)
	if stmt == nil || len(stmt.Lhs) > 1 || !s.InList(stmt) {
		d.Refuse("%s may be set where the edit cannot set its table", id.Name)
		return
	}
	d.AddBelow(stmt, s.Text(place.X)+"."+name+" = "+fill(place))
}

func (s *search) isFieldOfVariable(e ast.Expr) bool {
	sel, ok := e.(*ast.SelectorExpr)
	return ok && s.Var(sel.X) != nil
}
