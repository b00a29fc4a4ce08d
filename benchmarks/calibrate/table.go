package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/stats"
)

// An outcome is one method's verdict on one edit. Every edit adds work or none, so better is always wrong.
type outcome struct {
	load, kind, method string
	percent            int
	verdict            report.Verdict
	took               time.Duration // the whole command, its builds included
}

// promptly is the time within which pitstop must find a change for it to count.
const promptly = 30 * time.Second

func printTable(w io.Writer, outcomes []outcome) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "load\tchange\tmethod\tedits\tworse\twithin 30s\tbetter\tsame\tinconclusive\tmedian time")
	for len(outcomes) > 0 {
		first := outcomes[0]
		counts, prompt := map[report.Verdict]int{}, 0
		var seconds []float64
		outcomes = slices.DeleteFunc(outcomes, func(o outcome) bool {
			if o.load != first.load || o.percent != first.percent || o.method != first.method {
				return false
			}
			if counts[o.verdict]++; o.verdict == report.Worse && o.took <= promptly {
				prompt++
			}
			seconds = append(seconds, o.took.Seconds())
			return true
		})
		fmt.Fprintf(table, "%s\t%+d%%\t%s\t%d\t%d\t%d\t%d\t%d\t%d\t%.1fs\n", first.load, first.percent, first.method, len(seconds),
			counts[report.Worse], prompt, counts[report.Better], counts[report.Same], counts[report.Inconclusive], stats.Median(seconds))
	}
}
