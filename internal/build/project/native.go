package project

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

// listNative finds the user's packages with C or assembly.
func (p *Project) listNative(ctx context.Context) error {
	for _, pkg := range p.Own {
		if len(pkg.CgoFiles)+len(pkg.SFiles) > 0 {
			pkg.CgoCPPFLAGS = append(pkg.CgoCPPFLAGS, p.pkgConfig(ctx, pkg)...)
			p.Native = append(p.Native, pkg)
		}
	}
	return ctx.Err()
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
