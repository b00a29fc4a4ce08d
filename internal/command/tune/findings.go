package tune

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/report"
)

// announce reports what the first profiles of some yardsticks show, and prints the top of it at once.
func (r *round) announce() {
	hotspots, findings := len(r.Report.Hotspots), len(r.Report.Findings)
	if r.index == 1 {
		r.Report.Merge(r.result.Report())
	} else {
		r.addLater()
	}
	const few = 5
	for _, h := range r.Report.Hotspots[hotspots:min(len(r.Report.Hotspots), hotspots+few)] {
		r.Progress.Note("hotspot  %s:%d %s: %s in %s", h.File, h.Line, h.Func, report.OfTotal(h.Cost), h.Workload)
	}
	for _, f := range r.Report.Findings[findings:min(len(r.Report.Findings), findings+2*few)] {
		r.Progress.Note("finding  %s: %s [%s]", f.Position(), f.Message, f.Cause)
	}
	slices.SortStableFunc(r.Report.Hotspots, func(a, b report.Hotspot) int {
		return cmp.Or(-strings.Compare(a.Unit, b.Unit), cmp.Compare(*b.Share, *a.Share)) // sec/op sorts first
	})
}

// addLater adds the hotspots and findings that the report does not have yet.
func (r *round) addLater() {
	for _, h := range r.result.Hotspots {
		h.Line, _ = r.originalLine(h.Place)
		if !slices.ContainsFunc(r.Report.Hotspots, func(known report.Hotspot) bool { return known.Pkg == h.Pkg && known.Func == h.Func }) {
			r.Report.Hotspots = append(r.Report.Hotspots, h)
		}
	}
	for _, f := range r.result.Findings {
		if !f.Small {
			r.addFinding(r.inOriginal(f.Finding))
		}
	}
}

// addFinding returns the report's finding of the same cause at the same line, which it adds if there is none.
func (s *session) addFinding(f report.Finding) *report.Finding {
	if known := s.knownFinding(f); known != nil {
		return known
	}
	s.Report.Findings = append(s.Report.Findings, f)
	return &s.Report.Findings[len(s.Report.Findings)-1]
}

func (s *session) knownFinding(f report.Finding) *report.Finding {
	var found *report.Finding
	for i, known := range s.Report.Findings {
		if known.Cause == f.Cause && known.File == f.File && known.Line == f.Line && (found == nil || known.Column == f.Column) {
			found = &s.Report.Findings[i]
		}
	}
	return found
}

func (r *round) originalLine(at report.Place) (line int, exact bool) {
	edited, isEdited := r.base.Variant.Files[r.Project.Abs(at.File)]
	if !isEdited {
		return at.Line, true
	}
	return patch.OriginalLine(r.originals[at.File], edited, at.Line)
}

// inOriginal moves a finding of this round to the user's own line, and says what its share is a share of.
func (r *round) inOriginal(f report.Finding) report.Finding {
	var exact bool
	if f.Line, exact = r.originalLine(f.Place); !exact {
		f.Column, f.EndColumn = 0, 0
	}
	if len(r.applied) > 0 && !r.fresh {
		f.Details = append(slices.Clip(f.Details), "measured after the fixes of "+named(r.applied))
	}
	return f
}

// named is "trial 1" or "trials 1, 3".
func named(trials []*trial) string {
	var ids []string
	for _, t := range trials {
		ids = append(ids, t.ID)
	}
	if len(ids) == 1 {
		return "trial " + ids[0]
	}
	return "trials " + report.Some(ids)
}
