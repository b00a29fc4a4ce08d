package equiv

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/compared"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/report"
)

// describe runs a finding again, this time to see the values themselves.
func (s *search) describe(f *finding) (*compared.Difference, error) {
	var old, next *pass
	n := len(f.cases) - 1
	// The new side may differ only now and then.
	for range doubtfulRuns {
		var err error
		if old, next, err = s.both(f.target, harness.Batch{Cases: f.cases, Verbose: true, Shake: true}); err != nil {
			return nil, err
		}
		if len(next.outcomes) > n && (f.together || sum(old.outcomes[n], f.key) != sum(next.outcomes[n], f.key)) {
			break
		}
	}
	name := s.focus(f).Name
	if len(next.outcomes) <= n {
		return &compared.Difference{Summary: name + " differs on a generated input, but not each time"}, nil
	}
	w := calls.Witness{Cases: f.cases, Old: old.outcomes, Key: f.key, Together: f.together, Uses: old.uses() | next.uses()}
	before, after := find(old.outcomes[n], f.key), find(next.outcomes[n], f.key)
	var change string
	switch {
	case f.together || slices.Contains([]harness.Kind{harness.Ended, harness.Setup, harness.Overrun}, f.key.Kind):
		// The witness has no value to check.
	case f.lost != nil && f.key.Kind != harness.Panic:
		w.Leaf, change = f.lost.leaf, f.lost.change
	case f.key.Kind == harness.Panic:
		w.Absent = before.Number == harness.NoPanic
		if before.Number == harness.Deliberate {
			w.Leaf = before.Leaves[0]
		}
	default:
		w.Leaf, w.Absent, change = FirstChange(leaves(before, f.key), leaves(after, f.key))
	}
	test, about := s.plan.Spell(w)
	d := &compared.Difference{Summary: about + " " + change, Test: test}
	switch {
	case f.together:
		d.Summary = "calls of " + name + " at the same time now disturb each other"
	case f.key.Kind == harness.Ended:
		d.Summary = fmt.Sprintf("%s %s, where before it %s", name, HowEnded(after, next.exitReason, "s"), HowEnded(before, old.exitReason, "ed"))
	case f.key.Kind == harness.Setup:
		d.Summary = "building the input of " + name + " now fails"
	case f.key.Kind == harness.Overrun:
		d.Summary = fmt.Sprintf("%s now writes beyond the end of argument %d", about, f.key.Index+1)
	case f.key.Kind == harness.Panic:
		d.Summary = fmt.Sprintf("%s %s, where before it %s", about, HowReturned(after, "panics", "returns"), HowReturned(before, "panicked", "returned"))
	case f.last().Unordered:
		d.Summary = name + " gives other results, even apart from their order"
	case f.key.Kind > harness.Drained || f.key.Kind == harness.Unread || f.key.Call < 0:
		d.Summary = "after " + name + ", " + d.Summary
	}
	return d, nil
}

// HowEnded says what became of a case. Reason is why its process ended, and suffix that of the verb: "s" or "ed".
func HowEnded(ended *harness.Observation, reason, suffix string) string {
	switch {
	case ended == nil:
		return "return" + suffix
	case ended.Number == harness.ExitSteps || ended.Number == harness.ExitTime:
		return "does not return"
	case ended.Number == harness.ExitMemory:
		return fmt.Sprintf("takes more than %d MiB of memory", newMemory>>20)
	}
	return "end" + suffix + " the process with " + reason
}

// HowReturned says whether a call panicked, with the given forms of the two verbs.
func HowReturned(panicked *harness.Observation, panics, returns string) string {
	if panicked == nil || panicked.Number == harness.NoPanic {
		return returns
	}
	return fmt.Sprintf("%s with %.100q", panics, panicked.Leaves[0].Text)
}

// leaves also stands in for what the harness notes as a number, or leaves out when it is empty.
func leaves(o *harness.Observation, key harness.Key) []harness.Leaf {
	switch {
	case o == nil && (key.Kind == harness.Callback || key.Kind == harness.Written):
		return []harness.Leaf{{Expr: "len(" + harness.Root + ")", Text: "0"}}
	case o == nil && key.Kind == harness.Printed:
		return []harness.Leaf{{Expr: harness.Root, IsString: true}}
	case o == nil:
		return nil
	case key.Kind == harness.Unread:
		return []harness.Leaf{{Expr: harness.Root, Text: strconv.Itoa(o.Number)}}
	}
	return o.Leaves
}

// FirstChange returns a leaf that the old side alone has, or else one that is absent there.
func FirstChange(before, after []harness.Leaf) (leaf harness.Leaf, absent bool, change string) {
	texts := func(leaves []harness.Leaf) map[string]string {
		byExpr := map[string]string{}
		for _, l := range slices.Backward(leaves) {
			byExpr[l.Expr] = l.Text
		}
		return byExpr
	}
	was, now := texts(before), texts(after)
	for _, l := range before {
		if text, ok := now[l.Expr]; ok && text != was[l.Expr] {
			return l, false, "was " + shown(l, text) + " and is now " + shown(harness.Leaf{Text: text, IsString: l.IsString}, l.Text)
		} else if !ok {
			return l, false, "is no longer " + shown(l, "")
		}
	}
	for _, l := range after {
		if _, ok := was[l.Expr]; !ok {
			return l, true, "is now " + shown(l, "")
		}
	}
	return harness.Leaf{}, false, "has changed"
}

// shown quotes the part of a string that differs from the other side's.
func shown(l harness.Leaf, other string) string {
	if l.IsString {
		return report.Excerpt(l.Text, other)
	}
	return l.Text
}
