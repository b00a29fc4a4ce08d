// Package show is the show command: it opens stored runs and saved files, and
// makes tables, listings, graphs and pages of them.
package show

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence"
	"github.com/pitstop/pitstop/internal/finding/saved"
	"github.com/pitstop/pitstop/internal/measure/verdict"
	"github.com/pitstop/pitstop/internal/output/store"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// Opened is the report that the arguments came to.
type Opened struct {
	*report.Report
	// Path is the folder or file of a single stored run, and else empty.
	Path string
	// Merged says that shards were joined, which makes the verdict a new one.
	Merged bool
}

// Open reads the runs or the files that args name, or else the last run.
// Looking for causes in files takes a compiler, so it is done only if asked.
func Open(ctx context.Context, j *job.Job, args []string, causes bool) (*Opened, error) {
	if len(args) == 0 {
		folder, err := store.For(j.Dir).Last()
		if err != nil {
			return nil, err
		}
		r, err := store.Load(folder)
		return &Opened{Report: r, Path: folder}, err
	}
	// A copy, since reading files fills in its report and may take the start of its input.
	reading := *j
	var runs []*Opened
	var files []string
	for _, arg := range args {
		found, err := runsIn(&reading, arg)
		if err != nil {
			return nil, err
		}
		runs = append(runs, found...)
		if len(found) == 0 {
			files = append(files, arg)
		}
	}
	switch {
	case len(runs) == 0:
		return readFiles(ctx, &reading, files, causes)
	case len(files) > 0:
		return nil, problem.New("%s is a saved file, and a stored run was named too", files[0]).
			Advise("Show one or the other. For the difference between them, give the older one to -base.")
	case len(runs) == 1 && (runs[0].Options == nil || runs[0].Options.Shard == ""):
		return runs[0], nil
	}
	shards := make([]*report.Report, len(runs))
	for i, run := range runs {
		shards[i] = run.Report
	}
	merged, err := verdict.Merge(shards)
	return &Opened{Report: merged, Merged: true}, err
}

func readFiles(ctx context.Context, j *job.Job, files []string, causes bool) (*Opened, error) {
	run := *j.Report.Run
	j.Report = report.New(j.Report.Command)
	j.Report.Run = &run
	input := saved.Input{Dir: j.Dir, Stdin: j.Stdin, Progress: j.Progress}
	args, err := input.SortArgs(files)
	if err != nil {
		return nil, err
	}
	if others := append(args.Patterns, args.URLs...); len(others) > 0 {
		return nil, problem.New("%s holds no run, profile or trace", others[0]).
			Advise("Measure it first.").Try("pitstop diagnose %s", problem.Quote(others[0]))
	}
	source, _ := j.Open(ctx, nil) // the files can be read without it
	found, err := input.Diagnose(ctx, args.Files, source, causes)
	if err != nil {
		return nil, err
	}
	j.Report.Merge(found)
	j.Complete(false)
	return &Opened{Report: j.Report}, nil
}

// runsIn returns the runs that an argument stands for: none, if it is a profile or the like.
func runsIn(j *job.Job, arg string) ([]*Opened, error) {
	if arg == "-" {
		var kind evidence.Kind
		kind, j.Stdin = evidence.Detect("", j.Stdin)
		if kind != evidence.Report {
			return nil, nil
		}
		r, err := store.ParseReport("standard input", j.Stdin)
		return []*Opened{{Report: r}}, err
	}
	path, err := store.For(j.Dir).Find(arg)
	if err != nil {
		return nil, err
	}
	var runs []*Opened
	for _, path := range runPaths(path, path != arg && path != j.Path(arg)) {
		r, err := store.Load(path)
		if err != nil {
			return nil, err
		}
		if r.Run != nil && path == j.Path(arg) && isRunFolder(path) {
			r.Run.Name = arg
		}
		runs = append(runs, &Opened{Report: r, Path: path})
	}
	return runs, nil
}

// runPaths returns path if it is a run, and else the runs just below it, which
// is how CI systems hand over the artifacts of several jobs.
func runPaths(path string, stored bool) []string {
	info, err := os.Stat(path)
	switch {
	case err != nil, stored: // loading it gives the error
		return []string{path}
	case info.IsDir() && isRunFolder(path), info.Mode().IsRegular() && isReport(path):
		return []string{path}
	case !info.IsDir():
		return nil
	}
	entries, _ := os.ReadDir(path)
	var runs []string
	for _, entry := range entries {
		if below := filepath.Join(path, entry.Name()); entry.IsDir() && entry.Name()[0] != '.' && isRunFolder(below) {
			runs = append(runs, below)
		}
	}
	return runs
}

// isRunFolder also knows a run that has lost its report, so that it is called damaged.
func isRunFolder(folder string) bool {
	return filepath.Base(filepath.Dir(folder)) == store.Folder || slices.ContainsFunc([]string{store.ReportFile, store.PageFile}, func(name string) bool {
		_, err := os.Stat(filepath.Join(folder, name))
		return err == nil
	})
}

func isReport(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	if kind, _ := evidence.Detect(path, f); kind == evidence.Report || filepath.Base(path) == store.ReportFile {
		return true
	}
	if filepath.Ext(path) != ".json" {
		return false
	}
	// A tool such as jq may have put the fields in another order.
	f.Seek(0, io.SeekStart)
	_, err = store.ParseReport(path, f)
	return err == nil
}

// Runs lists the stored runs, newest first.
func Runs(dir string) []report.StoredRun {
	runs := []report.StoredRun{}
	for _, folder := range store.For(dir).List() {
		row := report.StoredRun{ID: filepath.Base(folder)}
		r, err := store.ReadReport(filepath.Join(folder, store.ReportFile))
		switch {
		case err != nil:
			row.Summary = "Unreadable: " + problem.FirstLine(err)
		case r.Error != "":
			row.Summary = "Failed: " + strings.SplitN(r.Error, "\n", 2)[0]
		default:
			row.Summary = r.Summary
		}
		if err == nil {
			row.Command = r.Command
			if r.Run != nil {
				row.Started = r.Run.Started
			}
		}
		runs = append(runs, row)
	}
	return runs
}
