// Package profile reads pprof profiles into a compact form: stacks of source
// lines, with inlined calls expanded and names as people write them.
package profile

import (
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
	// Ops is the number of operations that a profile recorded by pitstop covers; 0 if unknown.
	Ops int64
	// Frames holds each distinct line once; stacks index it.
	Frames  []Frame
	Samples []Sample
	// Data is the profile as a pprof file, to attach to a report.
	Data []byte
}

// A Column names one value of each sample.
type Column struct{ Name, Unit string }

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

// Facts sums the profile up for a report.
func (p *Profile) Facts() *report.ProfileFacts {
	facts := &report.ProfileFacts{Type: string(p.Kind), Samples: int64(len(p.Samples))}
	if p.Kind == Heap {
		facts.TopInuseFunction, facts.TopAllocFunction = p.Top(p.Column(InuseBytes)), p.Top(p.Column(AllocBytes))
		return facts
	}
	facts.TopFunction = p.Top(len(p.Columns) - 1)
	if p.Kind != Other {
		facts.Samples = p.Total(0)
	}
	return facts
}

func (p *Profile) kind() Kind {
	switch {
	case p.Column(CPUTime) >= 0:
		return CPU
	case p.Column(AllocBytes) >= 0 || p.Column(InuseBytes) >= 0:
		return Heap
	case p.Column(Delay) >= 0:
		return p.contentionKind()
	case p.Column("goroutine") >= 0 || p.Column("goroutineleak") >= 0:
		return Goroutine
	}
	return Other
}

// contentionKind tells the two kinds that share their columns apart: a mutex
// profile's stacks end where a lock is released, a block profile's where it is waited for.
func (p *Profile) contentionKind() Kind {
	for _, s := range p.Samples {
		if len(s.Stack) == 0 {
			continue
		}
		switch p.Frames[s.Stack[0]].Func {
		case "(*Mutex).Unlock", "(*RWMutex).Unlock", "(*RWMutex).RUnlock", "unlock", "_LostContendedRuntimeLock":
			return Mutex
		}
	}
	if len(p.Samples) == 0 {
		return Mutex
	}
	return Block
}
