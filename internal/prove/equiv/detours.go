package equiv

import (
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

// A detour is unchanged code that takes another path on the new side. A case that has one has come
// half way to a difference: the state is other, though no result is yet.

// numberUnchanged gives each block of the unchanged declarations a number that it has on both sides, and the others -1.
func (s *search) numberUnchanged() {
	type place struct {
		decl    string
		ordinal int
	}
	numbers := map[place]int{}
	for side, set := range s.blocks {
		counts := map[string]int{}
		for _, block := range set.Blocks {
			at := place{block.Decl, counts[block.Decl]}
			counts[block.Decl]++
			if s.changedKeys[block.Decl] {
				s.common[side] = append(s.common[side], -1)
				continue
			}
			if _, known := numbers[at]; !known {
				numbers[at], s.commonDecls = len(s.commonDecls), append(s.commonDecls, block.Decl)
			}
			s.common[side] = append(s.common[side], numbers[at])
		}
	}
}

// detours returns the unchanged declarations of which a case ran other blocks on each side.
func (s *search) detours(outcomes [2]harness.Outcome) []string {
	onOneSide := map[int]bool{}
	for side, outcome := range outcomes {
		for _, hit := range outcome.Hits {
			if number := s.common[side][hit>>3]; number >= 0 {
				onOneSide[number] = !onOneSide[number]
			}
		}
	}
	var decls []string
	for number, isAlone := range onOneSide {
		if isAlone {
			decls = append(decls, s.commonDecls[number])
		}
	}
	return decls
}

// noteDetours keeps a case on which the sides agreed, if it has a detour.
func (s *search) noteDetours(t *target, c harness.Case, outcomes [2]harness.Outcome) {
	const mostKept = 24
	decls := s.detours(outcomes)
	if len(decls) == 0 || t.unsteady {
		return
	}
	t.withDetour++
	for _, decl := range decls {
		t.detoured[decl] = true
	}
	switch p := (parent{c, outcomes[0].Steps}); {
	case c.Large:
	case len(t.diverged) < mostKept:
		t.diverged = append(t.diverged, p)
	default:
		t.diverged[s.rng.IntN(mostKept)] = p
	}
}

// misledCaller names a function that calls a private one, and has taken another path because of it. It may be empty.
func (s *search) misledCaller(key string) string {
	next := s.graphs[1]
	users := next.Users()
	for caller := range analysis.Walk(users[key], func(key string) []string { return users[key] }) {
		if s.changedKeys[caller] && caller != key {
			return "" // that may be the cause
		}
	}
	// What the function calls in turn may run otherwise for good reason.
	callees := next.Reach([]string{key})
	for _, caller := range slices.Sorted(slices.Values(users[key])) {
		_, isCallee := callees[caller]
		isMisled := slices.ContainsFunc(s.targets, func(t *target) bool { return !t.differs && t.detoured[caller] })
		if isMisled && !isCallee && analysis.Is[*types.Func](next.Decls[caller].Obj) {
			return next.Decls[caller].Obj.Name()
		}
	}
	return ""
}
