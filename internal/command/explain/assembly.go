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
func (s *subject) code() []compiler.Func {
	return slices.DeleteFunc(slices.Clone(s.out.Funcs), func(f compiler.Func) bool { return f.Line < s.Line || f.Line > s.EndLine })
}

// instructions yields the instructions of a range of lines, less the padding.
func (s *subject) instructions(from, to int) iter.Seq[compiler.Instruction] {
	return func(yield func(compiler.Instruction) bool) {
		for _, f := range s.code() {
			for _, in := range f.Instructions {
				if from <= in.Line && in.Line <= to && !in.IsPadding() && !yield(in) {
					return
				}
			}
		}
	}
}

var shape = regexp.MustCompile(`\[.*\]`)

// assembly lists the instructions in the order of their addresses.
func (s *subject) assembly(allInstances bool) []report.Instruction {
	var listed []report.Instruction
	var shapes []string
	for _, f := range s.code() {
		instance := shape.FindString(f.Name)
		if !slices.Contains(shapes, instance) {
			shapes = append(shapes, instance)
		}
		if instance != shapes[0] && !allInstances {
			continue
		}
		for _, in := range f.Listed() {
			if in.Line < s.Line || in.Line > s.EndLine {
				in.Line = f.Line
			}
			listed = append(listed, in)
		}
	}
	if len(shapes) > 1 && !allInstances {
		s.job.Report.Warn("%s is compiled for %d shapes of its type arguments. This is the assembly for %s; -v gives them all.", s.Name, len(shapes), shapes[0])
	}
	return listed
}

// heapFallbacks are the calls by which a value that does not escape is allocated all the same.
var heapFallbacks = []struct{ subject, callee, when string }{
	{"make([]", "runtime.makeslice", "above 32 bytes"},
	{"append", "runtime.growslice", "when it outgrows its capacity"},
	{"string(", "runtime.slicebytetostring", "above 32 bytes"},
	{"([]byte)(", "runtime.stringtoslicebyte", "above 32 bytes"},
}

// noteHiddenAllocations corrects "does not escape" where the code still calls the allocator.
func (s *subject) noteHiddenAllocations() {
	for i, d := range s.notes {
		for _, fallback := range heapFallbacks {
			if d.Kind != compiler.NoEscape || !strings.HasPrefix(d.Subject, fallback.subject) {
				continue
			}
			for in := range s.instructions(d.Line, d.Line) {
				if in.Op == "CALL" && strings.HasPrefix(in.Args, fallback.callee) {
					s.notes[i].Detail += ", yet allocates on the heap " + fallback.when
					break
				}
			}
		}
	}
}
