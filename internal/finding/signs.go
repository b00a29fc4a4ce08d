package finding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rule"
)

// A sign is a cause that shows in a profile by itself. It stands in where the
// source is not at hand, or is of a shape that the cause's rule does not match.
type sign struct {
	cause string
	under []string // as in a rule.Cost
	// least is the share from which it counts. It is high where the call is often just the right one.
	least float64
	// title replaces the rule's, which may say more than a profile can know.
	title string
}

const (
	surely = minTime
	likely = 0.20
)

var signs = []sign{
	{"finalizers", []string{"runtime.SetFinalizer", "runtime.AddCleanup"}, surely, ""},
	{"cgo-calls", []string{"runtime.cgocall", "runtime.cgoCheck"}, surely, ""},
	{"regexp-compile", []string{"regexp.compile"}, surely, "compiling regexps"},
	{"reflect-binary", []string{"encoding/binary.Read", "encoding/binary.Write"}, likely, ""},
	{"reflect-sort", []string{"sort.Slice"}, likely, ""},
	{"codec-setup", []string{"compress/flate.NewWriter", "compress/flate.NewReader", "encoding/gob.(*Decoder).compileDec", "encoding/gob.(*Encoder).sendType"}, likely, ""},
	{"repeated-constant-work", []string{"text/template.(*Template).Parse", "strings.(*Replacer).build", "time.LoadLocation"}, likely, "parsing a template, a replacer or a time zone"},
	{"fmt-formatting", []string{"fmt.Sprint", "fmt.Sscan"}, likely, "formatting through fmt"},
	{"read-all", []string{"io.ReadAll"}, likely, "reading a whole stream into memory"},
	{"map-growth", []string{"internal/runtime/maps.(*table).rehash", "internal/runtime/maps.(*Map).growToTable", "runtime.growWork"}, likely, "growing a map"},
}

// judgeSigns adds findings for the lines that no match speaks for.
func (r *Result) judgeSigns(matches []rule.Match, opts Options) {
	var suspects []rule.Match
	var from []sign
	for _, at := range r.busyLines() {
		for _, s := range signs {
			i := slices.IndexFunc(opts.Rules, func(r *rule.Rule) bool { return r.ID == s.cause })
			if i < 0 || r.src.isSilenced(at.path, at.Line, s.cause) || r.speaksFor(matches, s, at) {
				continue
			}
			suspects, from = append(suspects, rule.Match{
				Rule: opts.Rules[i], Pkg: at.Pkg, Func: at.Func, File: cmp.Or(at.path, at.File), Line: at.Line, Title: s.title,
				Costs:    []rule.Cost{{File: at.key(), From: at.Line, To: at.Line, Under: s.under}},
				Withheld: "only the profile shows it",
			}), append(from, s)
		}
	}
	for i, portions := range r.portions(suspects, true) {
		portions = withoutHeld(portions)
		f, ok := r.finding(&suspects[i], portions, "")
		if !ok || f.Small || *f.Share < from[i].least {
			continue
		}
		if f.Cause != "cgo-calls" || r.mostlyCrossing(suspects[i], portions) {
			f.isSign = true
			r.Findings = append(r.Findings, f)
		}
	}
}

// withoutHeld drops what is still held. A compiled regexp or a full map was not made in vain.
func withoutHeld(portions []portion) []portion {
	return slices.DeleteFunc(portions, func(p portion) bool {
		return p.breakdown.unit == report.UnitInuseBytes || p.breakdown.unit == report.UnitInuseObjects
	})
}

// speaksFor reports whether a sign on a line is not needed: there is a match of
// the same cause, or, where the sign is no more than likely, any finding as large.
func (r *Result) speaksFor(matches []rule.Match, s sign, at *site) bool {
	covers := func(c rule.Cost) bool { return c.File == at.path && c.From <= at.Line && at.Line <= c.To }
	if slices.ContainsFunc(matches, func(m rule.Match) bool { return m.Rule.ID == s.cause && slices.ContainsFunc(m.Costs, covers) }) {
		return true
	}
	return s.least == likely && slices.ContainsFunc(r.Findings, func(f Finding) bool {
		return isTime(f.Unit) && *f.Share >= likely && slices.ContainsFunc(f.Match.Costs, covers)
	})
}

// busyLines returns the user's lines whose own cost could make a finding.
// Initialisation is left out, since it is where such work belongs.
func (r *Result) busyLines() []*site {
	var busy []*site
	for _, b := range r.workloads {
		for _, a := range b.breakdowns {
			for _, t := range a.tallies() {
				isKnown := func(at *site) bool { return at.key() == t.key() && at.Line == t.Line }
				once := t.Func == "init" || strings.HasPrefix(t.Func, "init.")
				if t.role != own || t.stale || once {
					continue
				}
				if t.value >= minTime*a.total && !slices.ContainsFunc(busy, isKnown) {
					busy = append(busy, t.site)
				}
			}
		}
	}
	return busy
}

// isSilenced reports whether an ignore directive covers a line for a cause.
func (s *source) isSilenced(path string, line int, cause string) bool {
	return path != "" && rule.Silenced(s.outline(path).lines, line, cause)
}

// mostlyCrossing tells many short calls into C from a few long ones. Time in C
// and in the switch of stacks both show as cgocall itself, but the bookkeeping
// around them has frames of its own, and is about half of an empty call.
func (r *Result) mostlyCrossing(m rule.Match, calls []portion) bool {
	const bookkeeping = 0.15
	m.Costs = slices.Clone(m.Costs)
	m.Costs[0].Under = []string{"runtime.entersyscall", "runtime.exitsyscall", "runtime.cgoCheck"}
	for _, crossing := range r.portions([]rule.Match{m}, true)[0] {
		if slices.ContainsFunc(calls, func(all portion) bool {
			return all.breakdown == crossing.breakdown && isTime(all.breakdown.unit) && crossing.value >= bookkeeping*all.value
		}) {
			return true
		}
	}
	return false
}
