// Package brief writes a report as a few kilobytes of JSON, for a program that has to read all that it is given.
package brief

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/order"
)

// mostBytes is what a brief stays under.
const mostBytes = 4000

// A brief starts with the answer and ends with the next command. Its fields are named as in the whole report.
type brief struct {
	Verdict     report.Verdict      `json:"verdict,omitempty"`
	Error       string              `json:"error,omitempty"`
	Summary     string              `json:"summary,omitempty"`
	Against     []string            `json:"against,omitempty"`
	Gates       []gate              `json:"gates,omitempty"`
	Uncompared  []report.Uncompared `json:"uncompared,omitempty"`
	Comparisons []row               `json:"comparisons,omitempty"`
	Shifts      []shift             `json:"shifts,omitempty"`
	Trials      []trial             `json:"trials,omitempty"`
	Findings    []finding           `json:"findings,omitempty"`
	Hotspots    []hotspot           `json:"hotspots,omitempty"`
	Estimate    string              `json:"estimate,omitempty"`
	Warnings    []string            `json:"warnings,omitempty"`
	// Omitted counts, by field, the entries that there was no room for.
	Omitted map[string]int `json:"omitted,omitempty"`
	Schema  int            `json:"schema"`
	Command string         `json:"command"`
	Report  string         `json:"report,omitempty"`
	Advice  string         `json:"advice"`
	Next    string         `json:"next"`
}

type gate struct {
	Gate    string        `json:"gate"`
	Status  report.Status `json:"status"`
	Detail  string        `json:"detail,omitempty"`
	Settle  string        `json:"settle,omitempty"`
	Allowed bool          `json:"allowed,omitempty"`
	Witness string        `json:"witness,omitempty"`
}

type row struct {
	Name    string         `json:"name"`
	Unit    string         `json:"unit"`
	Verdict report.Verdict `json:"verdict"`
	Old     float64        `json:"old"`
	New     float64        `json:"new"`
	Ratio   *float64       `json:"ratio"`
	Low     *float64       `json:"low"`
	High    *float64       `json:"high"`
}

type shift struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Detail string `json:"detail"`
}

type trial struct {
	ID      string         `json:"id"`
	Rule    string         `json:"rule"`
	File    string         `json:"file"`
	Line    int            `json:"line"`
	Outcome report.Outcome `json:"outcome"`
	Reason  string         `json:"reason"`
}

type finding struct {
	Cause   string `json:"cause"`
	Func    string `json:"func"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

type hotspot struct {
	Func  string   `json:"func"`
	File  string   `json:"file"`
	Line  int      `json:"line"`
	Share *float64 `json:"share"`
	Unit  string   `json:"unit"`
}

// A size is how much of a report a brief takes: the entries of each list, and the bytes of a text and of a witness.
type size struct{ entries, text, witness int }

// sizes are tried in order. The last fits whatever the report holds, even if JSON must escape every byte.
var sizes = []size{{12, 600, 2000}, {8, 400, 2000}, {5, 300, 1600}, {3, 250, 1400}, {2, 160, 1200}, {1, 120, 900}, {0, 100, 200}}

// Write prints the brief of a report.
func Write(w io.Writer, r *report.Report, run Run) error {
	var out bytes.Buffer
	for _, s := range sizes {
		out.Reset()
		enc := json.NewEncoder(&out)
		enc.SetEscapeHTML(false)
		if err := enc.Encode(s.brief(r, run)); err != nil {
			return err
		}
		if out.Len() < mostBytes {
			break
		}
	}
	_, err := out.WriteTo(w)
	return err
}

func (s size) brief(r *report.Report, run Run) *brief {
	b := &brief{
		Verdict: r.Verdict, Error: clip(r.Error, s.witness), Summary: clip(r.Summary, s.text),
		Omitted: map[string]int{}, Schema: r.Schema, Command: r.Command, Report: run.Folder,
	}
	b.Advice, b.Next = nextStep(r, run)
	if r.Production != nil {
		b.Estimate = s.clip(r.Production.Estimate())
	}
	b.Gates = s.gates(r.Gates)
	b.Against = first(b, s, "against", r.Against, s.clip)
	b.Warnings = first(b, s, "warnings", r.Warnings, s.clip)
	b.Uncompared = first(b, s, "uncompared", r.Uncompared, func(u report.Uncompared) report.Uncompared {
		u.Reason = s.clip(u.Reason)
		return u
	})
	b.Comparisons = first(b, s, "comparisons", moved(r), func(c report.Comparison) row {
		return row{c.Name, c.Unit, c.Verdict, round(c.Old), round(c.New), rounded(c.Ratio), rounded(c.Low), rounded(c.High)}
	})
	if r.Verdict == report.Worse {
		b.Shifts = first(b, s, "shifts", r.Shifts, func(sh report.Shift) shift { return shift{sh.File, sh.Line, s.clip(sh.Describe())} })
	}
	trials := slices.SortedStableFunc(slices.Values(r.Trials), func(a, b report.Trial) int { return order.FalseFirst(!a.Won(), !b.Won()) })
	b.Trials = first(b, s, "trials", trials, func(t report.Trial) trial { return trial{t.ID, t.Rule, t.File, t.Line, t.Outcome, s.clip(t.Reason)} })
	// What a fix has removed is no longer worth the room.
	open := slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool { return r.WinningTrial(f) != nil })
	b.Findings = first(b, s, "findings", open, func(f report.Finding) finding {
		return finding{f.Cause, f.Func, f.File, f.Line, s.clip(f.Message), s.clip(f.Remedy)}
	})
	if r.Patch == "" {
		b.Hotspots = first(b, s, "hotspots", r.Hotspots, func(h report.Hotspot) hotspot { return hotspot{h.Func, h.File, h.Line, rounded(h.Share), h.Unit} })
	}
	return b
}

// gates gives every gate's status, and the words of those that stand in the way.
func (s size) gates(all []report.Gate) (gates []gate) {
	for _, g := range all {
		short := gate{Gate: g.Gate, Status: g.Status, Allowed: g.Allowed}
		if g.Status == report.Failed {
			short.Detail, short.Witness = s.clip(g.Detail), clip(g.Witness, s.witness)
		} else if g.Incomplete() && s.entries > 0 {
			short.Detail, short.Settle = s.clip(g.Detail), s.clip(g.Settle)
		}
		gates = append(gates, short)
	}
	return gates
}

// moved returns the rows that moved: the worse ones first, then those in time, then by how far.
func moved(r *report.Report) []report.Comparison {
	rows := slices.DeleteFunc(slices.Clone(r.Comparisons), func(c report.Comparison) bool { return !c.Moved() || c.Unit == report.UnitRate })
	distance := func(c report.Comparison) float64 {
		if c.Ratio == nil {
			return math.Inf(1)
		}
		return math.Abs(math.Log(*c.Ratio))
	}
	isTime := func(c report.Comparison) bool { return c.Unit == report.UnitTime || c.Unit == report.UnitCPU }
	slices.SortStableFunc(rows, func(a, b report.Comparison) int {
		return cmp.Or(order.FalseFirst(a.Verdict != report.Worse, b.Verdict != report.Worse), order.FalseFirst(!isTime(a), !isTime(b)), cmp.Compare(distance(b), distance(a)))
	})
	return rows
}

// first shortens as many entries as there is room for, and counts the rest.
func first[Whole, Short any](b *brief, s size, field string, entries []Whole, shorten func(Whole) Short) (short []Short) {
	for _, entry := range entries[:min(len(entries), s.entries)] {
		short = append(short, shorten(entry))
	}
	if rest := len(entries) - len(short); rest > 0 {
		b.Omitted[field] = rest
	}
	return short
}

func (s size) clip(text string) string { return clip(text, s.text) }

func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "..."
}

// round keeps four digits.
func round(v float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 4, 64), 64)
	return short
}

func rounded(v *float64) *float64 {
	if v == nil {
		return nil
	}
	return new(round(*v))
}
