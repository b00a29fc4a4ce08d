package reflectsort

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/rule"
)

// function returns a literal that compares two elements by the keys.
func (c *comparison) function(d *rule.Draft, at ast.Node, elem types.Type, keys []key) string {
	a, b, order := c.freeNames(d, at, keys)
	// The old function's comments explain the same order.
	lines := c.Comments(at.Pos(), at.End())
	for n, k := range keys {
		d.DependOn(k.expr)
		x, _ := c.over(k.expr, a)
		y, _ := c.over(k.expr, b)
		if k.descending {
			x, y = y, x
		}
		var text string
		switch {
		case k.custom != nil && c.IsExactly(k.custom, types.Bool):
			lines = append(lines, fmt.Sprintf("if %s {\nreturn -1\n}\nif %s {\nreturn 1\n}", c.called(k, x, y), c.called(k, y, x)))
			text = "0"
		case k.negated:
			text = fmt.Sprintf("%s(0, %s)", d.Qualify("cmp", "Compare"), c.called(k, x, y))
		case k.custom != nil:
			text = c.called(k, x, y)
		case k.method != "":
			text = fmt.Sprintf("%s.%s(%s)", x, k.method, y)
			if c.Operand(k.expr) != c.Text(k.expr) || types.TypeString(c.TypeOf(k.expr), nil) != "time.Time" {
				d.Refuse("the key is not a plain time.Time")
			}
		case k.pkg != "":
			text = fmt.Sprintf("%s(%s, %s)", d.Qualify(k.pkg, "Compare"), x, y)
		case c.IsExactly(k.expr, types.String):
			text = fmt.Sprintf("%s(%s, %s)", d.Qualify("strings", "Compare"), x, y)
		default:
			text = fmt.Sprintf("%s(%s, %s)", d.Qualify("cmp", "Compare"), x, y)
		}
		if n == len(keys)-1 {
			lines = append(lines, "return "+text)
		} else {
			lines = append(lines, fmt.Sprintf("if %s := %s; %[1]s != 0 {\nreturn %[1]s\n}", order, text))
		}
	}
	return fmt.Sprintf("func(%s, %s %s) %s {\n%s\n}", a, b, d.Type(elem), d.Builtin("int"), strings.Join(lines, "\n"))
}

// called returns the call of a custom key for two operands.
func (c *comparison) called(k key, x, y string) string {
	if k.method == "" {
		return fmt.Sprintf("%s(%s, %s)", c.Text(k.custom.Fun), x, y)
	}
	if c.Operand(k.expr) != c.Text(k.expr) {
		x = "(" + x + ")"
	}
	return fmt.Sprintf("%s.%s(%s)", x, k.method, y)
}

// freeNames returns names for the two elements and their order that hide nothing the keys use.
func (c *comparison) freeNames(d *rule.Draft, at ast.Node, keys []key) (a, b, order string) {
	var used []string
	var written []ast.Expr
	for _, k := range keys {
		if written = append(written, k.expr); k.custom != nil && k.method == "" {
			written = append(written, k.custom.Fun)
		}
	}
	for _, root := range written {
		ast.Inspect(root, func(n ast.Node) bool {
			e, _ := n.(ast.Expr)
			if id, ok := e.(*ast.Ident); ok && !c.isElement(id) {
				if used = append(used, id.Name); !c.VisibleAt(id, at) {
					d.Refuse("%s means something else at the call", id.Name)
				}
			}
			return e == nil || !c.isElement(e)
		})
	}
	for _, names := range [][]string{{"a", "b", "c"}, {"left", "right", "order"}} {
		if !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(used, name) }) {
			return names[0], names[1], names[2]
		}
	}
	d.Refuse("the usual names are taken")
	return "", "", ""
}
