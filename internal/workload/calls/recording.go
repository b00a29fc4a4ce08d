package calls

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

// A recording is the workloads of one package, and what is in none of them.
type recording struct {
	rows     []*row
	leftOut  []report.LeftOutCalls
	failures []*workload.Failure
	warnings []string
}

// record finds a package's workloads.
func record(ctx context.Context, p *processes) (*recording, error) {
	pkg := p.bin.Pkg
	p.settings.Progress.Step("recording the calls that the tests of %s make", pkg.ImportPath)
	s, err := p.survey(ctx, "")
	if err != nil {
		return nil, err
	}
	r := &recording{warnings: s.warnings}
	if s.failure != nil {
		r.failures = append(r.failures, s.failure)
	}
	if len(s.sleepers) > 0 {
		r.leftOut = append(r.leftOut, report.LeftOutCalls{
			Pkg: pkg.ImportPath, Func: "any function", Reason: "its test sleeps, and each sample would wait for that", Tests: s.sleepers,
		})
	}
	sample := where(s.sample, func(c *call) bool { return p.callees.MatchString(c.Callee) })
	chosen := choose(sample)
	p.settings.Progress.Tick("repeating %s", report.Plural(len(chosen), "call"))
	results, err := p.try(ctx, chosen)
	if err != nil {
		return nil, err
	}
	settle(chosen, results)
	r.rows = rowsOf(chosen)
	for _, row := range r.rows {
		if err := row.makeWorkloads(p, s.made[row.callee()]); err != nil {
			return nil, err
		}
	}
	for _, c := range sample {
		if !c.usable() {
			r.leaveOut(pkg.ImportPath, c.Callee, c.problem, topLevel(c.Test))
		}
	}
	tests, err := p.rewriter.Tests(ctx, p.bin.Variant, pkg)
	if err != nil {
		return nil, err
	}
	for _, site := range tests.Sites {
		if site.Skipped != "" && p.callees.MatchString(site.Callee) {
			r.leaveOut(pkg.ImportPath, cmp.Or(site.Callee, "a func value"), site.Skipped, site.Place)
		}
	}
	slices.SortStableFunc(r.leftOut, func(a, b report.LeftOutCalls) int { return cmp.Compare(a.Func, b.Func) })
	return r, nil
}

func (r *recording) leaveOut(pkg, callee, reason, test string) {
	at := slices.IndexFunc(r.leftOut, func(left report.LeftOutCalls) bool { return left.Func == callee && left.Reason == reason })
	if at < 0 {
		at, r.leftOut = len(r.leftOut), append(r.leftOut, report.LeftOutCalls{Pkg: pkg, Func: callee, Reason: reason})
	}
	left := &r.leftOut[at]
	left.Count++
	if !slices.Contains(left.Tests, test) {
		left.Tests = append(left.Tests, test)
	}
}

// findAgain lists those of the workloads whose calls another side's tests make too.
func (r *recording) findAgain(ctx context.Context, p *processes) (workload.Listing, error) {
	var calls []*call
	for _, row := range r.rows {
		calls = append(calls, row.calls...)
	}
	results, err := p.try(ctx, calls)
	if err != nil {
		return workload.Listing{}, err
	}
	listing := workload.Listing{Failures: slices.Clone(r.failures), Ranked: true}
	warn := func(format string, args ...any) {
		listing.Warnings = append(listing.Warnings, fmt.Sprintf(format, args...))
	}
	for _, row := range r.rows {
		problem, doubt := row.judge(results)
		switch {
		case problem == tap.NotMade:
			warn("%s cannot be compared: the two sides' tests do not make the same calls, or get other results from them.", row.name())
			continue
		case problem != "":
			listing.Failures = append(listing.Failures, &workload.Failure{Name: row.name(), How: "cannot be repeated", Why: problem})
			continue
		case doubt != "":
			warn("Do not take the figures for %s at face value: on the new side only, %s.", row.name(), doubt)
		}
		listing.Workloads = append(listing.Workloads, row.workloads...)
	}
	return listing, nil
}

// judge returns the first problem and the first doubt of a row's calls, given their trials on another side.
func (r *row) judge(results map[*call]tried) (problem, doubt string) {
	for _, c := range r.calls {
		if results[c].problem != "" {
			return results[c].problem, ""
		}
		doubt = cmp.Or(doubt, doubtOf(results[c].Trial))
	}
	if len(vanishing(r.calls, func(c *call) *tap.Trial { return results[c].Trial })) > 0 {
		doubt = cmp.Or(doubt, vanishes)
	}
	return "", doubt
}
