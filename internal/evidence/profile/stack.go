package profile

import (
	"fmt"
	"slices"
	"strings"
)

// NewFrame returns the frame for a symbol as a trace or a traceback spells it.
func NewFrame(symbol, file string, line int) Frame {
	name := CleanName(symbol)
	pkg, fn := SplitName(name)
	return Frame{Name: name, Pkg: pkg, Func: fn, File: file, Line: line}
}

// Where writes the frame for people: "main.commit (cmd/shop/main.go:18)".
func (f *Frame) Where() string {
	if f.File == "" {
		return f.Name
	}
	return fmt.Sprintf("%s (%s:%d)", f.Name, f.File, f.Line)
}

// A Stack is a list of frames, the innermost first.
type Stack []Frame

// StackOf spells out the stack of a sample.
func (p *Profile) StackOf(s Sample) Stack {
	return p.AppendStack(make(Stack, 0, len(s.Stack)), s.Stack)
}

// AppendStack adds the frames at some indexes to a stack.
func (p *Profile) AppendStack(stack Stack, frames []int32) Stack {
	for _, frame := range frames {
		stack = append(stack, p.Frames[frame])
	}
	return stack
}

// Has reports whether the name of a frame begins with one of the prefixes.
func (s Stack) Has(prefixes ...string) bool {
	for i := range s {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s[i].Name, prefix) }) {
			return true
		}
	}
	return false
}

// Index returns the index of the innermost frame that is wanted, or -1.
func (s Stack) Index(wanted func(*Frame) bool) int {
	for i := range s {
		if wanted(&s[i]) {
			return i
		}
	}
	return -1
}

// Naming returns the frame that a goroutine or a wait is named by: the
// innermost outside the standard library, or else outside the runtime, or else
// the one that the goroutine began in.
func (s Stack) Naming() Frame {
	if i := s.Index((*Frame).OutsideStandard); i >= 0 {
		return s[i]
	}
	if i := s.Index(func(f *Frame) bool { return !f.InRuntime() && !strings.HasPrefix(f.Pkg, "internal/") }); i >= 0 {
		return s[i]
	}
	for _, f := range slices.Backward(s) {
		if f.Name != "runtime.goexit" && !strings.Contains(f.Func, ".gowrap") {
			return f
		}
	}
	return Frame{}
}

// OutsideStandard reports whether the frame is Go code from outside the standard library.
func (f *Frame) OutsideStandard() bool { return f.Pkg != "" && !IsStandard(f.Pkg) }
