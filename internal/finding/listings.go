package finding

import (
	"slices"

	"github.com/pitstop/pitstop/internal/evidence/compiler"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
)

// Assembly is bulky, so a report has that of the first few hotspots only. The explain command shows any other.
const (
	mostListings     = 5
	mostInstructions = 2000
)

// listDecisions keeps what the compiler decided in the hotspots.
func (r *Result) listDecisions(decided *compiler.Output) {
	type key struct{ file, name string }
	hot, stale := map[key]bool{}, r.staleFiles()
	for _, h := range r.Hotspots {
		hot[key{h.File, h.Func}] = !slices.Contains(stale, h.File)
	}
	shown := []compiler.Kind{compiler.Escape, compiler.Inline, compiler.NoInline, compiler.BoundsCheck, compiler.Devirtualized}
	for _, d := range decided.Decisions {
		if file := r.src.rel(d.File); hot[key{file, d.Func}] && slices.Contains(shown, d.Kind) {
			r.Decisions = append(r.Decisions, report.Decision{Kind: string(d.Kind), File: file, Line: d.Line, Detail: d.Detail})
		}
	}
}

func (r *Result) listed() []report.Hotspot { return r.Hotspots[:min(len(r.Hotspots), mostListings)] }

// isListed reports whether the file at an absolute path has a hotspot whose assembly is wanted.
func (r *Result) isListed(path string) bool {
	file := r.src.rel(path)
	return slices.ContainsFunc(r.listed(), func(h report.Hotspot) bool { return h.File == file })
}

// listAssembly keeps the code of the first hotspots; of a generic one, its first instance.
func (r *Result) listAssembly(decided *compiler.Output) {
	stale := r.staleFiles()
	for _, h := range r.listed() {
		i := slices.IndexFunc(decided.Funcs, func(f compiler.Func) bool {
			return profile.NewFrame(f.Name, "", 0).Func == h.Func && r.src.rel(f.File) == h.File
		})
		isKnown := func(l report.Listing) bool { return l.File == h.File && l.Func == h.Func }
		if i < 0 || len(decided.Funcs[i].Instructions) > mostInstructions {
			continue
		}
		if slices.Contains(stale, h.File) || slices.ContainsFunc(r.Listings, isKnown) {
			continue
		}
		l := report.Listing{Place: h.Place, Assembly: decided.Funcs[i].Listed()}
		l.Line = decided.Funcs[i].Line
		for _, in := range l.Assembly {
			l.EndLine = max(l.EndLine, in.Line)
		}
		r.Listings = append(r.Listings, l)
	}
}
