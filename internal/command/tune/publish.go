package tune

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/report"
)

// publish puts the trials and the patch in the report. stopped is what ended the run early, if anything did.
func (s *session) publish(stopped error) {
	r := s.Report
	for _, t := range s.trials {
		if t.Outcome == report.Kept && t.Setting == "" && !slices.Contains(s.kept[:s.proven], t) {
			t.settle(report.Undecided, "%s, but the run ended before the gates", t.Reason)
		}
	}
	s.kept = s.kept[:s.proven]
	set := &patch.Set{Original: patch.Files{}}
	for _, t := range s.trials {
		r.Trials = append(r.Trials, t.Trial)
		if t.Setting != "" {
			continue
		}
		f := s.knownFinding(t.finding)
		if t.Won() {
			f, set.Steps = s.addFinding(t.finding), append(set.Steps, t.step)
			for name := range t.step.Base {
				set.Original[name] = s.originals[name]
			}
		}
		if f != nil {
			f.Trials = append(f.Trials, t.ID)
		}
	}
	// They have passed the gates together, so they compose.
	set.Patched, _ = s.compose(s.kept)
	set.Diff = patch.Diff(set.Original, set.Patched)
	r.Patch = set.Diff
	for name, text := range s.originals {
		if _, named := r.Sources[name]; named || set.Original[name] != nil {
			r.Sources[name] = string(text)
		}
	}
	for name, text := range set.Patched {
		r.Sources["new:"+name] = string(text)
	}
	if len(set.Steps) > 0 {
		r.Files[patch.FileName] = set.Encode()
	}
	if len(s.kept) > 0 {
		r.Gates = s.kept[0].Gates
		if stopped != nil {
			r.Warn("Each kept fix won its trial and passed the gates, but the patch as a whole was not measured again.")
		}
	}
	if len(r.Hotspots)+len(r.Trials) > 0 || stopped == nil {
		r.Summary = summary(r, s.Goal)
	}
}

func summary(r *report.Report, goal string) string {
	counts := map[report.Outcome]int{}
	var settings []string
	for _, t := range r.Trials {
		if t.Setting == "" {
			counts[t.Outcome]++
		} else if t.Outcome == report.Kept {
			settings = append(settings, t.Setting)
		}
	}
	tried := counts[report.NoGain] + counts[report.Slower] + counts[report.Undecided] + counts[report.Rejected]
	var sentences []string
	switch {
	case counts[report.Kept] > 0:
		sentences = append(sentences, "Kept "+report.Plural(counts[report.Kept], "fix")+gains(r.Comparisons, goal)+".")
	case counts[report.Withheld] > 0:
		sentences = append(sentences, "The patch is empty.")
	case tried > 0:
		sentences = append(sentences, fmt.Sprintf("Nothing to change: %s tried, and none was proven both the same and better. The patch is empty.", report.Were(tried, "fix")))
	case counts[report.Untried] > 0:
		sentences = append(sentences, "No fix could be tried, so the patch is empty.")
	case len(r.Findings) > 0 && r.Options != nil && r.Options.Rules != "":
		sentences = append(sentences, "No rule that -rules chose has an edit for what was found, so the patch is empty.")
	case len(r.Findings) > 0:
		sentences = append(sentences, "No edit could be made for what was found, so the patch is empty. Follow a remedy, then check it with pitstop compare -prove.")
	default:
		sentences = append(sentences, "Nothing to change: no hot line has a cause that pitstop knows. The patch is empty.")
	}
	if n := counts[report.Withheld]; n > 0 {
		sentences = append(sentences, report.Were(n, "fix")+" held back for review; -risky lets such fixes in.")
	}
	if len(settings) > 0 {
		sentences = append(sentences, "Settings that help: "+strings.Join(settings, "; ")+".")
	}
	return strings.Join(sentences, " ")
}

// gains words the rows that are better, the largest first.
func gains(rows []report.Comparison, goal string) string {
	better := slices.DeleteFunc(slices.Clone(rows), func(c report.Comparison) bool { return c.Unit != goal || c.Verdict != report.Better || c.Ratio == nil })
	if len(better) == 0 {
		return ""
	}
	slices.SortStableFunc(better, func(a, b report.Comparison) int { return int(1e6 * (*a.Ratio - *b.Ratio)) })
	const few = 3
	var parts []string
	for _, c := range better[:min(len(better), few)] {
		parts = append(parts, describe(c))
	}
	if len(better) > few {
		parts = append(parts, fmt.Sprintf("and %d more improved", len(better)-few))
	}
	return ": " + strings.Join(parts, ", ")
}
