package equiv

import (
	"maps"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

const (
	// A difference is believed once each side has run it in this many fresh
	// processes; in doubtfulRuns if the old side varies when it is repeated in one.
	freshRuns, doubtfulRuns = 5, 40
	repeats                 = 400
	repeatTime              = 300 * time.Millisecond
	shrinkTime              = 3 * time.Second
	readableSize            = 600
	// The new side gets this long, and this many steps, before it is said to hang.
	lastPatience, lastSteps = 10 * time.Second, 500_000_000
	// mostSurprises is how often the old side may be caught varying in one aspect before that is ignored.
	mostSurprises = 6
)

// A finding is cases in a row, of which the last differs.
type finding struct {
	target   *target
	cases    []harness.Case
	key      harness.Key
	together bool
	// uses is what the cases used of the world, on either side.
	uses harness.Use
	// besideError is set if what differs is a result that came with an error, which callers seldom look at.
	besideError bool
	// lost is set if the values are random, and is the part of them that is not.
	lost *part
}

func (f *finding) last() harness.Case { return f.cases[len(f.cases)-1] }

// differs runs cases in fresh processes, and says how the last one differs.
func (s *search) differs(t *target, cases []harness.Case) (*finding, error) {
	old, next, err := s.both(t, harness.Batch{Cases: cases, Shake: len(cases) == 1})
	if err != nil || len(next.outcomes) < len(cases) {
		return nil, err
	}
	n := len(cases) - 1
	if key, differs := s.difference(t, cases[n], old.outcomes[n], next.outcomes[n]); differs {
		return &finding{target: t, cases: cases, key: key, uses: old.uses() | next.uses(), besideError: besideError(old.outcomes[n], key)}, nil
	}
	return nil, nil
}

// investigate follows up a difference in the last case of a batch. It returns
// the smallest form of it, or nil if the change is not to blame.
func (s *search) investigate(t *target, cases []harness.Case, key harness.Key) (*finding, error) {
	last := cases[len(cases)-1:]
	found, err := s.differs(t, last)
	if found == nil && err == nil {
		found, err = s.differs(t, cases)
	}
	if err != nil {
		return nil, err
	}
	if found == nil && key.Kind == harness.Ended {
		return nil, nil // the machine was slow
	}
	if found == nil {
		found = &finding{target: t, cases: last, key: key} // one side varies
	}
	// A hang is slow to confirm, and on a large input may be just slow.
	if found.key.Kind != harness.Ended {
		if real, err := s.confirm(found); !real || err != nil {
			return nil, err
		}
	}
	small, err := s.shrink(found)
	if err != nil || s.restsOnTimers(small) {
		return nil, err
	}
	if small == found && found.key.Kind != harness.Ended {
		return small, nil
	}
	// Where a small input only happens to agree with itself, the large one is in doubt too.
	if real, err := s.confirm(small); !real || err != nil {
		return nil, err
	}
	return small, nil
}

// confirm reports whether the change is to blame, and if not, notes what to ignore from now on.
func (s *search) confirm(f *finding) (bool, error) {
	batch := harness.Batch{Cases: f.cases, Shake: true}
	if f.key.Kind == harness.Ended {
		return s.confirmEnding(f)
	}
	seen := [2]map[uint64]bool{{}, {}}
	sample := func(runs int) error {
		for i := 0; i < 2*runs && len(seen[0]) <= 1; i++ {
			p, err := s.run([]*side{s.old, s.next}[i%2], batch)
			if err != nil {
				return err
			}
			seen[i%2][sum(p.outcomes[len(p.outcomes)-1], f.key)] = true
			f.uses |= p.uses()
		}
		return nil
	}
	if err := sample(freshRuns); err != nil {
		return false, err
	}
	var byChance bool
	if len(seen[0]) == 1 {
		varies, err := s.variesInOneProcess(f)
		// Either the old side keeps a count, or only the new side varies. Both need more runs.
		if err == nil && !maps.Equal(seen[0], seen[1]) && varies != (len(seen[1]) > 1) {
			err = sample(doubtfulRuns)
		}
		if err != nil {
			return false, err
		}
		// With chance on both sides, the old may just have had a run of luck.
		byChance = varies && (len(seen[1]) > 1 || maps.Equal(seen[0], seen[1]))
	}
	if len(seen[0]) > 1 || byChance {
		s.noteSurprise(f)
		return false, nil
	}
	if maps.Equal(seen[0], seen[1]) {
		return false, nil
	}
	if real, err := s.oldKeepsCopies(f); !real || err != nil {
		return false, err
	}
	return s.survivesChance(f)
}

// noteSurprise notes that the old side disagreed with itself. What does so again and again is no longer looked at.
func (s *search) noteSurprise(f *finding) {
	t, a := f.target, s.aspect(f.last(), f.key)
	t.unsteady = true
	t.surprises[a]++
	if t.surprises[a] < mostSurprises {
		return
	}
	t.ignored[a] = true
	if a.unordered {
		s.doubt(f, "disagrees with itself")
	} else {
		t.orderIgnored = true
	}
}

// variesInOneProcess repeats the last case on the old side. That is a cheap way to meet a rare order of a map.
func (s *search) variesInOneProcess(f *finding) (bool, error) {
	p, err := s.run(s.old, harness.Batch{Cases: slices.Repeat([]harness.Case{f.last()}, max(2, min(repeats, 2e6/calls.Size(f.last())))), Shake: true, Time: repeatTime})
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(p.outcomes, func(o harness.Outcome) bool { return sum(o, f.key) != sum(p.outcomes[0], f.key) }), nil
}

// oldKeepsCopies reports whether the old side takes no notice when the caller clears its memory.
// If it does, it never promised otherwise.
func (s *search) oldKeepsCopies(f *finding) (bool, error) {
	if !slices.ContainsFunc(f.cases, harness.Case.Clears) {
		return true, nil
	}
	uncleared := slices.Clone(f.cases)
	for i := range uncleared {
		uncleared[i].LeaveMemory()
	}
	var sums []uint64
	for _, cases := range [][]harness.Case{f.cases, uncleared} {
		p, err := s.run(s.old, harness.Batch{Cases: cases})
		if err != nil {
			return false, err
		}
		sums = append(sums, sum(p.outcomes[len(p.outcomes)-1], f.key))
	}
	switch {
	case sums[0] == sums[1]:
		return true, nil
	case f.last().EditResults:
		// A pointer is often handed out to be written through, but only the documentation can say.
		f.target.handsOutState = true
		s.doubt(f, "gives another result once the caller has edited a struct that an earlier call returned a pointer to")
	default:
		f.target.sharesMemory = true
	}
	return false, nil
}

// confirmEnding checks a crash, an exit or a hang, with more patience than the search has.
func (s *search) confirmEnding(f *finding) (bool, error) {
	for range freshRuns {
		old, next, err := s.both(f.target, harness.Batch{Cases: f.cases, Shake: true, Patience: lastPatience, Steps: lastSteps})
		if err != nil || len(next.outcomes) < len(f.cases) {
			return false, err
		}
		n := len(f.cases) - 1
		if key, differs := s.difference(f.target, f.last(), old.outcomes[n], next.outcomes[n]); !differs || key != f.key {
			f.target.slower = true
			return false, nil
		}
		if status, _ := ending(next.outcomes[n]); status >= harness.ExitSteps {
			break
		}
	}
	return true, nil
}

// shrink drops the cases that are not needed, and then makes each of the rest smaller.
func (s *search) shrink(f *finding) (*finding, error) {
	deadline, spent := time.Now().Add(longestSearch), s.spent
	late := func() bool {
		limit := shrinkTime
		if !f.last().Large && calls.Size(f.last()) > readableSize {
			limit *= 5 // nobody could read it yet
		}
		return time.Now().After(deadline) || s.spent-spent > limit
	}
	var err error
	try := func(cases []harness.Case) bool {
		if err != nil || late() {
			return false
		}
		var smaller *finding
		if smaller, err = s.differs(f.target, cases); smaller == nil {
			return false
		}
		f = smaller
		return true
	}
	for width := len(f.cases) / 2; width > 0; width /= 2 {
		for from := 0; from+width < len(f.cases); {
			if !try(slices.Concat(f.cases[:from], f.cases[from+width:])) {
				from += width
			}
		}
	}
	for i := len(f.cases) - 1; i >= 0; i-- {
		for progress := true; progress && err == nil && !late(); {
			candidates := s.plan.Smaller(f.cases[i])
			var likely []harness.Case
			if len(f.cases) == 1 {
				likely, err = s.sift(f.target, candidates)
			}
			// In a batch, state left by one candidate can hide the next one's difference.
			if len(f.cases) > 1 || len(likely) == 0 && s.plan.Stateful {
				likely = candidates[:min(len(candidates), 60)]
			}
			progress = slices.ContainsFunc(likely, func(c harness.Case) bool {
				return try(slices.Concat(f.cases[:i], []harness.Case{c}, f.cases[i+1:]))
			})
		}
	}
	return f, err
}

// sift runs many cases in few processes, and returns the first that seem to differ.
func (s *search) sift(t *target, cases []harness.Case) (likely []harness.Case, err error) {
	const mostStarts, most = 10, 12
	for starts := 0; len(cases) > 0 && len(likely) == 0 && starts < mostStarts; starts++ {
		old, next, err := s.both(t, harness.Batch{Cases: cases})
		if err != nil {
			return nil, err
		}
		for i := range next.outcomes {
			if _, differs := s.difference(t, cases[i], old.outcomes[i], next.outcomes[i]); differs && len(likely) < most {
				likely = append(likely, cases[i])
			}
		}
		cases = cases[len(old.outcomes):]
	}
	return likely, nil
}
