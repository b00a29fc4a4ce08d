package show

import (
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// SetAgainst makes these profiles the new side of a difference, and the base's the old.
func (s *Opened) SetAgainst(base *Opened) error {
	s.dropOldSide()
	base.dropOldSide()
	before, after := stacks.Attached(base.Report), stacks.Attached(s.Report)
	shared := func(old report.Evidence) bool {
		return slices.ContainsFunc(after, func(e report.Evidence) bool {
			return stacks.KindOf(e) == stacks.KindOf(old) && (e.ProfileFacts == nil) == (old.ProfileFacts == nil)
		})
	}
	if !slices.ContainsFunc(before, shared) {
		return problem.New("-base has %s, and what it is set against has %s", kindsOf(before), kindsOf(after)).
			Advise("A difference takes two profiles of one kind.")
	}
	for i, e := range s.Evidence {
		if stacks.KindOf(e) != "" {
			s.Evidence[i].Side = "new"
		}
	}
	for _, e := range before {
		e.Side = "old"
		if e.ProfileFacts != nil {
			name := "base-" + e.File
			s.Files[name], s.Decoded[name], e.File = base.Files[e.File], base.Decoded[e.File], name
		}
		s.Evidence = append(s.Evidence, e)
	}
	shareOwnPackages(s.Evidence)
	s.keepOldSources(base.Sources)
	s.Path = "" // the stored page has no difference
	return nil
}

// shareOwnPackages makes a package that a change added or removed the user's on both sides.
func shareOwnPackages(evidence []report.Evidence) {
	profiles := slices.DeleteFunc(slices.Clone(evidence), func(e report.Evidence) bool { return e.ProfileFacts == nil })
	var own []string
	for _, e := range profiles {
		own = append(own, e.Own...)
	}
	slices.Sort(own)
	own = slices.Compact(own)
	for _, e := range profiles {
		e.Own = own
	}
}

// dropOldSide leaves a run that compared two sides with only the profiles and source of its new one.
func (s *Opened) dropOldSide() {
	if slices.ContainsFunc(stacks.Attached(s.Report), func(e report.Evidence) bool { return e.Side == "new" }) {
		s.Evidence = slices.DeleteFunc(s.Evidence, func(e report.Evidence) bool { return e.ProfileFacts != nil && e.Side != "new" })
	}
	maps.DeleteFunc(s.Sources, func(key, _ string) bool { return strings.HasPrefix(key, "old:") })
}

// keepOldSources stores the base's text of each file where it differs, as stacks.SourceKey reads it.
func (s *Opened) keepOldSources(base map[string]string) {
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
		kind := string(stacks.KindOf(e)) + " profile"
		if e.ProfileFacts == nil {
			kind = strings.Replace(e.Kind, "goroutines", "goroutine dump", 1)
		}
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) == 0 {
		return "no profile"
	}
	return "a " + strings.Join(kinds, " and a ")
}
