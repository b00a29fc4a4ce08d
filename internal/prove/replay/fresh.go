package replay

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/prove/replay/player"
)

const (
	// mostLooked is how many of a package's measured calls are looked at, and mostTimed how many of those are timed or weighed.
	mostLooked, mostTimed = 40, 4
	// loopCalls is how often a benchmark makes a call in its loop, at least, when it has three rounds.
	loopCalls = 3
	// samples is how many variants show whether a way to vary the data keeps the work the same.
	samples = 5
	// fewestVariants is how many different calls are needed to tell anything.
	fewestVariants = 8
)

// A Fresh is what became of one measured call when its data did not repeat.
type Fresh struct {
	// Test is the benchmark or the test that makes it, and Callee what it calls.
	Test, Callee string
	// NoInput is set if it takes no plain data that could vary, and Stuck if none could without making it fail or do other work.
	NoInput, Stuck bool
	// MayStore is set if it can reach a package variable that the change adds and keeps values in.
	MayStore bool
	// Rotates is set if its place in the benchmark has other data the next time.
	Rotates bool
	// SamePath is set if the new code runs as it does on the repeated call. It was then not timed.
	SamePath bool
	// Repeated and Varied are the new side's time over the old side's. They are 0 if it was not timed.
	Repeated, Varied float64
	Old, New         Usage
}

// A Usage is how much more a side holds after calls that never repeat. Calls is 0 if it is not known.
type Usage struct {
	Calls int
	// HeapHalf is in bytes after half of the calls, and Heap after all.
	HeapHalf, Heap    int64
	Goroutines, Files int
}

// FreshCalls looks at the calls that are measured, and that reach the change. Measured holds
// the names of the benchmarks by import path. For a package with none there, they are the calls of its tests.
func (r *Replayer) FreshCalls(ctx context.Context, measured map[string][]string) ([]Fresh, error) {
	var all []Fresh
	for _, path := range slices.Sorted(maps.Keys(measured)) {
		if !slices.Contains(r.Tested, path) {
			continue
		}
		found, err := r.freshIn(ctx, path, measured[path])
		if _, ok := errors.AsType[noCalls](err); err != nil && !ok {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// A subject is a measured call, last in its story, with the same story made to vary.
type subject struct {
	Fresh
	repeated, varied story
	// variants is how many different calls there are. next is the first that no process has seen.
	variants, next int
	// steps is how many blocks the old side executes for it.
	steps int
	knobs []knob
}

type freshRun struct {
	*pair
	*recording
	aims [2][]bool
}

func (r *Replayer) freshIn(ctx context.Context, importPath string, benchmarks []string) ([]Fresh, error) {
	p, rec, leave, err := r.open(ctx, importPath, benchmarks)
	if err != nil {
		return nil, err
	}
	defer leave()
	f := &freshRun{p, rec, [2][]bool{r.Blocks[oldSide].Aims(), r.Blocks[newSide].Aims()}}
	subjects, err := f.subjects(benchmarks)
	if err != nil {
		return nil, err
	}
	var found []Fresh
	timed, weighed, hasStores := 0, map[string]bool{}, len(r.Stores()) > 0
	for _, s := range subjects {
		if err := f.look(s); err != nil {
			return nil, err
		}
		if s.varied != nil && !s.SamePath && timed < mostTimed {
			timed++
			err = f.time(s)
		}
		mayGrow := s.varied != nil && (!s.SamePath || hasStores)
		if mayGrow && !weighed[s.Callee] && len(weighed) < mostTimed {
			weighed[s.Callee] = true
			err = cmp.Or(err, f.weigh(s))
		}
		if err != nil {
			return nil, err
		}
		found = append(found, s.Fresh)
	}
	return found, nil
}

// subjects returns the first call at each place in each benchmark's loop, or in each test, if it reaches the change. Those that do most come first.
func (f *freshRun) subjects(benchmarks []string) ([]*subject, error) {
	counts := map[[2]string]int{}
	first := map[[2]string]*player.Call{}
	rotates := map[int]bool{} // by the ID of the first
	var trials []trial
	for _, call := range f.calls {
		if call == nil || isBenchmark(call) != (len(benchmarks) > 0) {
			continue
		}
		place := [2]string{call.Test, call.Place + call.Callee}
		counts[place]++
		first[place] = cmp.Or(first[place], call)
		if counts[place] == 2 && isBenchmark(call) {
			rotates[first[place].ID] = !sameData(first[place], call)
		}
		inLoop := counts[place] == loopCalls && slices.Contains(benchmarks, call.Test)
		if inLoop || len(benchmarks) == 0 && counts[place] == 1 {
			trials = append(trials, trial{story: f.withSetUp(first[place]), limit: seedLimit})
		}
	}
	var subjects []*subject
	for began := f.spent; len(trials) > 0 && f.spent-began < seedTime; {
		done, err := f.run(trials, bounds{time: batchTime})
		if err != nil {
			return nil, err
		}
		trials = trials[len(done):]
		for _, t := range done {
			if last := t.story[len(t.story)-1].call; t.isCompared() && (f.reaches(oldSide, t.replies[oldSide]) || f.reaches(newSide, t.replies[newSide])) {
				about := Fresh{Test: last.Test, Callee: last.Callee, MayStore: f.mayStore(last, t.replies[newSide]), Rotates: rotates[last.ID]}
				subjects = append(subjects, &subject{Fresh: about, repeated: t.story, steps: t.replies[oldSide].Steps, next: 1})
			}
		}
	}
	slices.SortStableFunc(subjects, func(a, b *subject) int { return b.steps - a.steps })
	return subjects[:min(len(subjects), mostLooked)], nil
}

// sameData reports whether two calls of one function have the same texts and numbers as arguments.
func sameData(a, b *player.Call) bool {
	return slices.EqualFunc(a.Args, b.Args, func(x, y player.Value) bool { return x.Text == y.Text && x.Number == y.Number })
}

// withSetUp returns a call after all that its test did before with the same objects.
func (f *freshRun) withSetUp(call *player.Call) story {
	ids := []int{call.ID}
	for _, step := range f.withMakers(call.ID) {
		for _, source := range sourcesOf(step.Step) {
			for _, id := range f.users[source] {
				if id < call.ID && f.calls[id].Place != call.Place {
					ids = append(ids, id)
				}
			}
		}
	}
	return f.withMakers(ids...)
}

func (f *freshRun) reaches(side int, reply player.Reply) bool {
	return slices.ContainsFunc(reply.Hits, func(hit uint32) bool { return f.aims[side][hit>>3] })
}

// loop runs one loop. Its reply is Unusable if the process ended.
func (f *freshRun) loop(side int, s story, l player.Loop, limit time.Duration) (player.Reply, error) {
	l.Steps = s.wire()
	replies, err := f.ask(side, player.Request{Loop: &l, Time: limit, Patience: 2 * lastPatience})
	if err != nil {
		return player.Reply{}, err
	}
	_, ended := ending(replies[0])
	replies[0].Unusable = replies[0].Unusable || ended
	return replies[0], nil
}

// look finds a way to vary a call's data, and sees whether the new code then takes another path.
func (f *freshRun) look(s *subject) error {
	last := len(s.repeated) - 1
	s.knobs = f.host.knobs(f.recording, s.repeated, last)
	// With no data of its own, its input is what its receiver was made from.
	for i := last - 1; i >= 0 && len(s.knobs) == 0; i-- {
		s.knobs = f.host.knobs(f.recording, s.repeated, i)
	}
	if len(s.knobs) == 0 {
		s.NoInput = true
		return nil
	}
	var err error
	if s.varied, s.variants, err = f.vary(s, false); s.varied == nil {
		s.Stuck = true
		return err
	}
	s.SamePath, err = f.takesSamePath(s)
	return err
}

// vary returns the first way to vary a call with which the old side still succeeds, and does about the same work.
func (f *freshRun) vary(s *subject, isWide bool) (story, int, error) {
	const patience = time.Second
	began := f.spent
	for _, v := range attempts(f.recording, s.knobs, isWide) {
		varied, variants := v.varied(s.repeated)
		if variants < fewestVariants {
			continue
		}
		request := player.Request{Patience: lastPatience}
		for n := range samples + 1 {
			// The first is the recorded call. The others are spread over all the variants, and far from those that are timed.
			request.Cases = append(request.Cases, player.Case{Steps: varied.wire(), Variant: n * (variants - 1) / samples, Limit: 3*s.steps + 1000})
		}
		replies, err := f.ask(oldSide, request)
		if err != nil {
			return nil, 0, err
		}
		// One in several may fail, as a number with a leading 0 does.
		unlike := slices.DeleteFunc(slices.Clone(replies), func(r player.Reply) bool { return isAlike(replies[0], r) })
		if len(replies) == len(request.Cases) && len(unlike) <= 1 && !slices.ContainsFunc(unlike, hasEnded) {
			return varied, variants, nil
		}
		if f.spent-began > patience {
			break
		}
	}
	return nil, 0, nil
}

func hasEnded(r player.Reply) bool {
	_, ended := ending(r)
	return ended
}

// isAlike reports whether two cases failed or succeeded alike, with about as much work.
func isAlike(a, b player.Reply) bool {
	if b.Unusable || hasEnded(b) || 2*b.Steps+10 < a.Steps {
		return false
	}
	return !slices.ContainsFunc(a.Seen, func(o harness.Observation) bool {
		other := find(b, o.Key)
		isOfEnding := o.Kind == harness.Failure || o.Kind == harness.Panic
		return isOfEnding && (other == nil || other.Number != o.Number)
	})
}

// takesSamePath reports whether the new code treats the repeated call as it does others. A cache
// has blocks for a hit and for a miss, and so has a special case. That takes no clock, so no noise can hide it.
func (f *freshRun) takesSamePath(s *subject) (bool, error) {
	const tries = 3
	var steps [2][2]int // by side: of the repeated call, and of the fresh ones
	ran := map[uint32]int{}
	for side := range steps {
		repeated, err := f.loop(side, s.repeated, player.Loop{Count: 2}, 0)
		if err != nil || repeated.Unusable {
			return false, err
		}
		steps[side][0] = tries * repeated.Steps
		count := func(reply player.Reply, by int) {
			for _, hit := range reply.Hits {
				if side == newSide && f.aims[side][hit>>3] {
					ran[hit>>3] += by
				}
			}
		}
		count(repeated, -tries)
		for n := range tries {
			fresh, err := f.loop(side, s.varied, player.Loop{Case: player.Case{Variant: s.next + n}, Fresh: true}, 0)
			if err != nil || fresh.Unusable {
				return false, err
			}
			steps[side][1] += fresh.Steps
			count(fresh, 1)
		}
	}
	s.next += tries
	for _, n := range ran {
		if 2*max(n, -n) > tries {
			return false, nil
		}
	}
	// What a miss runs may be code that the change has left as it was.
	growth := func(side int) float64 { return float64(steps[side][1]+1) / float64(steps[side][0]+1) }
	return growth(newSide) < 1.2*growth(oldSide), nil
}
