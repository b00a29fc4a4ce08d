package show

import (
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/problem"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/stacks"
)

// SetAgainst makes the subject's profiles the new side of a difference, and the base's the old.
func (s *Subject) SetAgainst(base *Subject) error {
	s.dropOldSide()
	base.dropOldSide()
	before, after := stacks.Attached(base.Report), stacks.Attached(s.Report)
	shared := func(old report.Evidence) bool {
		return slices.ContainsFunc(after, func(e report.Evidence) bool { return e.Type == old.Type })
	}
	if !slices.ContainsFunc(before, shared) {
		return problem.New("-base has %s, and what it is set against has %s", kindsOf(before), kindsOf(after)).
			Advise("A difference takes two profiles of one kind.")
	}
	// A package that a change added or removed is the user's on both sides.
	var own []string
	for _, e := range slices.Concat(before, after) {
		own = append(own, e.Own...)
	}
	slices.Sort(own)
	own = slices.Compact(own)
	for i, e := range s.Evidence {
		if e.ProfileFacts != nil {
			s.Evidence[i].Side, e.Own = "new", own
		}
	}
	for _, e := range before {
		name := "base-" + e.File
		s.Files[name], s.Decoded[name] = base.Files[e.File], base.Decoded[e.File]
		e.Side, e.File, e.Own = "old", name, own
		s.Evidence = append(s.Evidence, e)
	}
	s.keepOldSources(base.Sources)
	s.Path = "" // the stored page has no difference
	return nil
}

// dropOldSide leaves a run that compared two sides with only the profiles and source of its new one.
func (s *Subject) dropOldSide() {
	if slices.ContainsFunc(stacks.Attached(s.Report), func(e report.Evidence) bool { return e.Side == "new" }) {
		s.Evidence = slices.DeleteFunc(s.Evidence, func(e report.Evidence) bool { return e.ProfileFacts != nil && e.Side != "new" })
	}
	maps.DeleteFunc(s.Sources, func(key, _ string) bool { return strings.HasPrefix(key, "old:") })
}

// keepOldSources stores the base's text of each file where it differs, as stacks.SourceKey reads it.
func (s *Subject) keepOldSources(base map[string]string) {
	for _, key := range slices.Concat(slices.Collect(maps.Keys(s.Sources)), slices.Collect(maps.Keys(base))) {
		file := strings.TrimPrefix(key, "new:")
		if old := base[stacks.SourceKey(base, "new", file)]; old != s.Sources[file] {
			s.Sources["old:"+file] = old
		}
	}
}

func kindsOf(profiles []report.Evidence) string {
	var kinds []string
	for _, e := range profiles {
		if !slices.Contains(kinds, e.Type) {
			kinds = append(kinds, e.Type)
		}
	}
	if len(kinds) == 0 {
		return "no profile"
	}
	return "a " + strings.Join(kinds, " and a ") + " profile"
}
