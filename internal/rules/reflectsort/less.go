package reflectsort

import (
	"go/ast"
	"go/token"
	"go/types"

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
	// values are variables such as m and n after m, n := len(x[i]), len(x[j]).
	values map[*types.Var]ast.Expr
}

func parameters(fn *ast.FuncType) (names []*ast.Ident) {
	for _, field := range fn.Params.List {
		names = append(names, field.Names...)
	}
	return names
}

func newComparison(p *rule.Pass, slice ast.Expr, fn *ast.FuncType) *comparison {
	c := &comparison{Pass: p, slice: slice, aliases: map[*types.Var]*types.Var{}, values: map[*types.Var]ast.Expr{}}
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
		if v := c.Flow.Var(part); v != nil && (v == c.i || v == c.j || c.values[v] != nil) || c.Same(part, c.slice) || rule.Is[*ast.FuncLit](part) {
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
	if v, w := c.values[c.Flow.Var(x)], c.values[c.Flow.Var(y)]; v != nil && w != nil {
		x, y = v, w
	}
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
