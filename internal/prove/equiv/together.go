package equiv

import (
	"slices"

	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

const (
	concurrentCases, concurrentRepeats = 24, 8
	concurrentCost                     = 10_000
	// concurrentRuns is how often the new side must be disturbed, and the old side not.
	concurrentRuns = 3
)

// tryTogether looks for calls that disturb each other only on the new side, as
// through a buffer that moved to a package variable. They share no argument and no receiver.
func (s *search) tryTogether(t *target) (*finding, error) {
	var cases []harness.Case
	for _, p := range t.corpus {
		if p.cost < concurrentCost && !changesWorld(p.Case) {
			cases = append(cases, p.Case)
		}
	}
	cases = cases[max(0, len(cases)-concurrentCases):]
	if len(cases) == 0 || t.unsteady || t.Shielded {
		return nil, nil
	}
	// Code that few blocks make up has a small corpus.
	for len(cases) < concurrentCases {
		cases = append(cases, s.generator.Mutate(t.Target, cases[s.rng.IntN(len(cases))]))
	}
	cases = slices.DeleteFunc(cases, changesWorld)
	for i := range cases {
		cases[i].ClearArgs, cases[i].ClearResults, cases[i].EditResults = false, false, false
	}
	var affected int
	for range concurrentRuns {
		var disturbed bool
		var err error
		if affected, disturbed, err = s.disturbed(s.next, cases); !disturbed || affected < 0 || err != nil {
			return nil, err
		}
	}
	for range 3 * concurrentRuns {
		if _, disturbed, err := s.disturbed(s.old, cases); disturbed || err != nil {
			return nil, err
		}
	}
	return &finding{target: t, cases: cases[affected : affected+1], together: true}, nil
}

// changesWorld reports whether a case needs the clock or the folder to itself.
func changesWorld(c harness.Case) bool {
	return slices.ContainsFunc(c.Calls, func(call harness.Call) bool { return call.Wait > 0 || len(call.Files) > 0 })
}

// disturbed reports whether cases give other outcomes side by side than in a
// row, and which does. It is -1 if they do not even get through in a row.
func (s *search) disturbed(side *side, cases []harness.Case) (affected int, disturbed bool, err error) {
	alone, err := s.run(side, harness.Batch{Cases: cases})
	if err != nil || !alone.clean {
		return -1, true, err
	}
	// Goroutines would share one stream of random numbers, and one folder.
	if alone.uses().Has(harness.Random | harness.Files | harness.Outside) {
		return -1, true, nil
	}
	// An odd number of cases gives each goroutine all of them in turn.
	cases = cases[:len(cases)-1+len(cases)%2]
	together, err := s.run(side, harness.Batch{Cases: slices.Repeat(cases, concurrentRepeats), Together: true, Patience: lastPatience})
	if err != nil {
		return -1, true, err
	}
	if !together.clean {
		if status, _ := ending(together.outcomes[len(together.outcomes)-1]); status != crashed {
			return -1, true, nil
		}
		return 0, true, nil
	}
	for i, outcome := range together.outcomes {
		i %= len(cases)
		moved := slices.ContainsFunc(alone.outcomes[i].Seen, func(o harness.Observation) bool {
			shared := slices.Contains([]harness.Kind{harness.Printed, harness.Written, harness.Variable}, o.Kind)
			return !shared && sum(outcome, o.Key) != sum(alone.outcomes[i], o.Key)
		})
		if moved && (!disturbed || calls.Size(cases[i]) < calls.Size(cases[affected])) {
			affected, disturbed = i, true
		}
	}
	return affected, disturbed, nil
}
