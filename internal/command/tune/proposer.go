package tune

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/command/tune/loop"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/finding/benchcheck"
	"github.com/pitstop/pitstop/internal/propose"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// longestSurvey keeps the first findings from waiting on a large suite.
	longestSurvey = 30 * time.Second
	// longestProfile is the most that one benchmark is profiled for at a time.
	longestProfile = time.Second
)

// A profileOf is a workload's profile, and the fixes that the code had then.
type profileOf struct {
	*record.Run
	trials []*loop.Trial
}

// Propose implements loop.Proposer.
func (s *session) Propose(ctx context.Context, round int, base loop.Change, focus []workload.Workload) (loop.Survey, error) {
	if err := s.watch.check(); err != nil {
		return loop.Survey{}, err
	}
	isFresh := len(focus) == 0
	runs, err := s.profile(ctx, round, base, focus)
	if err != nil {
		return loop.Survey{}, err
	}
	if len(runs) == 0 {
		return loop.Survey{MoreUnseen: !s.unseen.Empty()}, nil
	}
	if err := s.examine(ctx, round, base, runs); err != nil {
		return loop.Survey{}, err
	}
	if isFresh {
		s.announce(round)
	}
	// The workloads are checked only now, so that the first findings do not wait for that.
	survey := loop.Survey{MoreUnseen: !s.unseen.Empty()}
	var profiled []workload.Workload
	for _, run := range runs {
		profiled = append(profiled, run.Workload)
	}
	if err := s.checkWorkloads(ctx, profiled); err != nil {
		return survey, err
	}
	for _, run := range runs {
		if s.invalid[run.Workload] == "" {
			survey.OpTimes = append(survey.OpTimes, loop.OpTime{Workload: run.Workload, Time: run.OpTime()})
		}
	}
	proposals, err := propose.FromRules(s.latest, s.selection)
	for i := range proposals {
		f := &proposals[i].Finding
		proposals[i].Reported = s.knownFinding(*f) != nil
		if !isFresh {
			f.Details = append(slices.Clip(f.Details), "measured after the fixes of "+loop.Named(base.Trials))
		}
	}
	s.proposals, survey.Proposals = proposals, proposals
	return survey, err
}

// examine looks for causes in profiles of base, and makes them the latest.
func (s *session) examine(ctx context.Context, round int, base loop.Change, runs []*record.Run) error {
	s.Progress.Step("looking for causes")
	side, err := s.side(ctx, base)
	if err != nil {
		return err
	}
	s.latest = propose.Profile{Round: round, Variant: side.Variant, Runs: runs, Unit: s.profiledUnit(), Invalid: s.invalid}
	if s.production != nil {
		s.latest.Result = s.findHot(ctx, side.Variant, runs)
	} else {
		s.latest.Result = finding.Run(ctx, side.Variant, record.Recordings(runs), s.findingOptions())
	}
	// With no rules, "nothing to change" would not be true.
	return cmp.Or(ctx.Err(), s.latest.Result.RulesErr)
}

// findingOptions look for every cause, since -rules chooses only among the fixes.
func (s *session) findingOptions() finding.Options {
	opts := finding.Options{Rules: rules.All}
	if unit := s.profiledUnit(); unit != report.UnitTime {
		opts.Goal = unit
	}
	return opts
}

// profile records the workloads in focus, or else as many unseen ones as a survey has time for.
func (s *session) profile(ctx context.Context, round int, base loop.Change, focus []workload.Workload) ([]*record.Run, error) {
	side, err := s.side(ctx, base)
	if err != nil {
		return nil, err
	}
	recorder := record.New(side, s.Progress)
	defer recorder.Close()
	queue := s.unseen
	plan := record.Plan{Time: min(s.Budget/5, longestSurvey), Longest: longestProfile, Limit: max(s.Budget/2, 5*time.Second)}
	if len(base.Trials) > 0 {
		plan.Lister = s.original // so that a workload which a fix breaks is not just left out
	}
	if len(focus) > 0 {
		queue, plan.Longest = workload.QueueOf(focus), longestProfile/2 // it only has to find what to try next
	}
	runs, err := recorder.ProfileAll(ctx, queue, plan)
	s.Warn(recorder.Warnings...)
	if round > 1 {
		err = s.leaveOutIfBroken(err)
	}
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		s.profiles[run.Workload] = profileOf{run, base.Trials}
		if run.Stopped {
			s.invalid[run.Workload] = "was still running after " + budget.Format(run.Result.Wall.Round(time.Second)) + ", and a trial needs many whole runs"
		}
	}
	if round > 1 {
		return runs, nil
	}
	if len(runs) == 0 {
		// A fault in a benchmark may be why it fails.
		return nil, cmp.Or(s.checkWorkloads(ctx, s.workloads.Listed()), s.workloads.NoneLeft(ctx))
	}
	return runs, s.checkGoal()
}

// leaveOutIfBroken turns a package that does not build into a warning, so that it does not cost the fixes found in the others.
func (s *session) leaveOutIfBroken(err error) error {
	broken, ok := errors.AsType[*binaries.BuildError](err)
	if !ok {
		return err
	}
	s.Report.Warn("%s is left out: it does not build: %s.", broken.Pkg, broken.First())
	return nil
}

// validOf returns the workloads on whose word a fix may be kept.
func (s *session) validOf(ctx context.Context, workloads []workload.Workload) ([]workload.Workload, error) {
	err := s.checkWorkloads(ctx, workloads)
	return slices.DeleteFunc(workloads, func(w workload.Workload) bool { return s.invalid[w] != "" }), err
}

// checkWorkloads notes which of the workloads are invalid, unless that is known.
func (s *session) checkWorkloads(ctx context.Context, workloads []workload.Workload) error {
	workloads = slices.DeleteFunc(slices.Clone(workloads), func(w workload.Workload) bool {
		_, known := s.invalid[w]
		return known
	})
	faults, err := benchcheck.Check(ctx, workloads, benchcheck.Options{
		Variant: s.original.Variant, Builder: s.original, Progress: s.Progress, Limit: s.Budget / 5, HarmlessLimit: s.Budget / 50,
	})
	if err != nil {
		return err
	}
	s.Warn(faults.AsWarnings()...)
	for _, w := range workloads {
		s.invalid[w] = ""
		if fault, invalid := faults.Invalid(w.Info()); invalid {
			s.invalid[w] = "is invalid (" + fault.Cause + ")"
		}
	}
	return nil
}

func (s *session) checkGoal() error {
	var units []string
	for _, w := range s.workloads.Listed() {
		units = append(units, w.Info().Units...)
	}
	// A workload that is still unseen may have a unit of its own.
	if slices.Contains(units, s.Goal) || !s.unseen.Empty() {
		return nil
	}
	slices.Sort(units)
	return problem.New("-goal is %s, and no %s reports that unit", s.Goal, s.workloads.Noun()).Advise("Give one of %s.", strings.Join(slices.Compact(units), ", "))
}

// profiledUnit is the unit of a profile that bears most on the goal.
func (s *session) profiledUnit() string {
	switch s.Goal {
	case report.UnitBytes, report.UnitPeakMemory:
		return report.UnitBytes
	case report.UnitAllocs:
		return report.UnitAllocs
	}
	return report.UnitTime
}
