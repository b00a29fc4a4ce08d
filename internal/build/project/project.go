// Package project says what the user's code is: the module, the packages that
// were named, and which files count as their own.
package project

import (
	"context"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// A Project is one source tree and the packages named in it.
type Project struct {
	Go *gotool.Tool
	// Root is what reported paths are relative to: the module's root, the
	// workspace's where there is no one module, or GOROOT/src. Those of another module begin with "../".
	Root string
	// Origin is the folder of the user's that Root stands in for; "" if Root is the user's own.
	Origin string
	// Module is the module's path; "std" for the standard library.
	Module string
	// Flags are the build flags that every build of it has, such as -tags.
	Flags    []string
	Patterns []string
	// Named holds the packages that the patterns match.
	Named []*gotool.Package
	// Own holds the user's packages: all of the module, of its workspace and of the
	// modules that a replace line takes from a folder, or in the standard library the named ones.
	Own []*gotool.Package
	// Unbuildable holds the packages of those replaced modules that are left out of Own: nothing
	// here imports them, and they or their tests need a module that this one does not provide.
	Unbuildable []*gotool.Package
	// Native holds the packages with C or assembly that the user may edit.
	Native []*gotool.Package
	// Overlay is the user's own -overlay.
	Overlay gotool.Overlay

	indexOnce sync.Once
	index     index
}

// Open lists the packages that patterns match; none means ./... A Go file stands
// for its package. flags are the words of build flags, as on a command line.
func Open(ctx context.Context, tool *gotool.Tool, flags, patterns []string) (*Project, error) {
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	patterns, files := foldersOf(tool.Dir, patterns)
	p := &Project{Go: tool, Patterns: patterns}
	if err := p.takeFlags(flags); err != nil {
		return nil, err
	}
	// Outside a module only the standard library can be named.
	outside := !hasGoMod(tool) && !hasWorkspace(tool)
	if outside && slices.ContainsFunc(patterns, IsRelative) {
		return nil, notAModule(tool)
	}
	if err := p.listNamed(ctx, files); err != nil {
		return nil, err
	}
	switch first := p.Named[0]; {
	case first.Standard:
		p.Root, p.Module, p.Own = filepath.Join(tool.GOROOT, "src"), "std", p.Named
	case first.Module == nil:
		return nil, problem.New("the go command puts package %s in no module", first.ImportPath).Advise("pitstop works on modules only.")
	default:
		p.Root, p.Module = first.Module.Dir, first.Module.Path
		if p.isReplaced(first) && hasGoMod(tool) {
			goMod, _ := os.ReadFile(tool.GOMOD) // the go command has just read it
			p.Root, p.Module = filepath.Dir(tool.GOMOD), modfile.ModulePath(goMod)
		}
		if hasWorkspace(tool) && slices.ContainsFunc(p.Named, func(pkg *gotool.Package) bool { return !tree.Within(p.Root, pkg.Dir) }) {
			p.Root = filepath.Dir(tool.GOWORK)
		}
		if err := p.listOwn(ctx); err != nil {
			return nil, err
		}
		if err := p.listReplaced(ctx); err != nil {
			return nil, err
		}
	}
	if err := p.listNative(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Project) takeFlags(words []string) (err error) {
	if p.Flags, err = gotool.ParseFlags(words); err != nil {
		return err
	}
	all := slices.Concat(p.Go.Flags, p.Flags)
	if err := all.Check(); err != nil {
		return err
	}
	p.Overlay, err = p.Go.ReadOverlay(all.Value("overlay"))
	return err
}

func (p *Project) listNamed(ctx context.Context, files []string) error {
	patterns := p.Patterns
	if !hasGoMod(p.Go) && slices.Equal(patterns, []string{"./..."}) {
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
	if err := checkFiles(pkgs, files); err != nil {
		return err
	}
	for _, pkg := range pkgs {
		switch {
		case pkg.Error != nil && pkg.Name == "":
			return problem.New("cannot load package %s", pkg.ImportPath).Showing(pkg.Error.Err).
				Advise("Name packages as you would for go test, such as ./... or ./parser.")
		case pkg.Module != nil && !pkg.Module.Main && !p.isReplaced(pkg):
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
	if !hasWorkspace(p.Go) {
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

func hasGoMod(tool *gotool.Tool) bool { return tool.GOMOD != "" && tool.GOMOD != os.DevNull }

func hasWorkspace(tool *gotool.Tool) bool { return tool.GOWORK != "" && tool.GOWORK != "off" }

func notAModule(tool *gotool.Tool) error {
	if tool.GO111MODULE == "off" {
		return problem.New("GO111MODULE is off, and pitstop works on modules only").Advise("Unset it, or run go env -u GO111MODULE.")
	}
	return problem.New("%s is not in a Go module: there is no go.mod here or above", tool.Dir).
		Advise("Run pitstop inside your module, point to it with -C DIR, or make one.").Try("go mod init example.com/mine")
}

// IsRelative reports whether arg is a package pattern by its spelling alone.
func IsRelative(arg string) bool {
	return build.IsLocalImport(filepath.ToSlash(arg))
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

// ImportPaths lists the import paths of pkgs.
func ImportPaths(pkgs []*gotool.Package) []string {
	paths := make([]string, len(pkgs))
	for i, pkg := range pkgs {
		paths[i] = pkg.ImportPath
	}
	return paths
}
