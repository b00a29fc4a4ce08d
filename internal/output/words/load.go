package words

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// A Load is the requests that one URL got.
type Load struct {
	Source string
	// Sides holds one piece of evidence, or the old side's and the new side's.
	Sides []report.Evidence
}

// Loads returns a report's loads, each with its sides together.
func Loads(r *report.Report) []Load {
	var loads []Load
	for _, e := range r.Evidence {
		if e.LoadFacts == nil {
			continue
		}
		i := slices.IndexFunc(loads, func(l Load) bool {
			return l.Source == e.Source && len(l.Sides) == 1 && l.Sides[0].Side != e.Side
		})
		switch {
		case i < 0:
			loads = append(loads, Load{e.Source, []report.Evidence{e}})
		case e.Side == "old":
			loads[i].Sides = slices.Insert(loads[i].Sides, 0, e)
		default:
			loads[i].Sides = append(loads[i].Sides, e)
		}
	}
	return loads
}

// A Figure is one fact of a load. With two sides its value is "old → new".
type Figure struct {
	Name, Value string
	// Tone is Worse for a figure that calls for attention.
	Tone report.Verdict
}

// Figures returns the throughput, the latencies and the errors.
func (l Load) Figures() []Figure {
	figure := func(name string, of func(*report.LoadFacts) string) Figure {
		var values []string
		for _, side := range l.Sides {
			values = append(values, of(side.LoadFacts))
		}
		return Figure{Name: name, Value: strings.Join(values, " → ")}
	}
	figures := []Figure{figure("Requests a second", func(f *report.LoadFacts) string { return report.Quantity(f.Throughput, "count") })}
	for i, at := range l.Sides[0].Latency {
		figures = append(figures, figure("Latency, "+at.Name(), func(f *report.LoadFacts) string {
			if i >= len(f.Latency) {
				return "-"
			}
			return report.Quantity(f.Latency[i].Seconds, "sec")
		}))
	}
	errors := figure("Errors", func(f *report.LoadFacts) string { return report.Count(f.Errors) + " of " + report.Count(f.Requests) })
	if l.Failures() != "" {
		errors.Tone = report.Worse
	}
	return append(figures, errors)
}

// Caveat keeps two sides' figures from being read as a verdict; it is empty for one side.
func (l Load) Caveat() string {
	if len(l.Sides) < 2 {
		return ""
	}
	return "Old → new, as medians of the samples. Only the rows say which changes are more than noise."
}

// success matches the outcomes that are not errors, such as "200 OK".
var success = regexp.MustCompile(`^([12]\d\d|304)\b`)

// Failures says how many requests failed, and how; it is empty if none did.
func (l Load) Failures() string {
	var sentences []string
	for _, side := range l.Sides {
		if side.Errors <= 0 {
			continue
		}
		var kinds []string
		for _, outcome := range slices.Sorted(maps.Keys(side.Outcomes)) {
			if !success.MatchString(outcome) {
				kinds = append(kinds, report.Count(side.Outcomes[outcome])+" × "+outcome)
			}
		}
		whose := "the"
		if side.Side != "" {
			whose = "the " + side.Side + " side's"
		}
		share := report.Percent(float64(side.Errors) / float64(max(side.Requests, side.Errors)))
		sentences = append(sentences, fmt.Sprintf("%s of %s requests failed: %s.", share, whose, report.Some(kinds)))
	}
	return strings.Join(sentences, " ")
}
