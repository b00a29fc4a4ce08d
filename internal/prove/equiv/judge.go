package equiv

import (
	"slices"

	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

const (
	// mostAlarms is how many differences of one batch are followed up. Each false one is soon ignored, but costs some runs.
	mostAlarms = 4
	// Where the old side disagrees with itself, up to mostSuspects of a batch's differences are first run siftRepeats times.
	mostSuspects, siftRepeats = 24, 48
	mostLargeParents          = 50
)

// judge learns from a batch that both sides have run, and follows up its differences.
func (s *search) judge(t *target, cases []harness.Case, old, next *pass) (*finding, error) {
	for side, p := range []*pass{old, next} {
		for _, hit := range p.startup.Hits {
			s.startup[side][int(hit>>3)] = true
		}
	}
	for _, hit := range next.startup.Hits {
		s.executed[int(hit>>3)] = true
	}
	for i, outcome := range old.outcomes {
		s.noteVolatile(t, cases[i], outcome)
		s.generator.Note(t.Target, cases[i], outcome)
		if outcome.Uses.Has(harness.Outside) {
			t.outside++
		}
	}
	var suspects []int
	for i := range next.outcomes {
		outcomes := [2]harness.Outcome{old.outcomes[i], next.outcomes[i]}
		s.learn(t, cases[i], outcomes)
		if _, differs := s.difference(t, cases[i], outcomes[0], outcomes[1]); differs {
			suspects = append(suspects, i)
		} else if t.comparable(cases[i], outcomes[0], outcomes[1]) && !t.overlooks(cases[i]) {
			s.agree(t, cases[i], outcomes)
		}
	}
	return s.followUp(t, cases, suspects, old, next)
}

// overlooks reports whether a case may have agreed only because the old side's order had to be ignored.
func (t *target) overlooks(c harness.Case) bool { return t.orderIgnored && !c.Unordered }

// followUp investigates the first few of the cases that differ.
func (s *search) followUp(t *target, cases []harness.Case, suspects []int, old, next *pass) (*finding, error) {
	suspects, err := s.repeatableOnes(t, cases, suspects, old)
	if err != nil {
		return nil, err
	}
	var sifted bool
	for alarms := 0; len(suspects) > 0 && alarms < mostAlarms; {
		if t.unsteady && !sifted {
			if suspects, err = s.steadyOnes(cases, suspects); err != nil {
				return nil, err
			}
			sifted = true
			continue
		}
		i := suspects[0]
		suspects = suspects[1:]
		// An earlier alarm may have shown that this is to be ignored.
		key, differs := s.difference(t, cases[i], old.outcomes[i], next.outcomes[i])
		if !differs {
			continue
		}
		alarms++
		if found, err := s.investigate(t, cases[:i+1], key); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

// repeatableOnes runs a batch again on the old side, and returns those of some cases that do what they did.
// That takes one process, and sifts out addresses and most orders of maps.
func (s *search) repeatableOnes(t *target, cases []harness.Case, suspects []int, old *pass) ([]int, error) {
	if len(suspects) == 0 {
		return nil, nil
	}
	again, err := s.run(s.old, harness.Batch{Cases: cases[:suspects[len(suspects)-1]+1]})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(suspects, func(i int) bool {
		if i >= len(again.outcomes) {
			return false
		}
		// A limit of time may end one run and not the other.
		if _, ended := ending(again.outcomes[i]); ended || seenAlike(old.outcomes[i], again.outcomes[i]) {
			return false
		}
		t.unsteady = true
		return true
	}), nil
}

// seenAlike reports whether all that was seen in b was the same in a.
func seenAlike(a, b harness.Outcome) bool {
	return !slices.ContainsFunc(b.Seen, func(seen harness.Observation) bool { return sum(a, seen.Key) != sum(b, seen.Key) })
}

// steadyOnes repeats some cases on the old side, and returns those that do the same each time.
func (s *search) steadyOnes(cases []harness.Case, suspects []int) (steady []int, err error) {
	suspects = suspects[:min(len(suspects), mostSuspects)]
	var repeated []harness.Case
	for _, i := range suspects {
		repeated = append(repeated, slices.Repeat(cases[i:i+1], siftRepeats)...)
	}
	again, err := s.run(s.old, harness.Batch{Cases: repeated, Time: batchTime})
	if err != nil {
		return nil, err
	}
	for n, i := range suspects[:len(again.outcomes)/siftRepeats] {
		first := again.outcomes[n*siftRepeats]
		varies := slices.ContainsFunc(again.outcomes[n*siftRepeats:(n+1)*siftRepeats], func(o harness.Outcome) bool { return !seenAlike(first, o) })
		if !varies {
			steady = append(steady, i)
		}
	}
	return steady, nil
}

// learn keeps a case that executed a block, or ended in a way, that none did before.
func (s *search) learn(t *target, c harness.Case, outcomes [2]harness.Outcome) {
	var novel, onChange bool
	note := func(feature uint64) {
		novel, t.features[feature] = novel || !t.features[feature], true
	}
	old := outcomes[0]
	fair := t.inDomain(old)
	for side, outcome := range outcomes {
		for _, hit := range outcome.Hits {
			note(uint64(side)<<32 | uint64(hit))
			onChange = onChange || s.changed[side][hit>>3]
		}
	}
	for _, hit := range outcomes[1].Hits {
		s.executed[int(hit>>3)] = s.executed[int(hit>>3)] || fair
	}
	for _, call := range c.Calls {
		s.works[s.plan.Routine(call)] = true
	}
	// The new side may be the only one to read the clock.
	s.generator.Note(t.Target, c, harness.Outcome{Uses: outcomes[1].Uses})
	if fair {
		note(1 << 40)
	}
	if onChange && t.hasNewResult(old) {
		novel = true
	}
	if _, ended := ending(old); !novel || ended {
		return
	}
	switch {
	case c.Large && onChange && len(t.large) < mostLargeParents:
		t.large = append(t.large, c)
	case !c.Large && len(t.corpus) < largestCorpus:
		s.generator.Learn(c)
		p := parent{c, calls.Size(c) + old.Steps}
		t.corpus = append(t.corpus, p)
		if onChange && fair {
			t.nearChange = append(t.nearChange, p)
		}
	}
}

// hasNewResult reports whether a case's first call returned one of the first few values that it can.
// Where a library makes the decision, no block tells a rare "yes" from the usual "no".
func (t *target) hasNewResult(old harness.Outcome) (isNew bool) {
	const few = 4
	for _, o := range old.Seen {
		known := t.results[o.Index]
		isOpen := len(known) < few && !slices.Contains(known, o.Sum)
		if o.Kind == harness.Result && o.Call == 0 && isOpen {
			t.results[o.Index], isNew = append(known, o.Sum), true
		}
	}
	return isNew
}
