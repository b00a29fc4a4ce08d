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

// mayStore reports whether a call can reach one of them: from its callee, or from any function
// that it ran on the new side, since the graph may miss a way. One whose callee is not known can.
func (h *host) mayStore(call *player.Call, reply player.Reply) bool {
	next, key := h.Graphs[newSide], h.keyOf(call)
	roots := []string{key}
	for _, hit := range reply.Hits {
		roots = append(roots, h.Blocks[newSide].Blocks[hit>>3].Decl)
	}
	reach := next.Reach(roots)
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
		for _, target := range written(d.Nodes[0], d.Pkg.TypesInfo) {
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

// written lists the names that a function stores through, other than in a sync.Once's Do, or under a key that repeats.
func written(fn ast.Node, info *types.Info) []*ast.Ident {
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
				if entry, ok := target.(*ast.IndexExpr); !ok || !isDeclared(entry.Index, info) {
					add(target)
				}
			}
		case *ast.CallExpr:
			method, ok := node.Fun.(*ast.SelectorExpr)
			keyRepeats := len(node.Args) == 2 && isDeclared(node.Args[0], info)
			if ok && storing.MatchString(method.Sel.Name) && !keyRepeats {
				add(method.X)
			}
			return !ok || method.Sel.Name != "Do" || len(node.Args) != 1
		}
		return true
	})
	return names
}

// isDeclared reports whether a key comes from the program's declarations, as a type and a field's tag do, and not from its input.
func isDeclared(key ast.Expr, info *types.Info) bool {
	t := info.TypeOf(key)
	if array, ok := t.(*types.Array); ok {
		t = array.Elem()
	}
	if t == nil {
		return false
	}
	return t.String() == "reflect.Type" || t.String() == "reflect.StructTag" || types.ExprString(key) == "tag"
}
