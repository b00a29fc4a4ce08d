package tune

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
)

// announce reports what the first profiles of some workloads show, and prints the top of it at once.
func (s *session) announce(round int) {
	hotspots, findings := len(s.Report.Hotspots), len(s.Report.Findings)
	switch {
	case s.production != nil:
		// The saved profiles have said what is hot. These are kept for the page's before and after.
		s.Report.Merge(finding.Join(s.latest.Variant, record.Recordings(s.latest.Runs), nil, finding.Options{}).Profiles(""))
		return
	case round == 1:
		s.Report.Merge(s.latest.Result.Report())
	default:
		s.addLater()
	}
	s.noteTop(hotspots, findings)
	slices.SortStableFunc(s.Report.Hotspots, func(a, b report.Hotspot) int {
		return cmp.Or(-strings.Compare(a.Unit, b.Unit), cmp.Compare(*b.Share, *a.Share)) // sec/op sorts first
	})
}

// noteTop prints the first few of the report's hotspots and findings, from the given indexes on.
func (s *session) noteTop(hotspots, findings int) {
	const few = 5
	for _, h := range s.Report.Hotspots[hotspots:min(len(s.Report.Hotspots), hotspots+few)] {
		s.Progress.Note("hotspot  %s:%d %s: %s in %s", h.File, h.Line, h.Func, report.OfTotal(h.Cost), h.Workload)
	}
	for _, f := range s.Report.Findings[findings:min(len(s.Report.Findings), findings+2*few)] {
		s.Progress.Note("finding  %s: %s [%s]", f.Position(), f.Message, f.Cause)
	}
}

// addLater adds the hotspots and findings that the report does not have yet.
func (s *session) addLater() {
	for _, h := range s.latest.Result.Hotspots {
		h.Line, _ = s.latest.OriginalLine(h.Place)
		if !slices.ContainsFunc(s.Report.Hotspots, func(known report.Hotspot) bool { return known.Pkg == h.Pkg && known.Func == h.Func }) {
			s.Report.Hotspots = append(s.Report.Hotspots, h)
		}
	}
	for _, f := range s.latest.Result.Findings {
		if !f.Small {
			s.addFinding(s.latest.InOriginal(f.Finding))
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
		if known.Cause != f.Cause || known.File != f.File || known.Line != f.Line {
			continue
		}
		if found == nil || known.Column == f.Column {
			found = &s.Report.Findings[i]
		}
	}
	return found
}
