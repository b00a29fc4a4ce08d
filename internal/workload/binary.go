// Package workload builds what is to be measured, benchmarks or a program, and runs it once.
package workload

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pitstop/pitstop/internal/gotool"
	"github.com/pitstop/pitstop/internal/variant"
)

// A Binary is a test binary or a program, built from one variant.
type Binary struct {
	Path    string
	Pkg     *gotool.Package
	Variant variant.Variant
}

// BuildOptions say how to compile and link.
type BuildOptions struct {
	// Layout seeds the order of functions in the binary; 0 leaves the linker's own.
	Layout int
	Race   bool
	// Strip leaves out debug information, which links sooner. Profiles still have names and lines.
	Strip bool
}

// BuildTests builds the test binary of a package that has test files.
func BuildTests(ctx context.Context, v variant.Variant, pkg *gotool.Package, opts BuildOptions) (*Binary, error) {
	return build(ctx, v, pkg, opts, ".test", "test", "-c", "-vet=off")
}

// BuildProgram builds a main package.
func BuildProgram(ctx context.Context, v variant.Variant, pkg *gotool.Package, opts BuildOptions) (*Binary, error) {
	return build(ctx, v, pkg, opts, "", "build", "-buildvcs=false")
}

func build(ctx context.Context, v variant.Variant, pkg *gotool.Package, opts BuildOptions, suffix, verb string, args ...string) (*Binary, error) {
	tool := v.Project.Go
	// Each binary has a folder of its own, so that every side's has the name that go would give it.
	dir, err := tool.Scratch.Mkdir("bin")
	if err != nil {
		return nil, err
	}
	b := &Binary{Path: filepath.Join(dir, path.Base(pkg.ImportPath)+suffix+tool.GOEXE), Pkg: pkg, Variant: v}
	if opts.Race {
		args = append(args, "-race")
	}
	if flags := linkFlags(v, opts); flags != "" {
		args = append(args, "-ldflags="+flags)
	}
	res, err := v.Go(ctx, verb, append(args, "-o", b.Path, pkg.ImportPath)...)
	if err != nil {
		return nil, err
	}
	if _, missing := os.Stat(b.Path); !res.OK() || missing != nil {
		return nil, &BuildError{Pkg: pkg.ImportPath, Output: v.Readable(res.Output())}
	}
	return b, nil
}

// linkFlags repeats the user's own -ldflags, because the go command keeps only the last.
func linkFlags(v variant.Variant, opts BuildOptions) string {
	var ours []string
	if opts.Strip {
		ours = append(ours, "-s", "-w")
	}
	if opts.Layout != 0 {
		ours = append(ours, fmt.Sprint("-randlayout=", opts.Layout))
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
