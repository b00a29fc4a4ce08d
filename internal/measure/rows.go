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
	"github.com/pitstop/pitstop/internal/workload"
)

// Comparisons returns the rows of every series.
func (r *Referee) Comparisons() []report.Comparison {
	var rows []report.Comparison
	for _, s := range r.Series {
		rows = append(rows, s.Comparisons()...)
	}
	return rows
}

// Comparisons returns a row for each unit; one without samples if there are none.
func (s *Series) Comparisons() []report.Comparison {
	units := map[string]bool{report.UnitTime: true}
	for _, pair := range s.pairs {
		for unit := range pair[workload.New].Values {
			units[unit] = true
		}
	}
	var rows []report.Comparison
	for _, unit := range benchfile.SortedUnits(units) {
		row := s.Comparison(unit)
		if row.NOld > 0 || len(s.pairs) == 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// Comparison returns the row of one unit.
func (s *Series) Comparison(unit string) report.Comparison {
	old, new := values(s.byTheClock(), unit)
	row := report.Comparison{
		Pkg: s.Pkg, Name: s.Name, Procs: s.Procs, Unit: unit, Verdict: s.Verdict(unit),
		Old: stats.Median(old), New: stats.Median(new), NOld: len(old), NNew: len(new),
		OldSamples: old, NewSamples: new, Paired: true, Method: s.method, WhyTurns: s.whyTurns,
	}
	in := s.Interval(unit)
	if s.Identical {
		in = stats.Interval{Bounded: true}
	}
	if row.Old > 0 && row.New >= 0 {
		row.Ratio = ratio(in.Median)
		if low, high := ratio(in.Low), ratio(in.High); in.Bounded && high != nil {
			row.Low, row.High = low, high
		}
	}
	row.Note = s.note(row, in)
	return row
}

func ratio(x float64) *float64 {
	if math.IsInf(x, 1) {
		return nil
	}
	return new(math.Exp(x))
}

func (s *Series) note(row report.Comparison, in stats.Interval) string {
	switch {
	case s.Failure != nil:
		return "it failed on the " + s.Failure.SideName() + " side"
	case len(s.pairs) == 0:
		return "not reached"
	case s.Identical:
		return "both sides are identical"
	case row.Verdict == report.Same:
		return ""
	case row.Verdict != report.Inconclusive:
		if s.OneLayout && row.Unit == report.UnitTime && !in.Beyond(s.LayoutReach) {
			return "link layout alone can do this much"
		}
		return ""
	case row.Low == nil:
		return "too few pairs to rule anything out"
	case s.unchecked(row.Unit) != report.Inconclusive:
		return "runs in turns have not yet borne out the duets"
	}
	low, high := *row.Low, *row.High
	if s.shortcut { // the interval does not allow for layout
		low, high = min(low, 1/(1+s.LayoutReach)), max(high, 1+s.LayoutReach)
	}
	return Unsettled(row.Unit, low, high)
}

// Unsettled words what an interval of ratios leaves possible.
func Unsettled(unit string, low, high float64) string {
	more, less := "more", "less"
	if unit == report.UnitTime {
		more, less = "slower", "faster"
	}
	end := func(ratio float64) string {
		if ratio < 1 {
			return report.Percent(1-ratio) + " " + less
		}
		return report.Percent(ratio-1) + " " + more
	}
	return fmt.Sprintf("it could be anything from %s to %s", end(low), end(high))
}

// BudgetToSettle estimates the budget that would give every series a verdict; 0 if all have one.
func (r *Referee) BudgetToSettle() time.Duration {
	var total, spent float64
	pairs, open := 0, false
	for _, s := range r.Series {
		spent, pairs = spent+s.Spent.Seconds(), pairs+s.Pairs()
	}
	for _, s := range r.Series {
		perPair := s.Spent.Seconds() / float64(s.Pairs())
		if s.Pairs() == 0 {
			perPair = spent / float64(max(pairs, 1))
		}
		needed := float64(s.Pairs())
		for _, unit := range r.options.Decide {
			if s.Done() || s.Verdict(unit) != report.Inconclusive {
				continue
			}
			open = true
			if in := s.Interval(unit); in.Bounded {
				needed = max(needed, float64(s.Pairs())*in.Effort(r.options.Threshold))
			} else {
				// Enough for a first interval and then for a change of about a tenth.
				needed = max(needed, 3*float64(stats.MinPairs(s.alpha/2)))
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

// SampleFiles returns each side's samples in Go's benchmark format, by the names that a run stores them under.
func (r *Referee) SampleFiles() map[string][]byte {
	files := map[string][]byte{}
	for side, name := range []string{workload.Old: "old.txt", workload.New: "new.txt"} {
		var results []benchfile.Result
		for _, s := range r.Series {
			for _, pair := range s.byTheClock() {
				results = append(results, benchfile.Result{Pkg: s.Pkg, Name: benchName(s.Name), Procs: s.Procs, N: pair[side].N, Values: pair[side].Values})
			}
		}
		slices.SortStableFunc(results, func(a, b benchfile.Result) int { return strings.Compare(a.Pkg, b.Pkg) })
		if len(results) > 0 {
			files[name] = benchfile.Format(results)
		}
	}
	return files
}

// benchName capitalises a program's name, as the format wants.
func benchName(name string) string {
	if name != "" && name[0] >= 'a' && name[0] <= 'z' {
		return strings.ToUpper(name[:1]) + name[1:]
	}
	return name
}
