package equiv

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

const (
	// A search ends after this many cases or this much processor time. It gets
	// overtime times as much while changed blocks have not been reached.
	enoughCases = 20_000
	enoughTime  = 2500 * time.Millisecond
	overtime    = 2
	// firstBatches is how many batches each target gets, whatever the time.
	firstBatches = 2
	// longestSearch bounds the wait on a crowded machine.
	longestSearch = 90 * time.Second

	smallestBatch, largestBatch = 16, 1000
	batchTime                   = 250 * time.Millisecond
	largestCorpus               = 2000
)

// A search looks for a difference in one package.
type search struct {
	ctx       context.Context
	plan      *calls.Plan
	old, next *side
	rng       *rand.Rand
	generator *calls.Generator
	targets   []*target
	// changed says which blocks of the old side and of the new are changed; executed, which of the new have run.
	changed  [2][]bool
	executed map[int]bool
	// wanted holds the changed blocks that the targets may reach, less those that only fail.
	wanted []int

	cases int
	spent time.Duration
	hangs map[*calls.Routine]int
	works map[*calls.Routine]bool
}

// A target is what has been learnt of one of the plan's.
type target struct {
	*calls.Target
	// corpus holds the cases that did something new; nearChange, those of them that executed changed blocks.
	corpus, nearChange []parent
	features           map[uint64]bool
	ignored            map[aspect]bool
	surprises          map[aspect]int
	// slower is set once the new side has seemed to hang, and was only slow.
	slower bool
	// sharesMemory is set if the old side is disturbed too when the caller clears its memory.
	sharesMemory bool
	unsteady     bool // the old side disagrees with itself in something
	retired      bool

	batch, batches, exits int
	spent                 time.Duration
	// compared counts the cases that both sides carried out; onChange, those that executed changed blocks.
	compared, onChange int
}

// A parent is a case to mutate.
type parent struct {
	harness.Case
	cost int
}

// explore goes on until it has a difference, or has searched enough.
func (s *search) explore(inDoubt bool) (*finding, error) {
	for start := time.Now(); time.Since(start) < longestSearch; {
		live := slices.DeleteFunc(slices.Clone(s.targets), func(t *target) bool { return t.retired })
		if len(live) == 0 {
			break
		}
		t := slices.MinFunc(live, func(a, b *target) int {
			return cmp.Or(cmp.Compare(min(a.batches, firstBatches), min(b.batches, firstBatches)), cmp.Compare(a.spent, b.spent))
		})
		if t.batches >= firstBatches && s.enough(inDoubt) {
			break
		}
		before := s.spent
		found, err := s.round(t)
		if found != nil || err != nil {
			return found, err
		}
		t.batches, t.spent = t.batches+1, t.spent+s.spent-before
	}
	return nil, nil
}

func (s *search) enough(inDoubt bool) bool {
	if inDoubt || slices.ContainsFunc(s.wanted, func(id int) bool { return !s.executed[id] }) {
		return s.cases >= overtime*enoughCases || s.spent >= overtime*enoughTime
	}
	return s.cases >= enoughCases || s.spent >= enoughTime
}

func (s *search) generate(t *target) []harness.Case {
	// Where cases keep ending the process, numbers stay small and few cases are made near the change.
	s.generator.Tame = t.exits >= 2 && (t.exits >= 6 || s.rng.IntN(4) > 0)
	cases := make([]harness.Case, t.batch)
	for i := range cases {
		parents := [][]parent{nil, nil, t.corpus, t.corpus, t.nearChange, t.nearChange}[s.rng.IntN(6)]
		if len(parents) == 0 || t.exits >= 6 && s.rng.IntN(4) > 0 {
			parents = t.corpus[:len(t.corpus)*s.rng.IntN(2)]
		}
		if len(parents) == 0 {
			cases[i] = s.generator.Case(t.Target)
		} else {
			cases[i] = s.generator.Mutate(t.Target, s.choose(parents))
		}
	}
	return cases
}

// choose favours late finds, and cases that are quick to run.
func (s *search) choose(parents []parent) harness.Case {
	const small, tries = 1500, 8
	var p parent
	for range tries {
		p = parents[max(s.rng.IntN(len(parents)), s.rng.IntN(len(parents)))]
		if s.rng.IntN(p.cost+1) <= small {
			break
		}
	}
	return p.Case
}

func (s *search) run(side *side, batch harness.Batch) (*pass, error) {
	batch.Views, batch.Time = s.plan.Views, cmp.Or(batch.Time, time.Minute)
	p, err := side.run(s.ctx, batch)
	if err == nil {
		s.spent += p.cpu
	}
	return p, err
}

// both runs cases on the old side, and on the new side those that the old got through.
func (s *search) both(t *target, batch harness.Batch) (old, next *pass, err error) {
	if old, err = s.run(s.old, batch); err != nil {
		return nil, nil, err
	}
	n := len(old.outcomes)
	if !old.clean && !t.inDomain(old.outcomes[n-1]) {
		n--
	}
	if n == 0 {
		return old, new(pass), nil
	}
	batch.Cases, batch.Time = batch.Cases[:n], 0
	next, err = s.run(s.next, batch)
	return old, next, err
}

// round tries one batch.
func (s *search) round(t *target) (*finding, error) {
	cases := s.generate(t)
	old, next, err := s.both(t, harness.Batch{Cases: cases, Time: batchTime})
	if err != nil {
		return nil, err
	}
	s.cases += len(old.outcomes)
	t.batch = min(max(3*len(old.outcomes), smallestBatch), largestBatch)
	for _, hit := range next.startup.Hits {
		s.executed[int(hit>>3)] = true
	}
	for i, outcome := range old.outcomes {
		s.noteVolatile(t, cases[i], outcome)
	}
	for i := range next.outcomes {
		s.learn(t, cases[i], old.outcomes[i], next.outcomes[i])
	}
	if !old.clean {
		s.noteExit(t, cases[len(old.outcomes)-1], old.outcomes[len(old.outcomes)-1])
	}
	// Each false alarm is soon ignored, but costs some runs.
	const mostAlarms = 4
	var sifted bool
	for i, alarms := 0, 0; i < len(next.outcomes) && alarms < mostAlarms; i++ {
		if t.unsteady && !sifted {
			if err := s.dropUnsteady(cases, old, next); err != nil {
				return nil, err
			}
			sifted = true
		}
		if key, differs := s.difference(t, cases[i], old.outcomes[i], next.outcomes[i]); differs {
			alarms++
			if found, err := s.investigate(t, cases[:i+1], key); found != nil || err != nil {
				return found, err
			}
		}
	}
	return nil, nil
}

// dropUnsteady runs a batch again on the old side. Where that gives another
// outcome, the new side's is made to agree, so that the rest can still be compared.
func (s *search) dropUnsteady(cases []harness.Case, old, next *pass) error {
	for range 2 {
		again, err := s.run(s.old, harness.Batch{Cases: cases[:len(next.outcomes)]})
		if err != nil {
			return err
		}
		for i := range min(len(again.outcomes), len(next.outcomes)) {
			if !slices.EqualFunc(again.outcomes[i].Seen, old.outcomes[i].Seen, func(a, b harness.Observation) bool { return a.Sum == b.Sum }) {
				next.outcomes[i] = old.outcomes[i]
			}
		}
	}
	return nil
}

// learn keeps a case that executed a block, or ended in a way, that none did before.
func (s *search) learn(t *target, c harness.Case, old, next harness.Outcome) {
	var novel, onChange bool
	note := func(feature uint64) {
		novel, t.features[feature] = novel || !t.features[feature], true
	}
	fair := t.inDomain(old)
	for side, outcome := range []harness.Outcome{old, next} {
		for _, hit := range outcome.Hits {
			note(uint64(side)<<32 | uint64(hit))
			onChange = onChange || s.changed[side][hit>>3]
		}
	}
	for _, hit := range next.Hits {
		s.executed[int(hit>>3)] = s.executed[int(hit>>3)] || fair
	}
	for _, call := range c.Calls {
		s.works[s.plan.Routine(call)] = true
	}
	if fair {
		note(1 << 40)
	}
	if fair && !t.cutShort(next) {
		t.compared++
		if onChange {
			t.onChange++
		}
	}
	if _, ended := ending(old); novel && !ended && len(t.corpus) < largestCorpus {
		s.generator.Learn(c)
		p := parent{c, calls.Size(c) + old.Steps}
		t.corpus = append(t.corpus, p)
		if onChange && fair {
			t.nearChange = append(t.nearChange, p)
		}
	}
}

// noteExit steers away from what ended the old side's process.
func (s *search) noteExit(t *target, c harness.Case, outcome harness.Outcome) {
	t.exits++
	if status, _ := ending(outcome); status != harness.ExitTime {
		return
	}
	s.spent += s.old.patience
	for _, call := range c.Calls {
		r := s.plan.Routine(call)
		s.hangs[r]++
		if !s.works[r] && (s.hangs[r] >= 2 || !slices.Contains(t.Focus, r)) {
			s.generator.Banned[r] = true
		}
	}
	t.retired = !slices.ContainsFunc(t.Focus, func(r *calls.Routine) bool { return !s.generator.Banned[r] })
}
