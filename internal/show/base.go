package show

import (
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/problem"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/stacks"
)

// SetAgainst makes the subject's profiles the new side of a difference, and the base's the old.
func (s *Subject) SetAgainst(base *Subject) error {
	isOld := func(e report.Evidence) bool { return e.ProfileFacts != nil && e.Side == "old" }
	s.Evidence, base.Evidence = slices.DeleteFunc(s.Evidence, isOld), slices.DeleteFunc(base.Evidence, isOld)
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
	return nil
}

// keepOldSources stores the base's text of each file where it differs, as stacks.SourceKey reads it.
func (s *Subject) keepOldSources(old map[string]string) {
	var files []string
	for _, sources := range []map[string]string{s.Sources, old} {
		for file := range sources {
			files = append(files, strings.TrimPrefix(file, "old:"))
		}
	}
	for _, file := range files {
		if s.Sources["old:"+file] = old[file]; old[file] == s.Sources[file] {
			delete(s.Sources, "old:"+file)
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
