package replay

import (
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/replay/player"
)

const (
	// longestStory is how many of a test's calls are made in a row, beside those that make their arguments.
	longestStory = 40
	// mostFollowing is how many later calls a result gets in a short story.
	mostFollowing = 4
)

var (
	// finishers matches the methods before which output need not be complete.
	finishers = regexp.MustCompile(`\.(Flush|Close|Sync|Finish|Commit|Shutdown)$`)
	// aboutSizes matches the methods that tell of capacity, or of the size of one read. Neither is behaviour.
	aboutSizes = regexp.MustCompile(`\.(Cap|Capacity|Available|AvailableBuffer|Buffered|Read)$`)
)

// A step is a recorded call with the data that it now has.
type step struct {
	player.Step
	call *player.Call
	// altered is set if the test did not make it so, or not at this point.
	altered bool
}

// A story is steps in a row. Its steps and their values are shared, so a change copies what it touches.
type story []step

// unboxed returns what an interface holds, and any other value as it is.
func unboxed(v player.Value) player.Value {
	if v.Form == player.Interface {
		return v.Elems[0]
	}
	return v
}

// sourcesOf lists the earlier results and arguments that a step takes.
func sourcesOf(s player.Step) []player.Source {
	var sources []player.Source
	var add func(v *player.Value)
	add = func(v *player.Value) {
		if v.Source != nil {
			sources = append(sources, *v.Source)
			return
		}
		for i := 0; v.Rebuild && i < len(v.Elems); i++ {
			add(&v.Elems[i])
		}
	}
	for i := range s.Args {
		add(&s.Args[i])
	}
	for i := range s.Sets {
		add(&s.Sets[i].Value)
	}
	if s.Func != nil {
		sources = append(sources, *s.Func)
	}
	return sources
}

// isPrivate reports whether no other package could make a call.
func isPrivate(call *player.Call) bool {
	if call.Func != nil {
		return false // it is a function that an earlier call handed out
	}
	names := strings.Split(call.Callee, ".")
	if !token.IsExported(names[len(names)-1]) {
		return true
	}
	// A value of a private type is public if an earlier call handed it out.
	if !call.Method || len(names) < 2 || player.SourceOf(&call.Args[0]) != nil {
		return false
	}
	return !token.IsExported(names[len(names)-2])
}

// objects lists what a story's steps take as their first argument from earlier ones, and the results that they could.
func (s story) objects() []player.Value {
	var found []player.Value
	add := func(source player.Source, typ int) {
		if !slices.ContainsFunc(found, func(v player.Value) bool { return *v.Source == source }) {
			found = append(found, player.Value{Source: &source, Type: typ})
		}
	}
	for _, step := range s {
		if len(step.Args) > 0 && player.SourceOf(&step.Args[0]) != nil {
			add(*player.SourceOf(&step.Args[0]), unboxed(step.Args[0]).Type)
		}
	}
	for _, step := range s {
		for i, typ := range step.call.Results {
			add(player.Source{Step: step.ID, Index: i}, typ)
		}
		if step.call.Method && player.SourceOf(&step.Args[0]) == nil {
			add(player.Source{Step: step.ID, IsArg: true}, unboxed(step.Args[0]).Type)
		}
	}
	return found
}

// finished returns s with a Flush or a Close of each object that some test gives one, and that s leaves without.
func (r *recording) finished(s story) story {
	for _, object := range slices.Backward(s.objects()) {
		candidates := r.finishing[object.Type]
		if len(candidates) > 0 && len(sourcesOf(candidates[0].Step)) == 1 {
			s = s.finishing(on(candidates[0], *object.Source))
		}
	}
	return s
}

// finishing adds a step that finishes an object: at the end, and before the object is made anew.
func (s story) finishing(finisher step) story {
	object := *player.SourceOf(&finisher.Args[0])
	var out story
	isOpen := false
	for _, step := range s {
		if step.ID == object.Step && isOpen {
			out = append(out, finisher)
		}
		if step.ID == object.Step || slices.Contains(sourcesOf(step.Step), object) {
			isOpen = !finishers.MatchString(step.call.Callee)
		}
		out = append(out, step)
	}
	if isOpen {
		out = append(out, finisher)
	}
	return out
}

// on returns the step that makes a call on another object.
func on(call *player.Call, object player.Source) step {
	s := step{Step: call.Step, call: call, altered: true}
	first := unboxed(call.Args[0])
	first.Source = &object
	s.Args, s.Sets = slices.Clone(s.Args), nil
	if s.Args[0].Form == player.Interface {
		s.Args[0].Elems = []player.Value{first}
	} else {
		s.Args[0] = first
	}
	return s
}

// without returns s less the steps from one index to another, and less those that need them. It keeps what finishes an object.
func (s story) without(from, to int) story {
	var kept story
	made := map[int]bool{}
	for i, step := range s {
		dropped := from <= i && i < to && !finishers.MatchString(step.call.Callee)
		if dropped || slices.ContainsFunc(sourcesOf(step.Step), func(s player.Source) bool { return !made[s.Step] }) {
			continue
		}
		kept, made[step.ID] = append(kept, step), true
	}
	return kept
}

func isBenchmark(call *player.Call) bool { return strings.HasPrefix(call.Test, "Benchmark") }

func (s story) isPublic() bool {
	return !slices.ContainsFunc(s, func(s step) bool { return isPrivate(s.call) })
}

// isFair reports whether a caller could make a story. A private function is
// called only as the test called it, since its own callers may never pass other data.
func (s story) isFair() bool {
	altered := false
	for _, step := range s {
		altered = altered || step.altered
		if altered && isPrivate(step.call) {
			return false
		}
	}
	return true
}

// tests lists the top-level tests and benchmarks that a story's calls come from.
func (s story) tests() []string {
	var names []string
	for _, step := range s {
		if name, _, _ := strings.Cut(step.call.Test, "/"); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// subtests is tests with whole names, each with a slash that leaves out the tests below it.
func (s story) subtests() []string {
	var names []string
	for _, step := range s {
		if name := step.call.Test + "/"; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// wire returns the steps without the data that the player has already.
func (s story) wire() []player.Step {
	steps := make([]player.Step, len(s))
	for i, step := range s {
		out := player.Step{Key: step.Key, ID: step.ID, Func: step.Func, Settings: step.Settings, Args: make([]player.Value, len(step.Args))}
		for j := range step.Args {
			out.Args[j] = pruned(&step.Args[j])
		}
		for _, set := range step.Sets {
			out.Sets = append(out.Sets, player.Set{Arg: set.Arg, Field: set.Field, Value: pruned(&set.Value)})
		}
		for _, file := range step.Files {
			if file.Write {
				out.Files = append(out.Files, file)
			}
		}
		steps[i] = out
	}
	return steps
}

func pruned(v *player.Value) player.Value {
	if v.Source != nil || !v.Rebuild {
		return player.Value{Source: v.Source, From: v.From, Name: v.Name}
	}
	out := *v
	out.Type, out.Blank, out.Elems = 0, nil, make([]player.Value, 0, len(v.Elems))
	for i := range v.Elems {
		if v.Form != player.Struct || v.Elems[i].Rebuild {
			out.Elems = append(out.Elems, pruned(&v.Elems[i]))
		}
	}
	return out
}
