package compare

import (
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/workload"
)

// carryBack runs workloads that only the new side's tests have against the old code.
func (c *comparison) carryBack(ctx context.Context, g *group, added []workload.Workload) error {
	if len(added) == 0 {
		return nil
	}
	side, built, err := c.oldCodeWithNewTests(ctx, g)
	if err != nil {
		return err
	}
	var old listing
	if built {
		if old, err = list(ctx, side, g.on[workload.New]); err != nil {
			return err
		}
	}
	for _, w := range added {
		if old.has(w) {
			c.runners = append(c.runners, &measure.Runner{Workload: w, Sides: measure.Sides{side, c.change.sides[workload.New]}})
			c.Report.Warn("%s is new, and was carried back to the old side.", w.Info().Name)
		} else if !old.Cut {
			c.addUnpaired(w, workload.New, "only on the new side")
			c.Report.Warn("%s is on the new side only: it does not build or run against the old code.", w.Info().Name)
		}
	}
	return nil
}

// oldCodeWithNewTests returns the old side with new test files that have the group, if that builds.
func (c *comparison) oldCodeWithNewTests(ctx context.Context, g *group) (side binaries.Side, built bool, err error) {
	old, next := c.change.sides[workload.Old], c.change.sides[workload.New]
	target := g.on[workload.New].Target
	if old.Prebuilt != nil || !target.Tests {
		return side, false, nil
	}
	oldPkg := old.Project.Package(target.Pkg)
	if oldPkg == nil {
		return side, false, nil
	}
	tests := map[string][]byte{}
	for _, name := range slices.Concat(g.pkg.TestGoFiles, g.pkg.XTestGoFiles) {
		if tests[name], err = next.ReadFile(filepath.Join(g.pkg.Dir, name)); err != nil {
			return side, false, err
		}
	}
	// Other new tests may call what the old code lacks, so the second try leaves them out.
	for _, tests := range []map[string][]byte{tests, onlyNeededBy(g.on[workload.New].Name, tests)} {
		files := map[string][]byte{}
		for _, name := range slices.Concat(oldPkg.TestGoFiles, oldPkg.XTestGoFiles, slices.Collect(maps.Keys(tests))) {
			files[filepath.Join(oldPkg.Dir, name)] = tests[name]
		}
		side = c.Binaries.Side(old.With(files))
		side.RunIn = next.Project
		_, err = side.Binary(ctx, target)
		if _, broken := errors.AsType[*binaries.BuildError](err); !broken {
			return side, err == nil, err
		}
	}
	return side, false, nil
}

// onlyNeededBy cuts from test files every declaration that a function does not lead to, by name.
func onlyNeededBy(function string, tests map[string][]byte) map[string][]byte {
	fset := token.NewFileSet()
	var rest []ast.Decl
	for name, src := range tests {
		file, err := parser.ParseFile(fset, name, src, parser.SkipObjectResolution)
		if err != nil {
			return tests
		}
		rest = append(rest, file.Decls...)
	}
	needed := map[string]bool{function: true, "TestMain": true, "init": true}
	for before := -1; before != len(rest); {
		before = len(rest)
		rest = slices.DeleteFunc(rest, func(decl ast.Decl) bool {
			if !declaresAny(decl, needed) {
				return false
			}
			for node := range ast.Preorder(decl) {
				if id, ok := node.(*ast.Ident); ok && id.Name != "_" {
					needed[id.Name] = true
				}
			}
			return true
		})
	}
	var cuts edit.Change
	for _, decl := range rest {
		if gen, ok := decl.(*ast.GenDecl); !ok || gen.Tok != token.IMPORT {
			start, end := fset.Position(decl.Pos()), fset.Position(decl.End())
			cuts.Edits = append(cuts.Edits, edit.Edit{File: start.Filename, Start: start.Offset, End: end.Offset})
		}
	}
	cut, _ := edit.Apply(func(name string) ([]byte, error) { return tests[name], nil }, cuts) // on an error the files stay whole
	kept := maps.Clone(tests)
	maps.Copy(kept, cut)
	return kept
}

// declaresAny reports whether decl declares one of the names, or a method of one.
func declaresAny(decl ast.Decl, names map[string]bool) bool {
	var declared []*ast.Ident
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		declared = []*ast.Ident{decl.Name}
		if decl.Recv != nil && len(decl.Recv.List) > 0 {
			for node := range ast.Preorder(decl.Recv.List[0].Type) {
				if id, ok := node.(*ast.Ident); ok {
					return names[id.Name]
				}
			}
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				declared = append(declared, spec.Name)
			case *ast.ValueSpec:
				declared = append(declared, spec.Names...)
			}
		}
	}
	return slices.ContainsFunc(declared, func(id *ast.Ident) bool { return names[id.Name] })
}
