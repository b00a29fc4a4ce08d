package report

import (
	"fmt"
	"strings"
)

// A Makeup says what the own cost of a function or a line is spent on, and who calls it.
type Makeup struct {
	// MadeOf has the largest parts of a cost in time, largest first.
	MadeOf []Part `json:"made_of,omitempty"`
	// Callers has the lines from which most of the cost comes, largest first.
	Callers []Caller `json:"callers,omitempty"`
}

// A Part is one kind of work.
type Part struct {
	Kind string `json:"kind"`
	// Name is the function that is called, for PartLibrary.
	Name string `json:"name,omitempty"`
	// Share is of the own cost, from 0 to 1.
	Share float64 `json:"share"`
}

// The kinds of part. What a library or a map allocates counts as allocation.
const (
	PartCode       = "code"
	PartAllocation = "allocation"
	PartCollection = "collection"
	PartMap        = "map"
	PartReflection = "reflection"
	PartCopy       = "copy"
	PartSyscall    = "syscall"
	PartScheduling = "scheduling"
	PartLibrary    = "library"
)

// Words names the part for people.
func (p Part) Words() string {
	switch p.Kind {
	case PartCode:
		return "own code"
	case PartMap:
		return "maps"
	case PartCopy:
		return "copying"
	case PartSyscall:
		return "system calls"
	case PartLibrary:
		return p.Name[strings.LastIndexByte(p.Name, '/')+1:]
	}
	return p.Kind
}

// A Caller is a line that leads to a cost.
type Caller struct {
	Place
	// Share is of the own cost, from 0 to 1.
	Share float64 `json:"share"`
}

// Background says how a share differs from the one in a flame graph, which has the runtime's
// own goroutines apart from the lines that make their work. It is "" if they hardly differ.
func Background(share, background float64) string {
	const worthSaying = 0.03
	if background < worthSaying {
		return ""
	}
	return fmt.Sprintf("of the %s, %s is on its own stacks, as a flame graph shows it, and %s is its part of the collector's and the scheduler's background work",
		Percent(share), Percent(share-background), Percent(background))
}
