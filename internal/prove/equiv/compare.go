package equiv

import (
	"slices"

	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

// An aspect is one thing to see of one routine, whatever the case.
type aspect struct {
	routine *calls.Routine // nil for what is seen at the end
	kind    harness.Kind
	index   int
	wiped   bool // the caller cleared its memory
	// unordered is set if the order within it was left out.
	unordered bool
}

func (s *search) aspect(c harness.Case, key harness.Key) aspect {
	a := aspect{kind: key.Kind, index: key.Index, unordered: c.Unordered}
	if all := slices.Concat(c.Calls, c.Finish); key.Kind > harness.Setup && key.Kind <= harness.Drained && key.Call >= 0 {
		a.routine = s.plan.Routine(all[key.Call])
	}
	a.wiped = key.Kind == harness.Kept && c.Clears()
	return a
}

// inDomain reports whether the old side took a case for a fair use of the code.
func (t *target) inDomain(old harness.Outcome) bool {
	status, ended := ending(old)
	if ended {
		return status != crashed && status < harness.ExitSteps
	}
	return !slices.ContainsFunc(old.Seen, func(o harness.Observation) bool {
		if o.Kind == harness.Panic {
			return o.Call == 0 && t.rejectsInput(o)
		}
		return o.Kind == harness.Setup
	})
}

// comparable reports whether two outcomes of a case say anything of the change.
func (t *target) comparable(c harness.Case, old, next harness.Outcome) bool {
	// The confinement has its own errors, and swallows what was to be sent.
	if (old.Uses | next.Uses).Has(harness.Outside) {
		return false
	}
	// What the old side is known to notice has been judged already.
	noticed := t.sharesMemory
	if c.EditResults {
		noticed = t.handsOutState
	}
	if noticed && c.Clears() {
		return false
	}
	return t.inDomain(old) && !t.cutShort(old, next)
}

// cutShort reports whether a limit ended the new side in a way that says nothing of its behaviour.
func (t *target) cutShort(old, next harness.Outcome) bool {
	// A case that took less than this on the old side has no call for the new side's whole allowance.
	const modest = 16 << 20
	switch status, _ := ending(next); status {
	case harness.ExitOther:
		return true
	case harness.ExitMemory:
		return old.Allocated > modest
	case harness.ExitSteps, harness.ExitTime:
		return t.slower
	}
	return false
}

// rejectsInput reports whether a panic on the old side says only that the input was not one to pass.
func (t *target) rejectsInput(panicked harness.Observation) bool {
	if panicked.Number == harness.Incidental {
		return t.Private || t.Forged // its real callers may never pass this
	}
	return panicked.Number == harness.NilPointer
}

// noteVolatile finds the memory that the old side overwrites too, and so never promised to keep.
func (s *search) noteVolatile(t *target, c harness.Case, old harness.Outcome) {
	for _, o := range old.Seen {
		if (o.Kind == harness.Kept || o.Kind == harness.Overrun) && o.Number != 0 {
			t.ignored[s.aspect(c, o.Key)] = true
		}
	}
}

// difference returns the first observation in which the new side departs from the old.
func (s *search) difference(t *target, c harness.Case, old, next harness.Outcome) (harness.Key, bool) {
	if !t.comparable(c, old, next) {
		return harness.Key{}, false
	}
	before, oldEnded := ending(old)
	if after, ended := ending(next); ended || oldEnded {
		key := harness.Key{Kind: harness.Ended}
		return key, ended != oldEnded || before != after
	}
	tripped := harness.Key{Kind: harness.Tripped}
	if find(old, tripped) != nil || find(next, tripped) != nil {
		key, lost := lostFailure(old, next)
		return key, lost && !t.ignored[s.aspect(c, key)]
	}
	for _, o := range old.Seen {
		if o.Kind == harness.Panic && t.rejectsInput(o) {
			return harness.Key{}, false
		}
		n := find(next, o.Key)
		if n == nil && o.Kind < harness.Drained {
			continue // an earlier panic on the new side accounts for it
		}
		if n != nil && n.Sum == o.Sum || !t.counts(old, o, n) {
			continue
		}
		if c.RangeTwice && o.Kind == harness.Drained && o.Number == 0 {
			continue // the old iterator was for one use
		}
		if !t.ignored[s.aspect(c, o.Key)] {
			return o.Key, true
		}
		if o.Kind == harness.Panic {
			return harness.Key{}, false
		}
	}
	for _, n := range next.Seen {
		// These are noted only when they happen.
		occasional := slices.Contains([]harness.Kind{harness.Setup, harness.Callback, harness.Printed, harness.Written}, n.Kind)
		if occasional && find(old, n.Key) == nil && !t.ignored[s.aspect(c, n.Key)] {
			return n.Key, true
		}
	}
	return harness.Key{}, false
}

// counts reports whether it is behaviour that o became n, which may be nil.
func (t *target) counts(old harness.Outcome, o harness.Observation, n *harness.Observation) bool {
	switch o.Kind {
	case harness.Failure:
		return false // the error is a result too
	case harness.Kept, harness.Overrun:
		return o.Number == 0 && n.Number != 0 && !t.Shielded
	case harness.Unread:
		// Only a call that succeeded and stopped short has promised where.
		return o.Number > 0 && find(old, harness.Key{Kind: harness.Failure, Call: o.Call}).Number == harness.NoError
	case harness.Receiver, harness.Argument, harness.Variable:
		return n != nil
	}
	return true
}

// lostFailure judges a case with a reader or writer that failed. With other
// sizes of reads and writes the error may surface later, but it must surface.
func lostFailure(old, next harness.Outcome) (harness.Key, bool) {
	is := func(kind harness.Kind, bad func(int) bool) func(harness.Observation) bool {
		return func(o harness.Observation) bool { return o.Kind == kind && bad(o.Number) }
	}
	nonzero := func(n int) bool { return n != 0 }
	if slices.ContainsFunc(old.Seen, is(harness.Panic, nonzero)) {
		return harness.Key{}, false
	}
	if i := slices.IndexFunc(next.Seen, is(harness.Panic, nonzero)); i >= 0 {
		return next.Seen[i].Key, true
	}
	i := slices.IndexFunc(old.Seen, is(harness.Failure, func(n int) bool { return n == harness.InjectedError }))
	if i < 0 || find(next, harness.Key{Kind: harness.Tripped}) == nil || slices.ContainsFunc(next.Seen, is(harness.Failure, nonzero)) {
		return harness.Key{}, false
	}
	key := harness.Key{Kind: harness.Result, Call: old.Seen[i].Call}
	for find(old, harness.Key{Kind: harness.Result, Call: key.Call, Index: key.Index + 1}) != nil {
		key.Index++
	}
	return key, find(next, key) != nil
}

// sum returns what was seen under a key, in a form that can be compared. It is 0 where nothing was.
func sum(o harness.Outcome, key harness.Key) uint64 {
	if seen := find(o, key); seen != nil {
		return seen.Sum | 1<<63
	}
	return 0
}
