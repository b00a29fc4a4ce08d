package replay

import (
	"go/ast"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/seeds"
)

// gather makes a pool in which the constants on the changed lines are the
// likeliest, then those of the changed functions, then those of their packages.
func gather(rng *rand.Rand, graphs [2]*codegraph.Graph, sets [2]*blocks.Set) *seeds.Pool {
	var near [2]seeds.Literals
	var far seeds.Literals
	for side, g := range graphs {
		aims := sets[side].Aims()
		changed := map[string]bool{}
		for id, block := range sets[side].Blocks {
			if d := g.Decls[block.Decl]; aims[id] && d != nil {
				changed[d.Key] = true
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
	pool.StressChange(graphs, sets)
	return pool
}

// selectedNames returns the names that follow a dot in the changed functions and in their callers.
func selectedNames(graphs [2]*codegraph.Graph, sets [2]*blocks.Set) map[string]bool {
	names := map[string]bool{}
	for side, g := range graphs {
		keys, users := map[string]bool{}, g.Users()
		for id, aimed := range sets[side].Aims() {
			if key := sets[side].Blocks[id].Decl; aimed {
				keys[key] = true
				for _, user := range users[key] {
					keys[user] = true
				}
			}
		}
		for key := range keys {
			addSelected(names, g.Decls[key])
		}
	}
	return names
}

func addSelected(names map[string]bool, d *codegraph.Decl) {
	if d == nil {
		return
	}
	for _, root := range d.Nodes {
		for node := range ast.Preorder(root) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				names[selector.Sel.Name] = true
			}
		}
	}
}
