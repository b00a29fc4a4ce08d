package compiler

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
)

// A body identifies a function's declaration. The go command shortens folders, so they are no part of it.
type body struct {
	file, name string
	line       int
}

func bodyAt(file string, line int, name string) body {
	name = strings.ReplaceAll(profile.CleanName(name), "[...]", "")
	return body{filepath.Base(file), name[strings.LastIndexByte(name, '.')+1:], line}
}

func (o *Output) noteBody(d Decision) {
	key := bodyAt(d.File, d.Line, d.About)
	if _, known := o.bodies[key]; !known && !isInstanceStub(d.About) {
		o.bodies[key] = d
	}
}

// isInstanceStub reports whether a name is that of the stub that the compiler
// writes for each instance of a generic function. The work is in a shape's code.
func isInstanceStub(name string) bool {
	return strings.Contains(name, "[") && !strings.Contains(name, "go.shape.")
}

// Inlinable says whether the function declared at a line can be inlined, with
// its cost or what stands in the way. reason is empty if it was not compiled.
func (o *Output) Inlinable(file string, line int, name string) (can bool, reason string) {
	d, ok := o.bodies[bodyAt(file, line, name)]
	if !ok {
		return false, ""
	}
	return d.Kind == CanInline, inliningReason(d)
}

var overBudget = regexp.MustCompile(`cost (\d+) exceeds budget (\d+)`)

// refusals puts the compiler's commonest reasons not to inline in plain words.
var refusals = map[string]string{
	"unhandled op GO":     "it starts a goroutine",
	"unhandled op DEFER":  "it has a defer",
	"unhandled op SELECT": "it has a select",
	"call to recover":     "it calls recover",
	"marked go:noinline":  "it is marked //go:noinline",
	"no function body":    "it is written in assembly",
}

// inliningReason words the raw Detail of a CanInline or NoInline decision.
func inliningReason(d Decision) string {
	if d.Kind == CanInline {
		return "cost " + d.Detail
	}
	if m := overBudget.FindStringSubmatch(d.Detail); m != nil {
		return fmt.Sprintf("cost %s exceeds budget %s", m[1], m[2])
	}
	return cmp.Or(refusals[d.Detail], d.Detail)
}
