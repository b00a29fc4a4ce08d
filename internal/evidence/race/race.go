// Package race reads the reports that the race detector prints, from among
// whatever else a program wrote.
package race

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Race is two accesses to one address that nothing puts in order.
type Race struct {
	Current, Previous Access
	Text              string // the report as it was printed
}

// An Access is one side of a race.
type Access struct {
	Op        string // "read", "write", "atomic read" or "atomic write"
	Goroutine int    // 1 for the main goroutine
	// Stack is innermost first. It is empty where the detector had forgotten it.
	Stack   []Frame
	Created []Frame // where the goroutine was started
}

// A Frame is one call.
type Frame struct {
	Func string // with its import path, as in a profile
	File string
	Line int
}

// First returns the innermost frame in a file that own accepts, looking last at
// where the goroutine was started.
func (a Access) First(own func(file string) bool) (Frame, bool) {
	for _, frame := range slices.Concat(a.Stack, a.Created) {
		if own(frame.File) {
			return frame, true
		}
	}
	return Frame{}, false
}

const (
	heading = "WARNING: DATA RACE"
	rule    = "=================="
)

var (
	accessLine  = regexp.MustCompile(`^(?i)(previous )?((?:atomic )?(?:read|write)) (?:of size \d+ )?at 0x[0-9a-f]+ by (?:main goroutine|goroutine (\d+)):$`)
	createdLine = regexp.MustCompile(`^Goroutine (\d+) \(\w+\) created at:$`)
	placeLine   = regexp.MustCompile(`^(.+):(\d+)(?: \+0x[0-9a-f]+)?$`)
)

// Parse returns the races in output, in order. A report that was cut off is
// kept if it names at least one access.
func Parse(output string) []Race {
	var races []Race
	reports := strings.Split(strings.ReplaceAll(output, "\r\n", "\n"), heading)
	for _, text := range reports[1:] {
		text, _, _ = strings.Cut(text, rule)
		if r := parseReport(text); r.Current.Op != "" {
			races = append(races, r)
		}
	}
	return races
}

func parseReport(text string) Race {
	r := Race{Text: heading + strings.TrimRight(text, " \t\n")}
	var stack *[]Frame // the one being read
	var function string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if m := accessLine.FindStringSubmatch(line); m != nil {
			access := &r.Current
			if m[1] != "" {
				access = &r.Previous
			}
			access.Op, access.Goroutine = strings.ToLower(m[2]), 1
			if m[3] != "" {
				access.Goroutine, _ = strconv.Atoi(m[3])
			}
			stack = &access.Stack
		} else if m := createdLine.FindStringSubmatch(line); m != nil {
			stack = r.createdStack(m[1])
		} else if name, ok := strings.CutSuffix(line, "()"); ok {
			function = name
		} else if m := placeLine.FindStringSubmatch(line); m != nil && stack != nil && function != "" {
			n, _ := strconv.Atoi(m[2])
			*stack = append(*stack, Frame{Func: function, File: m[1], Line: n})
			function = ""
		}
	}
	return r
}

func (r *Race) createdStack(goroutine string) *[]Frame {
	for _, access := range []*Access{&r.Current, &r.Previous} {
		if strconv.Itoa(access.Goroutine) == goroutine {
			return &access.Created
		}
	}
	return nil
}
