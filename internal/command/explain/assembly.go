package explain

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/compiler"
	"github.com/pitstop/pitstop/internal/report"
)

// code returns the machine code of the function and its closures.
func (t *target) code() []compiler.Func {
	return slices.DeleteFunc(slices.Clone(t.out.Funcs), func(f compiler.Func) bool { return f.Line < t.Line || f.Line > t.EndLine })
}

// instructions yields the instructions of a range of lines, less the padding.
func (t *target) instructions(from, to int) iter.Seq[compiler.Instruction] {
	return func(yield func(compiler.Instruction) bool) {
		for _, f := range t.code() {
			for _, in := range f.Instructions {
				if in.Line < from || in.Line > to || in.IsPadding() {
					continue
				}
				if !yield(in) {
					return
				}
			}
		}
	}
}

var shape = regexp.MustCompile(`\[.*\]`)

// assembly lists the instructions in the order of their addresses.
func (t *target) assembly(allInstances bool) []report.Instruction {
	var listed []report.Instruction
	var shapes []string
	for _, f := range t.code() {
		instance := shape.FindString(f.Name)
		if !slices.Contains(shapes, instance) {
			shapes = append(shapes, instance)
		}
		if instance != shapes[0] && !allInstances {
			continue
		}
		for _, in := range f.Listed() {
			if in.Line < t.Line || in.Line > t.EndLine {
				in.Line = f.Line
			}
			listed = append(listed, in)
		}
	}
	if len(shapes) > 1 && !allInstances {
		t.job.Report.Warn("%s is compiled for %d shapes of its type arguments. This is the assembly for %s; -v gives them all.", t.Name, len(shapes), shapes[0])
	}
	return listed
}

// heapFallbacks are the calls by which a value that does not escape is allocated all the same.
var heapFallbacks = []struct{ prefix, callee, when string }{
	{"make([]", "runtime.makeslice", "above 32 bytes"},
	{"append", "runtime.growslice", "when it outgrows its capacity"},
	{"string(", "runtime.slicebytetostring", "above 32 bytes"},
	{"([]byte)(", "runtime.stringtoslicebyte", "above 32 bytes"},
}

// noteHiddenAllocations corrects "does not escape" where the code still calls the allocator.
func (t *target) noteHiddenAllocations() {
	for i, d := range t.notes {
		for _, fallback := range heapFallbacks {
			if d.Kind != compiler.NoEscape || !strings.HasPrefix(d.About, fallback.prefix) {
				continue
			}
			for in := range t.instructions(d.Line, d.Line) {
				if in.Op == "CALL" && strings.HasPrefix(in.Args, fallback.callee) {
					t.notes[i].Detail += ", yet allocates on the heap " + fallback.when
					break
				}
			}
		}
	}
}
