package finding

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/order"
)

// AddTo puts the result in a report: the hotspots, the findings that are not
// Small, the lines, decisions, listings and warnings, and the profiles as by Attach.
func (r *Result) AddTo(out *report.Report) {
	out.Hotspots = append(out.Hotspots, r.Hotspots...)
	out.Lines = append(out.Lines, r.Lines...)
	out.Decisions = append(out.Decisions, r.Decisions...)
	out.Listings = append(out.Listings, r.Listings...)
	for _, f := range r.Findings {
		if !f.Small {
			out.Findings = append(out.Findings, f.Finding)
		}
	}
	for _, warning := range r.Warnings {
		out.Warn("%s", warning)
	}
	r.Attach(out, "")
}

// Attach adds each profile that has samples to a report, as a file and a row of
// evidence, with the source that it names. side is "old" or "new" in a comparison.
func (r *Result) Attach(out *report.Report, side string) {
	for _, b := range r.booksByInterest() {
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
			e.File = freeName(out, e.Source, side, t.Kind)
			out.Files[e.File], out.Decoded[e.File] = t.Data, t.Profile
			out.Evidence = append(out.Evidence, e)
			r.addSources(out, t, side)
		}
	}
}

// booksByInterest puts the workloads that findings name first, since a page draws only so many.
func (r *Result) booksByInterest() []*book {
	named := map[string]bool{}
	for _, f := range r.Findings {
		named[f.Workload] = named[f.Workload] || !f.Small
	}
	return slices.SortedStableFunc(slices.Values(r.books), func(a, b *book) int { return order.FalseFirst(!named[a.Name], !named[b.Name]) })
}

// addSources keeps the text that a profile's lines count in. A side has its
// own key, "old:FILE", unless the report already has that text under the plain name.
func (r *Result) addSources(out *report.Report, t *table, side string) {
	seen := map[string]bool{}
	for i := range t.sites {
		at := &t.sites[i]
		if at.stale {
			out.Sources[at.File] = "" // which keeps it from being shown
		}
		if at.path == "" || seen[at.File] {
			continue
		}
		seen[at.File] = true
		data, _ := r.src.ReadFile(at.path)
		switch plain, known := out.Sources[at.File]; {
		case !known && side != "old":
			out.Sources[at.File] = string(data)
		case side != "" && plain != string(data):
			out.Sources[side+":"+at.File] = string(data)
		}
	}
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// freeName returns a name for an attachment that is safe on every file system, and not yet taken.
func freeName(out *report.Report, source, side string, kind profile.Kind) string {
	const longest = 80
	stem := unsafeInName.ReplaceAllString(strings.TrimSuffix(source, ".pprof"), "-")
	stem = strings.Trim(strings.ToLower(stem[max(0, len(stem)-longest):]+"-"+side), "-")
	stem = strings.TrimPrefix(strings.TrimSuffix(stem, string(kind))+"-"+string(kind), "-")
	stem = strings.ReplaceAll(stem, "--", "-")
	name := stem + ".pprof"
	for n := 2; out.Files[name] != nil; n++ {
		name = fmt.Sprintf("%s-%d.pprof", stem, n)
	}
	return name
}
