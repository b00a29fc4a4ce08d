package calls

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

// mostRestarts is how often a process may crash or hang before the rest of its work is given up.
const mostRestarts = 5

// A call is one of the sample.
type call struct {
	*tap.Seen
	// testTime is how long its top-level test takes.
	testTime time.Duration
	// problem, unless it is empty, says why it is left out.
	problem string
	// trial is nil unless it was repeated.
	trial *tap.Trial
}

// A survey is what all of a package's tests call.
type survey struct {
	sample []*call
	// made counts the calls by callee.
	made map[string]int
	// failure is set if no test ran.
	failure  *workload.Failure
	warnings []string
	// sleepers are the tests that were given up because they only waited.
	sleepers []string
}

// survey runs the tests. After one that crashes or hangs, it goes on with the others.
// write, unless it is empty, names a callee whose arguments are written as Go.
func (p *processes) survey(ctx context.Context, write string) (*survey, error) {
	s := &survey{made: map[string]int{}}
	// Every sample runs a test again, so a slow one is of no use.
	patience := max(p.settings.Budget/20, 10*time.Second)
	deadline := time.Now().Add(max(p.settings.Budget/4, 3*patience))
	var skip []string
	for restarts := 0; restarts < mostRestarts; {
		limit := time.Until(deadline)
		l, err := p.run(ctx, tap.Plan{Mode: tap.Survey, Patience: patience, Limit: limit, Write: write}, p.testArgs(nil, skip), limit+workload.Patience)
		if err != nil {
			return nil, err
		}
		tests := testsIn(l.events)
		surveyed := s.add(l, tests)
		if l.done() {
			return s, nil
		}
		if tests.last == "" {
			s.failure = workload.FailureOf(groupName(p.bin.Pkg), l.Result)
			if l.OK() {
				s.failure.How, s.failure.Skipped = "ends before any test begins", true
			}
			return s, nil
		}
		if surveyed != nil {
			skip = append(skip, slices.Collect(maps.Keys(tests.took))...)
		}
		if !time.Now().Before(deadline) {
			break
		}
		stopped := tests.running()
		skip = append(skip, stopped...)
		if surveyed != nil && surveyed.Asleep {
			s.sleepers = append(s.sleepers, stopped...)
			continue
		}
		restarts++
		how := workload.FailureOf("the test process", l.Result).Error()
		if l.ExitCode == tap.GaveUp {
			how = fmt.Sprintf("no test began or ended for %v", patience)
		}
		s.warnings = append(s.warnings, fmt.Sprintf("The calls of %s in %s are left out: %s.", report.Some(stopped), p.bin.Pkg.ImportPath, how))
	}
	s.warnings = append(s.warnings, fmt.Sprintf("Not all tests of %s were run, so some of their calls are not known. Raise -budget, or choose tests with -testflags.", p.bin.Pkg.ImportPath))
	return s, nil
}

// add takes the calls of the tests that ended, and returns nil if the log has no survey.
func (s *survey) add(l *log, tests *tests) *tap.Surveyed {
	at := slices.IndexFunc(l.events, func(e tap.Event) bool { return e.Surveyed != nil })
	if at < 0 || l.outside == nil {
		return nil
	}
	found := l.events[at].Surveyed
	for callee, n := range found.Made {
		s.made[callee] += n
	}
	for number, seen := range found.Sample {
		// A call that panics is one that its test expects to.
		if took, ended := tests.took[topLevel(seen.Test)]; ended && seen.Returned {
			s.sample = append(s.sample, &call{Seen: seen, testTime: took, problem: l.outside[number]})
		}
	}
	return found
}

// tests is what a log says of them.
type tests struct {
	// took holds the time of each top-level test that has ended, with all its subtests.
	took map[string]time.Duration
	// open counts the parts of a top-level test that have begun and not ended.
	open map[string]int
	// last is the top-level test that the log names last.
	last string
}

func testsIn(events []tap.Event) *tests {
	t := &tests{took: map[string]time.Duration{}, open: map[string]int{}}
	ofSubtests := map[string]time.Duration{}
	for _, e := range events {
		switch {
		case e.Began != "":
			t.last = topLevel(e.Began)
			t.open[t.last]++
		case e.Ended != "":
			t.last = topLevel(e.Ended)
			t.open[t.last]--
			// A test's own time covers its subtests, but for those that are parallel.
			if strings.Count(e.Ended, "/") == 1 {
				ofSubtests[t.last] += e.Took
			}
			t.took[t.last] = max(t.took[t.last], e.Took, ofSubtests[t.last])
		}
	}
	maps.DeleteFunc(t.open, func(_ string, n int) bool { return n <= 0 })
	maps.DeleteFunc(t.took, func(name string, _ time.Duration) bool { return t.open[name] > 0 })
	return t
}

// running returns the tests that may have ended the process. Parallel ones are open while they wait for the others.
func (t *tests) running() []string {
	if t.open[t.last] > 0 || len(t.open) == 0 {
		return []string{t.last}
	}
	return slices.Sorted(maps.Keys(t.open))
}
