package waiting

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/trace"
	"github.com/pitstop/pitstop/internal/report"
)

// A line identifies a frame across profiles, traces and dumps.
type line struct {
	name   string
	number int
}

func lineOf(f profile.Frame) line { return line{f.Name, f.Line} }

// A tally is what was charged to one of the user's lines.
type tally struct {
	at            profile.Frame
	callee        string
	count, amount int64
}

type tallies map[line]*tally

func (t tallies) add(at profile.Frame, callee string, count, amount int64) {
	key := lineOf(at)
	if t[key] == nil {
		t[key] = &tally{at: at, callee: callee}
	}
	t[key].count += count
	t[key].amount += amount
}

// ranked returns the tallies, the largest amount first.
func (t tallies) ranked() []*tally {
	return slices.SortedFunc(maps.Values(t), func(a, b *tally) int {
		return cmp.Or(cmp.Compare(b.amount, a.amount), compareFrames(a.at, b.at))
	})
}

func sum(lines []*tally) (amount int64) {
	for _, t := range lines {
		amount += t.amount
	}
	return amount
}

func compareFrames(a, b profile.Frame) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Line, b.Line))
}

// charge sums two columns of a profile by the user's innermost line, and returns
// the total amount too. If wanted is set, it chooses among the stacks, which it gets as far as that line.
// The counts are 0 if the profile lacks their column.
func (s *search) charge(p *profile.Profile, count, amount string, wanted func(profile.Stack) bool) (sums tallies, total int64) {
	sums = tallies{}
	if p == nil || p.Column(amount) < 0 {
		return sums, 0
	}
	counts, amounts := p.Column(count), p.Column(amount)
	own := make([]bool, len(p.Frames))
	for i := range p.Frames {
		own[i] = s.Own(&p.Frames[i])
	}
	var stack profile.Stack
	for _, sample := range p.Samples {
		depth := slices.IndexFunc(sample.Stack, func(frame int32) bool { return own[frame] })
		if depth < 0 || sample.Values[amounts] <= 0 {
			continue
		}
		if wanted != nil {
			stack = p.AppendStack(stack[:0], sample.Stack[:depth+1])
			if !wanted(stack) {
				continue
			}
		}
		callee := ""
		if depth > 0 {
			callee = p.Frames[sample.Stack[depth-1]].Name
		}
		var n int64
		if counts >= 0 {
			n = sample.Values[counts]
		}
		sums.add(p.Frames[sample.Stack[depth]], callee, n, sample.Values[amounts])
	}
	return sums, p.Total(amounts)
}

// chargeUnder is charge for the stacks that run under one of the functions, which are prefixes of names.
func (s *search) chargeUnder(p *profile.Profile, count, amount string, functions ...string) (tallies, int64) {
	if p != nil && !profile.Stack(p.Frames).Has(functions...) {
		return tallies{}, p.Total(p.Column(amount))
	}
	return s.charge(p, count, amount, func(stack profile.Stack) bool { return stack.Has(functions...) })
}

func (s *search) placeOf(f profile.Frame) report.Place {
	place, _ := s.Locate(&f)
	return place
}

func sameLine(a, b report.Place) bool { return a.File == b.File && a.Line == b.Line }

// where names a frame in a sentence.
func (s *search) where(f profile.Frame) string {
	place := s.placeOf(f)
	return fmt.Sprintf("%s (%s:%d)", place.Func, place.File, place.Line)
}

// inTest reports whether a frame is in a test file, which is not where a fix goes.
func inTest(f profile.Frame) bool { return strings.HasSuffix(f.File, "_test.go") }

// isFixable reports whether a point of a trace is at a line of the user's where a fix could go.
func isFixable(p *trace.Point) bool { return p != nil && p.IsOwn() && !inTest(p.Own) }

// cpuSamples counts the CPU profile's samples.
func (s *search) cpuSamples() int64 {
	if s.CPU == nil {
		return 0
	}
	return s.CPU.Total(s.CPU.Column(profile.SampleCount))
}
