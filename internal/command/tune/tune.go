// Package tune is the loop: profile, try the fixes of what is hot, put the
// winners through the gates, profile again, and confirm the whole patch on
// fresh samples. docs/tune.md gives the order and its reasons.
package tune

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/finding/benchcheck"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/propose/knobs"
	"github.com/pitstop/pitstop/internal/prove"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

// Options are tune's arguments and flags.
type Options struct {
	Patterns  []string
	Bench     string
	Program   *workload.ProgramSpec
	Goal      string // a unit
	Rules     string // as -rules takes it
	TestFlags []string
	Threshold float64
	Risky     bool
	Write     bool
	Knobs     bool
	MaxMemory int64 // bytes; 0 for the default
}

// A session is one run of the command.
type session struct {
	*job.Job
	Options
	selection rules.Selection
	deadline  time.Time

	// original is the user's tree, and originals the text of each file that a trial edits.
	original  *measure.Side
	originals patch.Files
	watch     *watch
	prover    *prove.Prover

	suite      *workload.Suite // nil for a program
	yardsticks []*yardstick
	// unseen holds those that were not profiled yet.
	unseen  []*yardstick
	reaches map[function]reach

	trials []*trial
	// kept holds the winners that are in the patch. The first proven of them have passed the gates together.
	kept   []*trial
	proven int
	// gated is when the gates last ended, and gateTime how long they took.
	gated    time.Time
	gateTime time.Duration
	// trialTime is about how long a trial takes, of late.
	trialTime time.Duration
}

// Run fills in the job's report. On an error or an interrupt, it holds what was proven by then.
func Run(ctx context.Context, j *job.Job, opts Options) error {
	j.Report.Options = &report.Options{Goal: opts.Goal, Rules: opts.Rules, TestFlags: strings.Join(opts.TestFlags, " "), Risky: opts.Risky, Threshold: opts.Threshold}
	s := &session{Job: j, Options: opts, originals: patch.Files{}, reaches: map[function]reach{}}
	var err error
	if s.selection, err = rules.Select(opts.Rules, knobs.IDs...); err != nil {
		return err
	}
	if err := s.open(ctx); err != nil {
		return err
	}
	if err = s.improve(ctx); err == nil {
		err = s.confirm(ctx)
	}
	s.publish(err)
	if err != nil || !s.Write || s.Report.Patch == "" {
		return err
	}
	return s.write()
}

// open builds the workloads, and starts the budget.
func (s *session) open(ctx context.Context) error {
	p, err := s.OpenReadable(ctx, s.Patterns)
	if err != nil {
		return err
	}
	s.original, s.watch = measure.NewSide(variant.Of(p)), watchSource(p)
	opts := prove.Options{TestFlags: s.TestFlags}
	if s.Program != nil {
		opts.Program, err = s.openProgram(ctx)
	} else {
		opts.Benchmarks, err = s.openBenchmarks(ctx)
	}
	s.prover, s.unseen = prove.New(s.Progress, s.original.Variant, opts), spread(s.yardsticks)
	return err
}

func (s *session) openBenchmarks(ctx context.Context) ([]workload.Benchmark, error) {
	suite, err := workload.DiscoverSoon(ctx, s.Job, s.original.Variant, s.Bench)
	if err != nil {
		return nil, err
	}
	s.deadline = time.Now().Add(s.Budget - suite.Spent)
	s.suite = suite
	for _, bm := range suite.Benchmarks {
		s.yardsticks = append(s.yardsticks, &yardstick{Benchmark: bm})
	}
	return suite.Benchmarks, nil
}

// checkBenchmarks marks the invalid ones. It waits until the first findings are out.
func (s *session) checkBenchmarks(ctx context.Context) error {
	if s.suite == nil {
		return nil
	}
	faults, err := benchcheck.Check(ctx, s.Job, s.original.Variant, s.suite)
	if err != nil {
		return err
	}
	faults.Warn(s.Report)
	for _, y := range s.yardsticks {
		if fault, invalid := faults.Invalid(y.Benchmark); invalid {
			y.unfit = "is invalid (" + fault.Cause + ")"
		}
	}
	s.unseen = spread(s.unseen)
	return nil
}

func (s *session) openProgram(ctx context.Context) (*workload.Program, error) {
	if s.Goal != report.UnitTime && s.Goal != report.UnitCPU && s.Goal != report.UnitPeakMemory {
		return nil, problem.New("-goal is %s, and a program is measured in %s, %s and %s", s.Goal, report.UnitTime, report.UnitCPU, report.UnitPeakMemory).
			Advise("For a program's memory, give -goal %s.", report.UnitPeakMemory)
	}
	program, err := workload.OpenProgram(ctx, s.Job, s.Project, s.Program)
	if err != nil {
		return nil, err
	}
	s.Progress.Step("building %s", program.Main.ImportPath)
	if _, err := s.original.Program(ctx, program.Main); err != nil {
		return nil, err
	}
	s.deadline = time.Now().Add(s.Budget)
	for _, procs := range s.ProcsList() {
		s.yardsticks = append(s.yardsticks, &yardstick{program: program, Benchmark: workload.Benchmark{Pkg: program.Main, Name: program.Name(), Procs: procs}})
	}
	return program, nil
}

// left is what remains of the budget.
func (s *session) left() time.Duration { return time.Until(s.deadline) }

// leftForTrials is what remains once time is set aside for the last gates and the confirmation.
func (s *session) leftForTrials() time.Duration {
	if len(s.kept) == 0 {
		return s.left() - s.Budget/8
	}
	return s.left() - max(s.Budget/4, min(s.gateTime*3/2, s.Budget/2))
}

// improve runs rounds until one finds nothing more to try, or the time for trials is spent.
func (s *session) improve(ctx context.Context) error {
	var focus []*yardstick
	for number := 1; number == 1 || s.leftForTrials() > 0 && len(focus)+len(s.unseen) > 0; number++ {
		r, err := s.survey(ctx, number, focus)
		if err == nil && number == 1 {
			err = s.tryKnobs(ctx, r)
		}
		if err == nil {
			focus, err = r.play(ctx)
		}
		if r != nil && r.base != s.original {
			r.base.Release()
		}
		// Gates are dear, so rounds share them where they would take most of the time.
		if err == nil && time.Since(s.gated) > 4*s.gateTime {
			err = s.proveKept(ctx)
		}
		if err != nil {
			return err
		}
	}
	s.warnOfUnseen()
	return s.proveKept(ctx)
}

func (s *session) warnOfUnseen() {
	var names []string
	for _, y := range s.unseen {
		names = append(names, y.Name)
	}
	if len(names) > 0 {
		s.Report.Warn("The budget is spent, so %s not profiled: %s. Raise -budget, or choose with -bench.", report.Were(len(names), "benchmark"), report.Some(names))
	}
}

func (s *session) tryKnobs(ctx context.Context, r *round) error {
	opts := knobs.Options{Original: s.original, Threshold: s.Threshold, MaxMemory: s.MaxMemory, Time: s.left()}
	for _, id := range knobs.IDs {
		if s.Knobs && s.selection.Allows(id) || s.selection.Names(id) {
			opts.Rules = append(opts.Rules, id)
		}
	}
	for _, y := range r.profiled {
		if y.unfit == "" {
			opts.Workloads = append(opts.Workloads, knobs.Workload{Benchmark: y.Benchmark, Program: y.program, Recording: y.recording})
		}
	}
	if len(opts.Rules) == 0 || len(opts.Workloads) == 0 {
		return nil
	}
	if len(r.candidates) > 0 {
		opts.Time /= 2
	}
	trials, err := knobs.Try(ctx, s.Job, opts)
	for _, t := range trials {
		s.number(&trial{Trial: t})
	}
	return err
}

func (s *session) write() error {
	files, err := s.compose(s.kept)
	if err != nil {
		return err
	}
	written, err := patch.Write(s.Project.Root, s.originals, files)
	if err != nil {
		return err
	}
	s.Report.Options.Written = true
	s.Report.Summary += " Wrote " + report.Some(written) + "."
	return nil
}

// isFailure reports whether err is the fault of a workload, which is then left out.
func isFailure(err error) bool {
	_, ok := errors.AsType[*workload.Failure](err)
	return ok
}
