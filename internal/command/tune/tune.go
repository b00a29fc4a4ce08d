// Package tune is the tune command. It hands package loop, which is the policy,
// a proposer, gates and a referee that work on the user's real code, and reports what comes of it.
package tune

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/command/tune/loop"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/measure/verdict"
	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/propose"
	"github.com/pitstop/pitstop/internal/propose/knobs"
	"github.com/pitstop/pitstop/internal/propose/outside"
	"github.com/pitstop/pitstop/internal/prove"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/catalog"
	"github.com/pitstop/pitstop/internal/workload/program"
	"github.com/pitstop/pitstop/internal/workload/service"
)

// Options are tune's arguments and flags.
type Options struct {
	Patterns  []string
	Profiles  []string // saved files that choose what is hot
	Proposer  *string  // a line for the shell, if one was given
	Bench     string
	Program   *program.Spec
	Service   *service.Options
	Goal      string // a unit
	Rules     string // as -rules takes it
	TestFlags []string
	Threshold float64
	Risky     bool
	Allow     []string // gates
	Write     bool
	Knobs     bool
	MaxMemory int64 // bytes; 0 for the default
}

// A session is one run of the command. It is the loop's Proposer, Gates and Referee.
type session struct {
	*job.Job
	Options
	selection rules.Selection
	budget    *budget.Budget
	original  binaries.Side // the user's code as it is
	workloads *catalog.Catalog
	// unseen hands out the workloads that are still to be profiled.
	unseen *workload.Queue
	watch  *watch
	prover *prove.Prover

	// invalid says, of each workload that was checked, why nothing may be kept on its word; "" for a sound one.
	invalid map[workload.Workload]string
	// latest is the latest round's profile, and proposals what came of it.
	latest    propose.Profile
	proposals []propose.Proposal
	// profiles holds each workload's latest profile.
	profiles map[workload.Workload]profileOf
	// missed holds the workloads that were seen not to run some code.
	missed map[spot]map[workload.Workload]bool
	// relisted holds the variants that have an outside change, by their trials.
	relisted map[string]variant.Variant

	production *production      // nil without saved profiles
	proposer   *outside.Command // nil without -proposer
}

// Run fills in the job's report. On an error or an interrupt, it holds what was proven by then.
func Run(ctx context.Context, j *job.Job, opts Options) error {
	j.Report.Options = &report.Options{Goal: opts.Goal, Rules: opts.Rules, TestFlags: strings.Join(opts.TestFlags, " "), Risky: opts.Risky, Threshold: opts.Threshold}
	j.Report.Options.Allow = opts.Allow
	s, err := open(ctx, j, opts)
	if err != nil {
		return err
	}
	if s.unseen.Empty() {
		s.publishNoneReaches()
		return nil
	}
	config := loop.Config{
		Budget: s.budget, Proposer: s, Gates: s, Referee: s, TrySettings: s.trySettings, Progress: j.Progress,
		Goal: opts.Goal, Threshold: opts.Threshold, Risky: opts.Risky, Allow: opts.Allow,
	}
	if s.proposer != nil {
		config.Outside = s
	}
	result, err := loop.Run(ctx, config)
	if err = cmp.Or(err, s.watch.check()); err == nil {
		s.publishConfirmation(ctx, result)
	}
	s.publish(result, err)
	if err == nil {
		j.Report.Verdict = verdict.Word(j.Report)
	}
	if err != nil || !opts.Write || j.Report.Patch == "" {
		return err
	}
	written, err := patch.Write(j.Project.Root, result.Originals, result.Kept.Files)
	if err != nil {
		return err
	}
	j.Report.Options.Written = true
	j.Report.Summary += " Wrote " + report.Some(written) + "."
	return nil
}

// open does the first build, and starts the budget.
func open(ctx context.Context, j *job.Job, opts Options) (*session, error) {
	s := &session{
		Job: j, Options: opts, invalid: map[workload.Workload]string{},
		profiles: map[workload.Workload]profileOf{}, missed: map[spot]map[workload.Workload]bool{}, relisted: map[string]variant.Variant{},
	}
	var err error
	if s.selection, err = rules.Select(opts.Rules, knobs.IDs...); err != nil {
		return nil, err
	}
	p, err := j.OpenReadable(ctx, opts.Patterns)
	if err != nil {
		return nil, err
	}
	s.original, s.watch = j.Binaries.Side(variant.Of(p)), watchSource(p)
	if opts.Proposer != nil {
		if s.proposer, err = outside.Open(ctx, p, *opts.Proposer); err != nil {
			return nil, err
		}
	}
	if len(opts.Profiles) > 0 {
		if err := s.readProduction(ctx, opts.Profiles); err != nil {
			return nil, err
		}
	}
	err = s.openWorkloads(ctx)
	s.budget = j.StartBudget()
	// With saved profiles and no workload at all, there is still something to say: which tests to write.
	if s.production != nil && (err == nil || errors.Is(err, workload.ErrNone)) {
		var chosen []workload.Workload
		chosen, err = s.chooseWorkloads(ctx)
		s.unseen = workload.QueueOf(chosen)
	}
	return s, err
}

func (s *session) openWorkloads(ctx context.Context) error {
	request := catalog.Request{Settings: s.Settings(), Bench: s.Bench, Program: s.Program, Service: s.Service}
	// A line that is hot in production may be run by a test and by no benchmark.
	if s.production != nil && s.Bench == "." {
		request.Calls = catalog.CallsToo
	}
	workloads, err := catalog.Open(ctx, s.original.Variant, request)
	if err != nil {
		return err
	}
	s.workloads, s.unseen = workloads, workloads.Queue
	s.prover = prove.New(s.Progress, s.original.Variant, prove.Options{TestFlags: s.TestFlags, Workloads: s.workloads.Listed, Binaries: s.Binaries, OtherBuilds: true})
	// With a cold cache, each of the two compiles the standard library.
	s.Progress.Step("building")
	for _, builder := range []workload.Builder{s.original, record.New(s.original, nil)} {
		if err := s.workloads.BuildFirst(ctx, builder); err != nil {
			return err
		}
	}
	return nil
}

// Check implements loop.Gates.
func (s *session) Check(ctx context.Context, c loop.Change) ([]report.Gate, error) {
	for _, t := range c.Trials {
		s.prover.AddRuleCode(t.RuleCode...)
	}
	side, err := s.side(ctx, c)
	if err != nil {
		return nil, err
	}
	gates, err := s.prover.Run(ctx, side.Variant, c.Files.Paths())
	return gates, cmp.Or(s.watch.check(), err)
}

// Builds implements loop.Gates.
func (s *session) Builds(ctx context.Context, c loop.Change, w workload.Workload) bool {
	return binaries.Compiles(ctx, s.overlaid(c), "-deps", "-test", w.Info().Target.Pkg) == nil
}

// Compare implements loop.Referee.
func (s *session) Compare(ctx context.Context, old, new loop.Change, workloads []workload.Workload, opts measure.Options) (*measure.Referee, error) {
	var sides measure.Sides
	for i, c := range []loop.Change{old, new} {
		side, err := s.side(ctx, c)
		if err != nil {
			return nil, err
		}
		sides[i] = side
	}
	var samplers []measure.Sampler
	for _, w := range workloads {
		samplers = append(samplers, &measure.Runner{Workload: w, Sides: sides})
	}
	return measure.NewReferee(samplers, opts), nil
}

// trySettings tries the knobs that the command line asks for, on the workloads of the first round.
func (s *session) trySettings(ctx context.Context, limit time.Duration) ([]report.Trial, error) {
	opts := knobs.Options{
		Original: s.original, Threshold: s.Threshold, MaxMemory: s.MaxMemory, ProcsAreSet: len(s.CPUs) > 0,
		Budget: budget.Start(limit, time.Now), Progress: s.Progress,
	}
	for _, id := range knobs.IDs {
		if s.Knobs && s.selection.Allows(id) || s.selection.Names(id) {
			opts.Rules = append(opts.Rules, id)
		}
	}
	opts.Runs = slices.DeleteFunc(slices.Clone(s.latest.Runs), func(run *record.Run) bool { return s.invalid[run.Workload] != "" })
	if len(opts.Rules) == 0 || len(opts.Runs) == 0 {
		return nil, nil
	}
	meter, err := workload.NewMeter(ctx, s.Project.Go)
	if err != nil {
		return nil, err
	}
	opts.NewSampler = func(r *measure.Runner) measure.Sampler {
		r.Meter = meter
		return r
	}
	found, err := knobs.Try(ctx, opts)
	trials := found.Trials
	found.Trials = nil // the loop gives them their ids
	s.Report.Merge(found)
	return trials, err
}
