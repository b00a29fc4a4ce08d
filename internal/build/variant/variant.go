// Package variant describes one side of an experiment: a project plus source
// edits, build flags and environment. The user's files are never written; the
// edits reach the go command through an overlay.
package variant

import (
	"context"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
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
	data, ok := v.Files[filepath.FromSlash(path)]
	switch {
	case !ok:
		return os.ReadFile(path)
	case data == nil:
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return data, nil
}

// Environ is what a binary built from v gets added to its environment.
func (v Variant) Environ() []string {
	return slices.Concat(v.Project.Go.Scratch.Env(), v.Project.Go.Env, v.RunEnv)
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

// Cmd returns the process for "go VERB [v's flags] ARGS". The go command does
// not overlay what it compiles for -cover.
func (v Variant) Cmd(verb string, args ...string) (proc.Cmd, error) {
	flags, err := v.buildFlags()
	if err != nil {
		return proc.Cmd{}, err
	}
	return v.Project.Go.Cmd(gotool.Call{Args: slices.Concat([]string{verb}, flags, args)}), nil
}

// buildFlags writes the overlay, if there is one, and returns all the flags.
func (v Variant) buildFlags() ([]string, error) {
	flags := slices.Concat(v.Project.Flags, v.Flags)
	if len(v.Files) == 0 {
		return flags, nil
	}
	backing, err := v.writeBacking()
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(map[string]any{"Replace": backing})
	if err != nil {
		return nil, err
	}
	overlay, err := v.Project.Go.Scratch.Write("overlay.json", data)
	return append(flags, "-overlay="+overlay), err
}

// backingMark ends the name of a folder of backing files. Below it, each has its original path.
const backingMark = "overlay.d"

func (v Variant) writeBacking() (map[string]string, error) {
	dir := v.Project.Go.Scratch.Path(backingMark)
	backing := map[string]string{}
	for path, data := range v.Files {
		if data == nil {
			backing[path] = ""
			continue
		}
		backing[path] = filepath.Join(dir, strings.TrimPrefix(path, filepath.VolumeName(path)))
		if err := WriteFile(backing[path], data); err != nil {
			return nil, err
		}
	}
	return backing, nil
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

// Syntax is the mode that loads the named packages with syntax and types, and
// their imports from export data.
const Syntax = packages.LoadSyntax | packages.NeedModule | packages.NeedForTest

// Load parses and type-checks packages as this variant has them.
func (v Variant) Load(ctx context.Context, mode packages.LoadMode, tests bool, patterns ...string) ([]*packages.Package, error) {
	tool := v.Project.Go
	cfg := packages.Config{Mode: mode, Tests: tests, BuildFlags: slices.Concat(v.Project.Flags, v.Flags)}
	if v.addsFiles() {
		cfg.Overlay = maps.Clone(v.Files)
		for path, data := range cfg.Overlay {
			if data == nil {
				// go/packages cannot delete a file, but it honours build constraints.
				cfg.Overlay[path] = []byte("//go:build ignore\n\npackage ignored\n")
			}
		}
		return tool.Load(ctx, cfg, patterns...)
	}
	// Given an Overlay, go/packages checks every dependency from source, which takes seconds.
	var err error
	if cfg.BuildFlags, err = v.buildFlags(); err != nil {
		return nil, err
	}
	cfg.ParseFile = func(fset *token.FileSet, path string, src []byte) (*ast.File, error) {
		if data := v.Files[path]; data != nil {
			src = data
		}
		return parser.ParseFile(fset, path, src, parser.AllErrors|parser.ParseComments)
	}
	return tool.Load(ctx, cfg, patterns...)
}

func (v Variant) addsFiles() bool {
	for path := range v.Files {
		if _, err := os.Stat(path); err != nil {
			return true
		}
	}
	return false
}

// WriteFile writes a scratch file, and the folders above it.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}
