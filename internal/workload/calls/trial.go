package calls

import (
	"context"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

// A tried is what came of repeating one call.
type tried struct {
	*tap.Trial
	// problem, unless it is empty, says why it cannot be timed. Trial may then be nil.
	problem string
}

// try repeats calls, each by itself. After one that crashes or hangs, it goes on with the other callees.
func (p *processes) try(ctx context.Context, calls []*call) (map[*call]tried, error) {
	results := map[*call]tried{}
	giveUp := func(calls []*call, why string) {
		for _, c := range calls {
			results[c] = tried{problem: why}
		}
	}
	for restarts := 0; len(calls) > 0; restarts++ {
		if restarts > 2*mostRestarts {
			giveUp(calls, "too many other calls crashed or hung when they were repeated")
			break
		}
		plan := tap.Plan{Mode: tap.Try}
		for _, c := range calls {
			plan.Picks = append(plan.Picks, c.pick())
		}
		timeout := 3*workload.Patience + 10*(testTimeOf(calls)+timeOf(calls))
		l, err := p.run(ctx, plan, p.testArgs(testsOf(calls), nil), timeout)
		if err != nil {
			return nil, err
		}
		var latest *call
		for _, e := range l.events {
			switch {
			case e.Trying != nil:
				latest = calls[*e.Trying]
			case e.Tried != nil && l.outside != nil:
				results[calls[e.Tried.Index]] = tried{e.Tried, problemOf(e.Tried, l.outside[e.Tried.Index])}
			}
		}
		how := workload.FailureOf("the process", l.Result).Error()
		switch {
		case l.done():
		case latest == nil:
			giveUp(calls, "its test does not end when it is run again: "+how)
		case results[latest].Trial != nil && results[latest].KeepsGoroutines:
			giveUp(where(calls, latest.hasSameCallee), keepsGoroutines)
		case l.ExitCode == tap.GaveUp:
			giveUp(where(calls, latest.hasSameCallee), "it never returns, or takes ever more memory, when it is repeated after its test")
		default:
			giveUp(where(calls, latest.hasSameCallee), "when it is repeated after its test, "+how)
		}
		calls = where(calls, func(c *call) bool {
			_, settled := results[c]
			return !settled
		})
	}
	return results, nil
}

func (c *call) hasSameCallee(other *call) bool { return c.Callee == other.Callee }

// pick names a call for another process. Until its trial, that goes by order alone.
func (c *call) pick() tap.Pick {
	pick := tap.Pick{Class: c.Class, Nth: c.Nth, Failed: c.Outcome.Failed}
	if c.trial == nil {
		return pick
	}
	pick.Fresh = c.trial.ChangesArgs
	if c.needsOutcome() && c.OfClass <= tap.FewOfClass {
		pick.Outcome = c.Outcome.Sum
	}
	return pick
}

// needsOutcome reports whether only its outcome shows that another process has found the same call.
func (c *call) needsOutcome() bool { return c.OfClass > 1 && !c.Aside }

// testsOf lists the top-level tests that make some calls.
func testsOf(calls []*call) []string {
	var tests []string
	for _, c := range calls {
		tests = append(tests, topLevel(c.Test))
	}
	slices.Sort(tests)
	return slices.Compact(tests)
}

func testTimeOf(calls []*call) (total time.Duration) {
	counted := map[string]bool{}
	for _, c := range calls {
		if test := topLevel(c.Test); !counted[test] {
			total, counted[test] = total+c.testTime, true
		}
	}
	return total
}

const (
	answersOtherwise = "it answers otherwise when it is repeated after its test"
	keepsGoroutines  = "it leaves a goroutine behind each time"
)

// problemOf says why no side can time a call, given its trial there; "" if one can.
func problemOf(t *tap.Trial, outside string) string {
	switch {
	case t.Problem != "":
		return t.Problem
	case outside != "":
		return "when it is repeated, " + outside
	case t.First.Failed != t.Outcome.Failed || t.Last.Failed != t.Outcome.Failed:
		return answersOtherwise
	}
	return ""
}

// doubtOf says why the time of a call's repeats is not that of the call; "" if it is.
func doubtOf(t *tap.Trial) string {
	switch {
	case t.ChangesShared:
		return "it changes state that cannot be copied, such as a package-level variable or a channel"
	case t.KeepsGoroutines:
		return keepsGoroutines
	case t.KeepsMemory:
		return "it keeps more memory each time that it is repeated"
	case t.Slows:
		return "it takes longer each time that it is repeated"
	}
	return ""
}

// settle gives each call its trial, or its problem.
func settle(calls []*call, results map[*call]tried) {
	for _, c := range calls {
		c.trial, c.problem = results[c].Trial, results[c].problem
		if c.usable() {
			c.problem = c.doubt()
		}
	}
	for _, ofCallee := range byCallee(where(calls, (*call).usable)) {
		for _, c := range vanishing(ofCallee, func(c *call) *tap.Trial { return c.trial }) {
			c.problem = vanishes
		}
	}
}

// doubt is doubtOf for the side that the survey ran on.
func (c *call) doubt() string {
	// mostCopying is how many times as long as a call its fresh arguments may take.
	const mostCopying = 100
	t := c.trial
	isSteady := t.Outcome == c.Outcome && t.Outcome.Sum != 0
	// One that gives another answer every time reads a clock, a counter or random numbers.
	isVolatile := t.First != t.Outcome && t.Last != t.First
	repeatsAlike := t.First == t.Outcome && t.Last == t.Outcome
	switch {
	case c.needsOutcome() && t.Outcome != c.Outcome:
		return tap.NotMade
	case doubtOf(t) != "":
		return doubtOf(t)
	case isSteady && !repeatsAlike && !isVolatile:
		return answersOtherwise
	case t.ChangesArgs && t.PerCopy > mostCopying*t.PerCall:
		return "it changes its arguments, and copying them takes over a hundred times as long as the call"
	}
	return ""
}

const vanishes = "its cost vanishes when it is repeated, as with a cache"

// vanishing returns those of one callee's calls whose repeats skip the work that the test's own call did.
func vanishing(calls []*call, trialOf func(*call) *tap.Trial) []*call {
	// A first call is always slower, since its code and its data are cold.
	slowerBy := func(times float64, plus time.Duration) []*call {
		return where(calls, func(c *call) bool {
			t := trialOf(c)
			return (min(c.Took, t.Took) - plus).Seconds() > times*t.PerCall
		})
	}
	// If only one of several is, that one has paid for something that is set up once.
	if several := slowerBy(20, 30*time.Microsecond); len(several) > 1 {
		return several
	}
	if len(where(calls, (*call).succeeds)) <= 1 {
		return slowerBy(200, 500*time.Microsecond)
	}
	return nil
}
