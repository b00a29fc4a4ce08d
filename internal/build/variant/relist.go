package variant

import (
	"context"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// Relisted returns v with a project that lists the files and imports as v has
// them, not as they are on disk. It has the same project if that makes no difference.
func (v Variant) Relisted(ctx context.Context) (Variant, error) {
	p := v.Project
	patterns := map[string]bool{}
	for path := range v.Files {
		inTestdata := strings.Contains(filepath.ToSlash(p.Rel(path)), "testdata/")
		if pkg := p.PackageOf(path); pkg != nil {
			patterns[pkg.ImportPath] = true
		} else if filepath.Ext(path) == ".go" && tree.Within(p.Root, path) && !inTestdata {
			patterns[filepath.Dir(path)] = true // a new package
		}
	}
	if len(patterns) == 0 {
		return v, nil
	}
	pkgs, err := List[gotool.Package](ctx, v, slices.Sorted(maps.Keys(patterns))...)
	if err != nil {
		return v, err
	}
	pkgs = slices.DeleteFunc(pkgs, func(pkg *gotool.Package) bool {
		return pkg.Name == "" || reflect.DeepEqual(pkg, p.Package(pkg.ImportPath))
	})
	if len(pkgs) > 0 {
		v.Project = p.With(pkgs)
	}
	return v, nil
}

// AddsOrDeletes reports whether v has other Go files in the user's packages than its project lists.
func (v Variant) AddsOrDeletes() bool {
	for path, data := range v.Files {
		pkg := v.Project.PackageOf(path)
		if pkg == nil || filepath.Ext(path) != ".go" {
			continue
		}
		if listed := slices.Contains(pkg.AllGoFiles(), filepath.Base(path)); listed != (data != nil) {
			return true
		}
	}
	return false
}
