package quadraticsearch

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// about returns the source of the key or the result for the given element.
func (s *search) about(e ast.Expr, elem string) string {
	if e == nil {
		return elem
	}
	swaps := map[ast.Node]string{}
	for part := range analysis.Inside[ast.Expr](e) {
		if s.isElement(part) {
			swaps[part] = elem
		}
	}
	return s.Spliced(e, swaps)
}

// fill returns a make of the map, and on further lines the loop that fills it.
func (x *index) fill(at ast.Node) string {
	taken := func(name string) bool {
		named := func(id *ast.Ident) bool {
			return id.Name == name && !x.isElement(id) && x.TypesInfo.Uses[id] != x.element.index
		}
		inKey := x.key != nil && analysis.Any(x.key, named)
		return name == x.name || analysis.Any(x.list.base, named) || inKey
	}
	v, i := x.elemName(), "i"
	if v == i || taken(v) || taken(i) {
		v, i = x.LocalName(at, "elem"), x.LocalName(at, "pos")
	}
	vars := i + ", " + v
	if analysis.Is[*ast.UnaryExpr](x.result) {
		vars, v = i, x.listText()+"["+i+"]"
	} else if x.answer == whether || x.answer == value {
		vars = "_, " + v
	}
	return fmt.Sprintf("%s(%s, %s(%s))\nfor %s := range %[4]s {\n%[6]s\n}",
		x.d.Builtin("make"), x.mapType(), x.d.Builtin("len"), x.listText(), vars, x.store(x.about(x.key, v), v, i, i+" + 1"))
}

// store returns the statement that notes an element. Of equal keys, the first stays.
func (x *index) store(key, elem, at, count string) string {
	entry := x.name + "[" + key + "]"
	switch x.answer {
	case whether:
		return entry + " = " + x.d.Builtin("true")
	case positions:
		return fmt.Sprintf("%s = %s(%[1]s, %[3]s)", entry, x.d.Builtin("append"), at)
	case ordinal:
		return fmt.Sprintf("if %s == 0 {\n%[1]s = %s // 0 stands for none\n}", entry, count)
	case value:
		at = x.about(x.result, elem)
	}
	ok := "ok"
	if strings.Contains(at, ok) {
		ok = "isKnown"
	}
	return fmt.Sprintf("if _, %s := %s; !%[1]s {\n%[2]s = %s\n}", ok, entry, at)
}

// appended returns the statement list = append(list, one) in which e is assigned, or nil.
func (s *search) appended(e ast.Expr) *ast.AssignStmt {
	place, call, name := s.Replaced(s.Parent(e))
	addsOne := name == "append" && len(call.Args) == 2 && !call.Ellipsis.IsValid()
	if place != e || !addsOne || !s.InList(s.Parent(e)) {
		return nil
	}
	return s.Parent(e).(*ast.AssignStmt)
}

// follow notes the element that stmt appends.
func (x *index) follow(stmt *ast.AssignStmt) {
	defer x.d.Move(x.d.Move(stmt))
	call, _ := x.Call(stmt.Rhs[0])
	count := x.d.Builtin("len") + "(" + x.listText() + ")"
	elem := x.listText() + "[" + count + "-1]"
	plain := func(e ast.Expr, t types.Type) bool {
		return x.Settled(e) && !analysis.Has[*ast.CallExpr](e) && types.Identical(x.TypeOf(e), t)
	}
	if plain(call.Args[1], x.elemType()) {
		elem = x.Operand(call.Args[1])
	}
	key := x.about(x.key, elem)
	if lit, ok := call.Args[1].(*ast.CompositeLit); ok {
		for _, elt := range lit.Elts {
			if field, ok := elt.(*ast.KeyValueExpr); ok && x.Text(field.Key) == x.keyField() && plain(field.Value, x.keyType()) {
				key = x.Text(field.Value)
			}
		}
	}
	x.checkNames(stmt)
	x.d.AddBelow(stmt, x.store(key, elem, count+" - 1", count))
}
