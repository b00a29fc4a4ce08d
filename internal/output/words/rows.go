package words

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/order"
)

// Interval says how sure a row's change is: "-26% to -18% with 99% confidence", or "exact".
func Interval(c report.Comparison) string {
	bounded := c.Low != nil && c.High != nil
	switch {
	case c.NOld == 0 || c.NNew == 0:
		return "not measured on both sides"
	case bounded && *c.Low == *c.High:
		return "exact"
	case bounded && c.Paired:
		// The referee shares 1% of false alarms among the rows, so each has this much at least.
		return report.Change(*c.Low) + " to " + report.Change(*c.High) + " with 99% confidence"
	case bounded:
		return report.Change(*c.Low) + " to " + report.Change(*c.High) + " with 95% confidence"
	case c.Verdict != report.Inconclusive && isConstant(c.OldSamples) && isConstant(c.NewSamples):
		return "exact"
	case c.Ratio == nil:
		return "no range, since the old value is 0"
	}
	return "too few samples for a range"
}

func isConstant(samples []float64) bool {
	return len(samples) > 0 && slices.Min(samples) == slices.Max(samples)
}

// Samples says what a row rests on: "31 pairs in duet".
func Samples(c report.Comparison) string {
	if c.Paired {
		return c.Method.Pairs(c.NOld)
	}
	return fmt.Sprintf("%d and %d runs", c.NOld, c.NNew)
}

// Certainty is Interval and Samples together.
func Certainty(c report.Comparison) string {
	if c.NOld == 0 || c.NNew == 0 {
		return Interval(c)
	}
	return Interval(c) + ", " + Samples(c)
}

// Explained is Certainty with the row's note. Where there is no range, the note is the reason.
func Explained(c report.Comparison) string {
	switch {
	case c.Note == "":
		return Certainty(c)
	case c.NOld == 0 || c.NNew == 0:
		return c.Note
	case c.Low == nil && c.Verdict == report.Inconclusive:
		return c.Note + " (" + Samples(c) + ")"
	}
	return Certainty(c) + "; " + c.Note
}

// A Row is a comparison with the names that tell it from the others of its report.
type Row struct {
	report.Comparison
	// Label names the workload, and Measure the unit, with the package if there are several.
	Label, Measure string
}

// Rows returns the rows that moved, and the others. Among those that moved, what got worse
// comes first, then the goal's unit, then the largest change. The others start with the inconclusive.
func Rows(r *report.Report) (moved, others []Row) {
	for _, table := range report.Tables(r.Comparisons) {
		for i, c := range table.Rows {
			row := Row{c, table.Names[i], table.Title}
			if c.Moved() {
				moved = append(moved, row)
			} else {
				others = append(others, row)
			}
		}
	}
	goal := Goal(r)
	slices.SortStableFunc(moved, func(a, b Row) int {
		return cmp.Or(
			trueFirst(a.Verdict == report.Worse, b.Verdict == report.Worse),
			trueFirst(a.Unit == goal, b.Unit == goal),
			trueFirst(a.Unit == report.UnitTime, b.Unit == report.UnitTime),
			cmp.Compare(size(b.Comparison), size(a.Comparison)),
		)
	})
	slices.SortStableFunc(others, func(a, b Row) int {
		return trueFirst(a.Verdict == report.Inconclusive, b.Verdict == report.Inconclusive)
	})
	return moved, others
}

// Goal is the unit that the run cares about most.
func Goal(r *report.Report) string {
	if r.Options == nil {
		return report.UnitTime
	}
	return cmp.Or(r.Options.Goal, report.UnitTime)
}

func trueFirst(a, b bool) int { return order.FalseFirst(!a, !b) }

// size is how far a row moved. One that grew from nothing moved furthest.
func size(c report.Comparison) float64 {
	if c.Ratio == nil {
		return math.Inf(1)
	}
	return math.Abs(math.Log(*c.Ratio))
}

// Unmoved sums up rows that did not move: "30 rows did not move, and 2 are inconclusive".
func Unmoved(rows []Row) string {
	same := 0
	for _, row := range rows {
		if row.Verdict == report.Same {
			same++
		}
	}
	doubtful := len(rows) - same
	switch {
	case doubtful == 0:
		return report.Plural(same, "row") + " did not move"
	case same == 0:
		return report.Plural(doubtful, "inconclusive row")
	}
	return report.Plural(doubtful, "inconclusive row") + ", and " + report.Count(same) + " that did not move"
}
