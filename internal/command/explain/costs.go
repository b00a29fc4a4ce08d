package explain

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/output/store"
	"github.com/pitstop/pitstop/internal/report"
)

// recentRuns bounds how many stored runs are searched for the function's cost.
const recentRuns = 20

// addCosts copies the cost of the listing's lines from the newest of the runs that measured them.
func addCosts(r *report.Report, l *report.Listing, runs []string) {
	for _, folder := range runs[:min(len(runs), recentRuns)] {
		run, err := store.ReadReport(filepath.Join(folder, store.ReportFile))
		if err != nil || !slices.ContainsFunc(run.Lines, func(c report.LineCost) bool { return isOf(c, l) }) {
			continue
		}
		if run, err = store.Load(folder); err != nil {
			continue
		}
		moved, same := displacement(run.Sources[l.File], r.Sources[l.File], l)
		if !same {
			r.Warn("%s has changed since run %s measured it, so no cost is shown. Run pitstop diagnose again.", l.Func, filepath.Base(folder))
			return
		}
		for _, c := range run.Lines {
			c.Line += moved
			inside := c.File == l.File && l.Line <= c.Line && c.Line <= l.EndLine
			if inside && c.Share != nil {
				r.Lines = append(r.Lines, c)
			}
		}
		workload := costliest(r.Lines)
		r.Lines = slices.DeleteFunc(r.Lines, func(c report.LineCost) bool { return c.Workload != workload })
		l.CostRun = filepath.Base(folder)
		return
	}
}

// isOf reports whether a cost is that of the listed function or of one of its closures.
func isOf(c report.LineCost, l *report.Listing) bool {
	isClosure := strings.HasPrefix(c.Func, l.Func+".") || strings.HasPrefix(c.Func, l.Func+"-")
	return c.File == l.File && (c.Func == l.Func || isClosure)
}

// displacement says by how many lines the function has moved since its file read as measured, if its text is the same.
func displacement(measured, now string, l *report.Listing) (moved int, same bool) {
	if measured == now {
		return 0, true
	}
	split := func(s string) []string { return strings.Split(strings.ReplaceAll(s, "\r\n", "\n"), "\n") }
	old, text := split(measured), split(now)[l.Line-1:l.EndLine]
	for i := 0; i+len(text) <= len(old); i++ {
		if slices.Equal(old[i:i+len(text)], text) {
			return l.Line - 1 - i, true
		}
	}
	return 0, false
}

// costliest returns the workload of which the lines take the largest share. Time counts for more than memory.
func costliest(lines []report.LineCost) (workload string) {
	weights := map[string]float64{}
	for _, c := range lines {
		weight := *c.Share
		if report.Whole(c.Unit) != report.Whole(report.UnitTime) {
			weight /= 100
		}
		weights[c.Workload] += weight
		if weights[c.Workload] > weights[workload] {
			workload = c.Workload
		}
	}
	return workload
}
