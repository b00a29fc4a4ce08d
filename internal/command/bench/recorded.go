package bench

import (
	"context"
	"fmt"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis/lookup"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/catalog"
)

// recordedCalls returns some of the calls of fn that its package's tests make. If those cannot run, a note says why.
func recordedCalls(ctx context.Context, j *job.Job, v variant.Variant, pkg *gotool.Package, fn *types.Func) []workload.WrittenCall {
	callee := fn.Name()
	if named := lookup.Receiver(fn); named != nil {
		callee = named.Obj().Name() + "." + callee
	}
	j.Progress.Step("running the tests, for their calls of %s", callee)
	calls, err := catalog.WrittenCalls(ctx, v, j.Settings(), pkg, callee)
	if err != nil {
		j.Progress.Note("The tests' inputs could not be recorded: %s.", problem.FirstLine(err))
	}
	if isGeneric(fn) {
		calls = slices.DeleteFunc(calls, func(call workload.WrittenCall) bool { return !givesTypes(fn, call) })
	}
	for _, call := range calls {
		if call.Outside != "" {
			j.Progress.Note("Read it before you run it: in %s, %s.", call.Test, call.Outside)
			break
		}
	}
	return calls
}

func isGeneric(fn *types.Func) bool {
	return fn.Signature().TypeParams().Len()+fn.Signature().RecvTypeParams().Len() > 0
}

// givesTypes reports whether the type arguments of a generic function can be inferred from a call as it is written.
func givesTypes(fn *types.Func, call workload.WrittenCall) bool {
	params := fn.Signature().Params().String()
	for param := range fn.Signature().TypeParams().TypeParams() {
		if !regexp.MustCompile(`\b` + param.Obj().Name() + `\b`).MatchString(params) {
			return false
		}
	}
	return !slices.ContainsFunc(call.Args, func(arg workload.WrittenArg) bool { return arg.Source == "" || arg.Source == "nil" })
}

// recordedInput is input for an argument that a test has given.
func (g *generator) recordedInput(role string, t types.Type, arg workload.WrittenArg) string {
	if arg.Source == "" {
		g.vars = append(g.vars, "// The test's own value cannot be written as Go.")
		return g.input(role, t)
	}
	name, source := g.newVar(role), arg.Text(g.use)
	if source == "nil" {
		g.vars = append(g.vars, name+" "+g.typeName(t))
		return name
	}
	g.vars = append(g.vars, name+" = "+source)
	if !arg.Changed {
		return name
	}
	switch {
	case readerSource.MatchString(source):
		g.resets = append(g.resets, fmt.Sprintf("%s.Seek(0, %s.SeekStart)", name, g.use("io", "io")))
	case emptyBufferSource.MatchString(source):
		g.resets = append(g.resets, name+".Reset()")
	case isFlatSlice(t):
		work := g.newVar(role + "Copy")
		g.vars = append(g.vars, fmt.Sprintf("%s = append(%s[:0:0], %[2]s...)", work, name))
		g.resets = append(g.resets, fmt.Sprintf("copy(%s, %s) // the call changes it", work, name))
		return work
	default:
		g.resets = append(g.resets, "// The call changes this, so it is made anew, which is timed too.", name+" = "+source)
	}
	return name
}

var (
	readerSource      = regexp.MustCompile(`^(strings|bytes)\w*\.NewReader\(`)
	emptyBufferSource = regexp.MustCompile(`^bytes\w*\.NewBufferString\(""\)$`)
)

// isFlatSlice reports whether copy restores all of a value.
func isFlatSlice(t types.Type) bool {
	slice, ok := t.Underlying().(*types.Slice)
	if !ok {
		return false
	}
	_, isBasic := slice.Elem().Underlying().(*types.Basic)
	return isBasic
}

// subName names a call's sub-benchmark after its test.
func subName(call workload.WrittenCall) string {
	return strings.ReplaceAll(strings.TrimPrefix(call.Test, "Test"), "/", "_")
}
