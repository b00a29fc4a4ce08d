package measure

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/benchfile"
	"github.com/pitstop/pitstop/internal/measure/stats"
	"github.com/pitstop/pitstop/internal/report"
)

// Comparisons returns the rows of every contest.
func (r *Referee) Comparisons() []report.Comparison {
	var rows []report.Comparison
	for _, c := range r.Contests {
		rows = append(rows, c.Comparisons()...)
	}
	return rows
}

// Comparisons returns a row for each unit; one without samples if there are none.
func (c *Contest) Comparisons() []report.Comparison {
	units := map[string]bool{report.UnitTime: len(c.pairs) == 0}
	for _, pair := range c.pairs {
		for unit := range pair[New].Values {
			units[unit] = true
		}
	}
	var rows []report.Comparison
	for _, unit := range benchfile.SortedUnits(units) {
		if row := c.Comparison(unit); units[unit] && (row.NOld > 0 || len(c.pairs) == 0) {
			rows = append(rows, row)
		}
	}
	return rows
}

// Comparison returns the row of one unit.
func (c *Contest) Comparison(unit string) report.Comparison {
	old, new := c.values(unit)
	row := report.Comparison{
		Pkg: c.Pkg, Name: c.Name, Procs: c.Procs, Unit: unit, Verdict: c.Verdict(unit),
		Old: stats.Median(old), New: stats.Median(new), NOld: len(old), NNew: len(new),
		OldSamples: old, NewSamples: new, Paired: true,
	}
	in := c.Interval(unit)
	if c.Identical {
		in = stats.Interval{Bounded: true}
	}
	if row.Old > 0 && row.New >= 0 {
		row.Ratio = ratio(in.Median)
		if low, high := ratio(in.Low), ratio(in.High); in.Bounded && high != nil {
			row.Low, row.High = low, high
		}
	}
	row.Note = c.note(row, in)
	return row
}

func ratio(x float64) *float64 {
	if math.IsInf(x, 1) {
		return nil
	}
	return new(math.Exp(x))
}

func (c *Contest) note(row report.Comparison, in stats.Interval) string {
	switch {
	case c.Failure != nil:
		return "it failed on the " + c.Failure.SideName() + " side"
	case len(c.pairs) == 0:
		return "not reached"
	case c.Identical:
		return "both sides are identical"
	case row.Verdict == report.Same:
		return ""
	case row.Verdict != report.Inconclusive:
		if c.OneLayout && row.Unit == report.UnitTime && !in.Beyond(c.LayoutReach) {
			return "link layout alone can do this much"
		}
		return ""
	case row.Low == nil:
		return "too few pairs to rule anything out"
	}
	low, high := *row.Low, *row.High
	if c.shortcut { // the interval does not allow for layout
		low, high = min(low, 1/(1+c.LayoutReach)), max(high, 1+c.LayoutReach)
	}
	return RuledOut(row.Unit, low, high)
}

// RuledOut words what an interval of ratios excludes.
func RuledOut(unit string, low, high float64) string {
	rise, drop := "a rise", "a drop"
	if unit == report.UnitTime {
		rise, drop = "a slowdown", "a gain"
	}
	return fmt.Sprintf("rules out %s and %s", over(rise, high-1), over(drop, 1-low))
}

func over(change string, share float64) string {
	if share <= 0 {
		return change
	}
	return change + " over " + report.Percent(share)
}

// BudgetToSettle estimates the budget that would give every contest a verdict; 0 if all have one.
func (r *Referee) BudgetToSettle() time.Duration {
	var total, spent float64
	pairs, open := 0, false
	for _, c := range r.Contests {
		spent, pairs = spent+c.Spent.Seconds(), pairs+c.Pairs()
	}
	for _, c := range r.Contests {
		perPair := c.Spent.Seconds() / float64(c.Pairs())
		if c.Pairs() == 0 {
			perPair = spent / float64(max(pairs, 1))
		}
		needed := float64(c.Pairs())
		for _, unit := range r.options.Decide {
			if c.Done() || c.Verdict(unit) != report.Inconclusive {
				continue
			}
			open = true
			if in := c.Interval(unit); in.Bounded {
				needed = max(needed, float64(c.Pairs())*in.Effort(r.options.Threshold))
			} else {
				// Enough for a first interval and then for a change of about a tenth.
				needed = max(needed, 3*float64(stats.MinPairs(c.alpha/2)))
			}
		}
		total += needed * perPair
	}
	if !open {
		return 0
	}
	step := time.Minute
	if total < 120 {
		step = 10 * time.Second
	}
	return time.Duration(total*float64(time.Second)).Truncate(step) + step
}

// Duration writes a budget as one would type it: 90s, 12m.
func Duration(d time.Duration) string {
	if d >= time.Minute && d%time.Minute == 0 {
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return fmt.Sprintf("%gs", d.Seconds())
}

// Attach stores each side's samples in the report, in Go's benchmark format.
func (r *Referee) Attach(rep *report.Report) {
	for side, name := range []string{Old: "old.txt", New: "new.txt"} {
		var results []benchfile.Result
		for _, c := range r.Contests {
			for _, pair := range c.pairs {
				results = append(results, benchfile.Result{Pkg: c.Pkg, Name: benchName(c.Name), Procs: c.Procs, N: pair[side].N, Values: pair[side].Values})
			}
		}
		if slices.SortStableFunc(results, func(a, b benchfile.Result) int { return strings.Compare(a.Pkg, b.Pkg) }); len(results) > 0 {
			rep.Files[name] = benchfile.Format(results)
		}
	}
}

// benchName capitalises a program's name, as the format wants.
func benchName(name string) string {
	if name != "" && name[0] >= 'a' && name[0] <= 'z' {
		return strings.ToUpper(name[:1]) + name[1:]
	}
	return name
}
