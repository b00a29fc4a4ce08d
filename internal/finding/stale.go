package finding

import (
	"bytes"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
)

// declares reports whether the text has a frame's function, starting where the profile says.
func (o *outline) declares(f *profile.Frame) bool {
	switch {
	case o.remapped:
		return true
	case !isDeclared(f.Func):
		return !isPlainClosure(f.Func) || f.StartLine <= 0 || bytes.Contains(o.line(f.StartLine), []byte("func"))
	}
	at, ok := o.funcs[bareName.Replace(f.Func)]
	return ok && (f.StartLine == 0 || f.StartLine == at.first)
}

// fits reports whether a frame could have come from this text.
func (o *outline) fits(f *profile.Frame) bool {
	if o.remapped || f.Line == 0 {
		return true
	}
	if isMisplaced(f) {
		return o.declares(f)
	}
	if text := o.line(f.Line); len(text) == 0 || bytes.HasPrefix(text, []byte("//")) || !o.declares(f) {
		return false
	}
	at := o.funcs[bareName.Replace(f.Func)]
	return !isDeclared(f.Func) || at.first <= f.Line && f.Line <= at.last
}

// isMisplaced reports whether the profile itself puts a line before its function's start. That says nothing of the source.
func isMisplaced(f *profile.Frame) bool { return f.Line < f.StartLine }

// couldCall reports whether a frame's line could call a function. One of the
// runtime may stand behind any line, and a deferred one runs at a return or a brace.
func (o *outline) couldCall(f, callee *profile.Frame) bool {
	switch {
	case o.remapped, f.Line == 0, isMisplaced(f): // the line cannot be looked up
		return true
	case callee.InRuntime(), callee.Pkg == "", strings.HasPrefix(callee.Pkg, "internal/"): // the compiler adds such calls
		return true
	case isSynthetic(callee.File), !isDeclared(callee.Func): // and it makes up such functions
		return true
	}
	text := o.line(f.Line)
	return bytes.ContainsAny(text, "()}") || bytes.Contains(text, []byte("return")) || bytes.Contains(text, []byte("range"))
}

// line returns a line without its margins; nothing if there is no such line.
func (o *outline) line(number int) []byte {
	if number < 1 || number > len(o.lines) {
		return nil
	}
	return bytes.TrimSpace(o.lines[number-1])
}

// markStale takes the source away from every file that no longer fits a profile: one
// of its functions is gone or has moved, or its lines do not fit more than a stray few
// samples. The compiler itself now and then gives an instruction a wrong line.
func (s *source) markStale(t *table) {
	const stray = 0.05
	type tally struct {
		all, misfits float64
		moved        bool
	}
	files := map[string]*tally{}
	tallies, outlines, fits := make([]*tally, len(t.sites)), make([]*outline, len(t.sites)), make([]bool, len(t.sites))
	for i, at := range t.sites {
		if at.path == "" {
			continue
		}
		if files[at.path] == nil {
			files[at.path] = new(tally)
		}
		tallies[i], outlines[i] = files[at.path], s.outline(at.path)
		fits[i] = outlines[i].fits(&t.Frames[i])
		tallies[i].moved = tallies[i].moved || !outlines[i].declares(&t.Frames[i])
	}
	if len(files) == 0 {
		return
	}
	for _, sample := range t.Samples {
		weight := t.timesSeen(sample, 0)
		for depth, i := range sample.Stack {
			if tallies[i] == nil {
				continue
			}
			tallies[i].all += weight
			if !fits[i] || depth > 0 && !outlines[i].couldCall(&t.Frames[i], &t.Frames[sample.Stack[depth-1]]) {
				tallies[i].misfits += weight
			}
			break // the line that is charged decides
		}
	}
	for i, file := range tallies {
		if file != nil && (file.moved || file.misfits > max(1, stray*file.all)) {
			t.sites[i].path, t.sites[i].stale = "", true
		}
	}
}
