package seeds

import (
	"go/ast"
	"go/constant"
	"unicode"

	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
)

// StressChange makes some constants of the changed lines the likeliest values. The old side comes first.
func (p *Pool) StressChange(graphs [2]*codegraph.Graph, sets [2]*blocks.Set) {
	const most = 12
	var found []constant.Value
	for side, set := range sets {
		for id, aimed := range set.Aims() {
			if d := graphs[side].Decls[set.Blocks[id].Decl]; aimed && d != nil {
				found = append(found, constantsOn(d, set.Blocks[id].Line)...)
			}
		}
	}
	p.rng.Shuffle(len(found), func(i, j int) { found[i], found[j] = found[j], found[i] })
	for _, value := range found[:min(len(found), most)] {
		p.stressConstant(value)
	}
}

func constantsOn(d *codegraph.Decl, line int) []constant.Value {
	var found []constant.Value
	for _, root := range d.Nodes {
		for node := range ast.Preorder(root) {
			expr, ok := node.(ast.Expr)
			if !ok || d.Pkg.Fset.PositionFor(node.Pos(), false).Line != line {
				continue
			}
			if value := d.Pkg.TypesInfo.Types[expr].Value; value != nil {
				found = append(found, value)
			}
		}
	}
	return found
}

func (p *Pool) stressConstant(value constant.Value) {
	if value.Kind() == constant.String {
		p.Stress(constant.StringVal(value))
	}
	n, exact := constant.Int64Val(constant.ToInt(value))
	if !exact {
		return
	}
	p.StressInt(n)
	// It may be a character. The other small numbers are mostly counts.
	if n == 0 || '\t' <= n && n <= unicode.MaxRune {
		p.Stress(string(rune(n)))
	}
}
