package report

import (
	"cmp"
	"fmt"
	"strings"
)

// Units that pitstop measures itself. Benchmarks may report others.
const (
	UnitTime       = "sec/op"
	UnitBytes      = "B/op"
	UnitAllocs     = "allocs/op"
	UnitRate       = "B/s"
	UnitCPU        = "cpu-sec/op"
	UnitPeakMemory = "peak-B"
	// A server's latency, which half of the requests and 99 in 100 stay within.
	UnitP50 = "p50-sec"
	UnitP99 = "p99-sec"
)

// Units of what is not counted by the operation: a saved profile's totals, and what is still held at the end.
const (
	UnitTotalCPU     = "cpu-sec"
	UnitTotalBytes   = "alloc-B"
	UnitTotalAllocs  = "allocs"
	UnitInuseBytes   = "inuse-B"
	UnitInuseObjects = "inuse-objects"
	UnitWait         = "wait-sec"
	UnitGoroutines   = "goroutines"
	UnitWall         = "wall-sec"
	// ChangeIn goes before a unit, for the difference between two profiles. A share is then of all gains and losses.
	ChangeIn = "change-"
)

// A Place is a line of the user's code.
type Place struct {
	Pkg string `json:"pkg"`
	// Func is the name in a profile less the package, with type arguments written [...].
	Func string `json:"func"`
	// File is relative to the module root, with forward slashes.
	File string `json:"file"`
	Line int    `json:"line"`
}

// FileLine is "a.go:12", or as much of it as is known.
func (p Place) FileLine() string {
	if p.File == "" || p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// A Cost is a part of what one workload spent.
type Cost struct {
	// Share runs from 0 to 1. It is nil where nothing was measured.
	Share    *float64 `json:"share"`
	Unit     string   `json:"unit"`
	Workload string   `json:"workload"`
	// Amount is the cost itself, in Unit; 0 where only the share is known.
	Amount float64 `json:"amount,omitempty"`
}

// ShareOrZero is the share, or 0 where nothing was measured.
func (c Cost) ShareOrZero() float64 {
	if c.Share == nil {
		return 0
	}
	return *c.Share
}

// A Hotspot is a function's own cost: its code and all that it calls outside
// the user's module. Line is its costliest line.
type Hotspot struct {
	Place
	Cost
	Split *Split `json:"split,omitempty"`
	Makeup
	// Background is the part of Share that ran on the collector's and the scheduler's own
	// goroutines. A flame graph has only the rest under the function.
	Background float64 `json:"background,omitempty"`
	// Via is the function outside the user's code that Line spends most in, if there is one.
	Via string `json:"via,omitempty"`
	// Others is the same function's cost in other units of the same workload.
	Others []Cost `json:"others,omitempty"`
	// Generator names what wrote the file, if it is generated.
	Generator string `json:"generator,omitempty"`
}

// A Split divides an own cost by where it was spent. Its parts add up to 1.
type Split struct {
	Code       float64 `json:"code"`
	Library    float64 `json:"library"`
	Allocation float64 `json:"allocation"`
	Collection float64 `json:"collection"`
	Syscall    float64 `json:"syscall"`
}

// A Finding is a cost with a known cause.
type Finding struct {
	Cause string `json:"cause"`
	Place
	Cost
	// Column and EndColumn bound the underline, in bytes from 1; 0 for none.
	Column    int `json:"column,omitempty"`
	EndColumn int `json:"end_column,omitempty"`

	Message string `json:"message"`       // a headline that stands alone
	Why     string `json:"why,omitempty"` // the reason in plain words
	Remedy  string `json:"remedy"`
	// MaxSpeedup is old time / new time if the whole cost went; 0 where it is not one of time.
	MaxSpeedup float64 `json:"max_speedup,omitempty"`
	// Details are the evidence, one fact each: a compiler's chain, a stack, a bound on the gain.
	Details []string `json:"details,omitempty"`
	// Others is the same finding's cost in other units of the same workload.
	Others []Cost `json:"others,omitempty"`
	// Trials holds the ids of the trials that tried to fix it.
	Trials []string `json:"trials,omitempty"`
}

// A LineCost is the own cost of one line in one unit of one workload.
type LineCost struct {
	Place
	Cost
	Makeup // of a line that has 3% of the time
}

// A Shift is a line whose own cost differs between the sides of a comparison,
// or where the compiler decided otherwise.
type Shift struct {
	Place
	Workload string  `json:"workload"`
	Unit     string  `json:"unit,omitempty"`
	Old      float64 `json:"old"`
	New      float64 `json:"new"`
	// Side is "old" or "new": the source that Line counts in.
	Side string `json:"side"`
	// Detail describes a changed compiler decision.
	Detail string `json:"detail,omitempty"`
}

// nouns holds what each unit is a measure of.
var nouns = map[string]string{
	UnitTime: "CPU", UnitCPU: "CPU", UnitTotalCPU: "CPU",
	UnitBytes: "the bytes allocated", UnitTotalBytes: "the bytes allocated",
	UnitAllocs: "the allocations", UnitTotalAllocs: "the allocations",
	UnitInuseBytes: "the memory in use", UnitInuseObjects: "the objects in use",
	UnitWait: "the waiting", UnitGoroutines: "the goroutines", UnitWall: "the time by the clock",
}

// OfTotal writes a measured cost as a part of its whole: "32% of CPU".
func OfTotal(c Cost) string {
	return Percent(*c.Share) + " of " + Whole(c.Unit)
}

// Whole names what a share in a unit is a share of.
func Whole(unit string) string {
	if changed, ok := strings.CutPrefix(unit, ChangeIn); ok {
		return "the change in " + Whole(changed)
	}
	return cmp.Or(nouns[unit], unit)
}
