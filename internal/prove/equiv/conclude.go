package equiv

import (
	"maps"
	"slices"

	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/compared"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

// conclude searches, and decides what each finding means.
func (s *search) conclude(result *Result) error {
	var private []*finding
	for {
		found, err := s.nextFinding(len(private) > 0)
		if err != nil {
			return err
		}
		if found == nil {
			break
		}
		if !found.mayBeHidden() {
			if found, err = s.inOrder(found); err != nil {
				return err
			}
			result.Difference, err = s.describe(found)
			return err
		}
		// What counts is whether its callers show it.
		texts, numbers := s.generator.Stress(found.last())
		result.Texts, result.Numbers = append(result.Texts, texts...), append(result.Numbers, numbers...)
		found.target.retired, found.target.differs = true, true
		private = append(private, found)
	}
	if s.isMoot {
		return nil
	}
	s.tally(result)
	for _, found := range private {
		if err := s.judgePrivate(found, result); err != nil {
			return err
		}
	}
	return nil
}

// inOrder returns a finding without the allowance for order if it holds so too. Its witness is then easier to read.
func (s *search) inOrder(f *finding) (*finding, error) {
	if !f.last().Unordered {
		return f, nil
	}
	cases := slices.Clone(f.cases)
	cases[len(cases)-1].Unordered = false
	plain, err := s.differs(f.target, cases)
	if plain == nil {
		return f, err
	}
	if holds, err := s.confirm(plain); !holds {
		return f, err
	}
	return plain, nil
}

// nextFinding tries ordinary calls, then large ones, and then calls at the same time. It returns nil if the sides agree.
func (s *search) nextFinding(inDoubt bool) (*finding, error) {
	if found, err := s.explore(inDoubt); found != nil || err != nil {
		return found, err
	}
	if found, err := s.exploreLarge(); found != nil || err != nil {
		return found, err
	}
	for _, t := range s.live() {
		if !s.plan.Stateful {
			break
		}
		if found, err := s.tryTogether(t); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

// focus returns the routine that a finding is about: the last in it that leads to the change.
func (s *search) focus(f *finding) *calls.Routine {
	for _, call := range slices.Backward(f.last().Calls) {
		if r := s.plan.Routine(call); slices.Contains(f.target.Focus, r) {
			return r
		}
	}
	return f.target.Focus[0]
}

// tally adds what was compared, and why the rest was not, to the result.
func (s *search) tally(result *Result) {
	agreed := [2]map[int]bool{result.Old, result.New}
	called := map[string]bool{}
	for _, t := range s.targets {
		result.Doubts = append(result.Doubts, t.doubts...)
		if t.differs {
			continue
		}
		for side := range agreed {
			maps.Copy(agreed[side], t.agreed[side])
		}
		inputs := t.compared
		// A change to an embedded file, or to assembly, has no blocks to go by.
		if s.hasBlocks {
			inputs = t.onChange
		}
		result.inputs += inputs
		for _, r := range t.Focus {
			if why := t.obstacle(); why != "" {
				result.Why[r.Key()] = r.Name + " " + why
			}
			if inputs > 0 && (!s.generator.Banned[r] || len(called) == 0) {
				called[r.Name] = true
			}
		}
	}
	result.called = append(result.called, slices.Sorted(maps.Keys(called))...)
	for side := range agreed {
		s.addInitialisers(side, agreed[side])
	}
}

// obstacle says what kept some of a target's cases from being compared, or is empty.
func (t *target) obstacle() string {
	switch {
	case t.outside > t.compared:
		return "uses the network, another process or a file outside its folder"
	case t.unsteady:
		return "disagrees with itself"
	case t.compared == 0:
		return "hangs, panics or runs out of memory on every generated input"
	}
	return ""
}

// addInitialisers counts as compared the blocks that ran at start-up, if compared code uses a variable that they set.
func (s *search) addInitialisers(side int, agreed map[int]bool) {
	all := s.blocks[side].Blocks
	var decls []string
	for id := range agreed {
		decls = append(decls, all[id].Decl)
	}
	used := s.graphs[side].Reach(decls)
	for id := range s.startup[side] {
		if _, ok := used[all[id].Decl]; ok {
			agreed[id] = true
		}
	}
}

// doubt notes something that keeps the changed code behind a finding from counting as compared.
func (s *search) doubt(f *finding, why string) {
	summary := s.focus(f).Name + " " + why
	for _, key := range s.blamed(f) {
		f.target.doubts = append(f.target.doubts, compared.Doubt{Decl: key, Difference: compared.Difference{Summary: summary}})
	}
}

// agree notes a case on which both sides did the same.
func (s *search) agree(t *target, c harness.Case, outcomes [2]harness.Outcome) {
	var onChange bool
	for side, outcome := range outcomes {
		for _, hit := range outcome.Hits {
			id := int(hit >> 3)
			t.agreed[side][id] = true
			s.reached[side][id]++
			onChange = onChange || s.changed[side][id]
		}
	}
	t.compared++
	if onChange {
		t.onChange++
	}
	s.noteVariety(t, c, outcomes[1])
	s.noteDetours(t, c, outcomes)
}
