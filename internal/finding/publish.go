package finding

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/order"
)

// Report returns the result as a part of a report: the hotspots, the findings that
// are not Small, the lines, decisions, listings and warnings, and the Profiles.
func (r *Result) Report() *report.Report {
	out := r.Profiles("")
	out.Hotspots, out.Lines, out.Decisions = r.Hotspots, r.Lines, r.Decisions
	out.Listings, out.Warnings = r.Listings, r.Warnings
	for _, f := range r.Findings {
		if !f.Small {
			out.Findings = append(out.Findings, f.Finding)
		}
	}
	return out
}

// Profiles returns a part of a report with each profile that has samples, as a file and a
// row of evidence, and the source that it names. side is "old" or "new" in a comparison.
func (r *Result) Profiles(side string) *report.Report {
	out := report.New("")
	for _, b := range r.workloadsByInterest() {
		for _, t := range b.tables {
			if len(t.Samples) == 0 {
				continue
			}
			e := report.Evidence{Kind: "profile", Source: b.Name, Side: side, ProfileFacts: t.Facts()}
			if b.Saved && t.Name != "" {
				e.Source = t.Name
			}
			e.Own = t.distinct(func(i int) (string, bool) { return t.Frames[i].Pkg, t.sites[i].role == own })
			e.Saved, e.Stale = b.Saved, t.staleFiles()
			e.File = out.Attach(fileName(e.Source, side, t.Kind), t.Data, t.Profile)
			out.Evidence = append(out.Evidence, e)
			r.addSources(out, t, side)
		}
	}
	return out
}

// workloadsByInterest puts the workloads that findings name first, since a page draws only so many.
func (r *Result) workloadsByInterest() []*workload {
	named := map[string]bool{}
	for _, f := range r.Findings {
		named[f.Workload] = named[f.Workload] || !f.Small
	}
	return slices.SortedStableFunc(slices.Values(r.workloads), func(a, b *workload) int { return order.FalseFirst(!named[a.Name], !named[b.Name]) })
}

// addSources keeps the text that a profile's lines count in. A side has its own key, "old:FILE".
func (r *Result) addSources(out *report.Report, t *table, side string) {
	for i := range t.sites {
		at := &t.sites[i]
		if at.stale {
			out.Sources[at.File] = "" // which keeps it from being shown
		}
		key := strings.TrimPrefix(side+":"+at.File, ":")
		if _, known := out.Sources[key]; !known && at.path != "" {
			data, _ := r.src.ReadFile(at.path)
			out.Sources[key] = string(data)
		}
	}
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// fileName returns a name for an attachment that is safe on every file system.
func fileName(source, side string, kind profile.Kind) string {
	const longest = 80
	stem := unsafeInName.ReplaceAllString(strings.TrimSuffix(source, ".pprof"), "-")
	stem = strings.Trim(strings.ToLower(stem[max(0, len(stem)-longest):]+"-"+side), "-")
	stem = strings.TrimPrefix(strings.TrimSuffix(stem, string(kind))+"-"+string(kind), "-")
	return strings.ReplaceAll(stem, "--", "-") + ".pprof"
}
