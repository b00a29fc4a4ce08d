// Package profile reads pprof profiles into a compact form: stacks of source
// lines, with inlined calls expanded and names as people write them.
package profile

import (
	"cmp"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/report"
)

// A Kind is what a profile records.
type Kind string

// The kinds. An allocs profile is a Heap one: the two differ only in their default view.
const (
	CPU       Kind = "cpu"
	Heap      Kind = "heap"
	Block     Kind = "block"
	Mutex     Kind = "mutex"
	Goroutine Kind = "goroutine"
	Wall      Kind = "wall" // time by the clock, running or not, as fgprof records it
	Other     Kind = "other"
)

// The names of the columns that the Go runtime writes.
const (
	SampleCount  = "samples"
	CPUTime      = "cpu" // nanoseconds
	AllocObjects = "alloc_objects"
	AllocBytes   = "alloc_space"
	InuseObjects = "inuse_objects"
	InuseBytes   = "inuse_space"
	Contentions  = "contentions"
	Goroutines   = "goroutine"
	Delay        = "delay" // nanoseconds
)

// A Profile is a set of stacks, each with one value per column.
type Profile struct {
	Name     string // as given to Read
	Kind     Kind
	Columns  []Column
	Period   int64 // between samples, in nanoseconds or bytes; 0 if unknown
	Started  time.Time
	Duration time.Duration
	// Delta is set for the difference between two profiles, as heap?seconds=30 gives.
	Delta bool
	// Warnings say what is amiss with the file, in lower case.
	Warnings []string
	// Ops is the number of operations that a profile recorded by pitstop covers; 0 if unknown.
	Ops int64
	// Frames holds each distinct line once; stacks index it.
	Frames  []Frame
	Samples []Sample
	// Data is the profile as a pprof file, to attach to a report.
	Data []byte
	// ours is set for a profile that pitstop recorded.
	ours bool
}

// A Column names one value of each sample.
type Column struct {
	Name, Unit string
	// Derived marks a last column that the file lacks: CPU time from a count of samples, or the reverse.
	Derived bool
}

// A Frame is one line of one function.
type Frame struct {
	Name string // with its package, and type arguments written [...]
	Pkg  string // the import path, or main
	Func string // Name less the package
	File string // as the profile spells it
	Line int
	// StartLine is where the function begins; 0 if the profile does not say.
	StartLine int
	Inlined   bool // into its caller
}

// A Sample is one stack and what was measured there.
type Sample struct {
	Stack  []int32 // indexes of Frames, the leaf first
	Values []int64 // by column
}

// Column returns the index of the named column, or -1.
func (p *Profile) Column(name string) int {
	return slices.IndexFunc(p.Columns, func(c Column) bool { return c.Name == name })
}

// Total sums a column; it is 0 for -1.
func (p *Profile) Total(column int) (total int64) {
	if column < 0 {
		return 0
	}
	for _, s := range p.Samples {
		total += s.Values[column]
	}
	return total
}

// Top returns the function with the largest flat value in a column, or "" if there is none.
func (p *Profile) Top(column int) string {
	if column < 0 {
		return ""
	}
	byFrame := make([]int64, len(p.Frames))
	for _, s := range p.Samples {
		leaf := 0
		if p.Kind == Heap { // the allocator is at the end of every stack, where it is shown at all
			leaf = max(0, slices.IndexFunc(s.Stack, func(frame int32) bool { return !p.Frames[frame].InRuntime() }))
		}
		if len(s.Stack) > 0 {
			byFrame[s.Stack[leaf]] += s.Values[column]
		}
	}
	byName := map[string]int64{}
	for i, value := range byFrame {
		byName[p.Frames[i].Name] += value
	}
	top, most := "", int64(0)
	for name, value := range byName {
		if value > most || value == most && name < top {
			top, most = name, value
		}
	}
	return top
}

// Size sums a column without regard to sign, as pprof does for the whole that its shares are of.
func (p *Profile) Size(column int) (size int64) {
	for _, s := range p.Samples {
		size += max(s.Values[column], -s.Values[column])
	}
	return size
}

// Main returns the column that pprof shows unasked: the last in the file.
func (p *Profile) Main() int {
	last := len(p.Columns) - 1
	if p.Columns[last].Derived {
		return last - 1
	}
	return last
}

// Counts returns the first column that counts samples or events, or -1.
func (p *Profile) Counts() int {
	return slices.IndexFunc(p.Columns, func(c Column) bool { return c.Unit == UnitCount || c.Name == SampleCount })
}

// Facts sums the profile up for a report.
func (p *Profile) Facts() *report.ProfileFacts {
	facts := &report.ProfileFacts{Type: string(p.Kind), Delta: p.Delta}
	if p.Kind == Heap {
		facts.Samples, facts.NoInuse = int64(len(p.Samples)), !p.has(InuseBytes, InuseObjects)
		facts.TopInuseFunction = cmp.Or(p.Top(p.Column(InuseBytes)), p.Top(p.Column(InuseObjects)))
		facts.TopAllocFunction = cmp.Or(p.Top(p.Column(AllocBytes)), p.Top(p.Column(AllocObjects)))
		return facts
	}
	facts.TopFunction = p.Top(p.Main())
	if counts := p.Counts(); counts >= 0 && (p.Period > 0 || !p.Columns[counts].Derived) {
		facts.Samples = p.Size(counts)
	}
	return facts
}
