package show

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A pick is one sample type of one profile.
type pick struct {
	*stacks.Profile
	sampleType string
}

func (p pick) set() *stacks.Set { return p.Set(p.sampleType) }

// choose returns the profiles whose labels match, each in the sample type asked for or else its main ones.
func choose(r *report.Report, label, sampleType string) ([]pick, error) {
	profiles, errs := stacks.Open(r, stacks.Attached(r))
	if len(profiles) == 0 && len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	for _, err := range errs {
		r.Warn("Left out: %s.", problem.FirstLine(err))
	}
	if len(profiles) == 0 {
		return nil, noProfile(r)
	}
	matches := matcher(label)
	var picks []pick
	var offered []string
	for _, p := range profiles {
		offered = append(offered, p.Label()+": "+strings.Join(p.Types(), ", "))
		if !matches(p.Label()) || label == "" && slices.ContainsFunc(profiles, p.IsSideOf) {
			continue
		}
		for _, name := range p.Types() {
			if name == sampleType || sampleType == "" && slices.Contains(p.MainTypes(), name) {
				picks = append(picks, pick{p, name})
			}
		}
	}
	if len(picks) == 0 {
		return nil, problem.New("no profile has samples that fit -profile %q and -type %q", label, sampleType).
			Showing(strings.Join(offered, "\n")).Advise("Give -profile a part of one of these names, and -type one of the words after it.")
	}
	return picks, nil
}

func noProfile(r *report.Report) error {
	if slices.ContainsFunc(r.Evidence, func(e report.Evidence) bool { return e.ProfileFacts != nil && e.File != "" }) {
		return problem.New("the report's profiles are not beside it").Advise("Give the run's whole folder, or record again.")
	}
	return problem.New("there are no stacks here").
		Advise("-top, -list, -flame and -graph need a profile, a trace or a goroutine dump, or a run that recorded one. Leave them out to see what there is.")
}

// matcher takes a pattern both as text and as a regular expression, since "(*T).Run" is meant as text.
func matcher(pattern string) func(string) bool {
	re, err := regexp.Compile(pattern)
	return func(name string) bool { return strings.Contains(name, pattern) || err == nil && re.MatchString(name) }
}
