// Package project says what the user's code is: the module, the packages that
// were named, and which files count as their own.
package project

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// A Project is one source tree and the packages named in it.
type Project struct {
	Go *gotool.Tool
	// Root is what reported paths are relative to: the module's root, the
	// workspace's where there is no one module, or GOROOT/src.
	Root string
	// Module is the module's path; "std" for the standard library.
	Module string
	// Flags are the build flags that every build of it has, such as -tags.
	Flags    []string
	Patterns []string
	// Named holds the packages that the patterns match.
	Named []*gotool.Package
	// Own holds the user's packages: all of the module and its workspace, or
	// in the standard library the named ones.
	Own []*gotool.Package

	byDir map[string]*gotool.Package
}

// Open lists the packages that patterns match; none means ./...
func Open(ctx context.Context, tool *gotool.Tool, flags, patterns []string) (*Project, error) {
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	p := &Project{Go: tool, Flags: flags, Patterns: patterns}
	inModule := tool.GOMOD != "" && tool.GOMOD != os.DevNull
	inWorkspace := tool.GOWORK != "" && tool.GOWORK != "off"
	if !inModule && !inWorkspace && slices.ContainsFunc(patterns, IsRelative) {
		return nil, notAModule(tool.Dir)
	}
	if err := p.listNamed(ctx, inWorkspace && !inModule); err != nil {
		return nil, err
	}
	switch first := p.Named[0]; {
	case first.Standard:
		p.Root, p.Module, p.Own = filepath.Join(tool.GOROOT, "src"), "std", p.Named
	case first.Module == nil:
		return nil, notAModule(tool.Dir)
	default:
		p.Root, p.Module = first.Module.Dir, first.Module.Path
		if inWorkspace && slices.ContainsFunc(p.Named, func(pkg *gotool.Package) bool { return !tree.Within(p.Root, pkg.Dir) }) {
			p.Root = filepath.Dir(tool.GOWORK)
		}
		if err := p.listOwn(ctx); err != nil {
			return nil, err
		}
	}
	p.byDir = map[string]*gotool.Package{}
	for _, pkg := range p.Own {
		p.byDir[pkg.Dir] = pkg
	}
	return p, nil
}

func (p *Project) listNamed(ctx context.Context, atWorkspaceRoot bool) error {
	patterns := p.Patterns
	everythingBelow := atWorkspaceRoot && slices.Equal(patterns, []string{"./..."})
	if everythingBelow {
		// The go command matches nothing with ./... above a workspace's modules.
		dirs, err := p.mainModuleDirs(ctx)
		if err != nil {
			return err
		}
		patterns = allBelow(slices.DeleteFunc(dirs, func(dir string) bool { return !tree.Within(p.Go.Dir, dir) }))
	}
	pkgs, err := p.Go.List(ctx, slices.Concat(p.Flags, patterns)...)
	if err != nil {
		return err
	}
	for _, pkg := range pkgs {
		switch {
		case pkg.Error != nil && pkg.Name == "":
			return problem.New("cannot load package %s", pkg.ImportPath).Showing(pkg.Error.Err).
				Advise("Name packages as you would for go test, such as ./... or ./parser.")
		case !pkg.Standard && pkg.Module != nil && !pkg.Module.Main:
			return problem.New("package %s belongs to a dependency, not to this module", pkg.ImportPath).
				Advise("Clone %s and run pitstop inside it.", pkg.Module.Path)
		case pkg.Standard != pkgs[0].Standard:
			return problem.New("the standard library and a module were named together").Advise("Run pitstop on one, then the other.")
		}
	}
	if len(pkgs) == 0 {
		return problem.New("%s matches no Go packages in %s", strings.Join(p.Patterns, " "), p.Go.Dir).
			Advise("Run pitstop where your Go files are, or give -tags if build constraints hide them.")
	}
	p.Named = pkgs
	return nil
}

func (p *Project) listOwn(ctx context.Context) error {
	dirs, err := p.mainModuleDirs(ctx)
	if err != nil {
		return err
	}
	all, err := p.Go.List(ctx, slices.Concat(p.Flags, allBelow(dirs))...)
	if err != nil {
		return err
	}
	p.Own = slices.Clone(p.Named)
	named := map[string]bool{}
	for _, pkg := range p.Named {
		named[pkg.ImportPath] = true
	}
	for _, pkg := range all {
		if pkg.Name != "" && !named[pkg.ImportPath] {
			p.Own = append(p.Own, pkg)
		}
	}
	return nil
}

func (p *Project) mainModuleDirs(ctx context.Context) ([]string, error) {
	if p.Go.GOWORK == "" || p.Go.GOWORK == "off" {
		return []string{filepath.Dir(p.Go.GOMOD)}, nil
	}
	res, err := p.Go.Run(ctx, gotool.Call{Args: []string{"list", "-m", "-f", "{{.Dir}}"}})
	if err != nil {
		return nil, err
	}
	if !res.OK() {
		return nil, problem.New("the go command cannot read the workspace").Showing(res.Output()).Advise("Mend go.work, or set GOWORK=off.")
	}
	return strings.FieldsFunc(string(res.Stdout), func(r rune) bool { return r == '\n' || r == '\r' }), nil
}

func allBelow(dirs []string) []string {
	patterns := make([]string, len(dirs))
	for i, dir := range dirs {
		patterns[i] = filepath.Join(dir, "...")
	}
	return patterns
}

func notAModule(dir string) error {
	return problem.New("%s is not in a Go module: there is no go.mod here or above", dir).
		Advise("Run pitstop inside your module, point to it with -C DIR, or make one.").Try("go mod init example.com/mine")
}

// IsRelative reports whether arg is a package pattern by its spelling alone.
func IsRelative(arg string) bool {
	arg = filepath.ToSlash(arg)
	return arg == "." || arg == ".." || strings.HasPrefix(arg, "./") || strings.HasPrefix(arg, "../")
}

// PackageOf returns the user's package that holds the file at an absolute path, or nil.
func (p *Project) PackageOf(file string) *gotool.Package {
	return p.byDir[filepath.Dir(filepath.FromSlash(file))]
}

// Package returns the user's package with the given import path, or nil.
func (p *Project) Package(importPath string) *gotool.Package {
	for _, pkg := range p.Own {
		if pkg.ImportPath == importPath {
			return pkg
		}
	}
	return nil
}

// Rel turns an absolute path into the form that reports use.
func (p *Project) Rel(file string) string {
	if rel, err := filepath.Rel(p.Root, filepath.FromSlash(file)); err == nil {
		return filepath.ToSlash(rel)
	}
	return filepath.ToSlash(file)
}

// Abs is the inverse of Rel.
func (p *Project) Abs(rel string) string {
	if filepath.IsAbs(rel) {
		return filepath.Clean(rel)
	}
	return filepath.Join(p.Root, filepath.FromSlash(rel))
}

// Reaches reports whether pkg or its tests are, or import, one of the changed import paths.
func (p *Project) Reaches(pkg *gotool.Package, changed map[string]bool) bool {
	isChanged := func(path string) bool { return changed[path] }
	for _, path := range slices.Concat([]string{pkg.ImportPath}, pkg.TestImports, pkg.XTestImports) {
		if changed[path] {
			return true
		}
		if imported := p.Package(path); imported != nil && slices.ContainsFunc(imported.Deps, isChanged) {
			return true
		}
	}
	return false
}

// IsImportedByNamed reports whether a named package or its tests import pkg.
func (p *Project) IsImportedByNamed(pkg *gotool.Package) bool {
	return slices.ContainsFunc(p.Named, func(named *gotool.Package) bool { return p.Reaches(named, map[string]bool{pkg.ImportPath: true}) })
}

// ImportPaths lists the import paths of pkgs.
func ImportPaths(pkgs []*gotool.Package) []string {
	paths := make([]string, len(pkgs))
	for i, pkg := range pkgs {
		paths[i] = pkg.ImportPath
	}
	return paths
}
