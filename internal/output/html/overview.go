package html

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// This file works out what the overview's templates show.

// These bound the overview's lists.
const (
	maxGains    = 4
	maxFindings = 100
	maxRows     = 1000
)

var templateFuncs = template.FuncMap{
	"quantity":  report.Quantity,
	"percent":   report.Percent,
	"plural":    report.Plural[int],
	"unitName":  report.UnitName,
	"diff":      report.DiffLines,
	"brief":     brief,
	"fileLabel": func(key string) string { return sideLabel(key, "") },
	"join":      strings.Join,
	"spread":    spread,
	"count":     report.Count[int],
	"width":     cssPercent,
	"interval":  intervalOf,
}

func spread(c report.Comparison) string { return strings.Trim(c.Spread(), "()") }

// brief keeps one unchanged line around each change, so that a fix and its proof fit the first screen.
func brief(lines []report.DiffLine) []report.DiffLine {
	changed := func(i int) bool {
		inRange := 0 <= i && i < len(lines)
		return inRange && (lines[i].Op == "+" || lines[i].Op == "-")
	}
	var kept []report.DiffLine
	skipped := false
	for i, line := range lines {
		nextToChange := changed(i-1) || changed(i+1)
		if line.Op == "gap" || line.Op == " " && !nextToChange {
			skipped = true
			continue
		}
		withinFile := len(kept) > 0 && kept[len(kept)-1].Op != "file" && line.Op != "file"
		if skipped && withinFile {
			kept = append(kept, report.DiffLine{Op: "gap"})
		}
		kept, skipped = append(kept, line), false
	}
	return kept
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

// A gain is a row that moved, shown large.
type gain struct {
	report.Comparison
	Figure, Meaning    string
	OldShare, NewShare float64 // of the larger
}

// Gains returns the rows that moved most: what got worse first, then the goal's unit.
func (p *page) Gains() []gain {
	goal := report.UnitTime
	if p.Options != nil {
		goal = cmp.Or(p.Options.Goal, goal)
	}
	var gains []gain
	for _, c := range p.Comparisons {
		// B/s is the time again, upside down.
		if !c.Moved() || c.Ratio == nil || c.Unit == report.UnitRate {
			continue
		}
		larger := max(c.Old, c.ShownNew())
		g := gain{c, c.Change(), report.UnitName(c.Unit), c.Old / larger, c.ShownNew() / larger}
		switch ratio := *c.Ratio; {
		case c.Unit != report.UnitTime || ratio == 0:
		case ratio <= 0.5:
			g.Figure, g.Meaning = fmt.Sprintf("%.1f×", 1/ratio), "faster"
		case ratio >= 2:
			g.Figure, g.Meaning = fmt.Sprintf("%.1f×", ratio), "slower"
		}
		gains = append(gains, g)
	}
	rank := func(g gain) int {
		switch {
		case g.Unit == goal && g.Verdict == report.Worse:
			return 0
		case g.Unit == goal:
			return 1
		}
		return 2
	}
	size := func(g gain) float64 { return math.Abs(math.Log(*g.Ratio)) }
	slices.SortStableFunc(gains, func(a, b gain) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(size(b), size(a))) })
	return gains[:min(len(gains), maxGains)]
}

// A card is a finding with the trials that tried to fix it.
type card struct {
	report.Finding
	Excerpt []excerptLine
	Tried   []trial
}

// A trial is a report's trial with the page, which its template needs for links.
type trial struct {
	report.Trial
	Page *page
}

// Figures is the trial's proof. For a setting it always has the memory, which is its price.
func (t trial) Figures() []report.Comparison {
	rows := t.Proof()
	for _, c := range t.Comparisons {
		isPrice := t.Setting != "" && c.Unit == report.UnitPeakMemory && c.Name == rows[0].Name
		isListed := c.Moved() || c.Unit == rows[0].Unit
		if isPrice && !isListed {
			return append(rows, c)
		}
	}
	return rows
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
			if t.Setting == "" && slices.Contains(f.Trials, t.ID) {
				c.Tried = append(c.Tried, trial{t, p})
			}
		}
		cards = append(cards, c)
	}
	return cards
}

// OtherTrials returns the trials that are on no finding's card.
func (p *page) OtherTrials() []trial {
	var others []trial
	for _, t := range p.Trials {
		tried := func(f report.Finding) bool { return slices.Contains(f.Trials, t.ID) }
		if t.Setting != "" || !slices.ContainsFunc(p.Findings[:min(len(p.Findings), maxFindings)], tried) {
			others = append(others, trial{t, p})
		}
	}
	return firstOf(p, others, maxFindings, "trial")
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

// Tables returns the comparisons. Of too many, those that moved are kept.
func (p *page) Tables() []report.Table {
	rows := p.Comparisons
	if len(rows) > maxRows {
		order := []report.Verdict{report.Worse, report.Better, report.Inconclusive, report.Same}
		rows = slices.SortedStableFunc(slices.Values(rows), func(a, b report.Comparison) int {
			return slices.Index(order, a.Verdict) - slices.Index(order, b.Verdict)
		})
	}
	return report.Tables(firstOf(p, rows, maxRows, "comparison"))
}

// An interval places a comparison on a scale with no change in its middle, each from 0 to 1.
type interval struct{ Low, Middle, Span float64 }

func intervalOf(c report.Comparison) *interval {
	if c.Ratio == nil {
		return nil
	}
	// The scale is close to logarithmic within ±30%, and then squeezes, so that one fits every row.
	at := func(ratio *float64) float64 { return 0.5 + math.Atan(3*math.Log(*cmp.Or(ratio, c.Ratio)))/math.Pi }
	return &interval{at(c.Low), at(c.Ratio), at(c.High) - at(c.Low)}
}

// A glance is the figures of one panel, and the way to its charts.
type glance struct {
	View  string
	Link  link
	Facts [][2]string
}

// Glances sums up the views that the overview has no table for.
func (p *page) Glances() []glance {
	const perView = 4
	var glances []glance
	for _, v := range p.Views {
		for i, pn := range p.Data.Panels[v.ID] {
			if v.ID != "samples" && i < perView {
				glances = append(glances, glance{v.Title, link{pn.Label, fmt.Sprintf("#%s?panel=%d", v.ID, i)}, pn.Facts})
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
