package finding

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
)

// An Alignment is a saved recording whose lines count in the source as it is now.
type Alignment struct {
	*profile.Recording
	// Moved lists the files in which lines had to be moved.
	Moved []string
	// Unmatched lists the functions that are gone or have changed, the costliest first.
	Unmatched []report.Unmatched
}

// Realign fits a recording of another revision to v's source, function by function. Within a function,
// a line goes where the call that it made now stands, and one that made none moves with the lines before it.
func Realign(v variant.Variant, saved *profile.Recording) Alignment {
	src := newSource(v)
	aligned := *saved
	aligned.Profiles, aligned.Aligned = nil, true
	a := Alignment{Recording: &aligned}
	unmatched := map[string]report.Unmatched{}
	for _, p := range saved.Profiles {
		t := src.table(p, saved)
		moved := *p
		moved.Frames = slices.Clone(p.Frames)
		aligned.Profiles, a.Moved = append(aligned.Profiles, &moved), append(a.Moved, t.staleFiles()...)
		callees := t.callees()
		for name, frames := range t.staleFunctions() {
			if reason := src.realign(t, frames, callees, moved.Frames); reason != "" {
				share := max(unmatched[name].Share, t.shareOf(frames))
				unmatched[name] = report.Unmatched{Func: name, Share: share, Reason: reason}
			}
		}
	}
	a.Unmatched = slices.SortedFunc(maps.Values(unmatched), func(x, y report.Unmatched) int {
		return cmp.Or(cmp.Compare(y.Share, x.Share), cmp.Compare(x.Func, y.Func))
	})
	return a
}

// declaredName is the name of the declaration that a function stands in: "T.Walk" for "(*T).Walk.func1".
func declaredName(fn string) string {
	if at := madeUp.FindStringIndex(fn); at != nil {
		fn = fn[:at[0]]
	}
	return bareName.Replace(fn)
}

// staleFunctions returns the indexes of the frames in stale files, by declaration, in order of line.
func (t *table) staleFunctions() map[string][]int {
	functions := map[string][]int{}
	for i, at := range t.sites {
		if at.stale && at.role == own {
			name := at.Pkg + "." + cmp.Or(declaredName(at.Func), at.Func)
			functions[name] = append(functions[name], i)
		}
	}
	for _, frames := range functions {
		slices.SortFunc(frames, func(a, b int) int { return t.Frames[a].Line - t.Frames[b].Line })
	}
	return functions
}

// callees returns, for each frame, the names by which its line may have called others.
func (t *table) callees() map[int][]string {
	callees := map[int][]string{}
	for _, sample := range t.Samples {
		for depth := 1; depth < len(sample.Stack); depth++ {
			caller, callee := int(sample.Stack[depth]), &t.Frames[sample.Stack[depth-1]]
			if !t.sites[caller].stale || callee.InRuntime() || !isDeclared(callee.Func) {
				continue
			}
			name := bareName.Replace(callee.Func)
			name = name[strings.LastIndex(name, ".")+1:]
			if !slices.Contains(callees[caller], name) {
				callees[caller] = append(callees[caller], name)
			}
		}
	}
	return callees
}

// shareOf is the part of a profile whose stacks have one of the frames.
func (t *table) shareOf(frames []int) float64 {
	var value int64
	for _, sample := range t.Samples {
		if slices.ContainsFunc(sample.Stack, func(frame int32) bool { return slices.Contains(frames, int(frame)) }) {
			value += sample.Values[t.Main()]
		}
	}
	return float64(value) / float64(max(t.Size(t.Main()), 1))
}

// realign writes the new places of one function's frames to moved. It says why they do not match, if they do not.
func (s *source) realign(t *table, frames []int, callees map[int][]string, moved []profile.Frame) (reason string) {
	path, now, found := s.findFunction(t.sites[frames[0]].Place)
	if !found {
		for _, i := range frames {
			moved[i].Line, moved[i].StartLine = 0, 0
		}
		if declaredName(t.Frames[frames[0]].Func) == "" {
			return "" // package variables, which have no declaration to be found by
		}
		return "the source has no such function"
	}
	o, shift := s.outline(path), t.shiftOf(frames, now)
	for _, i := range frames {
		line := t.Frames[i].Line + shift
		if nearest := o.nearestCall(now, line, callees[i]); nearest != 0 && nearest != line {
			shift, line = shift+nearest-line, nearest
			reason = cmp.Or(reason, "it has changed, so its lines are matched by the calls that they make")
		}
		// A line that called by name still calls something, if only through a variable.
		lostItsCall := len(callees[i]) > 0 && !bytes.ContainsAny(o.line(line), "()}")
		if line < now.first || line > now.last || lostItsCall {
			line, reason = 0, "it has changed, and some of its lines are gone"
		}
		dir, _ := splitPath(t.Frames[i].File)
		moved[i].File, moved[i].Line, moved[i].StartLine = dir+"/"+filepath.Base(path), line, 0
	}
	return reason
}

// findFunction looks in the file that a place names, and then in the rest of its package.
func (s *source) findFunction(at report.Place) (path string, lines span, found bool) {
	pkg := s.Project.Package(at.Pkg)
	paths := []string{s.Project.Abs(at.File)}
	for _, name := range slices.Concat(pkg.GoFiles, pkg.CgoFiles) {
		paths = append(paths, filepath.Join(pkg.Dir, name))
	}
	// A closure that was inlined bears its callers' names before that of its own function.
	for name := declaredName(at.Func); name != ""; _, name, _ = strings.Cut(name, ".") {
		for _, path := range paths {
			if lines, ok := s.outline(path).funcs[name]; ok {
				return path, lines, true
			}
		}
		if isDeclared(at.Func) {
			break
		}
	}
	return "", span{}, false
}

// shiftOf returns by how many lines the start of a function has moved.
func (t *table) shiftOf(frames []int, now span) int {
	for _, i := range frames {
		if f := &t.Frames[i]; isDeclared(f.Func) && f.StartLine > 0 {
			return now.first - f.StartLine
		}
	}
	// The profile does not say, so its lines are only brought inside.
	first, last := t.Frames[frames[0]].Line, t.Frames[frames[len(frames)-1]].Line
	return max(now.first-first, min(0, now.last-last))
}

// nearestCall returns the line of a function that is nearest to line and has one of the names, or 0.
func (o *outline) nearestCall(function span, line int, names []string) int {
	nearest, least := 0, 0
	for number := function.first; number <= function.last; number++ {
		distance := max(number-line, line-number)
		calls := slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(o.line(number), []byte(name+"(")) })
		// A function's first line has its own name, which is no call.
		if number == function.first && distance > 0 {
			continue
		}
		if calls && (nearest == 0 || distance < least) {
			nearest, least = number, distance
		}
	}
	return nearest
}
