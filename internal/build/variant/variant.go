// Package variant describes one side of an experiment: a project plus source
// edits, build flags and environment. The user's files are never written; the
// edits reach the go command through an overlay.
package variant

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

// A Variant is a value: its methods return changed copies.
type Variant struct {
	Project *project.Project
	// Files replaces or adds files by absolute path, in GOROOT too. A nil value deletes one.
	Files map[string][]byte
	// Flags are build flags beyond the project's.
	Flags []string
	// RunEnv is set only when running, so that a GOGC does not slow the compiler.
	// What the build needs is in the project's Go.Env.
	RunEnv []string
}

// Of returns the project as it is on disk.
func Of(p *project.Project) Variant { return Variant{Project: p} }

// With returns v with more files replaced.
func (v Variant) With(files map[string][]byte) Variant {
	merged := make(map[string][]byte, len(v.Files)+len(files))
	maps.Copy(merged, v.Files)
	maps.Copy(merged, files)
	v.Files = merged
	return v
}

// WithFlags returns v with more build flags.
func (v Variant) WithFlags(flags ...string) Variant {
	v.Flags = slices.Concat(v.Flags, flags)
	return v
}

// ReadFile returns the file at an absolute path as this variant has it.
func (v Variant) ReadFile(path string) ([]byte, error) {
	path = filepath.FromSlash(path)
	data, replaced := v.Files[path]
	if data != nil {
		return data, nil
	}
	backing, overlaid := "", false
	if v.Project != nil {
		backing, overlaid = v.Project.Overlay[path]
	}
	switch {
	case !replaced && !overlaid:
		return os.ReadFile(path)
	case !replaced && backing != "":
		return os.ReadFile(backing)
	}
	return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
}

// Environ is what a binary built from v gets added to its environment.
func (v Variant) Environ() []string {
	return slices.Concat(v.Project.Go.Env, v.RunEnv)
}

// Getenv returns the value that a binary built from v finds in its environment.
func (v Variant) Getenv(key string) string {
	for _, entry := range slices.Backward(v.Environ()) {
		if value, ok := strings.CutPrefix(entry, key+"="); ok {
			return value
		}
	}
	return os.Getenv(key)
}

// Cmd returns the process for "go VERB [v's flags] ARGS".
func (v Variant) Cmd(verb string, args ...string) (proc.Cmd, error) {
	// What is built is about to be run. Behind a wrapper, its time and memory would be the wrapper's.
	if v.Project.Go.Flags.Value("exec") != "" && verb != "list" {
		return proc.Cmd{}, problem.New("GOFLAGS has -exec, and pitstop starts what it measures by itself").
			Advise("Take the flag out of GOFLAGS, and run pitstop itself under that command.")
	}
	flags, err := v.buildFlags()
	if err != nil {
		return proc.Cmd{}, err
	}
	return v.Project.Go.Cmd(gotool.Call{Args: slices.Concat([]string{verb}, flags, args)}), nil
}

// buildFlags writes the overlay, if there is one, and returns all the flags.
func (v Variant) buildFlags() ([]string, error) {
	if len(v.Files)+len(v.Project.Overlay) > 0 && v.allFlags().Covers() {
		return nil, problem.New("under -cover the go command compiles the files on disk, and not the edited ones").
			Advise("Measure coverage's cost by itself, with no patch, overlay or -prove.")
	}
	v, err := v.stampIncludes()
	if err != nil {
		return nil, err
	}
	flags := slices.Concat(v.Project.Flags, v.Flags)
	if len(v.Files) == 0 {
		return flags, nil
	}
	overlay, err := v.writeBacking()
	if err != nil {
		return nil, err
	}
	flag, err := v.Project.Go.WriteOverlay(overlay)
	return append(flags, flag), err
}

// backingMark ends the name of a folder of backing files. Below it, each has its original path.
const backingMark = "overlay.d"

// writeBacking writes v's files, and returns the user's overlay with them on top.
func (v Variant) writeBacking() (gotool.Overlay, error) {
	dir := v.Project.Go.Scratch.Path(backingMark)
	overlay := gotool.Overlay{}
	maps.Copy(overlay, v.Project.Overlay)
	for path, data := range v.Files {
		if data == nil {
			overlay[path] = ""
			continue
		}
		overlay[path] = filepath.Join(dir, strings.TrimPrefix(path, filepath.VolumeName(path)))
		if err := WriteFile(overlay[path], data); err != nil {
			return nil, err
		}
	}
	return overlay, nil
}

// Go runs Cmd. A failing exit status is in the result, not an error.
func (v Variant) Go(ctx context.Context, verb string, args ...string) (proc.Result, error) {
	cmd, err := v.Cmd(verb, args...)
	if err != nil {
		return proc.Result{}, err
	}
	return proc.Run(ctx, cmd)
}

// Readable rewrites the go command's messages to name the user's files, not their backing copies.
func (v Variant) Readable(output string) string {
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		if _, original, ok := strings.Cut(line, backingMark); ok {
			root := strings.TrimPrefix(v.Project.Root, filepath.VolumeName(v.Project.Root))
			lines[i] = strings.TrimPrefix(original, root+string(filepath.Separator))
		}
	}
	return strings.Join(lines, "\n")
}

// List runs go list on the code as v has it, and returns the fields of P.
func List[P any](ctx context.Context, v Variant, args ...string) ([]*P, error) {
	flags, err := v.buildFlags()
	if err != nil {
		return nil, err
	}
	pkgs, err := gotool.ListAs[P](ctx, v.Project.Go, slices.Concat(flags, args))
	return pkgs, v.readableError(err)
}

func (v Variant) readableError(err error) error {
	if failure, ok := errors.AsType[*problem.Error](err); ok {
		failure.Evidence = v.Readable(failure.Evidence)
	}
	return err
}

// Load parses and type-checks packages as this variant has them. It fails if
// one of them does not build or cannot be type-checked.
func (v Variant) Load(ctx context.Context, tests bool, patterns ...string) ([]*packages.Package, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	flags, err := v.buildFlags()
	if err != nil {
		return nil, err
	}
	pkgs, err := v.Project.Go.Load(ctx, v.ReadFile, slices.Concat(flags, []string{fmt.Sprint("-test=", tests)}, patterns)...)
	return pkgs, v.readableError(err)
}

// CheckReadable fails if the toolchain is newer than pitstop, and the code that the
// named packages run uses what is new. It lets a command refuse before it measures.
func (v Variant) CheckReadable(ctx context.Context) error {
	p := v.Project
	if !p.Go.IsNewer() {
		return nil
	}
	used := slices.DeleteFunc(slices.Clone(p.Own), func(pkg *gotool.Package) bool { return !p.IsImportedByNamed(pkg) })
	_, err := v.Load(ctx, false, project.ImportPaths(used)...)
	if _, ok := errors.AsType[gotool.TooNewError](err); ok {
		return err
	}
	return ctx.Err() // the command itself deals with code that does not build
}

// WriteFile writes a scratch file, and the folders above it.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}
