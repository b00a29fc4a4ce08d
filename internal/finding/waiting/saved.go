package waiting

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/gctrace"
	"github.com/pitstop/pitstop/internal/evidence/goroutines"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/snapshot"
	"github.com/pitstop/pitstop/internal/evidence/trace"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/textfile"
)

// Saved gathers traces and logs, which are taken to be of one program.
type Saved struct {
	// Variant has no Project where there is no source.
	Variant variant.Variant
	result  Result
	traces  []from[*trace.Summary]
	logs    []from[*report.GCFacts]
	dumps   []from[*goroutines.Dump]
}

type from[T any] struct {
	source string
	value  T
}

// ReadTrace reads an execution trace.
func (s *Saved) ReadTrace(ctx context.Context, source string, r io.Reader) error {
	summary, err := s.result.readTrace(ctx, s.Variant, source, r)
	if err == nil {
		s.traces = append(s.traces, from[*trace.Summary]{source, summary})
	}
	return err
}

// ReadText reads a log for the collector's lines and for goroutine dumps.
func (s *Saved) ReadText(ctx context.Context, source string, r io.Reader) error {
	var log gctrace.Log
	var parser goroutines.Parser
	var first string
	lines := textfile.NewScanner(r)
	for n := 0; lines.Scan(); n++ {
		if n%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if first == "" {
			first = strings.TrimSpace(lines.Text())
		}
		log.Add(lines.Text(), lines.Origin())
		parser.Add(lines.Text())
	}
	if err := lines.Err(); err != nil {
		return problem.New("cannot read %s: %v", source, err)
	}
	out := &s.result
	dumps, aboutDumps := parser.Finish()
	for _, warning := range slices.Concat(lines.Warnings(), log.Warnings(), aboutDumps) {
		out.warn("%s: %s.", source, warning)
	}
	facts := log.Facts()
	if facts == nil && dumps == nil {
		return problem.New("%s has no gc lines and no goroutine dump", source).
			Showing(first).Advise("If GODEBUG=gctrace=1 was not set, set it. Capture standard error, where the collector and SIGQUIT write.").Try("GODEBUG=gctrace=1 ./PROGRAM 2> gc.log")
	}
	if facts != nil {
		out.Evidence = append(out.Evidence, report.Evidence{Kind: "gctrace", Source: source, GCFacts: facts})
		s.logs = append(s.logs, from[*report.GCFacts]{source, facts})
	}
	for _, dump := range dumps {
		s.dumps = append(s.dumps, from[*goroutines.Dump]{source, dump})
	}
	if dumps != nil {
		out.Evidence = append(out.Evidence, report.Evidence{Kind: "goroutines", Source: source, GoroutineFacts: dumps[len(dumps)-1].Facts()})
	}
	return nil
}

// Find is the package's Find, for the files together with the saved profiles in rec.
func (s *Saved) Find(ctx context.Context, rec *profile.Recording, earlier []report.Finding) Result {
	result := s.result
	result.Findings = slices.Clone(earlier)
	for _, log := range s.logs {
		newSearch(s.Variant, log.source, evidence{}, &result).findCollectorInLog(log.value)
	}
	e := evidenceOf(rec)
	for _, t := range s.traces {
		e.Trace = t.value
		name := rec.Name
		if len(s.traces) > 1 || name == "" {
			name = t.source
		}
		newSearch(s.Variant, name, e, &result).findAll(ctx)
	}
	if len(s.traces) == 0 {
		newSearch(s.Variant, rec.Name, e, &result).findAll(ctx)
	}
	if name, series := s.overTime(rec); series != nil {
		search := newSearch(s.Variant, name, evidence{Series: series}, &result)
		search.findGrowth()
		search.findNoTimeout(ctx)
	}
	return result
}

// overTime takes dumps in the order given, and profiles in the order recorded, for snapshots.
func (s *Saved) overTime(rec *profile.Recording) (name string, series *snapshot.Series) {
	var snapshots []snapshot.Snapshot
	var sources []string
	for _, dump := range s.dumps {
		snapshots, sources = append(snapshots, snapshot.Snapshot{Goroutines: dump.value}), append(sources, dump.source)
	}
	inOrder := func(a, b *profile.Profile) int { return a.Started.Compare(b.Started) }
	for _, p := range slices.SortedStableFunc(slices.Values(rec.Profiles), inOrder) {
		switch {
		case p.Delta: // it does not say how much there is
		case p.Kind == profile.Heap:
			snapshots, sources = append(snapshots, snapshot.Snapshot{Heap: p}), append(sources, p.Name)
		case p.Kind == profile.Goroutine && len(s.dumps) == 0:
			snapshots, sources = append(snapshots, snapshot.Snapshot{Goroutines: goroutines.FromProfile(p)}), append(sources, p.Name)
		}
	}
	if snapshots == nil {
		return "", nil
	}
	return profile.NameAll(slices.Compact(sources)), &snapshot.Series{Snapshots: snapshots}
}
