package tune

import (
	"cmp"
	"context"
	"slices"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/tune/loop"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/finding/saved"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

// hotShare is the part of a saved profile from which a function with no finding counts as hot.
const hotShare = 0.05

// A production is the saved profiles that choose what is hot.
type production struct {
	saved *profile.Recording
	// hot is what they show of the user's own code.
	hot *finding.Result
	// runBy holds the workloads that run each hot line.
	runBy map[fileLine][]workload.Workload
}

type fileLine struct {
	file string
	line int
}

// readProduction reads the saved profiles, and reports what they show.
func (s *session) readProduction(ctx context.Context, files []string) error {
	recording, err := saved.Input{Dir: s.Dir, Stdin: s.Stdin, Progress: s.Progress}.Profiles(files)
	if err != nil {
		return err
	}
	s.Progress.Step("looking for causes in %s", recording.Name)
	aligned := finding.Realign(s.original.Variant, recording)
	hot := finding.Run(ctx, s.original.Variant, []*profile.Recording{aligned.Recording}, s.findingOptions())
	if err := cmp.Or(ctx.Err(), hot.RulesErr); err != nil {
		return err
	}
	hot.Hotspots = slices.DeleteFunc(hot.Hotspots, func(h report.Hotspot) bool { return s.Project.Package(h.Pkg) == nil })
	if len(hot.Hotspots) == 0 {
		return problem.New("%s has no cost in the code of %s", recording.Name, s.Project.Module).
			Advise("Run tune in the module that was profiled, or see whose code the profile shows.").Try("pitstop show -top %s", problem.Quote(files[0]))
	}
	found := hot.Report()
	for _, e := range found.Evidence {
		e.Stale = aligned.Moved // the stored file has the old lines
	}
	s.Report.Merge(found)
	s.Report.Production = &report.Production{Profile: recording.Name, Unit: hot.Hotspots[0].Unit, Unmatched: aligned.Unmatched}
	s.production = &production{saved: recording, hot: hot, runBy: map[fileLine][]workload.Workload{}}
	s.noteTop(0, 0)
	return nil
}

// hotLines returns the findings' lines, and the costliest line of each hot function that has none.
func (p *production) hotLines() (lines []report.LineCost) {
	for _, f := range p.hot.Findings {
		if f.Match != nil {
			lines = append(lines, report.LineCost{Place: f.Place, Cost: f.Cost})
		}
	}
	for _, h := range p.hot.Hotspots {
		hasFinding := slices.ContainsFunc(lines, func(l report.LineCost) bool { return l.Pkg == h.Pkg && l.Func == h.Func })
		if !hasFinding && h.ShareOrZero() >= hotShare && h.Line > 0 {
			lines = append(lines, report.LineCost{Place: h.Place, Cost: h.Cost})
		}
	}
	return lines
}

// chooseWorkloads returns those that run a hot line, and reports the hot lines that none runs.
func (s *session) chooseWorkloads(ctx context.Context) ([]workload.Workload, error) {
	lines := s.production.hotLines()
	spots := map[spot][]int{}
	for _, l := range lines {
		if offsets := statementAt(s.original.Variant, l.Place); offsets != nil {
			spots[lineSpot(l.Place)] = offsets
		}
	}
	var listed, chosen []workload.Workload
	if s.workloads != nil {
		if err := s.probe(ctx, s.original.Variant, spots); err != nil {
			return nil, err
		}
		listed = s.workloads.Listed()
	}
	for _, l := range lines {
		runBy := slices.DeleteFunc(slices.Clone(listed), func(w workload.Workload) bool { return !s.mayRun(w, lineSpot(l.Place)) })
		s.production.runBy[fileLine{l.File, l.Line}] = runBy
		for _, w := range runBy {
			if !slices.Contains(chosen, w) {
				chosen = append(chosen, w)
			}
		}
		if len(runBy) == 0 {
			s.noteUnreached(l)
		}
	}
	return chosen, nil
}

func (s *session) noteUnreached(l report.LineCost) {
	const leastShare = 0.03 // as for a finding
	p := s.Report.Production
	isKnown := slices.ContainsFunc(p.Unreached, func(u report.Unreached) bool { return u.Place == l.Place })
	if !isKnown && l.ShareOrZero() >= leastShare {
		p.Unreached = append(p.Unreached, report.Unreached{Place: l.Place, Share: l.ShareOrZero(), Test: testOutline(s.original.Variant, l.Place)})
	}
}

// findHot returns the findings in v that the saved profiles speak for, with their shares in the runs.
func (s *session) findHot(ctx context.Context, v variant.Variant, runs []*record.Run) *finding.Result {
	aligned := finding.Realign(v, s.production.saved).Recording
	result := finding.Run(ctx, v, append(record.Recordings(runs), aligned), s.findingOptions())
	var hot []finding.Finding
	for _, f := range result.Findings {
		var inSaved float64
		f.Shares = slices.DeleteFunc(slices.Clone(f.Shares), func(share finding.Share) bool {
			if share.Workload == aligned {
				inSaved = max(inSaved, share.Share)
			}
			return share.Workload == aligned
		})
		// A fix may leave a cost that the profile could not show, in a function that it shows to be hot.
		if inSaved == 0 && !s.production.isHot(f.Place) {
			continue
		}
		if len(f.Shares) == 0 {
			f.Shares = s.borrowedShares(f.Place, inSaved, runs)
		}
		hot = append(hot, f)
	}
	result.Findings = hot
	return result
}

func (p *production) isHot(at report.Place) bool {
	return slices.ContainsFunc(p.hot.Hotspots, func(h report.Hotspot) bool {
		return h.Pkg == at.Pkg && h.Func == at.Func && h.ShareOrZero() >= hotShare
	})
}

// borrowedShares gives a line that is too slight to show in the workloads its share
// in the saved profiles, so that its fix is still tried on those that run it.
func (s *session) borrowedShares(at report.Place, share float64, runs []*record.Run) (shares []finding.Share) {
	line, _ := s.latest.OriginalLine(at)
	for _, run := range runs {
		if slices.Contains(s.production.runBy[fileLine{at.File, line}], run.Workload) {
			shares = append(shares, finding.Share{Workload: &run.Recording, Unit: s.latest.Unit, Share: share, Samples: 1})
		}
	}
	return shares
}

func (s *session) publishNoneReaches() {
	r := s.Report
	r.Verdict = report.Inconclusive
	r.Summary = "No benchmark or recorded call runs what is hot in " + s.production.saved.Name + ", so no fix could be tried. Add a test that does."
	if s.workloads != nil {
		s.Warn(s.workloads.AllWarnings()...)
		r.Calls = workload.CallsOf(nil, s.workloads.LeftOut)
	}
}

func (s *session) publishEstimate(result *loop.Result) {
	p := s.Report.Production
	measured := map[string]string{report.UnitTotalCPU: report.UnitTime, report.UnitTotalBytes: report.UnitBytes, report.UnitTotalAllocs: report.UnitAllocs}[p.Unit]
	if measured == report.UnitTime && s.Goal == report.UnitCPU {
		measured = report.UnitCPU
	}
	gains := map[workload.Workload]float64{}
	for _, t := range result.Kept.Trials {
		info := t.Workload.Info()
		for _, row := range s.Report.Comparisons {
			isItsRow := row.Pkg == info.Target.Pkg && row.Name == info.RowName
			if isItsRow && row.Unit == measured && row.Ratio != nil {
				gains[t.Workload] = 1 - *row.Ratio
			}
		}
	}
	p.Share, p.EstimatedSaving = s.production.estimate(result.Kept.Trials, gains, p.Unit)
}

// estimate returns the share of the saved profiles at the lines that the kept fixes are for, and the part of it that they would save.
// A workload's gain over the share that those lines had in it tells how much of their cost went.
func (p *production) estimate(kept []*loop.Trial, gains map[workload.Workload]float64, unit string) (share, saving float64) {
	inWorkload := map[workload.Workload]float64{}
	for _, t := range kept {
		inWorkload[t.Workload] += t.Gains[t.Workload]
	}
	for _, f := range p.hot.Findings {
		i := slices.IndexFunc(kept, func(t *loop.Trial) bool { return t.Rule == f.Cause && t.File == f.File && t.Line == f.Line })
		if i < 0 || f.Unit != unit {
			continue
		}
		w := kept[i].Workload
		had := min(max(inWorkload[w], gains[w], 0.01), 1)
		removed := max(gains[w], 0) / had
		share, saving = share+f.ShareOrZero(), saving+f.ShareOrZero()*removed
	}
	// Findings of different rules may account for the same samples.
	if share > 1 {
		return 1, saving / share
	}
	return share, saving
}
