package diagnose

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
)

// AddTo puts the result in a report: the hotspots, the findings that are not
// Small, the lines, decisions and warnings, and the profiles as by Attach.
func (r *Result) AddTo(out *report.Report) {
	out.Hotspots = append(out.Hotspots, r.Hotspots...)
	out.Lines = append(out.Lines, r.Lines...)
	out.Decisions = append(out.Decisions, r.Decisions...)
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
	for _, b := range r.books {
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
			out.Files[e.File] = t.Data
			out.Evidence = append(out.Evidence, e)
			if side != "old" {
				r.addSources(out, t)
			}
		}
	}
}

func (r *Result) addSources(out *report.Report, t *table) {
	for i := range t.sites {
		at := &t.sites[i]
		if _, known := out.Sources[at.File]; at.stale {
			out.Sources[at.File] = "" // which keeps it from being shown
		} else if at.path != "" && !known {
			source, _ := r.src.ReadFile(at.path)
			out.Sources[at.File] = string(source)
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
