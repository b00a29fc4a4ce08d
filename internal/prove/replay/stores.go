package replay

import (
	"go/ast"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/replay/player"
)

// storing matches the methods by which a cache or an atomic value is filled.
var storing = regexp.MustCompile(`^(Store|LoadOrStore|Swap|CompareAndSwap|Add|Set|Put|Push\w*|Insert)`)

// Stores lists the package variables that the change adds, and that a call can leave values in.
func (r *Replayer) Stores() (names []string) {
	for _, key := range r.storeKeys() {
		names = append(names, r.Graphs[newSide].Decls[key].Obj.Name())
	}
	return names
}

// mayStore reports whether a call can reach one of them. One whose callee is not known can.
func (h *host) mayStore(call *player.Call) bool {
	next, key := h.Graphs[newSide], h.keyOf(call)
	reach := next.Reach([]string{key})
	return slices.ContainsFunc(h.storeKeys(), func(store string) bool {
		_, reaches := reach[store]
		return reaches || next.Decls[key] == nil
	})
}

func (r *Replayer) storeKeys() []string {
	old, next := r.Graphs[oldSide], r.Graphs[newSide]
	found := map[string]bool{}
	for key, d := range next.Decls {
		if _, isFunc := d.Obj.(*types.Func); !isFunc || strings.HasSuffix(key, ".init") {
			continue
		}
		for _, target := range written(d.Nodes[0]) {
			obj := d.Pkg.TypesInfo.Uses[target]
			key := codegraph.Key(obj)
			isAdded := next.Decls[key] != nil && old.Decls[key] == nil && old.Packages[d.Pkg.PkgPath] != nil
			// What a pool holds is memory, not answers.
			if isAdded && codegraph.IsVar(obj) && !strings.HasSuffix(obj.Type().String(), "sync.Pool") {
				found[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// written lists the names that a function stores through, other than in a sync.Once's Do.
func written(fn ast.Node) []*ast.Ident {
	var names []*ast.Ident
	add := func(target ast.Expr) {
		for node := range ast.Preorder(target) {
			if name, ok := node.(*ast.Ident); ok {
				names = append(names, name)
				return
			}
		}
	}
	ast.Inspect(fn, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				add(target)
			}
		case *ast.CallExpr:
			method, ok := node.Fun.(*ast.SelectorExpr)
			if ok && storing.MatchString(method.Sel.Name) {
				add(method.X)
			}
			return !ok || method.Sel.Name != "Do" || len(node.Args) != 1
		}
		return true
	})
	return names
}
