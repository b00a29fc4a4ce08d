// Package compiler asks the Go compiler what it decided: what escapes to the
// heap and why, what it inlined, which checks it kept, and the code it made.
//
// It uses only flags whose output the build cache replays, so a second answer
// costs no compilation. None of them changes the instructions.
package compiler

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

// A Kind is a sort of decision. The values are those of the report.
type Kind string

// The kinds.
const (
	Escape        Kind = "escape"    // a value is allocated on the heap
	NoEscape      Kind = "no-escape" // a value stays on the stack, or a parameter is not kept
	Leak          Kind = "leak"      // what a parameter points to escapes, in every caller
	CanInline     Kind = "can-inline"
	NoInline      Kind = "no-inline"
	Inline        Kind = "inline" // a call was replaced by the body
	Devirtualized Kind = "devirtualized"
	Intrinsic     Kind = "intrinsic"
	BoundsCheck   Kind = "bounds-check" // a check that was kept
)

// A Decision is something that the compiler chose at one place in the user's
// code. What it chose inside an inlined body stands at the call.
type Decision struct {
	Kind         Kind
	Pkg          string
	Func         string // the function around it, as a profile names it less the package
	File         string // absolute
	Line, Column int
	// About is a variable, an expression or a function.
	About string
	// Detail is the decision in plain words, with the step that matters for an escape.
	Detail string
	// Chain is the compiler's whole account of an escape or a leak. Its last step is the one that matters.
	Chain []Step
}

// A Step is one link in the flow of a value to the heap.
type Step struct {
	Expr, Why    string // "w.Write(b)", "call parameter"
	File         string
	Line, Column int
}

// A Func is the machine code of one function. A generic one has several.
type Func struct {
	Name, File   string // Name is the linker's; File is absolute
	Line         int
	Instructions []Instruction
}

// An Instruction is one line of assembly. Inlined code has the Line of its call.
type Instruction struct {
	Line, Offset int
	Op, Args     string
}

// Output is what the compiler said, in order of position and without repeats.
type Output struct {
	Decisions []Decision
	Funcs     []Func
	// bodies holds the verdict on inlining each function that was compiled, the user's or not.
	bodies map[body]Decision
}

// Options widen what Compile asks for.
type Options struct {
	// Tests compiles the test files too, and with them the generic code that only tests instantiate.
	Tests bool
	// Assembly, if set, chooses by absolute path the files whose Funcs are wanted.
	Assembly func(file string) bool
	// InliningOnly asks for no more than Inlinable needs, of packages that need not be the user's.
	InliningOnly bool
}

// Compile returns the decisions in the user's files that come of compiling the
// packages with the given import paths. Generic code is decided where it is instantiated.
func Compile(ctx context.Context, v variant.Variant, importPaths []string, opts Options) (*Output, error) {
	if len(importPaths) == 0 {
		return &Output{}, nil
	}
	flags := "-m=2"
	if !opts.InliningOnly {
		flags += " -d=ssa/check_bce/debug=1,ssa/intrinsics/debug=1"
	}
	if opts.Assembly != nil {
		flags += " -S=2"
	}
	// go list -export compiles without linking. With -trimpath the cache could replay another tree's paths.
	args := append(v.ToolFlags("gcflags", flags), "-export", "-f={{/* nothing */}}", "-trimpath=false")
	if opts.Tests {
		args = append(args, "-test")
	}
	cmd, err := v.Cmd("list", append(args, importPaths...)...)
	if err != nil {
		return nil, err
	}
	log, err := os.Create(v.Project.Go.Scratch.Path("compiler.log"))
	if err != nil {
		return nil, err
	}
	defer os.Remove(log.Name())
	defer log.Close()
	cmd.Stderr = log
	res, err := proc.Run(ctx, cmd)
	if err != nil {
		return nil, err
	}
	if !res.OK() {
		return nil, buildError(ctx, v, importPaths, opts.Tests)
	}
	if _, err := log.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	out, err := parse(log, v.Project.Package, opts.Assembly)
	if err != nil {
		return nil, err
	}
	out.Decisions = describe(out.Decisions, v.ReadFile, v.Project.PackageOf)
	return out, nil
}

// buildError compiles again without the flags, whose output would bury the errors.
func buildError(ctx context.Context, v variant.Variant, importPaths []string, tests bool) error {
	args := []string{"-export", "-f={{/* nothing */}}"}
	if tests {
		args = append(args, "-test")
	}
	res, err := v.Go(ctx, "list", append(args, importPaths...)...)
	switch {
	case err != nil:
		return err
	case res.OK():
		return problem.New("the compiler of %s refuses to report its decisions", v.Project.Go.GOVERSION).Advise("pitstop knows the compilers of Go 1.24 to 1.27.")
	}
	return problem.New("the code does not build").Showing(v.Readable(res.Output())).Advise("Mend what the compiler reports, then run pitstop again.")
}

// At returns the decisions of a kind on one line of the file at an absolute path.
func (o *Output) At(kind Kind, file string, line int) []Decision {
	first, _ := slices.BinarySearchFunc(o.Decisions, Decision{File: file, Line: line}, byPosition)
	var found []Decision
	for _, d := range o.Decisions[first:] {
		if d.File != file || d.Line != line {
			break
		}
		if d.Kind == kind {
			found = append(found, d)
		}
	}
	return found
}

// packageLookup finds one of the user's packages, or returns nil.
type packageLookup func(string) *gotool.Package
