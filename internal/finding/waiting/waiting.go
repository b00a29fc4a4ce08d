// Package waiting finds what a CPU profile cannot show: time lost to the
// scheduler, to locks and to the collector, and what grows in a service.
// docs/waiting.md and docs/services.md give each threshold and its reason.
package waiting

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence/goroutines"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/trace"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rule"
)

// Evidence is what was recorded of one workload. Any part may be missing.
type Evidence struct {
	CPU, Heap, Block, Mutex *profile.Profile
	Trace                   *trace.Summary
	// PerOp is the untraced time of one operation: of a benchmark, of a whole program, or a request's CPU.
	PerOp time.Duration
	perOp map[string]float64 // by unit
	// Service is set for a program that was watched while it ran on.
	Service *Service
}

// Of returns the evidence in a workload's profiles.
func Of(rec *profile.Recording) Evidence {
	return Evidence{
		CPU: rec.Find(profile.CPU), Heap: rec.Find(profile.Heap), Block: rec.Find(profile.Block), Mutex: rec.Find(profile.Mutex),
		PerOp: time.Duration(rec.PerOp[report.UnitTime] * float64(time.Second)), perOp: rec.PerOp,
	}
}

// A Service is how a running program changed, and what was asked of it meanwhile.
type Service struct {
	Snapshots []Snapshot
	// Rested is taken after the load has stopped, when work in flight has drained.
	Rested *Snapshot
	// Requests counts the load's requests during the heap profile, and TracedRequests during the trace.
	Requests, TracedRequests int64
}

// A Snapshot is a program at one moment. Any part may be missing.
type Snapshot struct {
	At         time.Duration
	Requests   int64 // of the load, so far
	Goroutines *goroutines.Dump
	Heap       *profile.Profile
	Threads    int
}

// A study is the search of one workload's evidence.
type study struct {
	Evidence
	*finding.Locator
	job      *job.Job
	workload string
}

func newStudy(j *job.Job, workload string, e Evidence) *study {
	return &study{Evidence: e, Locator: finding.NewLocator(variant.Of(j.Project)), job: j, workload: workload}
}

// ReadTrace adds the trace in r to the report's evidence, and returns its summary for Add.
func ReadTrace(ctx context.Context, j *job.Job, source string, r io.Reader) (*trace.Summary, error) {
	summary, err := trace.Read(ctx, source, r, finding.NewLocator(variant.Of(j.Project)).Own)
	if err != nil {
		return nil, err
	}
	j.Report.Evidence = append(j.Report.Evidence, report.Evidence{Kind: "trace", Source: source, TraceFacts: summary.Facts})
	if summary.Warning != "" {
		j.Report.Warn("%s: %s.", source, summary.Warning)
	}
	return summary, nil
}

// Add adds the findings that the evidence supports to the job's report.
// The workload's findings from profiles should be there already.
func Add(ctx context.Context, j *job.Job, workload string, e Evidence) {
	s := newStudy(j, workload, e)
	s.findSmallWork()
	s.findLocks()
	s.findCollector()
	if s.Service == nil {
		s.findSerialWork(ctx)
		return
	}
	s.findTrips()
	s.findReadAll()
	s.findGrowth()
	s.findNoTimeout(ctx)
}

// finding starts a finding at a frame.
func (s *study) finding(r *rule.Rule, at profile.Frame, cost report.Cost, message string, details ...string) report.Finding {
	place, _ := s.Locate(&at)
	return report.Finding{Cause: r.ID, Place: place, Cost: cost, Message: message, Why: r.Why, Remedy: r.Remedy, Details: details}
}

func (s *study) cost(share float64, unit string, amount float64) report.Cost {
	share = min(1, share)
	return report.Cost{Share: &share, Unit: unit, Workload: s.workload, Amount: amount}
}

// cpuCost is a share of the workload's CPU.
func (s *study) cpuCost(share float64) report.Cost {
	switch {
	case s.PerOp > 0:
		return s.cost(share, report.UnitTime, share*s.PerOp.Seconds())
	case s.CPU == nil:
		return s.cost(share, report.UnitTotalCPU, 0)
	}
	seconds := share * time.Duration(s.CPU.Total(s.CPU.Column(profile.CPUTime))).Seconds()
	return s.cost(share, report.UnitTotalCPU, seconds)
}

// add reports a finding once for each cause and line, with the workload in which it costs most.
func (s *study) add(f report.Finding) {
	findings := &s.job.Report.Findings
	i := slices.IndexFunc(*findings, func(old report.Finding) bool {
		return old.Cause == f.Cause && old.File == f.File && old.Line == f.Line
	})
	if i < 0 {
		*findings = append(*findings, f)
		return
	}
	old := &(*findings)[i]
	if old.Workload != f.Workload && old.ShareOrZero() >= f.ShareOrZero() {
		return
	}
	if old.Column > 0 {
		// A rule has read the source here, so its words fit best.
		f.Func, f.Column, f.EndColumn, f.Why, f.Remedy, f.Trials = old.Func, old.Column, old.EndColumn, old.Why, old.Remedy, old.Trials
		if old.Workload == f.Workload {
			f.Cost, f.Others, f.MaxSpeedup, f.Details = old.Cost, old.Others, old.MaxSpeedup, append(f.Details, old.Details...)
		}
	}
	*old = f
}

// found reports whether the workload has a finding of the rule that passes a test.
func (s *study) found(r *rule.Rule, passes func(report.Finding) bool) bool {
	return slices.ContainsFunc(s.job.Report.Findings, func(f report.Finding) bool {
		return f.Cause == r.ID && f.Workload == s.workload && passes(f)
	})
}

func seconds(d time.Duration) string { return report.Quantity(d.Seconds(), "sec") }

func size[N int64 | float64](bytes N) string { return report.Quantity(float64(bytes), "B") }
