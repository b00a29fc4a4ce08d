package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/pitstop/pitstop/internal/measure/stats"
	"github.com/pitstop/pitstop/internal/report"
)

// An outcome is one method's verdict on one edit.
type outcome struct {
	cell
	load, kind, method string
	row                report.Comparison
	took               time.Duration // the whole command, its builds included
}

// isRight reports whether the right verdict came in time. Every edit adds work or none.
func (o outcome) isRight() bool {
	want := report.Worse
	if o.percent == 0 {
		want = report.Same
	}
	return o.row.Verdict == want && o.took <= o.limit
}

// isFalse reports whether it found a change that is not there.
func (o outcome) isFalse() bool {
	return o.row.Verdict == report.Better || o.percent == 0 && o.row.Verdict == report.Worse
}

func printTable(w io.Writer, outcomes []outcome) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()
	names := strings.Split(*kinds, ",")
	fmt.Fprintf(table, "load\tchange\twithin\tmethod\tright\t%s\twith an interval\tfalse\tmedian time\n", strings.Join(names, "\t"))
	for len(outcomes) > 0 {
		first := outcomes[0]
		isAlike := func(o outcome) bool { return o.load == first.load && o.cell == first.cell && o.method == first.method }
		all, right := map[string]int{}, map[string]int{} // by kind, and "" for all kinds
		bounded, wrong := 0, 0
		var seconds []float64
		for _, o := range outcomes {
			if !isAlike(o) {
				continue
			}
			seconds = append(seconds, o.took.Seconds())
			for _, kind := range []string{"", o.kind} {
				all[kind]++
				right[kind] += count(o.isRight())
			}
			bounded += count(o.row.Low != nil) // only these could have raised an alarm
			wrong += count(o.isFalse())
		}
		outcomes = slices.DeleteFunc(outcomes, isAlike)
		fmt.Fprintf(table, "%s\t%+d%%\t%v\t%s", first.load, first.percent, first.limit, first.method)
		for _, kind := range append([]string{""}, names...) {
			fmt.Fprintf(table, "\t%d/%d", right[kind], all[kind])
		}
		fmt.Fprintf(table, "\t%d\t%d\t%.1fs\n", bounded, wrong, stats.Median(seconds))
	}
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
