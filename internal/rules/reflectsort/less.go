package reflectsort

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/rule"
)

// A key is one step of an order.
type key struct {
	expr       ast.Expr // for the element at i; nil for the element itself
	descending bool
	method     string // Compare, for a time.Time
	pkg        string // bytes, for a key that < cannot compare
}

// A comparison reads the body of a less function.
type comparison struct {
	*rule.Pass
	slice ast.Expr
	i, j  *types.Var
	// aliases are variables such as a and b after a, b := x[i], x[j].
	aliases map[*types.Var]*types.Var
}

func parameters(fn *ast.FuncType) (names []*ast.Ident) {
	for _, field := range fn.Params.List {
		names = append(names, field.Names...)
	}
	return names
}

func newComparison(p *rule.Pass, slice ast.Expr, fn *ast.FuncType) *comparison {
	c := &comparison{Pass: p, slice: slice, aliases: map[*types.Var]*types.Var{}}
	if names := parameters(fn); len(names) == 2 {
		c.i, c.j = p.Flow.Var(names[0]), p.Flow.Var(names[1])
	}
	return c
}

// indexOf returns i or j if e is the element there.
func (c *comparison) indexOf(e ast.Expr) *types.Var {
	if index, ok := ast.Unparen(e).(*ast.IndexExpr); ok && c.Same(index.X, c.slice) {
		if v := c.Flow.Var(index.Index); v != nil && (v == c.i || v == c.j) {
			return v
		}
	}
	if rule.Is[*ast.Ident](e) {
		return c.aliases[c.Flow.Var(e)]
	}
	return nil
}

func (c *comparison) isElement(e ast.Expr) bool { return c.indexOf(e) != nil }

// over returns e's source with name for the element that it is about, and that
// element's index. The index is nil unless e depends on one element and on nothing
// else that the sort changes.
func (c *comparison) over(e ast.Expr, name string) (text string, index *types.Var) {
	done, ok := e.Pos(), c.Flow.Pure(e)
	ast.Inspect(e, func(n ast.Node) bool {
		part, isExpr := n.(ast.Expr)
		if !isExpr {
			return true
		}
		if at := c.indexOf(part); at != nil {
			ok = ok && (index == nil || index == at) && !c.Flow.Sets(part)
			text, done, index = text+c.TextRange(done, part.Pos())+name, part.End(), at
			return false
		}
		if v := c.Flow.Var(part); v != nil && (v == c.i || v == c.j) || c.Same(part, c.slice) || rule.Is[*ast.FuncLit](part) {
			ok = false
		}
		return true
	})
	if !ok {
		return "", nil
	}
	return text + c.TextRange(done, e.End()), index
}

// pair returns the key of which x and y are the two sides. It is descending if x is about j.
func (c *comparison) pair(x, y ast.Expr) (key, bool) {
	x, y = ast.Unparen(x), ast.Unparen(y)
	left, at := c.over(x, "_")
	right, other := c.over(y, "_")
	return key{expr: x, descending: at == c.j}, at != nil && other != nil && at != other && left == right
}

// strict reads an expression such as x[i].n < x[j].n.
func (c *comparison) strict(e ast.Expr) (k key, ok bool) {
	if call, name := c.Call(e); (name == "time.Time.Before" || name == "time.Time.After") && rule.Is[*ast.SelectorExpr](call.Fun) {
		recv := call.Fun.(*ast.SelectorExpr).X
		k, ok = c.pair(recv, call.Args[0])
		k.method, k.descending = "Compare", k.descending != (name == "time.Time.After")
		return k, ok
	}
	test, ok := ast.Unparen(e).(*ast.BinaryExpr)
	if !ok || test.Op != token.LSS && test.Op != token.GTR {
		return k, false
	}
	call, name := c.Call(test.X)
	if zero, known := c.IntValue(test.Y); known && zero == 0 && (name == "strings.Compare" || name == "bytes.Compare" || name == "cmp.Compare") && len(call.Args) == 2 {
		if k, ok = c.pair(call.Args[0], call.Args[1]); name == "bytes.Compare" {
			k.pkg = "bytes"
		}
	} else {
		k, ok = c.pair(test.X, test.Y)
	}
	k.descending = k.descending != (test.Op == token.GTR)
	return k, ok
}

func (c *comparison) sameKey(a, b key) bool {
	x, _ := c.over(a.expr, "_")
	y, _ := c.over(b.expr, "_")
	return x == y && a.method == b.method
}

// keys returns the order that the statements define, or nil.
func (c *comparison) keys(body []ast.Stmt) []key {
	if len(body) == 0 || c.i == nil || c.j == nil {
		return nil
	}
	switch first := body[0].(type) {
	case *ast.ReturnStmt:
		if len(first.Results) == 1 {
			return c.expression(first.Results[0])
		}
	case *ast.AssignStmt:
		if c.alias(first) {
			return c.keys(body[1:])
		}
	case *ast.IfStmt:
		rest := body[1:]
		if block, ok := first.Else.(*ast.BlockStmt); ok {
			rest = block.List
		} else if first.Else != nil {
			rest = append([]ast.Stmt{first.Else}, rest...)
		}
		if first.Init == nil {
			return c.branch(first.Cond, first.Body.List, rest)
		}
	}
	return nil
}

func (c *comparison) alias(stmt *ast.AssignStmt) bool {
	if stmt.Tok != token.DEFINE || len(stmt.Lhs) != len(stmt.Rhs) {
		return false
	}
	for n, e := range stmt.Rhs {
		v := c.Flow.Var(stmt.Lhs[n])
		if v == nil || c.indexOf(e) == nil || c.Flow.Reassigned(v) {
			return false
		}
		c.aliases[v] = c.indexOf(e)
	}
	return true
}

// branch reads: if a != b { return a < b }; rest. It also reads the mirror image with ==.
func (c *comparison) branch(cond ast.Expr, then, rest []ast.Stmt) []key {
	test, ok := ast.Unparen(cond).(*ast.BinaryExpr)
	if !ok || test.Op != token.NEQ && test.Op != token.EQL {
		return nil
	}
	if test.Op == token.EQL {
		then, rest = rest, then
	}
	differs, ok := c.pair(test.X, test.Y)
	first, others := c.keys(then), c.keys(rest)
	if !ok || len(first) != 1 || others == nil || !c.sameKey(differs, first[0]) {
		return nil
	}
	return append(first, others...)
}

// expression reads a < b, and a < b || a == b && rest.
func (c *comparison) expression(e ast.Expr) []key {
	if k, ok := c.strict(e); ok {
		return []key{k}
	}
	or, ok := ast.Unparen(e).(*ast.BinaryExpr)
	if !ok || or.Op != token.LOR {
		return nil
	}
	first, isKey := c.strict(or.X)
	and, ok := ast.Unparen(or.Y).(*ast.BinaryExpr)
	if !isKey || !ok || and.Op != token.LAND {
		return nil
	}
	tie, ok := ast.Unparen(and.X).(*ast.BinaryExpr)
	if !ok || tie.Op != token.EQL {
		return nil
	}
	equal, ok := c.pair(tie.X, tie.Y)
	if others := c.expression(and.Y); ok && others != nil && c.sameKey(first, equal) {
		return append([]key{first}, others...)
	}
	return nil
}

// function returns a literal that compares two elements by the keys.
func (c *comparison) function(d *rule.Draft, at ast.Node, elem types.Type, keys []key) string {
	a, b, order := c.freeNames(d, at, keys)
	// The old function's comments explain the same order.
	lines := c.Comments(at.Pos(), at.End())
	for n, k := range keys {
		x, _ := c.over(k.expr, a)
		y, _ := c.over(k.expr, b)
		if k.descending {
			x, y = y, x
		}
		var text string
		switch {
		case k.method != "":
			text = fmt.Sprintf("%s.%s(%s)", x, k.method, y)
			if c.Operand(k.expr) != c.Text(k.expr) || types.TypeString(c.TypesInfo.TypeOf(k.expr), nil) != "time.Time" {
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

// freeNames returns names for the two elements and their order that hide nothing the keys use.
func (c *comparison) freeNames(d *rule.Draft, at ast.Node, keys []key) (a, b, order string) {
	var used []string
	for _, k := range keys {
		ast.Inspect(k.expr, func(n ast.Node) bool {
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
