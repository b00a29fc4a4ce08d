// Package bound estimates how much a loop adds to a slice, a map or a builder.
//
// An estimate only sizes memory, so it need not be right. It must be harmless:
// no effect, no new panic, never negative, and never huge unless the data is.
package bound

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// A term is an expression of type int.
type term struct {
	text  string
	needs []ast.Expr // the user's expressions that it evaluates
	// bytes, if not 0, says that it counts things of this size that are in
	// memory. It is then never negative, and no larger than the data.
	bytes int64
	// exact: it is above 0 just when the loop's body runs.
	exact bool
	runs  string // if set, a shorter expression of which the same holds
	sum   bool   // needs parentheses in a product
	value int64
	known bool // it is the constant value
}

// smallConstant is the most that a count of data may be raised or multiplied by, and still need no limit.
const smallConstant = 1024

func number(n int64) term { return term{text: fmt.Sprint(n), value: n, known: true, exact: true} }

func (t term) factor() string {
	if t.sum {
		return "(" + t.text + ")"
	}
	return t.text
}

func times(a, b term) term {
	switch {
	case b.known && b.value == 1:
		return a
	case a.known && a.value == 1:
		return b
	case a.known && b.known && max(a.value, b.value) < 1<<15:
		return term{text: a.factor() + "*" + b.factor(), needs: slices.Concat(a.needs, b.needs), value: a.value * b.value, known: true, exact: true}
	case a.known && b.known:
		return number(1 << 30)
	case a.known:
		a, b = b, a
	}
	product := term{text: a.factor() + "*" + b.factor(), needs: slices.Concat(a.needs, b.needs)}
	if b.known && a.bytes > 0 && b.value <= smallConstant {
		product.bytes, product.exact = max(a.bytes/b.value, 1), a.exact
		product.runs = cmp.Or(a.runs, a.text)
	}
	return product
}

func plus(a, b term) term {
	sum := term{text: a.text + "+" + b.text, needs: slices.Concat(a.needs, b.needs), sum: true, bytes: min(a.bytes, b.bytes)}
	switch {
	case a.known && b.known:
		sum.value, sum.known = a.value+b.value, true
	case (a.known || b.known) && max(a.value, b.value) <= smallConstant:
		sum.bytes = max(a.bytes, b.bytes)
	}
	return sum
}

// length returns len(e).
func (x *estimator) length(e ast.Expr) (term, bool) {
	t := term{text: x.d.Builtin("len") + "(" + x.Text(e) + ")", needs: []ast.Expr{e}, exact: true, bytes: 1}
	under := x.Under(e)
	if ptr, ok := under.(*types.Pointer); ok {
		under = ptr.Elem().Underlying()
	}
	switch under := under.(type) {
	case *types.Array:
		return number(min(under.Len(), 1<<30)), under.Len() > 0
	case *types.Slice:
		t.bytes = x.SizeOf(under.Elem())
	case *types.Map:
		t.bytes = x.SizeOf(under.Key()) + x.SizeOf(under.Elem())
	default:
		return t, x.IsBasic(e, types.IsString)
	}
	return t, true
}

// integer returns e as an int.
func (x *estimator) integer(e ast.Expr) (term, bool) {
	e = ast.Unparen(e)
	if n, ok := x.IntValue(e); ok {
		t := number(min(n, 1<<30))
		if t.value == n && x.isInt(e) {
			t.text, t.needs, t.sum = x.Text(e), []ast.Expr{e}, analysis.Is[*ast.BinaryExpr](e)
		}
		return t, n > 0
	}
	t := term{text: x.d.As(e, types.Int), needs: []ast.Expr{e}, exact: x.IsExactly(e, types.Int)}
	t.sum = t.exact && analysis.Is[*ast.BinaryExpr](e)
	if call, name := x.Call(x.Source(e)); name == "len" {
		of, _ := x.length(call.Args[0])
		t.bytes = of.bytes
	} else if name == "reflect.Type.NumField" || name == "reflect.Value.NumField" {
		t.bytes = 24 // the runtime's record of a field
	}
	return t, x.IsBasic(e, types.IsInteger) && !x.IsConstant(e)
}

// isInt reports whether a constant is an int wherever it is written. 1e3 is one only where an int is wanted.
func (x *estimator) isInt(e ast.Expr) bool {
	alone, err := x.Eval(e.Pos(), x.Text(e))
	return err == nil && types.Identical(types.Default(alone.Type), types.Typ[types.Int])
}

// trips returns how often a loop's body runs, if its header says.
func (x *estimator) trips(loop ast.Stmt) (term, bool) {
	if loop, ok := loop.(*ast.ForStmt); ok {
		return x.counted(loop)
	}
	over := ast.Unparen(loop.(*ast.RangeStmt).X)
	if x.IsBasic(over, types.IsInteger) {
		return x.integer(over)
	}
	switch call, name := x.Call(over); name {
	case "maps.Keys", "maps.Values", "maps.All", "slices.Values", "slices.All", "slices.Backward":
		return x.length(call.Args[0])
	case "strings.SplitSeq", "bytes.SplitSeq", "strings.Lines":
		if analysis.Is[*types.Tuple](x.TypeOf(call.Args[0])) {
			return term{}, false
		}
		sep := `"\n"`
		if len(call.Args) == 2 {
			sep = x.Text(call.Args[1])
		}
		x.rough = x.rough || name == "strings.Lines"
		pkg, _, _ := strings.Cut(name, ".")
		return term{text: fmt.Sprintf("%s(%s, %s)+1", x.d.Qualify(pkg, "Count"), x.Text(call.Args[0]), sep), needs: call.Args, bytes: 16, sum: true}, true
	}
	x.rough = x.rough || x.IsBasic(over, types.IsString) // a round may take several bytes
	return x.length(over)
}

func (x *estimator) counted(loop *ast.ForStmt) (term, bool) {
	c := x.CounterOf(loop)
	up := c.Step > 0 && (c.Op == token.LSS || c.Op == token.LEQ)
	down := c.Step < 0 && (c.Op == token.GTR || c.Op == token.GEQ)
	if down {
		c.From, c.To, c.Step = c.To, c.From, -c.Step
	} else if !up {
		return term{}, false
	}
	low, lowKnown := x.IntValue(c.From)
	high := ast.Unparen(c.To)
	extra := int64(0) // what the constants add to high
	if c.Op == token.LEQ || c.Op == token.GEQ {
		extra++
	}
	if less, ok := high.(*ast.BinaryExpr); ok && less.Op == token.SUB && !x.IsConstant(high) {
		if n, _ := x.IntValue(less.Y); 0 < n && n < 1<<20 {
			high, extra = less.X, extra-n
		}
	}
	t, ok := x.integer(high)
	switch extra -= low; {
	case !lowKnown:
		from, isInt := x.integer(c.From)
		t, ok = term{text: t.text + "-" + from.factor(), needs: slices.Concat(t.needs, from.needs), sum: true}, ok && isInt
		if extra > 0 {
			t.text += "+1"
		}
	case extra < -1<<20 || extra > 1<<20:
		ok = false
	case extra > 0:
		t = plus(t, number(extra))
	case extra < 0:
		t.exact = false // a few too many, which keeps it from going below 0
	}
	t.exact = t.exact && !c.Offset
	even := extra >= 0 && !c.Offset && c.Step == 1
	x.rough = x.rough || !even
	x.rough = x.rough || x.headerSetters(loop) != nil
	if c.Step > 1 {
		t = term{text: fmt.Sprintf("%s/%d+1", t.factor(), c.Step), needs: t.needs, bytes: t.bytes * c.Step, sum: true, known: t.known, value: t.value/c.Step + 1}
	}
	return t, ok
}
