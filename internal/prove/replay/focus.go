package replay

import (
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

const (
	// So many stories are cut down, each in at most so much processor time.
	mostFocused = 5
	focusTime   = 250 * time.Millisecond
)

// focus cuts some stories down to what they need to reach the change. A test's input is
// mostly about other things, so a mutation of the whole seldom hits the part that matters.
func (s *search) focus() (*finding, error) {
	var done []*parent
	for n := 0; n < 4*mostFocused && len(done) < mostFocused && len(s.aimed) > 0; n++ {
		at := pick(s.rng, s.aimed)
		p := pick(s.rng, s.byBlock[at])
		if p.family.retired || !p.story.isFair() || slices.Contains(done, p) {
			continue
		}
		done = append(done, p)
		small, err := s.cutDown(trial{story: p.story, limit: p.family.limit}, at)
		if err != nil {
			return nil, err
		}
		if _, found, err := s.round([]trial{small}, []*family{{limit: p.family.limit, focused: true}}, false); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

// cutDown returns a smaller trial that executes a block too, and whose last call still shows what came of it.
func (s *search) cutDown(t trial, at place) (trial, error) {
	first, err := s.run([]trial{t}, bounds{})
	if err != nil || len(first) == 0 {
		return t, err
	}
	t = first[0]
	keeps := func(small trial) bool {
		if len(small.story) == 0 || !small.isCompared() {
			return false
		}
		reaches := slices.ContainsFunc(small.replies[at.side].Hits, func(hit uint32) bool { return int(hit>>3) == at.id })
		endsAlike := small.story[len(small.story)-1].ID == t.story[len(t.story)-1].ID && small.lastFailure() == t.lastFailure()
		return reaches && endsAlike
	}
	began := s.spent
	t, err = s.reduce(s.pair, t, keeps, false, func() bool { return s.spent-began > focusTime || !s.isRunning() })
	if !s.isRunning() {
		s.restart()
	}
	return t, err
}

// lastFailure stands for whether the last call was made on the old side, and whether it returned an error.
func (t *trial) lastFailure() uint64 {
	return sum(t.replies[oldSide], harness.Key{Kind: harness.Failure, Call: len(t.story) - 1})
}
