// Package workload builds what is to be measured, benchmarks or a program, and runs it once.
package workload

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

// A Binary is a test binary or a program, built from one variant.
type Binary struct {
	Path    string
	Pkg     *gotool.Package
	Variant variant.Variant
	recipe  recipe
}

// BuildOptions say how to compile and link.
type BuildOptions struct {
	// Layout seeds the order of functions in the binary; 0 leaves the linker's own.
	Layout int
	Race   bool
	// Strip leaves out debug information, which links sooner. Profiles still have names and lines.
	Strip bool
	// KeepLink keeps what the linker read, for InLayout.
	KeepLink bool
}

// BuildTests builds the test binary of a package that has test files.
func BuildTests(ctx context.Context, v variant.Variant, pkg *gotool.Package, opts BuildOptions) (*Binary, error) {
	return build(ctx, v, pkg, path.Base(pkg.ImportPath)+".test"+v.Project.Go.GOEXE, recipe{verb: []string{"test", "-c", "-vet=off"}, opts: opts})
}

// BuildProgram builds a main package.
func BuildProgram(ctx context.Context, v variant.Variant, pkg *gotool.Package, opts BuildOptions) (*Binary, error) {
	return build(ctx, v, pkg, path.Base(pkg.ImportPath)+v.Project.Go.GOEXE, recipe{verb: []string{"build", "-buildvcs=false"}, opts: opts})
}

func build(ctx context.Context, v variant.Variant, pkg *gotool.Package, name string, how recipe) (*Binary, error) {
	// Each binary has a folder of its own, so that every side's has the name that go would give it.
	dir, err := v.Project.Go.Scratch.Mkdir("bin")
	if err != nil {
		return nil, err
	}
	b := &Binary{Path: filepath.Join(dir, name), Pkg: pkg, Variant: v, recipe: how}
	args := slices.Clone(how.verb[1:])
	if how.opts.Race {
		args = append(args, "-race")
	}
	if flags := linkFlags(v, how.opts); flags != "" {
		args = append(args, "-ldflags="+flags)
	}
	if how.opts.KeepLink {
		args = append(args, "-x", "-work")
	}
	cmd, err := v.Cmd(how.verb[0], append(args, "-o", b.Path, pkg.ImportPath)...)
	if err != nil {
		return nil, err
	}
	if how.opts.KeepLink {
		cmd.Env = append(cmd.Env, "GOTMPDIR="+dir) // so that the work folder goes with the binary
	}
	res, err := proc.Run(ctx, cmd)
	if err != nil {
		return nil, err
	}
	if _, missing := os.Stat(b.Path); res.OK() && missing == nil {
		b.recipe.link = gotool.FindLink(res.Output())
		return b, nil
	}
	b.Remove()
	if how.opts.KeepLink { // the compiler's message is lost among the commands
		how.opts.KeepLink = false
		return build(ctx, v, pkg, name, how)
	}
	return nil, BuildFailure(pkg.ImportPath, v.Readable(res.Output()))
}

// linkFlags repeats the user's own -ldflags, because the go command keeps only the last.
func linkFlags(v variant.Variant, opts BuildOptions) string {
	var ours []string
	if opts.Strip {
		ours = append(ours, "-s", "-w")
	}
	if opts.Layout != 0 {
		ours = append(ours, layoutFlag(opts.Layout))
		if v.Project.Go.AtLeast("go1.25") {
			ours = append(ours, "-funcalign=64")
		}
	}
	if len(ours) == 0 {
		return ""
	}
	return strings.TrimSpace(strings.Join(ours, " ") + " " + v.Flag("ldflags"))
}

// Remove deletes a binary that BuildTests or BuildProgram made.
func (b *Binary) Remove() { os.RemoveAll(filepath.Dir(b.Path)) }
