package benchfile

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// mostListed is the largest GOMAXPROCS taken for part of a -cpu list when
// nothing else says so: Sum/size-10 beside Sum/size-100 are sizes.
const mostListed = 64

// splitNames takes the GOMAXPROCS off each name. go test prints none for 1,
// so an ending such as -8 may be the name's own.
func splitNames(f *File, procs int) {
	split := func(name string) (string, int) {
		if base, n := CutProcs(name); n == procs && n > 1 {
			return base, n
		}
		return name, procs
	}
	if procs == 0 {
		split = guessSplit(f.Results)
	}
	// A benchmark that stops in its first run is named without a suffix, so
	// only one that the results have can be taken off.
	seen := map[int]bool{procs: true}
	for i := range f.Results {
		r := &f.Results[i]
		r.Name, r.Procs = split(r.Name)
		seen[r.Procs] = true
	}
	plain := func(name string) string {
		if base, n := CutProcs(name); n > 1 && (seen[n] || !strings.Contains(name, "/")) {
			return base
		}
		return name
	}
	for i := range f.Failures {
		f.Failures[i].Name = plain(f.Failures[i].Name)
	}
	for i := range f.Skipped {
		f.Skipped[i] = plain(f.Skipped[i])
	}
	f.Failures = distinct(f.Failures)
}

// distinct drops repeats, and a parent that failed only through its sub-benchmarks.
func distinct(failures []Failure) []Failure {
	type id struct{ pkg, name string }
	seen, parents := map[id]bool{}, map[id]bool{}
	for _, f := range failures {
		for i, c := range f.Name {
			if c == '/' {
				parents[id{f.Pkg, f.Name[:i]}] = true
			}
		}
	}
	return slices.DeleteFunc(failures, func(f Failure) bool {
		key := id{f.Pkg, f.Name}
		drop := seen[key] || parents[key] && f.Detail == ""
		seen[key] = true
		return drop
	})
}

// CutProcs splits off an ending that go test could have added. n is 1 if there is none.
func CutProcs(name string) (base string, n int) {
	i := strings.LastIndexByte(name, '-')
	if i < 0 || i+1 == len(name) || name[i+1] < '1' {
		return name, 1
	}
	n, err := strconv.Atoi(name[i+1:])
	if err != nil || n < 2 {
		return name, 1
	}
	return name[:i], n
}

// guessSplit relies on two facts: a top-level name is an identifier, with no
// hyphen of its own, and every benchmark runs at every value of -cpu.
func guessSplit(results []Result) func(string) (string, int) {
	names := map[string]bool{}
	for _, r := range results {
		names[r.Name] = true
	}
	certain, endings := map[int]bool{}, map[int]int{}
	ranAtOne := false
	for name := range names {
		base, n := CutProcs(name)
		ranAtOne = ranAtOne || names[base]
		endings[n]++
		if !strings.Contains(name, "/") {
			certain[n] = true
		}
	}
	counts := slices.Collect(maps.Values(endings))
	isList := len(endings) > 0 && slices.Min(counts) == slices.Max(counts) && slices.Max(slices.Collect(maps.Keys(endings))) <= mostListed
	mayBeOne := certain[1] || len(certain) == 0
	varied := len(endings) > 1 && !isList // too uneven for a -cpu list
	return func(name string) (string, int) {
		base, n := CutProcs(name)
		switch {
		case !strings.Contains(name, "/"):
		case len(certain) > 0 && !certain[n]:
			return name, 1
		case ranAtOne && mayBeOne && !names[base]: // at GOMAXPROCS=1, base would have run too
			return name, 1
		case !ranAtOne && len(certain) == 0 && varied:
			return name, 1
		}
		return base, n
	}
}
