// Package finding joins profiles, the rules' matches and the compiler's
// decisions into hotspots and findings. Cost is charged to the nearest line of
// the user's code; docs/diagnose.md gives the method.
package finding

import (
	"cmp"
	"slices"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rules/datarace"
	"github.com/pitstop/pitstop/internal/rules/gcpressure"
	"github.com/pitstop/pitstop/internal/rules/goroutineleak"
	"github.com/pitstop/pitstop/internal/rules/heapgrowth"
	"github.com/pitstop/pitstop/internal/rules/threadgrowth"
)

// Options choose what counts as a finding.
type Options struct {
	// Rules are the causes to look for.
	Rules []*rule.Rule
	// Goal is a unit of memory in which a cost counts even if it takes no time. It may be empty.
	Goal string
}

// A Result is what the profiles say about the user's code.
type Result struct {
	Hotspots []report.Hotspot
	// Findings are the most important first, so the Small ones come last.
	Findings  []Finding
	Lines     []report.LineCost
	Decisions []report.Decision
	Listings  []report.Listing
	Warnings  []string
	// RulesErr says why the rules could not be run on the source. A warning says so too.
	RulesErr error

	src       *source
	workloads []*workload
}

// A Finding is a match that the profiles show to cost something.
type Finding struct {
	report.Finding
	Match *rule.Match
	// Shares holds its cost in every workload and unit where it has one, largest first.
	Shares []Share
	// Small marks a cost that is worth a trial but is too slight or too uncertain to report.
	Small bool

	isSign bool // only the profile shows it
}

// A Share is the part of one workload's cost, in one unit, that a finding accounts for.
type Share struct {
	Workload *profile.Recording
	Unit     string
	Share    float64
	Samples  float64 // about how many it rests on
}

// Join charges the workloads' cost to the source of v, and makes findings of
// the matches that have enough of it. v.Project is nil where there is no source.
func Join(v variant.Variant, workloads []*profile.Recording, matches []rule.Match, opts Options) *Result {
	r := charge(v, workloads)
	r.judge(matches, opts)
	r.settle(opts.Goal)
	r.sortFindings(opts)
	return r
}

func charge(v variant.Variant, workloads []*profile.Recording) *Result {
	r := &Result{src: newSource(v)}
	for _, w := range workloads {
		r.workloads = append(r.workloads, newWorkload(r.src, w))
	}
	r.rankHotspots()
	r.listLines()
	r.noteDoubts()
	return r
}

// gravest are the causes that break a program, and so come before any cost; the worst is last.
var gravest = []string{heapgrowth.Rule.ID, goroutineleak.Rule.ID, threadgrowth.Rule.ID, datarace.Rule.ID}

// Rank returns findings in the report's order: those that break a program, those
// that cost time, and those that cost something else, each by share.
func Rank(findings []report.Finding) []report.Finding {
	slices.SortStableFunc(findings, func(a, b report.Finding) int {
		return cmp.Or(slices.Index(gravest, b.Cause)-slices.Index(gravest, a.Cause), compareCosts(a.Cost, b.Cost))
	})
	// The collector is a symptom, and every benchmark that allocates shows it in the same words.
	const mostCollectors = 2
	collectors := 0
	return slices.DeleteFunc(findings, func(f report.Finding) bool {
		if f.Cause != gcpressure.Rule.ID {
			return false
		}
		collectors++
		return collectors > mostCollectors
	})
}

func compareCosts(a, b report.Cost) int {
	return cmp.Or(cmp.Compare(unitRank(a.Unit), unitRank(b.Unit)), cmp.Compare(b.ShareOrZero(), a.ShareOrZero()))
}

func comparePlaces(a, b report.Place) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Func, b.Func))
}

// Places returns the user's line behind each frame; Func is empty for a frame
// that is not theirs. saved is as in a profile.Recording.
func Places(v variant.Variant, frames []profile.Frame, saved bool) []report.Place {
	places := make([]report.Place, len(frames))
	for i, at := range newSource(v).table(&profile.Profile{Frames: frames}, &profile.Recording{Saved: saved}).sites {
		places[i] = at.Place
	}
	return places
}

// IsConcurrent reports whether a workload was seen to start, wake or run on other goroutines.
func (r *Result) IsConcurrent(w *profile.Recording) bool {
	i := slices.IndexFunc(r.workloads, func(b *workload) bool { return b.Recording == w })
	cpu := r.workloads[i].breakdown(report.UnitTime)
	if cpu == nil {
		return true // it only waits
	}
	elsewhere := cpu.selected(func(e *stackCost) bool {
		isRoot := func(frame int32) bool {
			name := e.table.Frames[frame].Name
			return name == "runtime.main" || name == "testing.(*B).runN"
		}
		const deepest = 64 // a longer stack may have lost its root
		if e.owner < 0 || e.table.Kind != profile.CPU {
			return false
		}
		return e.phase == inScheduler || len(e.stack) < deepest && !slices.ContainsFunc(e.stack, isRoot)
	})
	return sum(elsewhere) >= minTime*cpu.total
}
