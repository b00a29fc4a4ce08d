package workload

import (
	"context"
	"math/bits"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/report"
)

// slowListing is the time from which a group lets the others go first.
const slowListing = 2 * time.Second

// A Builder gives the binary in which a target's groups are listed.
type Builder interface {
	Binary(context.Context, binaries.Target) (*binaries.Binary, error)
}

// A Queue hands out workloads, and builds and lists only as far as it is asked.
// Every package has a turn before any has a second, and likewise every group, so
// a budget that runs out has still seen a bit of everything.
type Queue struct {
	// Failures and Warnings are those of the groups that were listed so far.
	Failures []*Failure
	Warnings []string
	LeftOut  []report.LeftOutCalls

	groups []*queued // in the order in which they were given
	turns  []*queued // those that have something left, the next first
}

type queued struct {
	Group
	listed  bool
	found   []Workload
	waiting []Workload // the part of found that was not handed out yet
}

// NewQueue returns a queue of groups, in which those of one target stand together.
func NewQueue(groups []Group) *Queue {
	q := new(Queue)
	byTarget := map[binaries.Target][]*queued{}
	for _, g := range groups {
		entry := &queued{Group: g}
		q.groups = append(q.groups, entry)
		byTarget[g.Target] = append(byTarget[g.Target], entry)
	}
	turn := map[*queued]int{}
	for _, entries := range byTarget {
		for i, entry := range scattered(entries) {
			turn[entry] = i
		}
	}
	q.turns = slices.SortedStableFunc(slices.Values(q.groups), func(a, b *queued) int { return turn[a] - turn[b] })
	return q
}

// QueueOf returns a queue that hands out the given workloads in order.
func QueueOf(workloads []Workload) *Queue {
	q := new(Queue)
	for _, w := range workloads {
		q.groups = append(q.groups, &queued{Group: GroupOf(w)})
	}
	q.turns = slices.Clone(q.groups)
	return q
}

// scattered returns the list in an order of which every beginning is spread
// evenly over it: neighbouring benchmarks tend to run the same code.
func scattered[T any](list []T) []T {
	width := bits.Len(uint(len(list)))
	var out []T
	for i := range uint(1) << width {
		at := bits.Reverse(i) >> (bits.UintSize - width)
		if at < uint(len(list)) {
			out = append(out, list[at])
		}
	}
	return out
}

// Empty reports whether all was handed out.
func (q *Queue) Empty() bool { return len(q.turns) == 0 }

// BuildFirst builds what Next needs first. A budget does not count that build.
func (q *Queue) BuildFirst(ctx context.Context, b Builder) error {
	if q.Empty() {
		return nil
	}
	_, err := b.Binary(ctx, q.turns[0].Target)
	if len(q.turns) > 1 && q.turns[0].Unbuilt(err) != nil {
		return nil // its turn says so
	}
	return err
}

// Next gives the first group its turn. It returns nil if that was spent on listing alone.
func (q *Queue) Next(ctx context.Context, b Builder) (Workload, error) {
	g := q.turns[0]
	took, err := q.list(ctx, b, g)
	if err != nil {
		// A target that does not build would fail again for each of its groups.
		q.turns = slices.DeleteFunc(q.turns, func(other *queued) bool { return other.Target == g.Target })
		return nil, err
	}
	q.turns = q.turns[1:]
	var next Workload
	if len(g.waiting) > 0 && (took < slowListing || q.Empty()) {
		next, g.waiting = g.waiting[0], g.waiting[1:]
	}
	if len(g.waiting) > 0 {
		q.turns = append(q.turns, g)
	}
	return next, nil
}

// list lists a group, unless that was done, and returns how long its workloads ran for.
func (q *Queue) list(ctx context.Context, b Builder, g *queued) (took time.Duration, err error) {
	if g.listed {
		return 0, nil
	}
	bin, err := b.Binary(ctx, g.Target)
	if failure := g.Unbuilt(err); failure != nil {
		q.Failures, g.listed = append(q.Failures, failure), true
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	listing, err := g.List(ctx, bin)
	if err != nil {
		return 0, err
	}
	q.Failures = append(q.Failures, listing.Failures...)
	q.Warnings = append(q.Warnings, listing.Warnings...)
	q.LeftOut = append(q.LeftOut, listing.LeftOut...)
	g.listed, g.found = true, listing.Workloads
	// The last goes first: it is often the largest input.
	backwards := slices.Clone(g.found)
	slices.Reverse(backwards)
	g.waiting = scattered(backwards)
	if listing.Ranked {
		g.waiting = slices.Clone(g.found)
	}
	if len(g.found) > 0 {
		took = g.found[0].Info().Launch
	}
	return took, nil
}

// List lists the groups whose target wanted accepts when their turn comes, and
// hands nothing out. It names the groups that are still unlisted.
func (q *Queue) List(ctx context.Context, b Builder, wanted func(binaries.Target) bool) (unlisted []string, err error) {
	for _, g := range q.turns {
		if g.listed {
			continue
		}
		if !wanted(g.Target) {
			unlisted = append(unlisted, g.Name)
		} else if _, err := q.list(ctx, b, g); err != nil {
			return nil, err
		}
	}
	return unlisted, nil
}

// Listed returns the workloads that are known so far, in the order of their source.
func (q *Queue) Listed() []Workload {
	var all []Workload
	for _, g := range q.groups {
		all = append(all, g.found...)
	}
	return all
}

// Waiting names what was not handed out: the workloads where they are known, and else their group.
func (q *Queue) Waiting() []string {
	var names []string
	for _, g := range q.turns {
		if !g.listed {
			names = append(names, g.Name)
		}
		names = append(names, Names(g.waiting)...)
	}
	return names
}
