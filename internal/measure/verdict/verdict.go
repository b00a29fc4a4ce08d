// Package verdict sums up the rows of a comparison, and joins the shards of one.
package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// Of applies -allow to a comparison's gates and -fail-on to its rows, and sums them up.
// It returns a part to merge into r, even with an error.
func Of(r *report.Report) (*report.Report, error) {
	out := report.New(r.Command)
	out.Verdict = Word(r)
	holdGatesAgainst(out, r.Gates, r.Options.Allow)
	failOn := strings.Split(r.Options.FailOn, ",")
	unmeasured := slices.Clone(failOn)
	for _, table := range report.Tables(r.Comparisons) {
		for i, c := range table.Rows {
			if !slices.Contains(failOn, c.Unit) {
				continue
			}
			unmeasured = slices.DeleteFunc(unmeasured, func(unit string) bool { return unit == c.Unit })
			if c.Verdict == report.Worse {
				out.Fail("%s is worse in %s: %s.", table.Names[i], report.UnitName(c.Unit), strings.TrimSpace(c.Movement()+" "+c.Change()))
			}
		}
	}
	if len(r.Comparisons) == 0 {
		switch {
		case r.Summary != "":
		case len(r.Against) > 0 || r.Options.Shard != "":
			out.Summary = gatesSentence(r) + "Nothing was measured: no benchmark that the change reaches runs here."
		default:
			out.Summary = gatesSentence(r) + "The change reaches no benchmark. Nothing was measured."
		}
		return out, nil
	}
	out.Summary = gatesSentence(r) + summary(r)
	switch {
	case len(unmeasured) == 0:
	case out.Verdict == report.Refused: // the failure is why nothing was measured
	case r.Options.FailOn == "" || r.Options.FailOn == report.UnitTime: // the user named no unit
	case r.Options.Shard != "": // another shard may have it
	case len(unmeasured) < len(failOn) || len(r.Against)+len(out.Against) > 0:
		out.Warn("-fail-on names %s, and nothing was measured in that unit.", strings.Join(unmeasured, ","))
	default:
		return out, problem.New("-fail-on names %s, and nothing was measured in that unit", r.Options.FailOn).
			Advise("Name units as the report does, such as sec/op, B/op or allocs/op.")
	}
	return out, nil
}

// summary counts the verdicts on time, or for a server on CPU time. It claims no overall gain: benchmarks do not weigh the same.
func summary(r *report.Report) string {
	counts := map[report.Verdict]int{}
	var timed []report.Comparison
	for _, c := range r.Comparisons {
		if c.Unit == cmp.Or(r.Options.Goal, report.UnitTime) {
			counts[c.Verdict]++
			timed = append(timed, c)
		}
	}
	same := "the same, within " + report.Percent(r.Options.Threshold)
	var sentence string
	if len(timed) == 1 {
		c := timed[0]
		word := map[report.Verdict]string{report.Better: c.Speed(), report.Worse: c.Speed(), report.Same: same, report.Inconclusive: "inconclusive"}
		sentence = fmt.Sprintf("%s is %s.", c.Name, word[c.Verdict])
		if c.Unit != report.UnitTime {
			sentence = fmt.Sprintf("%s is %s in %s.", c.Name, word[c.Verdict], report.UnitName(c.Unit))
		}
	} else {
		var parts []string
		words := []string{"slower", "faster", "inconclusive", same}
		for i, verdict := range []report.Verdict{report.Worse, report.Better, report.Inconclusive, report.Same} {
			if counts[verdict] > 0 {
				parts = append(parts, fmt.Sprintf("%d %s", counts[verdict], words[i]))
			}
		}
		sentence = fmt.Sprintf("Of %s: %s.", report.Plural(len(timed), "workload"), strings.Join(parts, ", "))
	}
	if len(timed) == 0 {
		sentence = "No time was measured."
	}
	return sentence
}

// gatesSentence says, with a space after it, which gate stands in the way. It is empty if none does.
func gatesSentence(r *report.Report) string {
	switch g := report.Obstacle(r.Gates, r.Options.Allow); {
	case g == nil:
		return ""
	case g.Status == report.Failed:
		return fmt.Sprintf("The change fails the %s gate. ", g.Gate)
	}
	return "The change is not proven to keep the behaviour. "
}
