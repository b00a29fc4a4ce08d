package sides

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// inputs is what the go command builds a side from: the named packages, their tests, and all that they import.
type inputs struct {
	variant.Variant
	// packages is keyed by import path. "p [p.test]" is p with its test files, and "p.test" is the test binary.
	packages map[string]*listed
	// files holds the absolute path of every file of a package that is not from Go itself or the module cache.
	files map[string]bool
	// words holds what pathWords has found.
	words map[*listed]map[string]bool
}

// A listed is what go list says of the things that decide a package's machine code.
type listed struct {
	ImportPath, Name, Dir, DefaultGODEBUG string
	Standard                              bool
	Module                                *struct{ GoMod, GoVersion string }
	Error                                 *struct{ Err string }
	Deps                                  []string

	GoFiles, CgoFiles, EmbedFiles, SysoFiles         []string
	CFiles, CXXFiles, MFiles, HFiles, FFiles, SFiles []string
	SwigFiles, SwigCXXFiles                          []string
	CgoCFLAGS, CgoCPPFLAGS, CgoCXXFLAGS, CgoLDFLAGS  []string
}

// readInputs lists the packages with the given import paths, as v has them.
func readInputs(ctx context.Context, v variant.Variant, importPaths []string) (*inputs, error) {
	in := &inputs{Variant: v, packages: map[string]*listed{}, files: map[string]bool{}, words: map[*listed]map[string]bool{}}
	if len(importPaths) == 0 {
		return in, nil
	}
	pkgs, err := variant.List[listed](ctx, v, append([]string{"-deps", "-test"}, importPaths...)...)
	if err != nil {
		return nil, err
	}
	for _, pkg := range pkgs {
		in.packages[pkg.ImportPath] = pkg
		for _, path := range in.editable(pkg) {
			in.files[path] = true
		}
	}
	return in, nil
}

// names lists the package's files, relative to its folder.
func (p *listed) names() []string {
	names := slices.Concat(p.GoFiles, p.CgoFiles, p.EmbedFiles, p.SysoFiles,
		p.CFiles, p.CXXFiles, p.MFiles, p.HFiles, p.FFiles, p.SFiles, p.SwigFiles, p.SwigCXXFiles)
	if p.Name == "main" && exists(filepath.Join(p.Dir, "default.pgo")) {
		names = append(names, "default.pgo")
	}
	// The main file of a test binary is written by the go command, into its cache.
	return slices.DeleteFunc(names, filepath.IsAbs)
}

// isNative reports whether a C compiler or the assembler builds part of the
// package. Those can include and link files that go list knows nothing of.
func (p *listed) isNative() bool {
	return len(p.CgoFiles)+len(p.SFiles)+len(p.SwigFiles)+len(p.SwigCXXFiles) > 0
}

// editable returns the absolute paths that a package's files are read from; none if it is from Go itself or the module cache.
func (in *inputs) editable(pkg *listed) []string {
	if pkg.Standard && in.Project.Module != "std" {
		return nil
	}
	if !pkg.Standard && tree.Within(in.Project.Go.GOMODCACHE, pkg.Dir) {
		return nil
	}
	var paths []string
	for _, name := range pkg.names() {
		path := filepath.Join(pkg.Dir, name)
		paths = append(paths, cmp.Or(in.Project.Overlay[path], path))
	}
	return paths
}

// closure returns the packages that go into a named package and into its test binary.
func (in *inputs) closure(importPath string) []*listed {
	var all []*listed
	for _, root := range []string{importPath, importPath + ".test"} {
		if pkg := in.packages[root]; pkg != nil {
			all = append(all, pkg)
			for _, dep := range pkg.Deps {
				all = append(all, in.packages[dep])
			}
		}
	}
	return slices.DeleteFunc(all, func(pkg *listed) bool { return pkg == nil })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
