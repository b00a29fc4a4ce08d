package otherbuilds

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"path/filepath"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
)

// A pass type-checks one side in one build.
type pass struct {
	*Checker
	ctx    context.Context
	v      variant.Variant
	build  config
	own    map[string]*types.Package
	errors []typeError
}

// errorsIn returns the errors in pkgs, with the tests that lie in them.
func (c *Checker) errorsIn(ctx context.Context, v variant.Variant, b config, pkgs []*gotool.Package) []typeError {
	p := &pass{Checker: c, ctx: ctx, v: v, build: b, own: map[string]*types.Package{}}
	for _, pkg := range pkgs {
		config := p.config()
		config.Error = func(err error) {
			if e, ok := err.(types.Error); ok {
				p.errors = append(p.errors, typeError{c.fset.Position(e.Pos), e.Msg})
			}
		}
		if pkg.Module != nil && pkg.Module.GoVersion != "" {
			config.GoVersion = "go" + pkg.Module.GoVersion
		}
		config.Check(pkg.ImportPath, c.fset, p.files(pkg.Dir, pkg.Name, b), nil) // its errors have been noted
	}
	return p.errors
}

func (p *pass) config() *types.Config {
	return &types.Config{Importer: p, FakeImportC: true, Sizes: types.SizesFor("gc", p.build.arch), Error: func(error) {}}
}

// Import gives a package's declarations, as far as they can be checked.
func (p *pass) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	// The tags are the module's own, so one reading of a library serves all the builds of a platform.
	own, key, b := p.v.Project.Package(path), library{p.build.platform, path}, p.build
	pkg, known := p.own[path]
	if own == nil {
		pkg, known = p.libraries[key]
		b.tags = nil
	}
	if !known && p.ctx.Err() == nil {
		p.own[path] = nil // for an import cycle
		config := p.config()
		config.IgnoreFuncBodies = true
		if files := p.files(p.dirOf(path), "", b); len(files) > 0 {
			pkg, _ = config.Check(path, p.fset, files, nil)
		}
		if p.own[path] = pkg; own == nil && p.ctx.Err() == nil {
			p.libraries[key] = pkg
		}
	}
	if pkg == nil {
		return nil, fmt.Errorf("no source of %s is at hand", path)
	}
	return pkg, nil
}

// dirOf guesses that a package which the loaded build does not import is in the standard library.
func (p *pass) dirOf(path string) string {
	if own := p.v.Project.Package(path); own != nil {
		return own.Dir
	}
	if dir := p.dirs[path]; dir != "" {
		return dir
	}
	if first, _, _ := strings.Cut(path, "/"); strings.Contains(first, ".") {
		path = "vendor/" + path
	}
	return filepath.Join(p.v.Project.Go.GOROOT, "src", filepath.FromSlash(path))
}

// files parses those of a folder that a build has. With a package's name, it includes the tests in that package.
func (p *pass) files(dir, name string, b config) (files []*ast.File) {
	for _, path := range goFiles(p.v, dir) {
		isTest := strings.HasSuffix(path, "_test.go")
		if isTest && name == "" || !b.has(p.v, path) {
			continue
		}
		if file := p.parse(path); file != nil && (name == "" || file.Name.Name == name) {
			files = append(files, file)
		}
	}
	return files
}

// parse returns what there is of a file. The loaded build has parsed every file that a change edits.
func (p *pass) parse(path string) *ast.File {
	_, isEdited := p.v.Files[path]
	if file := p.parsed[path]; file != nil && !isEdited {
		return file
	}
	data, err := p.v.ReadFile(path)
	if err != nil {
		return nil
	}
	file, _ := parser.ParseFile(p.fset, path, data, parser.SkipObjectResolution)
	if !isEdited {
		p.parsed[path] = file
	}
	return file
}
