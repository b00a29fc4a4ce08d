package compare

import (
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/evidence/benchfile"
)

type seriesID struct {
	pkg, name string
	procs     int
}

// A series is all the runs of one benchmark at one GOMAXPROCS in one result file.
type series struct {
	seriesID
	runs   int
	values map[string][]float64 // by unit, in time order
}

// gatherSeries groups results, in the order of each benchmark's first.
func gatherSeries(results []benchfile.Result) []*series {
	var all []*series
	byID := map[seriesID]*series{}
	for _, r := range results {
		id := seriesID{r.Pkg, r.Name, r.Procs}
		s := byID[id]
		if s == nil {
			s = &series{seriesID: id, values: map[string][]float64{}}
			all, byID[id] = append(all, s), s
		}
		s.runs++
		for unit, v := range r.Values {
			s.values[unit] = append(s.values[unit], v)
		}
	}
	return all
}

func seriesNames(all []*series) []string {
	names := make([]string, len(all))
	for i, s := range all {
		names[i] = s.name
	}
	return slices.Compact(names)
}

// A match is one benchmark on the two sides. A side that lacks it is nil.
type match struct{ old, new *series }

func (m match) onBothSides() bool { return m.old != nil && m.new != nil }

// matchSeries pairs what is the same benchmark. Where the files differ in their
// GOMAXPROCS or their package lines, it pairs what is alone under its name on both sides.
func matchSeries(old, new []*series) []match {
	sides := map[string]int{} // 1 for a package of the old file, 2 of the new, 3 of both
	for i, all := range [][]*series{old, new} {
		for _, s := range all {
			sides[s.pkg] |= 1 << i
		}
	}
	sharedPkg := func(s *series) string {
		if sides[s.pkg] == 3 {
			return s.pkg
		}
		return ""
	}
	partner := map[*series]*series{}
	exact := func(s *series) seriesID { return s.seriesID }
	anyPkg := func(s *series) seriesID { return seriesID{sharedPkg(s), s.name, s.procs} }
	anyProcs := func(s *series) seriesID { return seriesID{s.pkg, s.name, 0} }
	anyOfBoth := func(s *series) seriesID { return seriesID{sharedPkg(s), s.name, 0} }
	// At GOMAXPROCS=1, the end of a name such as Sum/size-8 may have been taken for that.
	wholeName := func(s *series) seriesID { return seriesID{sharedPkg(s), fmt.Sprint(s.name, "-", s.procs), 0} }
	for _, keys := range [][2]func(*series) seriesID{{exact, exact}, {anyPkg, anyPkg}, {anyProcs, anyProcs}, {anyOfBoth, anyOfBoth}, {wholeName, anyOfBoth}, {anyOfBoth, wholeName}} {
		if len(partner) == 2*min(len(old), len(new)) {
			break
		}
		inNew := alone(new, keys[1])
		for id, o := range alone(old, keys[0]) {
			n := inNew[id]
			if o == nil || n == nil {
				continue
			}
			if partner[o] == nil && partner[n] == nil {
				partner[o], partner[n] = n, o
			}
		}
	}
	var matches []match
	for _, o := range old {
		matches = append(matches, match{o, partner[o]})
	}
	for _, n := range new {
		if partner[n] == nil {
			matches = append(matches, match{nil, n})
		}
	}
	return matches
}

// alone indexes series by a key. A key that several share has nil.
func alone(all []*series, key func(*series) seriesID) map[seriesID]*series {
	index := make(map[seriesID]*series, len(all))
	for _, s := range all {
		id := key(s)
		if _, taken := index[id]; taken {
			s = nil
		}
		index[id] = s
	}
	return index
}
