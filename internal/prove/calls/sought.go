package calls

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
)

// soughtTypes returns the types that the changed code tests for, in assertions and type switches.
func (p *planner) soughtTypes() []types.Type {
	var found []types.Type
	for _, key := range slices.Sorted(maps.Keys(p.changed)) {
		found = append(found, assertedIn(p.old.Decls[key])...)
		// Shapes are made of the old side's types, so of the new side's only those with no package will do.
		for _, t := range assertedIn(p.next.Decls[key]) {
			if !strings.Contains(identity(t), ".") {
				found = append(found, t)
			}
		}
	}
	return slices.DeleteFunc(found, func(t types.Type) bool { return !p.spellable(t) })
}

// assertedIn leaves out interfaces. It returns nothing for a function with types of its own, which no other code can name.
func assertedIn(d *codegraph.Decl) (found []types.Type) {
	if d == nil {
		return nil
	}
	var exprs []ast.Expr
	for _, root := range d.Nodes {
		for node := range ast.Preorder(root) {
			switch node := node.(type) {
			case *ast.TypeSpec:
				return nil
			case *ast.TypeAssertExpr:
				exprs = append(exprs, node.Type)
			case *ast.CaseClause:
				exprs = append(exprs, node.List...)
			}
		}
	}
	for _, expr := range exprs {
		if tv := d.Pkg.TypesInfo.Types[expr]; tv.IsType() && !types.IsInterface(tv.Type) {
			found = append(found, tv.Type)
		}
	}
	return found
}

// soughtErrors returns the exported error variables, the host's or the standard library's, that the changed code had.
func (p *planner) soughtErrors() (found []types.Object) {
	for _, key := range slices.Sorted(maps.Keys(p.changed)) {
		d := p.old.Decls[key]
		if d == nil {
			continue
		}
		for node := range ast.Preorder(d.Nodes[0]) {
			name, _ := node.(*ast.Ident)
			obj := d.Pkg.TypesInfo.Uses[name]
			if !IsSentinel(obj) || !analysis.Global(obj) {
				continue
			}
			if slices.Contains(found, obj) || !p.visible(obj) {
				continue
			}
			if obj.Pkg() == p.host || p.old.IsStandard(obj.Pkg().Path()) {
				found = append(found, obj)
			}
		}
	}
	return found
}
