package equiv

import (
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/compared"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

const (
	sharedCases = 150
	// raced is the exit status after the detector's first report.
	raced = 66
	// The old side must get through the cases this often without a race.
	safeRuns = 2
	// mostRaceShrinks bounds the processes that are started to make a witness smaller.
	mostRaceShrinks = 30
)

// Race makes a finished search's calls at the same time under the race detector, on one receiver or on the
// package's variables. It returns a race that only the new side has, where the old side has none with
// any mix of those calls. It also returns how many cases the new side got through.
func (c *Checker) Race(next variant.Variant, result *Result) (race *compared.Difference, cases int, err error) {
	for _, s := range result.searches {
		r := &racer{search: s, variants: [2]variant.Variant{c.old, next}}
		race, err = r.check()
		cases += r.cases
		for _, side := range r.sides {
			if side != nil {
				side.binary.Remove()
			}
		}
		if race != nil || err != nil {
			break
		}
	}
	return race, cases, err
}

// A racer holds one package's harnesses with the race detector. Each is built when it is first needed.
type racer struct {
	*search
	variants [2]variant.Variant
	sides    [2]*side
	cases    int
}

func (r *racer) check() (*compared.Difference, error) {
	for _, t := range r.targets {
		// The callers of private code may hold a lock.
		if t.Private || t.onChange == 0 {
			continue
		}
		if !t.HasReceiver() && !r.plan.Stateful {
			continue
		}
		cases, err := r.plainCases(t)
		if err != nil {
			return nil, err
		}
		if race, err := r.checkCases(t, cases); race != nil || err != nil {
			return race, err
		}
	}
	return nil, nil
}

// plainCases returns cases that the old side gets through quickly, one call after another, with no files or waits.
func (r *racer) plainCases(t *target) ([]harness.Case, error) {
	var cases []harness.Case
	for _, p := range t.nearChange[max(0, len(t.nearChange)-sharedCases/3):] {
		cases = append(cases, p.Case)
	}
	r.generator.Tame = true
	for len(cases) < sharedCases {
		cases = append(cases, r.generator.Case(t.Target))
	}
	for i, c := range cases {
		cases[i] = harness.Case{Receiver: c.Receiver, ReceiverType: c.ReceiverType}
		for _, call := range c.Calls {
			cases[i].Calls = append(cases[i].Calls, harness.Call{Func: call.Func, Args: call.Args})
		}
	}
	p, err := r.run(r.old, harness.Batch{Cases: cases, Time: batchTime})
	if err != nil {
		return nil, err
	}
	var plain []harness.Case
	for i, o := range p.outcomes {
		_, ended := ending(o)
		panicked := slices.ContainsFunc(o.Seen, func(seen harness.Observation) bool {
			return seen.Kind == harness.Panic && seen.Number != harness.NoPanic
		})
		if ended || panicked || o.Uses.Has(harness.Outside|harness.Files) {
			continue
		}
		if t.inDomain(o) && o.Steps < concurrentCost {
			plain = append(plain, cases[i])
		}
	}
	return plain, nil
}

func (r *racer) checkCases(t *target, cases []harness.Case) (*compared.Difference, error) {
	if len(cases) == 0 {
		return nil, nil
	}
	done, races, err := r.share(1, cases)
	r.cases += done
	if !races || err != nil {
		return nil, err
	}
	// One race on the old side, with whichever calls, shows that these are not meant to be made at the same time.
	for range safeRuns {
		if oldDone, oldRaces, err := r.share(0, cases); oldRaces || oldDone <= done || err != nil {
			return nil, err
		}
	}
	c, err := r.shrinkRace(cases[done])
	if err != nil {
		return nil, err
	}
	test, _ := r.plan.Spell(calls.Witness{Cases: []harness.Case{c}, Old: make([]harness.Outcome, 1), Together: true, Shared: true})
	name := r.focus(&finding{target: t, cases: []harness.Case{c}}).Name
	return &compared.Difference{Summary: "a call of " + name + " races with other calls at the same time", Test: test}, nil
}

// shrinkRace makes a case smaller for as long as the new side still races on it.
func (r *racer) shrinkRace(c harness.Case) (harness.Case, error) {
	candidates := r.plan.Smaller(c)
	for tries := 0; tries < mostRaceShrinks && len(candidates) > 0; tries++ {
		done, races, err := r.share(1, candidates)
		if !races || err != nil {
			return c, err
		}
		c = candidates[done]
		candidates = r.plan.Smaller(c)
	}
	return c, nil
}

// share runs cases on one side. It returns how many ended well, and whether the next one raced.
func (r *racer) share(index int, cases []harness.Case) (done int, races bool, err error) {
	if r.sides[index] == nil {
		// Without the fixed clock, the race gate has already compiled what the package imports.
		v := withHarness(r.variants[index], r.host, nil, r.plan.Sources(false))
		v.RunEnv = append(slices.Clip(v.RunEnv), "GORACE=halt_on_error=1 atexit_sleep_ms=0", "GOMAXPROCS=4")
		binary, err := binaries.Build(r.ctx, v, binaries.Target{Pkg: r.host, Tests: true}, binaries.Options{Strip: true, Race: true})
		if err != nil {
			return 0, false, err
		}
		r.sides[index] = &side{binary: binary, room: r.old.room, memory: newMemory, patience: 4 * oldPatience}
	}
	p, err := r.run(r.sides[index], harness.Batch{Cases: cases, Shared: true, Time: time.Duration(2-index) * 2 * time.Second})
	if err != nil {
		return 0, false, err
	}
	if p.clean {
		return len(p.outcomes), false, nil
	}
	done = len(p.outcomes) - 1
	status, _ := ending(p.outcomes[done])
	// The runtime may notice a race on a map before the detector does.
	return done, status == raced || strings.Contains(p.exitReason, "concurrent map"), nil
}
