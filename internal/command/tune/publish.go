package tune

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/command/tune/loop"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/catalog"
)

// publish puts the trials and the patch in the report. stopped is what ended the run early, if anything did.
func (s *session) publish(result *loop.Result, stopped error) {
	r := s.Report
	s.Warn(result.Warnings...)
	if len(s.profiles) > 0 {
		s.Warn(s.workloads.AllWarnings()...)
		r.Calls = workload.CallsOf(s.workloads.Listed(), s.workloads.LeftOut)
	}
	if unseen := s.unseen.Waiting(); len(unseen) > 0 && stopped == nil {
		s.Warn(catalog.NotReached(s.workloads, unseen))
	}
	set := &patch.Set{Original: patch.Files{}, Patched: result.Kept.Files}
	for _, t := range result.Trials {
		r.Trials = append(r.Trials, t.Trial)
		if t.Setting != "" {
			continue
		}
		f := s.knownFinding(t.Finding)
		if t.Won() {
			set.Steps = append(set.Steps, t.Step)
			maps.Copy(set.Original, t.Originals)
		}
		if t.Won() && t.Rule != report.Proposed {
			f = s.addFinding(t.Finding)
		}
		if f != nil {
			f.Trials = append(f.Trials, t.ID)
		}
	}
	var start string
	if set.Diff, start = patch.DiffAt(s.Project.Root, set.Original, set.Patched); start != "." {
		r.Warn("The patch edits another of your modules, so its paths start at %s. pitstop apply works from here.", start)
	}
	r.Patch = set.Diff
	for name, text := range result.Originals {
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
	if kept := result.Kept.Trials; len(kept) > 0 {
		r.SetGates(kept[0].Gates, s.Allow)
		if stopped != nil {
			r.Warn("Each kept fix won its trial and passed the gates, but the patch as a whole was not measured again.")
		}
	}
	switch {
	case stopped == nil || len(result.Kept.Trials) > 0:
		r.Summary = summary(r, s.Goal)
	case len(r.Hotspots)+len(r.Trials) > 0:
		r.Summary = "The run ended before any fix was kept, so the patch is empty."
	}
}

// publishConfirmation reports the patch's fresh samples, and profiles of the patched code for the page's before and after.
func (s *session) publishConfirmation(ctx context.Context, result *loop.Result) {
	if result.Confirmation == nil {
		return
	}
	s.Report.Comparisons = result.Confirmation.Comparisons()
	s.Report.Evidence = append(s.Report.Evidence, result.Confirmation.Loads()...)
	maps.Copy(s.Report.Files, result.Confirmation.SampleFiles())
	if s.production != nil {
		s.publishEstimate(result)
	}
	side, err := s.side(ctx, result.Kept)
	if err != nil {
		return // the patch stands without the profiles
	}
	after := finding.Join(side.Variant, record.Recordings(s.profileAfter(ctx, result.Kept, side)), nil, finding.Options{}).Profiles("new")
	for i, before := range s.Report.Evidence {
		if slices.ContainsFunc(after.Evidence, func(e report.Evidence) bool { return e.Source == before.Source }) {
			s.Report.Evidence[i].Side = "old"
		}
	}
	s.Report.Merge(&report.Report{Evidence: after.Evidence, Files: after.Files})
}

// profileAfter returns profiles of a few of the workloads that the patch was kept on.
func (s *session) profileAfter(ctx context.Context, kept loop.Change, side binaries.Side) []*record.Run {
	const most = 3
	var runs []*record.Run
	var chosen, outdated []workload.Workload
	for _, t := range kept.Trials {
		if len(chosen) == most || slices.Contains(chosen, t.Workload) {
			continue
		}
		chosen = append(chosen, t.Workload)
		// The last round has usually profiled just this code.
		if latest := s.profiles[t.Workload]; slices.Equal(latest.trials, kept.Trials) {
			runs = append(runs, latest.Run)
		} else {
			outdated = append(outdated, t.Workload)
		}
	}
	if left := s.budget.Left(); left > 0 {
		// The patch stands without them, so an error only leaves them out.
		more, _ := record.New(side, s.Progress).ProfileAll(ctx, workload.QueueOf(outdated), record.Plan{Time: left, Longest: longestProfile / 2, Limit: left})
		runs = append(runs, more...)
	}
	return runs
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
	tried := counts[report.NoGain] + counts[report.Slower] + counts[report.Undecided] + counts[report.Rejected] + counts[report.NotProven]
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
	case r.Files[briefName(1)] != nil:
		sentences = append(sentences, "The proposer proposed nothing, so the patch is empty.")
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
	if n := counts[report.NotProven]; n > 0 {
		sentences = append(sentences, report.Were(n, "fix")+" faster, but not proven the same.")
	}
	if len(settings) > 0 {
		sentences = append(sentences, "Settings that help: "+strings.Join(settings, "; ")+".")
	}
	return strings.Join(sentences, " ")
}

// gains words the rows that are better, the largest first.
func gains(rows []report.Comparison, goal string) string {
	var better []report.Comparison
	for _, c := range rows {
		if c.Unit == goal && c.Verdict == report.Better && c.Ratio != nil {
			better = append(better, c)
		}
	}
	if len(better) == 0 {
		return ""
	}
	slices.SortStableFunc(better, func(a, b report.Comparison) int { return cmp.Compare(*a.Ratio, *b.Ratio) })
	const few = 3
	var parts []string
	for _, c := range better[:min(len(better), few)] {
		parts = append(parts, loop.Describe(c))
	}
	if len(better) > few {
		parts = append(parts, fmt.Sprintf("and %d more improved", len(better)-few))
	}
	return ": " + strings.Join(parts, ", ")
}
