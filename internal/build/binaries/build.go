// Package binaries builds test binaries and programs from variants, in any link
// layout, and keeps them for as long as they are of use.
package binaries

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

// A Target is what to build: a package's tests, or the program that it is.
type Target struct {
	Pkg   string // the import path
	Tests bool
	// Rewriter, if set, makes another binary of the same tests. It must be comparable.
	Rewriter Rewriter
}

// A Rewriter adds to a package's source before it is built.
type Rewriter interface {
	// Build calls build with a variant that it makes from v; again with less, if that does not compile.
	Build(ctx context.Context, v variant.Variant, pkg *gotool.Package, build func(variant.Variant) (*Binary, error)) (*Binary, error)
}

// Tests is the test binary of a package that has test files.
func Tests(pkg *gotool.Package) Target { return Target{Pkg: pkg.ImportPath, Tests: true} }

// Program is the binary of a main package.
func Program(pkg *gotool.Package) Target { return Target{Pkg: pkg.ImportPath} }

// A Binary is a target, built from one variant.
type Binary struct {
	Path    string
	Variant variant.Variant
	// Tree has the files that a test binary runs with, and Pkg is its package there. Tree is nil for a binary that was given.
	Tree *project.Project
	Pkg  *gotool.Package

	// HasTimer is set if package testing has the additions of withTimer.
	HasTimer bool

	target Target
	opts   Options
	link   *gotool.Link // nil unless it was kept
}

// Options say how to compile and link.
type Options struct {
	// Layout seeds the order of functions in the binary; 0 leaves the linker's own.
	Layout int
	Race   bool
	// Strip leaves out debug information, which links sooner. Profiles still have names and lines.
	Strip bool
	// KeepLink keeps what the linker read, for InLayout.
	KeepLink bool
	// Timer asks for a test binary whose HasTimer is set, where the toolchain takes that.
	Timer bool
}

// Build makes a binary that is used once; the caller removes it. Others come from a Cache.
func Build(ctx context.Context, v variant.Variant, target Target, opts Options) (*Binary, error) {
	pkg := v.Project.Package(target.Pkg)
	if pkg == nil {
		return nil, &BuildError{Pkg: target.Pkg, Output: "there is no such package in " + v.Project.Module}
	}
	if target.Rewriter == nil {
		return build(ctx, v, target, opts)
	}
	b, err := target.Rewriter.Build(ctx, v, pkg, func(rewritten variant.Variant) (*Binary, error) { return build(ctx, rewritten, target, opts) })
	if err == nil {
		b.Variant = v
	}
	return b, err
}

func build(ctx context.Context, v variant.Variant, target Target, opts Options) (*Binary, error) {
	pkg := v.Project.Package(target.Pkg)
	name, verb, args := path.Base(target.Pkg), "build", []string{"-buildvcs=false"}
	if target.Tests {
		name, verb, args = name+".test", "test", []string{"-c", "-vet=off"}
	}
	// Each binary has a folder of its own, so that every side's has the name that go would give it.
	dir, err := v.Project.Go.Scratch.Mkdir("bin")
	if err != nil {
		return nil, err
	}
	b := &Binary{Path: filepath.Join(dir, name+v.Project.Go.GOEXE), Variant: v, Tree: v.Project, Pkg: pkg, target: target, opts: opts}
	if opts.Race {
		args = append(args, "-race")
	}
	args = append(args, linkFlags(v, opts)...)
	if opts.KeepLink {
		args = append(args, "-x", "-work")
	}
	built := v
	if opts.Timer && target.Tests {
		if timed, err := withTimer(v); err == nil {
			built, b.HasTimer = timed, true
		}
	}
	cmd, err := built.Cmd(verb, append(args, "-o", b.Path, pkg.ImportPath)...)
	if err != nil {
		return nil, err
	}
	if opts.KeepLink {
		cmd.Env = append(cmd.Env, "GOTMPDIR="+dir) // so that the work folder goes with the binary
	}
	res, err := proc.Run(ctx, cmd)
	if err != nil {
		return nil, err
	}
	if _, missing := os.Stat(b.Path); res.OK() && missing == nil {
		b.link = gotool.FindLink(res.Output())
		return b, nil
	}
	b.Remove()
	// The compiler's message is lost among the commands, and the fault may be the timer's.
	if opts.KeepLink || opts.Timer {
		opts.KeepLink, opts.Timer = false, false
		return build(ctx, v, target, opts)
	}
	return nil, BuildFailure(pkg.ImportPath, v.Readable(res.Output()))
}

// linkFlags returns the build flags that add what opts ask of the linker to the user's own -ldflags.
func linkFlags(v variant.Variant, opts Options) []string {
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
		return nil
	}
	return v.ToolFlags("ldflags", strings.Join(ours, " "))
}

// Remove deletes a binary that Build made.
func (b *Binary) Remove() { os.RemoveAll(filepath.Dir(b.Path)) }

// Compiles returns a *BuildError if one of the packages does not compile. The
// flag -test among args compiles their tests too.
func Compiles(ctx context.Context, v variant.Variant, args ...string) error {
	res, err := v.Go(ctx, "list", append([]string{"-export", "-f", "{{.ImportPath}}"}, args...)...)
	if err != nil || res.OK() {
		return err
	}
	return BuildFailure(strings.Join(v.Project.Patterns, " "), v.Readable(string(res.Stderr)))
}
