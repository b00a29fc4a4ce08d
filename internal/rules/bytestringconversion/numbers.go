package bytestringconversion

import (
	"go/ast"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/piece"
)

// findNumbers reports the numbers that become a string only to be copied into a buffer:
//
//	b = append(b, strconv.Itoa(n)...)   =>   b = strconv.AppendInt(b, int64(n), 10)
func findNumbers(p *rule.Pass) {
	for call := range analysis.InFuncs[*ast.CallExpr](p.Package) {
		name := p.Called(call)
		if name != "strconv.Itoa" && name != "strconv.FormatInt" && name != "strconv.FormatUint" {
			continue
		}
		stmt := analysis.Enclosing[ast.Stmt](p, call)
		sink, written, ok := piece.Written(p, stmt)
		if !ok || written != call || len(call.Args) != p.Callee(call).Signature().Params().Len() {
			continue
		}
		text := piece.Split(p, call)
		if text.Converted() == 0 {
			continue // the base is not known
		}
		w := piece.Writer{P: p, D: p.Draft(call, "write the digits straight to %s", sink.Name)}
		w.Rewrite(stmt, sink, text)
		p.Found(rule.Site{
			Node: call, Costs: []rule.Cost{p.Cost(call, name)}, Fixes: []*rule.Draft{w.D}, Doubtful: true,
			Title:  "making a string of a number only to copy it",
			Why:    "strconv allocates a string for any number from 100 up, which is dropped as soon as it has been written.",
			Remedy: "Use strconv.AppendInt or AppendUint.",
		})
	}
}
