package replay

import (
	"errors"
	"regexp"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

const (
	// A difference is believed once so many pairs of fresh processes have shown it,
	// and the old side has given the same result so many times in one process.
	freshRuns, repeats = 3, 200
	repeatTime         = 300 * time.Millisecond
	// longestHistory is how many earlier stories a difference is tried after.
	longestHistory = 100
	// The new side gets this long, and this many blocks, before it is said to hang.
	lastPatience, lastLimit = 3 * time.Second, 500_000_000 / leeway
)

// A finding is a trial with its leaves, and where the sides differ in it.
type finding struct {
	trial
	key harness.Key
	// reason is why the new side's process ended, if it did.
	reason string
}

// investigate follows up a difference. It returns the smallest form of it, or nil if the change is not to blame.
func (s *search) investigate(t *trial, f *family) (*finding, error) {
	// Most false alarms come from the order of a map, which the search's own processes can show.
	keys, err := s.steady(s.pair, *t, repeats/8)
	if len(keys) == 0 || err != nil {
		return nil, err
	}
	// The leaves show whether only printed addresses differ.
	again, err := s.run([]trial{*t}, bounds{verbose: true})
	if err != nil {
		return nil, err
	}
	if len(again[0].visibleDifferences()) > 0 && firstDifference(&again[0]) == nil {
		return nil, nil
	}
	f.alarms += mostAlarms / 2 // what follows is dear
	// It may show only after other calls, or only now and then.
	for _, before := range []story{nil, nil, t.story, s.unmutated(t.story), slices.Concat(s.recent...)} {
		longer := trial{story: slices.Concat(before, t.story), limit: t.limit * (1 + len(before)), seed: t.seed}
		found, err := s.inFreshProcesses(longer)
		if err != nil {
			return nil, err
		}
		if found != nil {
			return s.conclude(found)
		}
	}
	s.restart() // the sides' processes have drifted apart
	return nil, nil
}

// unmutated returns the calls of a story as the tests made them.
func (s *search) unmutated(st story) story {
	var ids []int
	for _, step := range st {
		ids = append(ids, step.ID)
	}
	return s.mutator.withMakers(ids...)
}

// steady repeats a trial on the old side, with other random numbers, and
// returns those of its visible differences in which that side never varies.
func (s *search) steady(p *pair, t trial, times int) ([]harness.Key, error) {
	keys := t.visibleDifferences()
	// Each seed but the first is another.
	trials := slices.Repeat([]trial{t}, times)
	for i := range trials {
		trials[i].seed += uint64(i)
	}
	request := p.request(trials, bounds{time: repeatTime})
	replies, err := p.ask(oldSide, request)
	if err != nil {
		return nil, err
	}
	for _, reply := range replies {
		keys = slices.DeleteFunc(keys, func(key harness.Key) bool { return sum(reply, key) != sum(t.replies[oldSide], key) })
	}
	// The new side may draw its numbers in another way, or may be wrong. Nothing here can tell.
	if len(keys) == 0 && t.replies[oldSide].Random {
		for _, hit := range t.replies[newSide].Hits {
			s.doubted[int(hit>>3)] = true
		}
	}
	return keys, nil
}

// fresh returns a pair that has run no case yet, and only the tests that a story needs.
func (s *search) fresh(st story) *pair {
	if s.needsWholeTests {
		return &pair{host: s.host, ctx: s.ctx, tests: st.tests()}
	}
	return &pair{host: s.host, ctx: s.ctx, tests: st.subtests()}
}

// inFreshProcesses runs one trial alone, and returns nil unless a caller could see a difference.
func (s *search) inFreshProcesses(t trial) (*finding, error) {
	p := s.fresh(t.story)
	defer p.close()
	t.limit = max(t.limit, lastLimit)
	done, err := p.run([]trial{t}, bounds{verbose: true, patience: lastPatience})
	if _, ok := errors.AsType[noCalls](err); ok {
		return nil, nil // these tests do not run without the others
	}
	if err != nil {
		return nil, err
	}
	// A subtest may depend on those before it.
	if done[0].replies[oldSide].Unusable && !s.needsWholeTests {
		s.needsWholeTests = true
		return s.inFreshProcesses(t)
	}
	if key := firstDifference(&done[0]); key != nil {
		return &finding{done[0], *key, p.reasons[newSide]}, nil
	}
	return nil, nil
}

// firstDifference returns where a caller could see that the sides differ in a trial that has its leaves, or nil.
func firstDifference(t *trial) *harness.Key {
	for _, key := range t.visibleDifferences() {
		if !onlyAddressesDiffer(t, key) {
			return &key
		}
	}
	return nil
}

// address matches a printed pointer, into the binary or into the heap.
var address = regexp.MustCompile(`0x([4-9a-f][0-9a-f]{5}|[1-9a-f][0-9a-f]{6}|[0-9a-f]{10,12})\b`)

// onlyAddressesDiffer allows for code that prints a function or a variable, which each side has at another place.
func onlyAddressesDiffer(t *trial, key harness.Key) bool {
	before, after := find(t.replies[oldSide], key), find(t.replies[newSide], key)
	if before == nil || after == nil {
		return false
	}
	// Where the leaves are the same, the difference lies beyond those that were kept.
	if slices.EqualFunc(before.Leaves, after.Leaves, func(a, b harness.Leaf) bool { return a.Text == b.Text }) {
		return false
	}
	return slices.EqualFunc(before.Leaves, after.Leaves, func(a, b harness.Leaf) bool {
		return a.Expr == b.Expr && address.ReplaceAllString(a.Text, "") == address.ReplaceAllString(b.Text, "")
	})
}

// conclude returns the smallest form of a finding that holds, or nil if none does.
func (s *search) conclude(found *finding) (*finding, error) {
	if real, err := s.holds(found); !real || err != nil {
		return nil, err
	}
	// A hang takes too long to show it many times.
	if status, _ := ending(found.replies[newSide]); status == harness.ExitTime {
		return found, nil
	}
	// One pair of processes is quick, and will do unless the difference depends on what they have run.
	for _, eachFresh := range []bool{false, true} {
		small, err := s.shrink(found.trial, eachFresh)
		if err != nil {
			return nil, err
		}
		smaller, err := s.inFreshProcesses(small)
		if smaller == nil && err == nil {
			smaller, err = s.inFreshProcesses(small) // the new side may differ only now and then
		}
		if err != nil {
			return nil, err
		}
		if smaller == nil {
			continue
		}
		if real, err := s.holds(smaller); real || err != nil {
			return smaller, err
		}
	}
	return found, nil
}

// holds reports whether the old side always gives a finding's result, and the new side gives another again.
func (s *search) holds(f *finding) (bool, error) {
	again := 0
	for run := 0; run < 3*freshRuns && again < freshRuns-1; run++ {
		p := s.fresh(f.story)
		done, err := p.run([]trial{f.trial}, bounds{patience: lastPatience})
		if err != nil || sum(done[0].replies[oldSide], f.key) != sum(f.replies[oldSide], f.key) {
			p.close()
			return false, err
		}
		steady := []harness.Key{f.key}
		if run == 0 {
			steady, err = s.steady(p, f.trial, repeats)
		}
		p.close()
		if err != nil || !slices.Contains(steady, f.key) {
			return false, err
		}
		// An ending that comes only now and then may be the machine's doing.
		if differs := slices.Contains(done[0].differences(), f.key); differs {
			again++
		} else if f.key.Kind == harness.Ended {
			return false, nil
		}
	}
	return again == freshRuns-1, nil
}
