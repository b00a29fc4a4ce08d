package profile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A Recording is the profiles of one workload: a benchmark, one run of a program, or a set of saved files.
type Recording struct {
	Name     string // BenchmarkParse/small, a program's name or a file's
	Pkg      string // of a benchmark or a program
	Profiles []*Profile
	// PerOp is what one operation cost, by unit: report.UnitTime, UnitBytes and
	// UnitAllocs. It is nil where there are no operations, and totals are reported.
	PerOp map[string]float64
	// Saved is set where the profiles may come from other source than the project's.
	Saved bool
	// Aligned is set once the lines of a saved one have been moved to fit the project's source.
	Aligned bool
	// Live is set for a service's. One that shows none of the user's code is idle, not a profile of the standard library.
	Live bool
	// Harnessed is set where pitstop's own code makes the calls, so that stacks with none of the user's are mostly its own.
	Harnessed bool
}

// Find returns the first profile of a kind, or nil.
func (r *Recording) Find(kind Kind) *Profile {
	for _, p := range r.Profiles {
		// Of the differences between profiles, only a heap's holds a cost: what was allocated in between.
		if p.Kind == kind && (!p.Delta || kind == Heap) {
			return p
		}
	}
	return nil
}

// CPUSamples counts the samples of the CPU profile; 0 if there is none.
func (r *Recording) CPUSamples() int64 {
	if cpu := r.Find(CPU); cpu != nil {
		return cpu.Total(cpu.Column(SampleCount))
	}
	return 0
}

const opsFormat = "pitstop: ops=%d"

// OpsComment is the pprof comment that sets Profile.Ops, and marks a profile as one that pitstop recorded.
func OpsComment(ops int64) string { return fmt.Sprintf(opsFormat, ops) }

func (p *Profile) readComments(comments []string) {
	for _, comment := range comments {
		var ops int64
		if _, err := fmt.Sscanf(comment, opsFormat, &ops); err == nil {
			p.Ops, p.ours = max(ops, 0), true
		}
	}
}

// NameAll names the workload that several files are of, briefly enough for a
// heading: by their folder if they share one.
func NameAll(files []string) string {
	if len(files) <= 2 {
		return strings.Join(files, ", ")
	}
	dir := filepath.Dir(files[0])
	if dir != "." && !slices.ContainsFunc(files, func(file string) bool { return filepath.Dir(file) != dir }) {
		return dir
	}
	return fmt.Sprintf("%s and %d more files", files[0], len(files)-1)
}
