package gctrace

import (
	"regexp"
	"strconv"
	"strings"
)

// A cycle is one line of the log. Times are in milliseconds and sizes in MB, as printed.
type cycle struct {
	number           int
	at               float64 // seconds since the process started; 0 before Go 1.5
	percent          float64
	pause            float64
	cpu, assist      float64 // cpu leaves out marking on idle cores
	heap, live, goal float64
	forced           bool
	stopsWorld       bool // the layout of Go 1.4 and before, which has no CPU times and no goal
}

const (
	decimal = `\d{1,15}(?:\.\d+)?`
	phases  = `(` + decimal + `(?:[+/]` + decimal + `)+)`
	size    = `(\d{1,15})`
)

var (
	opening = regexp.MustCompile(`gc #?(\d{1,10}) @(` + decimal + `)s (\d{1,3})%`)
	// Go 1.5 prints five phases, and later versions three.
	concurrent = regexp.MustCompile(`^[^:]*: +` + phases + ` ms clock, ` + phases + ` ms cpu, ` +
		size + `->` + size + `->` + size + ` MB, ` + size + ` MB goal,`)
	// Up to Go 1.4, the world stops for the whole cycle.
	stopTheWorld = regexp.MustCompile(`gc(\d{1,10})\(\d+\): ` + phases + ` ([um])s, ` + size + ` -> ` + size + ` MB`)
)

// parse finds a cycle anywhere in a line, since the program's own output may
// precede it.
func parse(line string) (c cycle, ok bool) {
	if !strings.Contains(line, "gc") {
		return c, false
	}
	at := opening.FindStringSubmatchIndex(line)
	if at == nil {
		return parseStopTheWorld(line)
	}
	rest := line[at[1]:]
	m := concurrent.FindStringSubmatch(rest)
	if m == nil {
		return c, false
	}
	clock := strings.Split(m[1], "+")
	c = cycle{
		number: int(number(line[at[2]:at[3]])), at: number(line[at[4]:at[5]]), percent: number(line[at[6]:at[7]]),
		pause: number(clock[0]) + number(clock[len(clock)-1]),
		heap:  number(m[4]), live: number(m[5]), goal: number(m[6]),
		forced: strings.Contains(rest, " P (forced)"),
	}
	for phase := range strings.SplitSeq(m[2], "+") {
		marking := strings.Split(phase, "/") // assists, background, idle
		c.cpu += number(marking[0])
		if len(marking) > 1 {
			c.assist, c.cpu = number(marking[0]), c.cpu+number(marking[1])
		}
	}
	return c, true
}

func parseStopTheWorld(line string) (cycle, bool) {
	if !strings.Contains(line, " -> ") {
		return cycle{}, false
	}
	m := stopTheWorld.FindStringSubmatch(line)
	if m == nil {
		return cycle{}, false
	}
	// The two sizes changed places in Go 1.3.
	a, b := number(m[4]), number(m[5])
	c := cycle{number: int(number(m[1])), heap: max(a, b), live: min(a, b), stopsWorld: true}
	for phase := range strings.SplitSeq(m[2], "+") {
		c.pause += number(phase)
	}
	if m[3] == "u" {
		c.pause /= 1000
	}
	c.cpu = c.pause
	return c, true
}

// number reads what the patterns above have matched.
func number(s string) float64 {
	v, _ := strconv.ParseFloat(s, 64)
	return v
}
