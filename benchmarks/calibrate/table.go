package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/pitstop/pitstop/internal/measure/stats"
	"github.com/pitstop/pitstop/internal/report"
)

// An outcome is one method's verdict on one edit. Every edit adds work or none, so better is always wrong.
type outcome struct {
	load, kind, method string
	percent            int
	row                report.Comparison
	took               time.Duration // the whole command, its builds included
}

// promptly is the time within which pitstop must find a change for it to count.
const promptly = 30 * time.Second

func printTable(w io.Writer, outcomes []outcome) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "load\tchange\tmethod\tedits\twith an interval\tworse\twithin 30s\tbetter\tsame\tinconclusive\tmedian pairs\tmedian time")
	for len(outcomes) > 0 {
		first := outcomes[0]
		counts, prompt, bounded := map[report.Verdict]int{}, 0, 0
		var seconds, pairs []float64
		outcomes = slices.DeleteFunc(outcomes, func(o outcome) bool {
			if o.load != first.load || o.percent != first.percent || o.method != first.method {
				return false
			}
			if counts[o.row.Verdict]++; o.row.Verdict == report.Worse && o.took <= promptly {
				prompt++
			}
			if o.row.Low != nil { // only these could have raised an alarm
				bounded++
			}
			seconds, pairs = append(seconds, o.took.Seconds()), append(pairs, float64(o.row.NOld))
			return true
		})
		fmt.Fprintf(table, "%s\t%+d%%\t%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%.0f\t%.1fs\n", first.load, first.percent, first.method, len(seconds), bounded,
			counts[report.Worse], prompt, counts[report.Better], counts[report.Same], counts[report.Inconclusive], stats.Median(pairs), stats.Median(seconds))
	}
}
