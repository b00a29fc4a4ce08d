package equiv

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

const (
	// A difference in code that draws random numbers is tried with up to so many other ones, and needs at least so many.
	mostSeeds, leastSeeds = 256, 32
	// nearlyAll is the percentage of them under which it must show.
	nearlyAll = 90
)

// survivesChance reports whether a difference is there whatever the random numbers. A right
// change may draw them in another way, and then gets other ones from the same seed.
func (s *search) survivesChance(f *finding) (bool, error) {
	if !f.uses.Has(harness.Random) {
		return true, nil
	}
	cases := slices.Repeat([]harness.Case{f.last()}, mostSeeds)
	for i := 1; i < len(cases); i++ {
		cases[i].Seed = s.rng.Uint64()
	}
	old, next, err := s.both(f.target, harness.Batch{Cases: cases, Verbose: true, Drift: true, Time: 4 * repeatTime})
	if err != nil {
		return false, err
	}
	if len(next.outcomes) >= leastSeeds {
		before, after := old.outcomes[:len(next.outcomes)], next.outcomes
		steady := !slices.ContainsFunc(before, func(o harness.Outcome) bool { return sum(o, f.key) != sum(before[0], f.key) })
		if steady && mostly(after, func(o harness.Outcome) bool { return sum(o, f.key) != sum(before[0], f.key) }) {
			return true, nil
		}
		if f.lost = lostPart(before, after, f.key); f.lost != nil {
			return true, nil
		}
	}
	f.target.ignored[s.aspect(f.last(), f.key)] = true
	s.doubt(f, "gives other results from the same random numbers, which may only be drawn in another way")
	return false, nil
}

func mostly(outcomes []harness.Outcome, holds func(harness.Outcome) bool) bool {
	count := 0
	for _, o := range outcomes {
		if holds(o) {
			count++
		}
	}
	return 100*count >= nearlyAll*len(outcomes)
}

// A part is something that holds of a value under every seed on the old side, and not on the new.
type part struct {
	leaf   harness.Leaf
	change string // as in `no longer ends in "x"`
}

// lostPart looks among the leaves that the old side always has, and their beginnings, ends and lengths.
func lostPart(before, after []harness.Outcome, key harness.Key) *part {
	const mostLeaves = 200
	first := leaves(find(before[0], key), key)
	for _, leaf := range first[:min(len(first), mostLeaves)] {
		text := func(o harness.Outcome) (string, bool) {
			all := leaves(find(o, key), key)
			i := slices.IndexFunc(all, func(l harness.Leaf) bool { return l.Expr == leaf.Expr })
			if i < 0 {
				return "", false
			}
			return all[i].Text, true
		}
		for _, claim := range claims(leaf, before, text) {
			if mostly(after, func(o harness.Outcome) bool { now, ok := text(o); return !ok || !claim.holds(now) }) {
				return &claim.part
			}
		}
	}
	return nil
}

// A claim is a part that may be lost, and its test.
type claim struct {
	part
	holds func(text string) bool
}

// claims returns what holds of a leaf in all the outcomes.
func claims(leaf harness.Leaf, outcomes []harness.Outcome, text func(harness.Outcome) (string, bool)) []claim {
	head, tail, sameLength := leaf.Text, leaf.Text, true
	for _, o := range outcomes {
		other, ok := text(o)
		if !ok {
			return nil
		}
		sameLength = sameLength && len(other) == len(leaf.Text)
		for !strings.HasPrefix(other, head) {
			head = head[:len(head)-1]
		}
		for !strings.HasSuffix(other, tail) {
			tail = tail[1:]
		}
	}
	if sameLength && head == leaf.Text {
		return []claim{{part{leaf, "is no longer " + shown(leaf, "")}, func(now string) bool { return now == head }}}
	}
	if !leaf.IsString {
		return nil
	}
	test := func(function, piece string) harness.Leaf {
		expr := fmt.Sprintf("strings.%s(%s, %+q)", function, leaf.Expr, piece)
		return harness.Leaf{Expr: expr, Text: "true", Imports: append(slices.Clone(leaf.Imports), "strings")}
	}
	found := []claim{
		{part{test("HasPrefix", head), "is no longer true"}, func(now string) bool { return strings.HasPrefix(now, head) }},
		{part{test("HasSuffix", tail), "is no longer true"}, func(now string) bool { return strings.HasSuffix(now, tail) }},
	}
	if sameLength {
		length := harness.Leaf{Expr: "len(" + leaf.Expr + ")", Text: strconv.Itoa(len(leaf.Text)), Imports: leaf.Imports}
		found = append(found, claim{part{length, "is no longer " + length.Text}, func(now string) bool { return len(now) == len(leaf.Text) }})
	}
	return found
}

// restsOnTimers reports whether a difference needs time to pass in code that has timers. Those are not moved with the clock.
func (s *search) restsOnTimers(f *finding) bool {
	waits := slices.ContainsFunc(f.cases, func(c harness.Case) bool {
		return slices.ContainsFunc(c.Calls, func(call harness.Call) bool { return call.Wait > 0 })
	})
	if !waits || !f.uses.Has(harness.Timer) {
		return false
	}
	f.target.ignored[s.aspect(f.last(), f.key)] = true
	s.doubt(f, "differs once time has passed, but has timers, which pitstop's clock does not move")
	return true
}
