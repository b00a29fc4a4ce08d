// Package waiting finds what a CPU profile cannot show: time lost to the
// scheduler, to locks and to the collector, and what grows in a service.
// docs/traces.md and docs/services.md give each threshold and its reason.
package waiting

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/snapshot"
	"github.com/pitstop/pitstop/internal/evidence/trace"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// Recorded is what was recorded of one workload.
type Recorded struct {
	*profile.Recording
	// TraceFile is an execution trace that pitstop took, or "".
	TraceFile string
	// Series is set for a program that was watched while it ran on.
	Series *snapshot.Series
}

// A Result is what was found.
type Result struct {
	// Findings holds the new findings, and those of the earlier ones that they do not supersede.
	Findings []report.Finding
	// Evidence holds the facts of each trace and log.
	Evidence []report.Evidence
	Warnings []string
}

func (r *Result) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// Find looks for causes in a recording. The Project of v is nil where there is
// no source. earlier, which it does not change, should hold the findings from the profiles.
func Find(ctx context.Context, v variant.Variant, rec Recorded, earlier []report.Finding) Result {
	result := Result{Findings: slices.Clone(earlier)}
	e := evidenceOf(rec.Recording)
	e.Series = rec.Series
	if rec.TraceFile != "" {
		var err error
		e.Trace, err = result.readTraceFile(ctx, v, rec.Name, rec.TraceFile)
		if err != nil && ctx.Err() == nil {
			result.warn("Left out: %s.", problem.FirstLine(err))
		}
	}
	newSearch(v, rec.Name, e, &result).findAll(ctx)
	return result
}

func (r *Result) readTraceFile(ctx context.Context, v variant.Variant, workload, file string) (*trace.Summary, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	summary, err := r.readTrace(ctx, v, workload, f)
	if err == nil {
		summary.Facts.Recorded = true
	}
	return summary, err
}

func (r *Result) readTrace(ctx context.Context, v variant.Variant, source string, data io.Reader) (*trace.Summary, error) {
	locator := finding.NewLocator(v)
	summary, err := trace.Read(ctx, source, data, locator.Own)
	if err != nil {
		return nil, err
	}
	summary.Facts.Places = map[string]report.Place{}
	for name, frame := range summary.Own {
		if place, path := locator.Locate(&frame); path != "" {
			summary.Facts.Places[name] = place
		}
	}
	r.Evidence = append(r.Evidence, report.Evidence{Kind: "trace", Source: source, TraceFacts: summary.Facts})
	if summary.Warning != "" {
		r.warn("%s: %s.", source, summary.Warning)
	}
	return summary, nil
}

// evidence is all that is known of one workload. Any part may be missing.
type evidence struct {
	CPU, Heap, Block, Mutex *profile.Profile
	Trace                   *trace.Summary
	// PerOp is the untraced time of one operation: of a benchmark, of a whole program, or a request's CPU.
	PerOp  time.Duration
	perOp  map[string]float64 // by unit
	Series *snapshot.Series
}

func evidenceOf(rec *profile.Recording) evidence {
	return evidence{
		CPU: rec.Find(profile.CPU), Heap: rec.Find(profile.Heap), Block: rec.Find(profile.Block), Mutex: rec.Find(profile.Mutex),
		PerOp: time.Duration(rec.PerOp[report.UnitTime] * float64(time.Second)), perOp: rec.PerOp,
	}
}

// A search looks through one workload's evidence, and adds to a Result.
type search struct {
	evidence
	*finding.Locator
	*Result
	variant  variant.Variant
	workload string
}

func newSearch(v variant.Variant, workload string, e evidence, result *Result) *search {
	return &search{evidence: e, Locator: finding.NewLocator(v), Result: result, variant: v, workload: workload}
}

func (s *search) findAll(ctx context.Context) {
	s.findSmallWork()
	s.findLocks()
	s.findCollector()
	if s.Series == nil {
		s.findSerialWork(ctx)
		return
	}
	s.findTrips()
	s.findReadAll()
	s.findGrowth()
	s.findNoTimeout(ctx)
}

// finding starts a finding at a frame.
func (s *search) finding(r *rule.Rule, at profile.Frame, cost report.Cost, message string, details ...string) report.Finding {
	return report.Finding{Cause: r.ID, Place: s.placeOf(at), Cost: cost, Message: message, Why: r.Why, Remedy: r.Remedy, Details: details}
}

func (s *search) cost(share float64, unit string, amount float64) report.Cost {
	share = min(1, share)
	return report.Cost{Share: &share, Unit: unit, Workload: s.workload, Amount: amount}
}

// cpuCost is a share of the workload's CPU.
func (s *search) cpuCost(share float64) report.Cost {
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
func (s *search) add(f report.Finding) {
	i := slices.IndexFunc(s.Findings, func(old report.Finding) bool { return old.Cause == f.Cause && sameLine(old.Place, f.Place) })
	if i < 0 {
		s.Findings = append(s.Findings, f)
		return
	}
	old := &s.Findings[i]
	if old.Workload != f.Workload && old.ShareOrZero() >= f.ShareOrZero() {
		return
	}
	if old.Column > 0 {
		// A rule has read the source here, so its words fit best.
		f.Func, f.Column, f.EndColumn = old.Func, old.Column, old.EndColumn
		f.Why, f.Remedy, f.Trials = old.Why, old.Remedy, old.Trials
		if old.Workload == f.Workload {
			f.Cost, f.Others, f.MaxSpeedup = old.Cost, old.Others, old.MaxSpeedup
			f.Details = append(f.Details, old.Details...)
		}
	}
	*old = f
}

// found reports whether the workload has a finding of the rule that passes a test.
func (s *search) found(r *rule.Rule, passes func(report.Finding) bool) bool {
	return slices.ContainsFunc(s.Findings, func(f report.Finding) bool {
		return f.Cause == r.ID && f.Workload == s.workload && passes(f)
	})
}

func seconds(d time.Duration) string { return report.Quantity(d.Seconds(), "sec") }

func size[N int64 | float64](bytes N) string { return report.Quantity(float64(bytes), "B") }
