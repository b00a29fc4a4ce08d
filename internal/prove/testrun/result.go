package testrun

import (
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
)

// An Outcome is how a test ended. Later ones are worse.
type Outcome int

// The outcomes. A test that never ended has the zero value.
const (
	Skipped Outcome = iota + 1
	Passed
	Failed
	Crashed // it panicked, or ended the process
	Hung
)

// Outside stands for the code that runs around the tests: init and TestMain.
const Outside = "init or TestMain"

// A Test is the result of one test, subtest, example or fuzz seed.
type Test struct {
	Outcome Outcome
	Message string // the first thing that the test said
	// Places counts what it reported through t, by place, such as "a_test.go:12".
	Places  map[string]int
	Flooded bool
}

// Bad reports whether go test would count the test as a failure.
func (t Test) Bad() bool { return t.Outcome >= Failed }

// Summary returns the message in a form that fits a report.
func (t Test) Summary() string {
	const width = 160
	runes := slices.DeleteFunc([]rune(t.Message), unicode.IsControl)
	if len(runes) > width {
		return string(runes[:width]) + "..."
	}
	return string(runes)
}

// A Result is one pass over a package's tests.
type Result struct {
	Tests map[string]Test
	// Preamble is the start of what the binary printed before its first test.
	Preamble string
	// NoMatch is set if the testing package found no test to run.
	NoMatch bool
	// Slowest is the longest time in which no test began or ended, hangs aside.
	Slowest      time.Duration
	Elapsed      time.Duration
	LeftChildren bool
	Unfinished   bool // some tests were not reached
}

// Count returns how many top-level tests had one of the outcomes.
func (r *Result) Count(outcomes ...Outcome) int {
	n := 0
	for name, test := range r.Tests {
		topLevel := name != Outside && !strings.Contains(name, "/")
		if topLevel && slices.Contains(outcomes, test.Outcome) {
			n++
		}
	}
	return n
}

// Began reports whether the binary got as far as a test.
func (r *Result) Began() bool {
	for name := range r.Tests {
		if name != Outside {
			return true
		}
	}
	return false
}

// Names lists, in order, the tests that keep accepts, less those with a subtest that it accepts.
func (r *Result) Names(keep func(Test) bool) []string {
	kept := map[string]bool{}
	for name, test := range r.Tests {
		if keep(test) {
			kept[name] = true
		}
	}
	return innermost(kept)
}

// Hung lists the tests that were stopped.
func (r *Result) Hung() []string {
	return r.Names(func(t Test) bool { return t.Outcome == Hung })
}

func innermost(names map[string]bool) []string {
	leaves := maps.Clone(names)
	for name := range names {
		for i, c := range name {
			if c == '/' {
				delete(leaves, name[:i])
			}
		}
	}
	return slices.Sorted(maps.Keys(leaves))
}

// TopLevel returns the test function that a test or subtest belongs to.
func TopLevel(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}
