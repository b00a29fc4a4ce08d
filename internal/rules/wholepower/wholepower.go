// Package wholepower is the cause whole-power.
package wholepower

import (
	"go/ast"
	"go/constant"
	"go/types"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "whole-power",
	Area:   "A dear way to do it",
	Title:  "raising to a whole power through math.Pow",
	Why:    "math.Pow tests for a dozen special cases, and takes its operands apart and its result together again, around the same few multiplications.",
	Remedy: "Multiply.",
	Before: "sum += math.Pow(x-mean, 2)",
	After:  "sum += square(x - mean)",
	HoldsBack: []string{
		"The exponent must be a constant from 2 to 64, a converted integer, or a rounded number.",
		"The edit multiplies in the order that math.Pow does, and leaves NaN and results below 1e-300 to it, so every bit is the same.",
		"It is for review only because older releases of Go have math.Pow in assembly on s390x, where the last bit may differ.",
	},
}, find)

// Below about 1e-308, math.Pow rounds twice where a multiplication rounds once.
const tiny = "1e-300"

// The conversion keeps the compiler from fusing the product with a caller's sum, which would round otherwise.
const square = `// NAME is math.Pow(x, 2), bit for bit.
func NAME(x @.float64) @.float64 {
	if product := @.float64(x * x); product > ` + tiny + ` {
		return product
	}
	return @math.Pow(x, 2)
}`

const wholePower = `// NAME is math.Pow, bit for bit, with a quick way for small whole powers.
func NAME(x, y @.float64) @.float64 {
	if n := @.int(y); @.float64(n) == y && 0 <= n && n <= 64 {
		product := 1.0
		for factor := x; n > 0; factor, n = factor*factor, n/2 {
			if n%2 == 1 {
				product *= factor
			}
		}
		if @math.Abs(product) > ` + tiny + ` {
			return product
		}
	}
	return @math.Pow(x, y)
}`

func find(p *rule.Pass) {
	for call := range analysis.InFuncs[*ast.CallExpr](p.Package) {
		if p.Called(call) != "math.Pow" || len(call.Args) != 2 || p.RunsOnce(call) {
			continue
		}
		if !isWhole(p, call.Args[1]) || isFallback(p, call) {
			continue
		}
		d := p.Draft(call, "multiply in the order that math.Pow does")
		d.Prove("with an older Go on s390x, whose math.Pow is in assembly, the last bit may differ")
		if n, _ := wholeConstant(p, call.Args[1]); n == 2 && analysis.Is[*ast.BasicLit](call.Args[1]) {
			d.Replace(call.Fun, d.Helper("square", square))
			d.ReplaceRange(call.Args[0].End(), call.Rparen, "")
		} else {
			d.Replace(call.Fun, d.Helper("wholePower", wholePower))
		}
		p.Found(rule.Site{Node: call, Costs: []rule.Cost{p.Cost(call, "math.Pow", "math.pow")}, Fixes: []*rule.Draft{d}, Doubtful: true})
	}
}

func wholeConstant(p *rule.Pass, e ast.Expr) (int64, bool) {
	if p.Value(e) == nil || constant.ToInt(p.Value(e)).Kind() != constant.Int {
		return 0, false
	}
	return constant.Int64Val(constant.ToInt(p.Value(e)))
}

// isWhole reports whether an exponent is likely to take the quick way.
func isWhole(p *rule.Pass, e ast.Expr) bool {
	source := p.Source(e)
	if p.IsConstant(source) {
		n, whole := wholeConstant(p, source)
		return whole && 2 <= n && n <= 64
	}
	switch p.Called(source) {
	case "math.Floor", "math.Ceil", "math.Round", "math.Trunc":
		return true
	}
	return p.Converted(source) != nil && p.IsBasic(p.Converted(source), types.IsInteger)
}

// isFallback reports whether a call is that of a helper, for the results that its quick way leaves out.
func isFallback(p *rule.Pass, call *ast.CallExpr) bool {
	return analysis.AnyIn(p.Package, "has a quick power", p.Func(call), func(lit *ast.BasicLit) bool { return lit.Value == tiny })
}
