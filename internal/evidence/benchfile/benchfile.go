// Package benchfile reads what go test -bench prints, live or saved, and
// writes samples in the same format.
//
// It does not use x/perf's reader, which drops a result that the code under
// test printed into, and knows nothing of failures or of go test -json.
package benchfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// A File is the output of any number of runs of go test.
type File struct {
	Results  []Result
	Failures []Failure
	// BuildFailures lists the packages that did not compile. They have no Name.
	BuildFailures []Failure
	// Skipped lists the benchmarks that called Skip, named as in a Result.
	Skipped []string
	// Config holds the distinct values of the goos, goarch and cpu lines.
	Config map[string][]string
	// Units holds what Unit lines declare, by tidied unit.
	Units map[string]Unit
	// Warnings say what could not be read.
	Warnings []string
}

// A Result is one run of one benchmark.
type Result struct {
	Pkg   string
	Name  string // without the Benchmark prefix and the -N suffix
	Procs int
	N     int
	// Values is keyed by tidied unit: sec/op for ns/op, B/s for MB/s.
	Values map[string]float64
}

// A Failure is a benchmark that failed, panicked or never finished. Name is
// empty where a package failed outside any benchmark that the output names.
type Failure struct {
	Pkg, Name string
	Detail    string // the first lines that say why
}

// A Unit is what a file declares about one unit.
type Unit struct {
	Better string // "higher", "lower" or empty
	Exact  bool   // its values do not vary, so one sample is enough
}

// HigherIsBetter reports whether a unit is a rate, such as B/s or req/s.
func HigherIsBetter(unit string) bool {
	i := strings.LastIndexByte(unit, '/')
	if i < 0 {
		return slices.Contains([]string{"qps", "rps", "tps", "fps", "iops", "mbps", "gbps", "flops", "mflops", "gflops"}, strings.ToLower(unit))
	}
	times := []string{"ns", "us", "µs", "ms", "s", "sec", "second", "min", "minute", "h", "hour"}
	measured := unit[strings.LastIndexByte(unit[:i], '-')+1 : i]
	return slices.Contains(times, unit[i+1:]) && !slices.Contains(times, measured)
}

// HigherIsBetter is the function of that name, unless the file declares otherwise.
func (f *File) HigherIsBetter(unit string) bool {
	if better := f.Units[unit].Better; better != "" {
		return better == "higher"
	}
	return HigherIsBetter(unit)
}

// SortedUnits returns the keys of m in the order that go test prints them:
// time, then other units, then memory.
func SortedUnits[V any](m map[string]V) []string {
	rank := map[string]int{report.UnitTime: -2, report.UnitRate: -1, report.UnitBytes: 1, report.UnitAllocs: 2}
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int {
		return cmp.Or(rank[a]-rank[b], strings.Compare(a, b))
	})
}
