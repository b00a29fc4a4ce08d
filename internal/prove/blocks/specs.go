package blocks

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// A spec declares a constant, a variable or a type of a package.
type spec struct {
	text     string
	mentions []string
}

// specs returns a package's specs by name.
func specs(files []*file) map[string]spec {
	found := map[string]spec{}
	for _, f := range files {
		for _, decl := range f.syntax.Decls {
			if group, ok := decl.(*ast.GenDecl); ok {
				f.addSpecs(found, group)
			}
		}
	}
	delete(found, "_")
	return found
}

func (f *file) addSpecs(found map[string]spec, group *ast.GenDecl) {
	read := func(node ast.Node) spec {
		s := spec{text: strings.Join(texts(f.tokenLines(node)), "")}
		for _, name := range names(node) {
			s.mentions = append(s.mentions, name.Name)
		}
		return s
	}
	var valued spec // a constant with no value repeats the last that had one
	for i, node := range group.Specs {
		switch node := node.(type) {
		case *ast.TypeSpec:
			found[node.Name.Name] = read(node)
		case *ast.ValueSpec:
			if group.Tok == token.VAR || node.Values != nil {
				valued = read(node)
			}
			s := valued
			if slices.Contains(s.mentions, "iota") {
				s.text += fmt.Sprint(i)
			}
			for _, name := range node.Names {
				found[name.Name] = s
			}
		}
	}
}

// names returns the identifiers in a node, less those after a dot, which are not the package's.
func names(node ast.Node) (found []*ast.Ident) {
	ast.PreorderStack(node, nil, func(n ast.Node, stack []ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok {
			if selector, ok := stack[len(stack)-1].(*ast.SelectorExpr); !ok || selector.Sel != name {
				found = append(found, name)
			}
		}
		return true
	})
	return found
}

// changedSpecs maps a name to the changed specs that it stands for: its own, and those that it is
// made from. A new spec is left out, since whatever uses it has changed too.
func changedSpecs(others, files []*file) map[string][]string {
	before, after := specs(others), specs(files)
	users := map[string][]string{}
	for name, s := range after {
		for _, mention := range s.mentions {
			users[mention] = append(users[mention], name)
		}
	}
	uses := map[string][]string{}
	var spread func(name, changed string)
	spread = func(name, changed string) {
		if !slices.Contains(uses[name], changed) {
			uses[name] = append(uses[name], changed)
			for _, user := range users[name] {
				spread(user, changed)
			}
		}
	}
	for name, s := range after {
		if old, ok := before[name]; ok && old.text != s.text {
			spread(name, name)
		}
	}
	return uses
}

// markUses fills in the Uses of one declaration's blocks. It goes by names, as a cgo file has no types.
func markUses(found []Block, decl ast.Node, uses map[string][]string) {
	if len(uses) == 0 {
		return
	}
	for _, name := range names(decl) {
		if uses[name.Name] == nil {
			continue
		}
		b := holder(found, name.Pos())
		if b == nil && len(found) > 0 {
			b = &found[0] // a variable that holds a function is used when that runs
		}
		if b != nil {
			b.Uses = slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.Uses, uses[name.Name]))))
		}
	}
}

// Aims reports, for each block, whether running it tries the change: the changed
// blocks, or if there are none, those that use what has changed.
func (s *Set) Aims() []bool {
	someChanged := slices.ContainsFunc(s.Blocks, func(b Block) bool { return b.Changed })
	aims := make([]bool, len(s.Blocks))
	for id, b := range s.Blocks {
		aims[id] = b.Changed || !someChanged && b.Uses != nil
	}
	return aims
}

// Unused lists the changed constants, variables and types of which no use was
// executed, each with a block that uses it. Blocks that only fail need not run.
func (s *Set) Unused(executed map[int]bool) map[string]Block {
	unused := map[string]Block{}
	for _, b := range slices.Backward(s.Blocks) {
		for _, name := range b.Uses {
			if !b.OnlyFails {
				unused[name] = b
			}
		}
	}
	for id, b := range s.Blocks {
		for _, name := range b.Uses {
			if executed[id] {
				delete(unused, name)
			}
		}
	}
	return unused
}
