package compare

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence"
	"github.com/pitstop/pitstop/internal/evidence/benchfile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A resultFile is one side's saved output of go test -bench.
type resultFile struct {
	*benchfile.File
	side, path string
	series     []*series
}

// compareFiles compares two files of benchmark results. The path - is standard input.
func compareFiles(j *job.Job, oldPath, newPath string, threshold float64) error {
	if oldPath == "-" && newPath == "-" {
		return problem.New("both files are standard input").Advise("Save one side to a file.").Try("go test -run '^$' -bench . -count 10 | pitstop compare old.txt -")
	}
	old, new := &resultFile{side: "old", path: oldPath}, &resultFile{side: "new", path: newPath}
	var oldErr error
	var reading sync.WaitGroup
	reading.Go(func() { oldErr = old.read(j.Stdin) })
	newErr := new.read(j.Stdin)
	reading.Wait()
	if oldErr != nil || newErr != nil {
		return cmp.Or(oldErr, newErr)
	}
	r := j.Report
	matches := matchSeries(old.series, new.series)
	reportFailures(r, old, new)
	if !slices.ContainsFunc(matches, match.onBothSides) && len(r.Against) == 0 {
		return problem.New("the two files have no benchmark in common").
			Showing("old: " + report.Some(seriesNames(old.series)) + "\nnew: " + report.Some(seriesNames(new.series))).
			Advise("Run the same benchmarks on both sides. If they were renamed, rename them in the old file too.")
	}
	r.Comparisons = judgeMatches(matches, old, new, threshold)
	warnOfFiles(r, matches, old, new)
	return nil
}

func (f *resultFile) read(stdin io.Reader) error {
	in := stdin
	if f.path != "-" {
		file, err := os.Open(f.path)
		if err != nil {
			return problem.New("cannot read the %s file: %v", f.side, err).Advise("Check its name, and that you may read it.")
		}
		defer file.Close()
		in = file
	}
	kind, in := evidence.Detect("results.txt", in) // by content alone
	var err error
	if f.File, err = benchfile.Read(in); err != nil {
		return problem.New("cannot read the %s file, %s: %v", f.side, f.path, err).Advise("Save the output of go test -bench again.")
	}
	if len(f.Results) == 0 {
		return f.whyEmpty(kind)
	}
	f.series = gatherSeries(f.Results)
	return nil
}

func (f *resultFile) whyEmpty(kind evidence.Kind) error {
	empty := "the " + f.side + " file, " + f.path + ", has no results"
	switch {
	case len(f.BuildFailures) > 0:
		return problem.New("%s because the build failed", empty).Showing(details(f.BuildFailures)).Advise("Mend the build, and run the benchmarks again.")
	case len(f.Failures) > 0:
		return problem.New("%s because the run failed", empty).Showing(details(f.Failures)).Advise("Mend what failed, and run the benchmarks again. With -run '^$', a failing test does not stop them.")
	case len(f.Skipped) > 0:
		return problem.New("%s because its benchmarks skipped themselves: %s", empty, report.Some(f.Skipped)).Advise("Give them what they need, and run them again.")
	case kind == evidence.Profile:
		return problem.New("%s: it is a profile, or other data that go test did not print", empty).
			Advise("compare takes the output of go test -bench, in UTF-8 or in UTF-16 with a byte order mark. To see what differs between two profiles, use show.").Try("pitstop help show")
	case kind == evidence.Report:
		return problem.New("%s: it is a report that pitstop wrote", empty).Advise("Its samples are old.txt and new.txt in the run's folder.").Try("pitstop show %s", problem.Quote(f.path))
	}
	return problem.New("%s: no line of it is a benchmark's", empty).
		Advise("go test runs benchmarks only with -bench, and only those that match.").Try("go test -run '^$' -bench . -benchmem -count 10 ./... > %s.txt", f.side)
}

func details(failures []benchfile.Failure) string {
	var lines []string
	for _, f := range failures {
		lines = append(lines, strings.TrimSuffix(cmp.Or(f.Name, f.Pkg)+": "+f.Detail, ": "))
	}
	return strings.Join(lines, "\n")
}

// reportFailures warns of all that failed, and holds against the change what failed in the new run only.
func reportFailures(r *report.Report, old, new *resultFile) {
	for _, f := range []*resultFile{old, new} {
		for i, failure := range slices.Concat(f.Failures, f.BuildFailures) {
			what := cmp.Or(failure.Name, failure.Pkg, "A package") + " failed"
			if i >= len(f.Failures) {
				what += " to build"
			}
			if why := problem.Excerpt(strings.SplitN(failure.Detail, "\n", 2)[0], 1); why != "" {
				r.Warn("%s in the %s run: %s", what, f.side, why)
			} else {
				r.Warn("%s in the %s run.", what, f.side)
			}
			if f == new && !old.failed(failure.Pkg, failure.Name) {
				r.Fail("%s in the new run only.", what)
			}
		}
	}
}

func (f *resultFile) failed(pkg, name string) bool {
	same := func(x benchfile.Failure) bool {
		unknownPkg := x.Pkg == "" || pkg == ""
		return x.Name == name && (x.Pkg == pkg || unknownPkg)
	}
	return slices.ContainsFunc(f.Failures, same) || slices.ContainsFunc(f.BuildFailures, same)
}

// warnOfFiles says what weakens the comparison.
func warnOfFiles(r *report.Report, matches []match, old, new *resultFile) {
	for _, f := range []*resultFile{old, new} {
		for _, warning := range f.Warnings {
			r.Warn("In the %s file, %s.", f.side, warning)
		}
	}
	for _, setting := range [][2]string{{"cpu", "CPUs"}, {"goos", "operating systems"}, {"goarch", "architectures"}} {
		before, after := old.Config[setting[0]], new.Config[setting[0]]
		if len(before) == 0 || len(after) == 0 {
			continue
		}
		if len(before)+len(after) > 2 || before[0] != after[0] {
			r.Warn("The runs were on different %s: the old on %s, the new on %s. That alone can explain a change.",
				setting[1], strings.Join(before, " and "), strings.Join(after, " and "))
		}
	}
	var onlyOld, onlyNew, few []*series
	for _, m := range matches {
		switch {
		case m.new == nil && !new.failed(m.old.pkg, m.old.name):
			onlyOld = append(onlyOld, m.old)
		case m.old == nil && !old.failed(m.new.pkg, m.new.name):
			onlyNew = append(onlyNew, m.new)
		case m.onBothSides():
			if m.old.procs != m.new.procs && m.old.name == m.new.name {
				r.Warn("GOMAXPROCS differs: %d in the old run and %d in the new. That alone can explain a change.", m.old.procs, m.new.procs)
			}
			if m.old.pkg != m.new.pkg && m.old.pkg != "" && m.new.pkg != "" {
				r.Warn("Package %s of the old run is taken to be %s of the new.", m.old.pkg, m.new.pkg)
			}
			if orderRank(m.old.runs, m.new.runs) < 1 {
				few = append(few, m.new)
			}
		}
	}
	if len(onlyOld) > 0 {
		r.Warn("On one side only, the old, and so not compared: %s.", report.Some(seriesNames(onlyOld)))
	}
	if len(onlyNew) > 0 {
		r.Warn("On one side only, the new, and so not compared: %s.", report.Some(seriesNames(onlyNew)))
	}
	if len(few) > 0 {
		r.Warn("There are too few samples to judge the time of %s. It takes at least 4 a side; run go test with -count 10.", report.Some(seriesNames(few)))
	}
	r.Warn("Result files are unpaired, so each row is judged alone, by a Mann-Whitney test at 0.05, and drift between the two runs cannot be ruled out. " +
		"Given two revisions or two test binaries, compare rules it out.")
}
