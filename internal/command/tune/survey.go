package tune

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// longestSurvey keeps the first findings from waiting on a large suite.
	longestSurvey = 30 * time.Second
	// How long one benchmark is profiled for.
	shortestProfile = 250 * time.Millisecond
	longestProfile  = time.Second
	// fewSamples are too few to tell a fix's share from noise.
	fewSamples = 80
)

// survey starts a round: it profiles the code with the fixes so far, and finds
// what to try. With no focus, it takes the next yardsticks that are still unseen.
func (s *session) survey(ctx context.Context, number int, focus []*yardstick) (*round, error) {
	r := &round{session: s, index: number, base: s.original, fresh: len(focus) == 0, applied: slices.Clone(s.kept)}
	if len(s.kept) > 0 {
		var err error
		if r.base, err = s.sideWith(s.kept); err != nil {
			return nil, err
		}
	}
	if r.fresh {
		focus = s.unseen
	}
	rest, err := r.profile(ctx, focus)
	if r.fresh {
		s.unseen = rest
	}
	if err != nil {
		return r, err
	}
	var recordings []*profile.Recording
	for _, y := range r.profiled {
		recordings = append(recordings, y.recording)
	}
	if number == 1 {
		if err := s.checkGoal(recordings); err != nil {
			return r, err
		}
	}
	s.Progress.Step("looking for causes")
	opts := finding.Options{Rules: rules.All}
	if unit := s.profiledUnit(); unit != report.UnitTime {
		opts.Goal = unit
	}
	r.result = finding.Run(ctx, r.base.Variant, recordings, opts)
	if ctx.Err() != nil {
		return r, ctx.Err()
	}
	if r.fresh {
		r.announce()
	}
	if number == 1 {
		if err := s.checkBenchmarks(ctx); err != nil {
			return r, err
		}
	}
	return r, r.findCandidates()
}

// profile records as many of the yardsticks as its time allows, and returns the rest.
func (r *round) profile(ctx context.Context, yardsticks []*yardstick) ([]*yardstick, error) {
	recorder := record.New(r.Job, r.base.Variant)
	defer recorder.Close()
	allowance := min(r.Budget/5, longestSurvey)
	for i, y := range yardsticks {
		if allowance <= 0 && len(r.profiled) > 0 {
			return yardsticks[i:], nil
		}
		started := time.Now()
		if err := y.build(ctx, recorder); err != nil {
			return yardsticks[i:], err
		}
		if r.index == 1 { // the first build is free
			r.deadline = r.deadline.Add(time.Since(started))
		}
		r.Progress.Step("profiling %s", y.Name)
		started = time.Now()
		// A benchmark runs for up to twice what it is given.
		share := allowance / time.Duration(2*(len(yardsticks)-i))
		d := min(max(share, shortestProfile), longestProfile)
		if !r.fresh {
			d = max(d/2, shortestProfile) // it only has to find what to try next
		}
		err := y.record(ctx, recorder, d, r.Budget)
		if err == nil && y.program == nil && y.recording.CPUSamples() < fewSamples && share >= 4*d {
			err = y.record(ctx, recorder, 3*d, r.Budget) // the machine is busy
		}
		allowance -= time.Since(started)
		switch {
		case err == nil:
			r.profiled, y.recordedWith = append(r.profiled, y), r.applied
		case !isFailure(err):
			return yardsticks[i:], err
		case r.base == r.original:
			r.leaveOut(y, err)
		}
	}
	if r.index == 1 && len(r.profiled) == 0 {
		if err := r.checkBenchmarks(ctx); err != nil { // a fault may be the reason
			return nil, err
		}
		return nil, problem.New("no workload could be profiled").Showing(strings.Join(r.Report.Warnings, "\n")).
			Advise("Nothing was measured, and your files are unchanged. Mend the workload first.")
	}
	return nil, nil
}

func (y *yardstick) build(ctx context.Context, recorder *record.Recorder) error {
	if y.program != nil {
		return recorder.BuildProgram(ctx, y.Pkg)
	}
	return recorder.BuildTests(ctx, y.Pkg)
}

// record profiles a benchmark for about d, or one run of the program, which must end within limit.
func (y *yardstick) record(ctx context.Context, recorder *record.Recorder, d, limit time.Duration) error {
	if y.program == nil {
		run, err := recorder.Benchmark(ctx, y.Benchmark, record.Cost, d)
		if err == nil {
			y.recording = &run.Recording
		}
		return err
	}
	run, err := recorder.Program(ctx, y.program, record.Cost, max(limit/2, 5*time.Second))
	switch {
	case err != nil:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case run.Stopped:
		y.unfit = "was still running after " + measure.Duration(run.Result.Wall.Round(time.Second)) + ", and a trial needs many whole runs"
	case !run.Result.OK() && run.Result.CPU < 50*time.Millisecond:
		return problem.New("%s ended with exit status %d before it did any work", y.Name, run.Result.ExitCode).Showing(run.Result.Output()).
			Advise("Nothing was measured, and your files are unchanged. Check the arguments after --.")
	}
	y.recording, y.PerOp = &run.Recording, run.Result.Wall
	return run.Repeat(ctx, 3*d) // a short run has too few samples
}

// leaveOut drops a yardstick that fails on the user's own code.
func (s *session) leaveOut(y *yardstick, failure error) {
	y.unfit = "fails when it runs for longer"
	s.Report.Warn("%s", workload.LeftOut(y.Name, failure))
}

func (s *session) checkGoal(recordings []*profile.Recording) error {
	measured := func(r *profile.Recording) bool { _, ok := r.PerOp[s.Goal]; return ok }
	if s.Program != nil || slices.ContainsFunc(recordings, measured) {
		return nil
	}
	return problem.New("-goal is %s, and no benchmark reports that unit", s.Goal).Advise("Give sec/op, B/op, allocs/op, or a unit of b.ReportMetric.")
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
