// Package stacks makes a report's profiles ready to be looked at: it tells the
// user's functions from the rest, ties lines to the stored source, sets a
// profile against its base, and sums costs by function and by line.
package stacks

import (
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// A Kind says whose a function is.
type Kind string

// The kinds.
const (
	Own     Kind = "own"
	Library Kind = "library"
	Runtime Kind = "runtime"
)

// A Func is one function of a profile.
type Func struct {
	Name  string `json:"name"`
	Short string `json:"short"` // with only the last element of its import path
	Kind  Kind   `json:"kind"`
}

// A Line is one line of one function.
type Line struct {
	Func int32 // an index of Funcs
	// Source is its file's key in the report's Sources; empty if the text was not kept.
	Source string
	Path   string // as the profile spells it
	Number int
}

// An Amount is a cost. Base is the cost before, in a difference. Neither is negative.
type Amount struct{ Value, Base float64 }

// Weight is how much room an amount gets. It counts both sides, so that what
// a change removed can be seen as well as what it added.
func (a Amount) Weight() float64 { return a.Value + a.Base }

// Net is the cost, or in a difference its change.
func (a Amount) Net() float64 { return a.Value - a.Base }

// Add adds b to a.
func (a *Amount) Add(b Amount) { a.Value, a.Base = a.Value+b.Value, a.Base+b.Base }

// A Sample is one stack and its cost.
type Sample struct {
	Stack []int32 // indexes of Lines, the leaf first; never empty
	Amount
}

// A Set is the samples of one sample type.
type Set struct {
	Type string
	Unit string // as report.Quantity takes it
	// Diff says that the amounts have a base.
	Diff bool
	// Delta says that they are gains and losses. What there was before and after is not known.
	Delta   bool
	Funcs   []Func
	Lines   []Line
	Samples []Sample

	// These repeat what Lines says in few enough bytes to stay in the processor's cache.
	own       []bool
	funcOf    []int32
	hasSource bool
}

// Total sums the samples.
func (s *Set) Total() (total Amount) {
	for _, sample := range s.Samples {
		total.Add(sample.Amount)
	}
	return total
}

// Describe words an amount: "1.20s (32%)", or in a difference "1.20s → 400ms".
func (s *Set) Describe(a, total Amount) string {
	if s.Delta && a.Net() > 0 {
		return "+" + report.Quantity(a.Net(), s.Unit)
	} else if s.Delta {
		return report.Quantity(a.Net(), s.Unit)
	} else if s.Diff {
		return report.Quantity(a.Base, s.Unit) + " → " + report.Quantity(a.Value, s.Unit)
	}
	return report.Quantity(a.Value, s.Unit) + " (" + report.Percent(a.Value/total.Value) + ")"
}

// FuncOf returns the index of a line's function.
func (s *Set) FuncOf(line int32) int32 { return s.funcOf[line] }

// NearestOwn returns the first of the user's lines in a stack, or -1.
func (s *Set) NearestOwn(stack []int32) int32 {
	for _, line := range stack {
		if s.own[line] {
			return line
		}
	}
	return -1
}

// Folded returns the set with library frames folded into the user's frames that
// called them, or nil if the user has none. A stack with none of the user's
// frames is folded into its outermost one.
func (s *Set) Folded() *Set {
	size := 0
	for _, sample := range s.Samples {
		for _, line := range sample.Stack {
			if s.own[line] {
				size++
			}
		}
	}
	if size == 0 {
		return nil
	}
	folded := *s
	folded.Samples = slices.Clone(s.Samples)
	kept := make([]int32, 0, size)
	for i, sample := range s.Samples {
		start := len(kept)
		for _, line := range sample.Stack {
			if s.own[line] {
				kept = append(kept, line)
			}
		}
		folded.Samples[i].Stack = kept[start:]
		if len(kept) == start {
			folded.Samples[i].Stack = sample.Stack[len(sample.Stack)-1:]
		}
	}
	return &folded
}

// A Tally is what a function or a line cost, charged in three ways.
type Tally struct {
	Flat       Amount // where it is the leaf
	Cumulative Amount // where it is on the stack, however often
	Own        Amount // where it is the innermost of the user's
}

// Add adds u to t.
func (t *Tally) Add(u Tally) {
	t.Flat.Add(u.Flat)
	t.Cumulative.Add(u.Cumulative)
	t.Own.Add(u.Own)
}

// ByFunc returns a tally for each of Funcs.
func (s *Set) ByFunc() []Tally {
	return s.tally(len(s.Funcs), s.FuncOf)
}

// ByLine returns a tally for each of Lines.
func (s *Set) ByLine() []Tally {
	return s.tally(len(s.Lines), func(line int32) int32 { return line })
}

func (s *Set) tally(keys int, key func(line int32) int32) []Tally {
	tallies := make([]Tally, keys)
	lastSeen := make([]int, keys)
	for i, sample := range s.Samples {
		tallies[key(sample.Stack[0])].Flat.Add(sample.Amount)
		if own := s.NearestOwn(sample.Stack); own >= 0 {
			tallies[key(own)].Own.Add(sample.Amount)
		}
		for _, line := range sample.Stack {
			if k := key(line); lastSeen[k] != i+1 {
				lastSeen[k] = i + 1
				tallies[k].Cumulative.Add(sample.Amount)
			}
		}
	}
	return tallies
}

// A Blame finds the one line of the stored source to which most of some stacks' cost is charged.
type Blame struct {
	set     *Set
	weights []float64 // by line
	charged []int32   // the lines that have a weight
}

// NewBlame returns a Blame that has seen no stack.
func (s *Set) NewBlame() *Blame { return &Blame{set: s, weights: make([]float64, len(s.Lines))} }

// Charge charges an amount to the first of the user's lines in a stack.
func (b *Blame) Charge(stack []int32, a Amount) {
	if !b.set.hasSource {
		return
	}
	if line := b.set.NearestOwn(stack); line >= 0 {
		if b.weights[line] == 0 {
			b.charged = append(b.charged, line)
		}
		b.weights[line] += a.Weight()
	}
}

// Settle returns the line that was charged most, or nil, and starts afresh.
func (b *Blame) Settle() (best *Line) {
	most := 0.0
	for _, line := range b.charged {
		if b.weights[line] > most && b.set.Lines[line].Source != "" {
			best, most = &b.set.Lines[line], b.weights[line]
		}
		b.weights[line] = 0
	}
	b.charged = b.charged[:0]
	return best
}

// shortName cuts "example.com/shop/cart.(*Cart).Add" to "cart.(*Cart).Add", keeping a major version's package.
func shortName(name, fn string) string {
	elements := strings.Split(strings.TrimSuffix(name, fn), "/")
	first := len(elements) - 1
	if last := elements[first]; first > 0 && strings.HasPrefix(last, "v") && strings.Trim(last[1:], "0123456789.") == "" {
		first--
	}
	return strings.Join(elements[first:], "/") + fn
}

// ShortWhere drops the folders from "example.com/shop/db.Open (/src/shop/db/open.go:12)".
func ShortWhere(where string) string {
	function, position, found := strings.Cut(where, " (")
	function = function[strings.LastIndexByte(function, '/')+1:]
	if !found {
		return function
	}
	return function + " (" + position[strings.LastIndexAny(position, `/\`)+1:]
}
