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

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/workload"
)

// A carrier runs benchmarks that only the new side has against the old code.
type carrier struct {
	*comparison
	// whole holds, by import path, the old code with all the new test files; nil where that does not build.
	whole map[string]*measure.Side
}

func newCarrier(c *comparison) *carrier { return &carrier{c, map[string]*measure.Side{}} }

func (c *carrier) carry(ctx context.Context, f function, pattern string, added []workload.Benchmark) error {
	if len(added) == 0 {
		return nil
	}
	side, err := c.sideFor(ctx, f)
	if err != nil {
		return err
	}
	var old listing
	if side != nil {
		if old, err = c.list(ctx, side, f, pattern); err != nil {
			return err
		}
	}
	for _, bm := range added {
		if old.has(bm) {
			c.subjects = append(c.subjects, &measure.Benchmark{Benchmark: bm, Sides: measure.Sides{side, c.change.sides[measure.New]}})
			c.Report.Warn("%s is new, and was carried back to the old side.", bm.Name)
		} else {
			c.addUnpaired(bm, measure.New, "only on the new side")
			c.Report.Warn("%s is on the new side only: it does not build or run against the old code.", bm.Name)
		}
	}
	return nil
}

// sideFor returns the old code with new tests that have f, or nil.
func (c *carrier) sideFor(ctx context.Context, f function) (*measure.Side, error) {
	old, new := c.change.sides[measure.Old], c.change.sides[measure.New]
	if old.Prebuilt != nil || old.Variant.Project.Package(f.pkg.ImportPath) == nil {
		return nil, nil
	}
	tests := map[string][]byte{}
	for _, name := range slices.Concat(f.pkg.TestGoFiles, f.pkg.XTestGoFiles) {
		var err error
		if tests[name], err = new.Variant.ReadFile(filepath.Join(f.pkg.Dir, name)); err != nil {
			return nil, err
		}
	}
	side, tried := c.whole[f.pkg.ImportPath]
	if !tried {
		var err error
		if side, err = c.build(ctx, f.pkg, tests); err != nil {
			return nil, err
		}
		c.whole[f.pkg.ImportPath] = side
	}
	if side != nil {
		return side, nil
	}
	// Other new tests may call what the old code lacks.
	return c.build(ctx, f.pkg, onlyNeededBy(f.name, tests))
}

// build returns the old side with the given test files in place of its own; nil if that does not compile.
func (c *carrier) build(ctx context.Context, pkg *gotool.Package, tests map[string][]byte) (*measure.Side, error) {
	v := c.change.sides[measure.Old].Variant
	old := v.Project.Package(pkg.ImportPath)
	files := map[string][]byte{}
	for _, name := range slices.Concat(old.TestGoFiles, old.XTestGoFiles, slices.Collect(maps.Keys(tests))) {
		files[filepath.Join(old.Dir, name)] = tests[name]
	}
	side := measure.NewSide(v.With(files))
	side.RunIn = c.change.project(measure.New)
	_, err := side.Tests(ctx, pkg)
	if _, broken := errors.AsType[*workload.BuildError](err); broken {
		return nil, nil
	}
	return side, err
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
		if declared = []*ast.Ident{decl.Name}; decl.Recv != nil && len(decl.Recv.List) > 0 {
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
