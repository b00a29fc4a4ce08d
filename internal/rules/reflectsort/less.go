package reflectsort

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A key is one step of an order.
type key struct {
	expr       ast.Expr // for the element at i; nil for the element itself
	descending bool
	method     string // the key's own, such as Compare for a time.Time
	pkg        string // bytes, for a key that < cannot compare
	// custom, if set, is a call of the method, or of a function of two keys, whose
	// order is not known. It gives an int, or a bool for "comes first".
	custom *ast.CallExpr
	// negated: the key comes first where custom is above 0. Swapping its operands may not be the same.
	negated bool
}

// isPlain reports whether < compares the key.
func (k key) isPlain() bool { return k.method == "" && k.pkg == "" && k.custom == nil }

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

// newComparison takes the function literal or declaration that compares two indexes.
func newComparison(p *rule.Pass, slice ast.Expr, fn ast.Node) *comparison {
	c := &comparison{Pass: p, slice: slice, aliases: map[*types.Var]*types.Var{}, values: map[*types.Var]ast.Expr{}}
	if params := p.Signature(fn).Params(); params.Len() == 2 {
		c.i, c.j = params.At(0), params.At(1)
	}
	return c
}

// indexOf returns i or j if e is the element there.
func (c *comparison) indexOf(e ast.Expr) *types.Var {
	if index, ok := ast.Unparen(e).(*ast.IndexExpr); ok && c.Same(index.X, c.slice) {
		if v := c.Var(index.Index); v != nil && (v == c.i || v == c.j) {
			return v
		}
	}
	if analysis.Is[*ast.Ident](e) {
		return c.aliases[c.Var(e)]
	}
	return nil
}

func (c *comparison) isElement(e ast.Expr) bool { return c.indexOf(e) != nil }

// over returns e's source with name for the element that it is about, and that
// element's index. The index is nil unless e depends on one element and on nothing
// else that the sort changes.
func (c *comparison) over(e ast.Expr, name string) (text string, index *types.Var) {
	done, ok := e.Pos(), c.Pure(e)
	ast.Inspect(e, func(n ast.Node) bool {
		part, isExpr := n.(ast.Expr)
		if !isExpr {
			return true
		}
		if at := c.indexOf(part); at != nil {
			ok = ok && (index == nil || index == at) && !c.Sets(part)
			text, done, index = text+c.TextRange(done, part.Pos())+name, part.End(), at
			return false
		}
		v := c.Var(part)
		variesByElement := v != nil && (v == c.i || v == c.j || c.values[v] != nil)
		if variesByElement || c.Same(part, c.slice) || analysis.Is[*ast.FuncLit](part) {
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
	if v, w := c.values[c.Var(x)], c.values[c.Var(y)]; v != nil && w != nil {
		x, y = v, w
	}
	x, y = ast.Unparen(x), ast.Unparen(y)
	left, at := c.over(x, "_")
	right, other := c.over(y, "_")
	return key{expr: x, descending: at == c.j}, at != nil && other != nil && at != other && left == right
}

// strict reads an expression such as x[i].n < x[j].n.
func (c *comparison) strict(e ast.Expr) (k key, ok bool) {
	if call, name := c.Call(e); (name == "time.Time.Before" || name == "time.Time.After") && analysis.Is[*ast.SelectorExpr](call.Fun) {
		recv := call.Fun.(*ast.SelectorExpr).X
		k, ok = c.pair(recv, call.Args[0])
		k.method, k.descending = "Compare", k.descending != (name == "time.Time.After")
		return k, ok
	}
	test, ok := ast.Unparen(e).(*ast.BinaryExpr)
	if !ok {
		return k, false
	}
	if c.IsConstant(test.Y) {
		return c.threeWay(test.X, test)
	}
	k, ok = c.pair(test.X, test.Y)
	k.descending = k.descending != (test.Op == token.GTR)
	return k, ok && (test.Op == token.LSS || test.Op == token.GTR)
}

// threeWay reads a call such as a.Compare(b), of whose result test asks the sign.
func (c *comparison) threeWay(e ast.Expr, test *ast.BinaryExpr) (k key, ok bool) {
	call, name := c.Call(e)
	n, known := c.IntValue(test.Y)
	if call == nil || !known || !c.IsExactly(call, types.Int) {
		return k, false
	}
	if k, ok = c.operands(call); !ok {
		return k, false
	}
	switch name {
	case "bytes.Compare":
		k.pkg, k.custom = "bytes", nil
	case "strings.Compare", "cmp.Compare", "time.Time.Compare":
		k.custom = nil
	}
	// Only the known functions are sure to give nothing but -1, 0 and 1.
	unit := test.Op == token.EQL && k.custom == nil
	switch {
	case test.Op == token.LSS && n == 0, unit && n == -1:
	case test.Op == token.GTR && n == 0 && k.custom != nil:
		k.negated = true
	case test.Op == token.GTR && n == 0, unit && n == 1:
		k.descending = !k.descending
	default:
		return k, false
	}
	return k, true
}

// operands reads a.f(b) or f(a, b), for a function with no effect, as a custom key.
func (c *comparison) operands(call *ast.CallExpr) (k key, ok bool) {
	fn := c.Callee(call)
	sel, _ := call.Fun.(*ast.SelectorExpr)
	switch {
	case fn == nil || fn.Signature().Variadic() || !c.Pure(call):
	case fn.Signature().Recv() == nil && len(call.Args) == 2:
		k, ok = c.pair(call.Args[0], call.Args[1])
	case sel != nil && len(call.Args) == 1 && fn.Signature().Params().Len() == 1 && fn.Signature().Recv() != nil:
		k, ok = c.pair(sel.X, call.Args[0])
		k.method = fn.Name()
	}
	k.custom = call
	return k, ok
}

func (c *comparison) sameKey(a, b key) bool {
	x, _ := c.over(a.expr, "_")
	y, _ := c.over(b.expr, "_")
	return x == y && a.method == b.method && a.custom == nil && b.custom == nil
}
