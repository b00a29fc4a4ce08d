package calls

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/sys/order"
	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

const (
	// mostCallees is how many functions of a package get rows.
	mostCallees = 40
	// A callee's trial has up to these many calls that succeed, and that return an error.
	mostSuccesses, mostErrors = 10, 2
	// quickTests is how long the tests of one row may take, unless it has only one.
	quickTests = 100 * time.Millisecond
	// longestCall is the longest that leaves time for enough samples.
	longestCall = 2 * time.Second
)

// byCallee splits calls into those of each callee, in the order of their names.
func byCallee(calls []*call) [][]*call {
	of := map[string][]*call{}
	for _, c := range calls {
		of[c.Callee] = append(of[c.Callee], c)
	}
	var lists [][]*call
	for _, callee := range slices.Sorted(maps.Keys(of)) {
		lists = append(lists, of[callee])
	}
	return lists
}

func where(calls []*call, wanted func(*call) bool) []*call {
	return slices.DeleteFunc(slices.Clone(calls), func(c *call) bool { return !wanted(c) })
}

func (c *call) usable() bool { return c.problem == "" }

func (c *call) succeeds() bool { return !c.Outcome.Failed }

// choose returns the calls that are worth a trial, those of the costliest callees first.
func choose(sample []*call) []*call {
	for _, c := range sample {
		if c.usable() && c.Took > longestCall {
			c.problem = fmt.Sprintf("it takes more than %v, too long to be timed often", longestCall)
		}
	}
	var chosen [][]*call
	for _, calls := range byCallee(sample) {
		if own := chooseOfCallee(calls); len(own) > 0 {
			chosen = append(chosen, own)
		}
	}
	slices.SortStableFunc(chosen, func(a, b []*call) int { return cmp.Compare(timeOf(b), timeOf(a)) })
	for _, c := range slices.Concat(chosen[min(len(chosen), mostCallees):]...) {
		c.problem = fmt.Sprintf("%d other functions take longer; name it with -calls -bench", mostCallees)
	}
	return slices.Concat(chosen[:min(len(chosen), mostCallees)]...)
}

func timeOf(calls []*call) (total time.Duration) {
	for _, c := range calls {
		total += c.Took
	}
	return total
}

func chooseOfCallee(all []*call) []*call {
	calls := distinct(where(all, (*call).usable))
	successes, failures := where(calls, (*call).succeeds), where(calls, func(c *call) bool { return !c.succeeds() })
	if len(successes) == 0 {
		// Error paths alone would say nothing of a function whose work cannot be repeated.
		if slices.ContainsFunc(all, (*call).succeeds) {
			return nil
		}
		successes, failures = failures, nil
	}
	if len(successes) == 0 {
		return nil
	}
	// The second largest stands by in case the first cannot be repeated.
	slices.SortStableFunc(successes, largerFirst)
	chosen := slices.Clone(successes[:min(len(successes), 2)])
	slices.SortStableFunc(successes, func(a, b *call) int { return cmp.Compare(b.Took, a.Took) })
	chosen = append(chosen, successes[0])

	// Calls on the test's own goroutine are surer to be made again.
	if inOrder := where(successes, func(c *call) bool { return !c.Aside }); len(inOrder) > 2 {
		successes = inOrder
	}
	quick := fromQuickTests(slices.Concat(successes, failures))
	chosen = append(chosen, spread(where(quick, func(c *call) bool { return slices.Contains(successes, c) }), mostSuccesses)...)
	chosen = append(chosen, spread(where(quick, func(c *call) bool { return slices.Contains(failures, c) }), mostErrors)...)
	return where(calls, func(c *call) bool { return slices.Contains(chosen, c) })
}

func largerFirst(a, b *call) int {
	return cmp.Or(cmp.Compare(b.Size, a.Size), cmp.Compare(b.Took, a.Took))
}

// distinct keeps one of the calls that look the same: that which is quickest and surest to find again.
func distinct(calls []*call) []*call {
	slices.SortStableFunc(calls, func(a, b *call) int {
		return cmp.Or(order.FalseFirst(a.Aside, b.Aside), cmp.Compare(a.testTime, b.testTime))
	})
	type look struct {
		args    uint64
		outcome tap.Outcome
		size    int
	}
	seen := map[look]bool{}
	return slices.DeleteFunc(calls, func(c *call) bool {
		key := look{args: c.Args, outcome: c.Outcome, size: c.Size}
		if c.Aside {
			key.outcome.Sum = 0 // which of them comes first is chance
		}
		isKnown := seen[key]
		seen[key] = true
		return isKnown
	})
}

// fromQuickTests keeps the calls of as many tests as are quick together. The quickest with a success is always one.
func fromQuickTests(calls []*call) []*call {
	byTime := slices.Clone(calls)
	slices.SortStableFunc(byTime, func(a, b *call) int {
		return cmp.Or(order.FalseFirst(a.Outcome.Failed, b.Outcome.Failed), cmp.Compare(a.testTime, b.testTime))
	})
	taken, left := map[string]bool{}, byTime[0].testTime+quickTests
	for _, c := range byTime {
		if test := topLevel(c.Test); !taken[test] && c.testTime <= left {
			taken[test], left = true, left-c.testTime
		}
	}
	return where(calls, func(c *call) bool { return taken[topLevel(c.Test)] })
}

// spread returns up to n of a list, evenly from its first to its last.
func spread(calls []*call, n int) []*call {
	if len(calls) <= n {
		return calls
	}
	some := make([]*call, n)
	for i := range some {
		some[i] = calls[i*(len(calls)-1)/(n-1)]
	}
	return some
}
