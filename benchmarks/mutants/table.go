package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
)

// A result is one judge's outcome for one edit.
type result struct {
	judge, module string
	keeps         bool
	outcome       outcome
}

// readHarmless returns the ids of the wrong edits that were shown to change nothing.
// Each line of the file, if there is one, has an id and the reason.
func readHarmless(path string) (map[string]bool, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	ids := map[string]bool{}
	for i, line := range strings.Split(string(data), "\n") {
		switch words := strings.Fields(line); len(words) {
		case 0:
		case 1:
			return nil, fmt.Errorf("%s:%d: say after the id why the edit changes nothing", path, i+1)
		default:
			ids[words[0]] = true
		}
	}
	return ids, nil
}

var columns = []outcome{witnessed, refused, unproven, accepted, noVerdict}

// printTable has a row for each judge, sort of edit and module, and one for all modules.
func printTable(w io.Writer, results []result) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "pitstop\tedits\tmodule\tjudged")
	for _, column := range columns {
		fmt.Fprint(table, "\t", column)
	}
	fmt.Fprint(table, "\t", leftOut, "\n")
	var names, modules []string
	for _, r := range results {
		if !slices.Contains(names, r.judge) {
			names = append(names, r.judge)
		}
		if !slices.Contains(modules, r.module) {
			modules = append(modules, r.module)
		}
	}
	for _, name := range names {
		for _, keeps := range []bool{false, true} {
			group := slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.judge != name || r.keeps != keeps })
			for _, module := range modules {
				printRow(table, module, slices.DeleteFunc(slices.Clone(group), func(r result) bool { return r.module != module }))
			}
			printRow(table, "all", group)
		}
	}
	return table.Flush()
}

func printRow(w io.Writer, module string, results []result) {
	if len(results) == 0 {
		return
	}
	counts := map[outcome]int{}
	for _, r := range results {
		counts[r.outcome]++
	}
	sort := "wrong"
	if results[0].keeps {
		sort = "keeping"
	}
	judged := len(results) - counts[leftOut]
	fmt.Fprintf(w, "%s\t%s\t%s\t%d", results[0].judge, sort, module, judged)
	for _, column := range columns {
		fmt.Fprintf(w, "\t%d (%.0f%%)", counts[column], 100*float64(counts[column])/float64(max(judged, 1)))
	}
	fmt.Fprintf(w, "\t%d\n", counts[leftOut])
}
