package html

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/output/words"
	"github.com/pitstop/pitstop/internal/report"
)

// This file works out what the overview's templates show.

// These bound the overview's lists.
const (
	maxFindings = 100
	maxRows     = 1000
)

var templateFuncs = template.FuncMap{
	"quantity":  report.Quantity,
	"percent":   report.Percent,
	"plural":    report.Plural[int],
	"unitName":  report.UnitName,
	"whole":     report.Whole,
	"some":      report.Some,
	"count":     report.Count[int],
	"join":      strings.Join,
	"pieces":    words.Pieces,
	"certainty": words.Certainty,
	"explained": words.Explained,
	"status":    words.Status,
	"outcome":   words.Outcome,
	"short":     stacks.ShortWhere,
	"gates":     sortGates,
	"diff":      diffOf,
	"briefDiff": briefDiffOf,
	"download":  download,
	"folded":    foldedList,
	"width":     cssPercent,
	"interval":  intervalOf,
}

// cssPercent writes a share from 0 to 1 as a length.
func cssPercent(share float64) template.CSS {
	return template.CSS(fmt.Sprintf("%.1f%%", 100*min(max(share, 0), 1)))
}

// firstOf returns at most limit items, and notes the rest.
func firstOf[T any](p *page, items []T, limit int, noun string) []T {
	if len(items) > limit {
		p.omit("The page lists %s of %s; report.json has them all.", report.Count(limit), report.Plural(len(items), noun))
	}
	return items[:min(len(items), limit)]
}

// Headline is the verdict.
func (p *page) Headline() string {
	cause, _, _ := strings.Cut(p.Error, "\n")
	return cmp.Or(cause, p.Summary, report.Plural(len(p.Findings), "finding"))
}

// A card is a finding with the trials that tried to fix it.
type card struct {
	report.Finding
	Excerpt []excerptLine
	Tried   []trial
}

// An excerptLine is a line of source, in which Marked is the cause.
type excerptLine struct {
	Number                int
	Before, Marked, After string
	Current               bool
}

// Cards returns the findings.
func (p *page) Cards() []card {
	var cards []card
	linesOf := p.LineSplitter()
	for _, f := range firstOf(p, p.Findings, maxFindings, "finding") {
		c := card{Finding: f, Excerpt: excerptOf(linesOf(f.File), f)}
		for _, t := range p.Trials {
			if isOnCard(t, f) {
				c.Tried = append(c.Tried, trial{t, p, f.Cost})
			}
		}
		cards = append(cards, c)
	}
	return cards
}

func excerptOf(lines []string, f report.Finding) []excerptLine {
	const around, longest = 2, 300
	if f.Line < 1 || f.Line > len(lines) {
		return nil
	}
	first, last := max(1, f.Line-around), min(len(lines), f.Line+around)
	indent := sharedIndent(lines[first-1 : last])
	var excerpt []excerptLine
	for n := first; n <= last; n++ {
		line := lines[n-1][min(indent, len(lines[n-1])):]
		if len(line) > longest {
			line = strings.ToValidUTF8(line[:longest], "") + "…"
		}
		e := excerptLine{Number: n, Before: line, Current: n == f.Line}
		if start, end := f.Column-1-indent, min(f.EndColumn-1-indent, len(line)); e.Current && 0 <= start && start < end {
			e.Before, e.Marked, e.After = line[:start], line[start:end], line[end:]
		}
		excerpt = append(excerpt, e)
	}
	return excerpt
}

// sharedIndent counts the tabs that all the lines with text begin with.
func sharedIndent(lines []string) int {
	indent := math.MaxInt32
	for _, line := range lines {
		if text := strings.TrimLeft(line, "\t"); text != "" {
			indent = min(indent, len(line)-len(text))
		}
	}
	return indent
}

// A list is sentences, of which only the first few show until the reader asks.
type list struct{ Shown, Folded []string }

func foldedList(items []string) list {
	const few = 3
	if len(items) <= few+1 {
		return list{Shown: items}
	}
	return list{items[:few], items[few:min(len(items), maxRows)]}
}

// A gateList is gates in the order that the page shows them.
type gateList struct{ Open, Settled []report.Gate }

func sortGates(gates []report.Gate) gateList {
	open, settled := words.SortGates(gates)
	return gateList{open, settled}
}

// GatesComeFirst reports whether a gate stands against the change. Its gain then matters less.
func (p *page) GatesComeFirst() bool {
	failed := func(g report.Gate) bool { return g.Status == report.Failed }
	return p.Verdict == report.Unproven || slices.ContainsFunc(p.Gates, failed)
}

// UncomparedFuncs returns the changed functions that no comparison covered.
func (p *page) UncomparedFuncs() []report.Uncompared {
	return firstOf(p, p.Uncompared, maxRows, "uncompared function")
}

// A glance is the figures of one panel, and the way to its charts.
type glance struct {
	View string
	Link link
	panel
}

// Glances sums up the first few panels of some views.
func (p *page) Glances(views ...string) []glance {
	const perView = 4
	var glances []glance
	for _, v := range p.Views {
		if !slices.Contains(views, v.ID) {
			continue
		}
		panels := p.Data.Panels[v.ID]
		for i, pn := range panels {
			if i < perView || pn.Alarm != "" {
				glances = append(glances, glance{v.Title, p.panelLink(pn.Label, v.ID, i), pn})
			}
		}
	}
	return glances
}

// TopHotspots returns the hotspots.
func (p *page) TopHotspots() []report.Hotspot { return firstOf(p, p.Hotspots, maxFindings, "hotspot") }

// A benchmark is a report's benchmark with its values worded.
type benchmark struct {
	report.Benchmark
	Measured string
}

// BenchmarkRows returns the benchmarks.
func (p *page) BenchmarkRows() []benchmark {
	var rows []benchmark
	for _, b := range firstOf(p, p.Benchmarks, maxRows, "benchmark") {
		var values []string
		for _, unit := range slices.Backward(slices.Sorted(maps.Keys(b.Values))) {
			values = append(values, report.UnitName(unit)+" "+report.Quantity(b.Values[unit], unit))
		}
		rows = append(rows, benchmark{b, strings.Join(values, ", ")})
	}
	return rows
}

// GroupsOf returns the largest groups of a goroutine dump.
func (p *page) GroupsOf(e report.Evidence) []report.GoroutineGroup {
	return firstOf(p, e.Groups, maxFindings, "goroutine group")
}
