package replay

import (
	"maps"
	"slices"

	"github.com/pitstop/pitstop/internal/prove/replay/player"
)

// A recording is the calls that the tests made on both sides.
type recording struct {
	// calls holds them by ID, and nil for one that cannot be made again.
	calls []*player.Call
	types []player.Type
	// users holds the IDs of the calls that take each object, in order.
	users map[player.Source][]int
	// takers holds the calls that take an object of each type, and finishing those of them that match finishers.
	takers, finishing map[int][]*player.Call
}

// newRecording keeps the calls that usable accepts, and whose arguments such calls make.
func newRecording(rec *player.Recording, usable func(*player.Call) bool) *recording {
	r := &recording{
		calls: make([]*player.Call, len(rec.Calls)), types: rec.Types,
		users: map[player.Source][]int{}, takers: map[int][]*player.Call{}, finishing: map[int][]*player.Call{},
	}
	for id := range rec.Calls {
		call := &rec.Calls[id]
		sources := sourcesOf(call.Step)
		lacksMaker := slices.ContainsFunc(sources, func(s player.Source) bool { return r.calls[s.Step] == nil })
		if lacksMaker || aboutSizes.MatchString(call.Callee) || !usable(call) {
			continue
		}
		r.calls[id] = call
		for _, source := range sources {
			r.users[source] = append(r.users[source], id)
		}
		r.addTaker(call)
	}
	return r
}

func (r *recording) addTaker(call *player.Call) {
	if len(call.Args) == 0 || isPrivate(call) {
		return
	}
	first := unboxed(call.Args[0])
	switch {
	case first.Source == nil:
	case finishers.MatchString(call.Callee):
		r.finishing[first.Type] = append(r.finishing[first.Type], call)
	default:
		r.takers[first.Type] = append(r.takers[first.Type], call)
	}
}

// withMakers returns the story of the given calls, and of those that make their arguments.
func (r *recording) withMakers(ids ...int) story {
	wanted := map[int]bool{}
	for ids = slices.Clone(ids); len(ids) > 0; {
		id := ids[len(ids)-1]
		ids = ids[:len(ids)-1]
		if wanted[id] {
			continue
		}
		wanted[id] = true
		for _, source := range sourcesOf(r.calls[id].Step) {
			ids = append(ids, source.Step)
		}
	}
	var s story
	for _, id := range slices.Sorted(maps.Keys(wanted)) {
		s = append(s, step{Step: r.calls[id].Step, call: r.calls[id]})
	}
	return s
}

// stories returns what the search starts from: each call with as few others as
// will do, and then all the calls that share objects, as the test made them.
func (r *recording) stories() []story {
	var all []story
	seen := map[string]bool{}
	add := func(ids ...int) {
		s := r.withMakers(ids...)
		if name := s.name(); !seen[name] && len(s) <= 3*longestStory {
			seen[name], all = true, append(all, r.finished(s))
		}
	}
	for id, call := range r.calls {
		if call != nil {
			add(append(r.following(call), id)...)
		}
	}
	for _, group := range r.groups() {
		for from := 0; from < len(group); from += longestStory {
			// The first calls are the likeliest to set an object up.
			add(slices.Concat(group[:min(from, longestStory/4)], group[from:min(len(group), from+longestStory)])...)
		}
	}
	return all
}

func (s story) name() string {
	var name []rune
	for _, step := range s {
		name = append(name, rune(step.ID))
	}
	return string(name)
}

// following lists the first calls on what a call made: a parsed template is seen by executing it.
func (r *recording) following(call *player.Call) []int {
	var ids []int
	for i := range call.Results {
		users := r.users[player.Source{Step: call.ID, Index: i}]
		ids = append(ids, users[:min(len(users), mostFollowing)]...)
	}
	return ids
}

// groups sorts the calls into those that are linked by objects.
func (r *recording) groups() [][]int {
	leader := make([]int, len(r.calls))
	find := func(id int) int {
		for leader[id] != id {
			leader[id] = leader[leader[id]]
			id = leader[id]
		}
		return id
	}
	for id, call := range r.calls {
		leader[id] = id
		if call == nil {
			continue
		}
		for _, source := range sourcesOf(call.Step) {
			leader[find(id)] = find(source.Step)
		}
	}
	members := map[int][]int{}
	for id, call := range r.calls {
		if call != nil {
			members[find(id)] = append(members[find(id)], id)
		}
	}
	var groups [][]int
	for _, id := range slices.Sorted(maps.Keys(members)) {
		groups = append(groups, members[id])
	}
	return groups
}

// concurrentTests returns the names of the tests that make their calls from several goroutines.
func concurrentTests(calls []player.Call) map[string]bool {
	goroutines, concurrent := map[string][]string{}, map[string]bool{}
	for i := range calls {
		call := &calls[i]
		if concurrent[call.Test] || slices.Contains(goroutines[call.Test], call.Goroutine) {
			continue
		}
		goroutines[call.Test] = append(goroutines[call.Test], call.Goroutine)
		own := 1
		if isBenchmark(call) {
			own = 2 // its first round has another goroutine than the rest
		}
		concurrent[call.Test] = len(goroutines[call.Test]) > own
	}
	return concurrent
}
