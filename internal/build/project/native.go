package project

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// listNative finds the packages with C or assembly that the user may edit: their
// own, and those that a replace line takes from a folder.
func (p *Project) listNative(ctx context.Context) error {
	foreign := map[string]bool{}
	for _, pkg := range p.Own {
		for _, path := range slices.Concat(pkg.Imports, pkg.TestImports, pkg.XTestImports) {
			foreign[path] = true
		}
	}
	maps.DeleteFunc(foreign, func(path string, _ bool) bool {
		_, err := os.Stat(filepath.Join(p.Go.GOROOT, "src", path))
		return err == nil || path == "C" || p.Package(path) != nil
	})
	candidates := p.Own
	if len(foreign) > 0 {
		deps, err := p.Go.List(ctx, slices.Concat(p.Flags, []string{"-deps"}, slices.Sorted(maps.Keys(foreign)))...)
		if err != nil {
			return err
		}
		candidates = slices.Concat(p.Own, slices.DeleteFunc(deps, func(dep *gotool.Package) bool { return !p.isReplaced(dep) }))
	}
	for _, pkg := range candidates {
		if len(pkg.CgoFiles)+len(pkg.SFiles) > 0 {
			pkg.CgoCPPFLAGS = append(pkg.CgoCPPFLAGS, p.pkgConfig(ctx, pkg)...)
			p.Native = append(p.Native, pkg)
		}
	}
	return ctx.Err()
}

func (p *Project) isReplaced(pkg *gotool.Package) bool {
	if pkg.Module == nil || pkg.Module.Main {
		return false
	}
	// A vendored module has no folder of its own.
	return pkg.Module.Dir != "" && !tree.Within(p.Go.GOMODCACHE, pkg.Dir)
}

// pkgConfig returns the flags that pkg-config adds for the C compiler. If it fails, so will the build.
func (p *Project) pkgConfig(ctx context.Context, pkg *gotool.Package) []string {
	if len(pkg.CgoPkgConfig) == 0 {
		return nil
	}
	names := slices.DeleteFunc(slices.Clone(pkg.CgoPkgConfig), func(word string) bool { return strings.HasPrefix(word, "-") })
	res, _ := proc.Run(ctx, proc.Cmd{
		Path: p.Go.PKG_CONFIG, Args: append([]string{"--cflags", "--"}, names...), Dir: pkg.Dir, Env: p.Go.Env, Timeout: time.Minute,
	})
	return strings.Fields(string(res.Stdout))
}
