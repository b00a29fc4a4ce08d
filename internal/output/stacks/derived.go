package stacks

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
)

// This file makes profiles of dumps and traces, so that they too have a top, a listing and graphs.

const traceKind profile.Kind = "trace"

// KindOf returns the kind of profile that some evidence is or can be made into, or "".
func KindOf(e report.Evidence) profile.Kind {
	switch {
	case e.ProfileFacts != nil:
		return profile.Kind(e.Type)
	case e.GoroutineFacts != nil && len(e.Groups) > 0:
		return profile.Goroutine
	case e.TraceFacts != nil && len(e.Sites) > 0:
		return traceKind
	}
	return ""
}

// derive returns the profile of a dump or a trace, and the packages in it that are taken for the user's.
func derive(e report.Evidence, module string) (*profile.Profile, []string) {
	d := deriver{&profile.Profile{Kind: KindOf(e)}, map[string]int32{}}
	if d.Kind == profile.Goroutine {
		d.Columns = []profile.Column{{Name: string(profile.Goroutine), Unit: profile.UnitCount}}
		rest := e.Goroutines
		for _, g := range e.Groups {
			d.add(g.Stack, int64(g.Count))
			rest -= g.Count
		}
		d.add([]string{"[smaller groups]"}, int64(max(rest, 0)))
	} else {
		d.addSites(e.Sites)
	}
	var outside, inModule []string
	for _, f := range d.Frames {
		if f.OutsideStandard() && !slices.Contains(outside, f.Pkg) {
			outside = append(outside, f.Pkg)
			if f.Pkg == "main" || strings.HasPrefix(f.Pkg+"/", module+"/") {
				inModule = append(inModule, f.Pkg)
			}
		}
	}
	if module == "" {
		return d.Profile, outside
	}
	return d.Profile, inModule
}

type deriver struct {
	*profile.Profile
	frames map[string]int32
}

// addSites adds the time of the program's goroutines, by the function that they began in and the line that they waited at.
func (d deriver) addSites(sites []report.StartSite) {
	for _, name := range []string{"syscall", "runnable", "running", "blocked"} {
		d.Columns = append(d.Columns, profile.Column{Name: name, Unit: profile.UnitNanoseconds})
	}
	nanos := func(seconds float64) int64 { return int64(max(0, seconds) * 1e9) }
	for _, s := range sites {
		if s.Runtime {
			continue
		}
		for _, w := range s.Waits {
			stack := []string{w.At, s.Function}
			if strings.HasPrefix(w.At, s.Function+" (") {
				stack = stack[:1]
			}
			d.add(stack, 0, 0, 0, nanos(w.Seconds))
			s.Blocked -= w.Seconds
		}
		d.add([]string{s.Function}, nanos(s.Syscall), nanos(s.Runnable), nanos(s.Running), nanos(s.Blocked))
	}
}

// where matches what Frame.Where writes.
var where = regexp.MustCompile(`^(\S+) \((.*):(\d+)\)$`)

func (d deriver) add(stack []string, values ...int64) {
	sample := profile.Sample{Values: values}
	for _, text := range stack {
		frame := profile.NewFrame(text, "", 0)
		if m := where.FindStringSubmatch(text); m != nil {
			line, _ := strconv.Atoi(m[3])
			frame = profile.NewFrame(m[1], m[2], line)
		}
		sample.Stack = append(sample.Stack, intern(d.frames, text, &d.Frames, frame))
	}
	d.Samples = append(d.Samples, sample)
}
