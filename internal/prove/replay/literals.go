package replay

import (
	"go/ast"
	"go/constant"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/seeds"
)

// mostStressed is how many constants of the changed lines become the likeliest.
const mostStressed = 12

// gather makes a pool in which the constants on the changed lines are the
// likeliest, then those of the changed functions, then those of their packages.
func gather(rng *rand.Rand, graphs [2]*codegraph.Graph, sets [2]*blocks.Set) *seeds.Pool {
	var near [2]seeds.Literals
	var far seeds.Literals
	var stressed []constant.Value
	for side, g := range graphs {
		aims := sets[side].Aims()
		changed := map[string]bool{}
		for id, block := range sets[side].Blocks {
			if d := g.Decls[block.Decl]; aims[id] && d != nil {
				changed[d.Key] = true
				stressed = append(stressed, constantsOn(d, block.Line)...)
			}
		}
		// A table or a regexp that they use is as good as their own.
		for _, key := range slices.Collect(maps.Keys(changed)) {
			for _, ref := range g.Decls[key].Refs {
				if d := g.Decls[ref]; d != nil && codegraph.IsVar(d.Obj) {
					changed[ref] = true
				}
			}
		}
		for _, key := range slices.Sorted(maps.Keys(g.Decls)) {
			literals := &far
			if changed[key] {
				literals = &near[side]
			}
			for _, node := range g.Decls[key].Nodes {
				literals.Add(node, g.Decls[key].Pkg.TypesInfo)
			}
		}
	}
	pool := seeds.NewPool(rng, &near[0], &near[1], &far)
	rng.Shuffle(len(stressed), func(i, j int) { stressed[i], stressed[j] = stressed[j], stressed[i] })
	for _, value := range stressed[:min(len(stressed), mostStressed)] {
		stress(pool, value)
	}
	return pool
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

func stress(pool *seeds.Pool, value constant.Value) {
	if value.Kind() == constant.String {
		pool.Stress(constant.StringVal(value))
	}
	n, exact := constant.Int64Val(constant.ToInt(value))
	if !exact {
		return
	}
	pool.StressInt(n)
	// It may be a character.
	if '\t' <= n && n <= 0x10ffff {
		pool.Stress(string(rune(n)))
	}
}
