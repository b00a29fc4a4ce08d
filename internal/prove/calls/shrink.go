package calls

import (
	"cmp"
	"go/types"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

// The candidates of one round are bounded in their number and in their total Size.
const mostCandidates, mostShrinks = 2000, 2_000_000

// Size measures how much there is to read in a case.
func Size(c harness.Case) int {
	n := size(harness.Value{Elems: []harness.Value{c.Receiver}, Then: slices.Concat(c.Calls, c.Finish)})
	for _, set := range []bool{c.Spare, c.ClearArgs, c.ClearResults, c.AppendToResults, c.EditResults, c.RangeTwice, c.Drain} {
		if set {
			n += 20
		}
	}
	return n
}

func size(v harness.Value) int {
	n := 8 + bits.Len64(uint64(max(v.Int, -v.Int))) + 3*len(v.Str) - strings.Count(v.Str, "a") + growthSize(v.Grown)
	if v.Form == harness.FromRecipe {
		n += int(v.Int)
	}
	for _, elem := range v.Elems {
		n += size(elem)
	}
	for _, f := range v.Fields {
		n += size(f.Value)
	}
	for _, call := range v.Then {
		n += size(harness.Value{Elems: call.Args}) + growthSize(call.History) + bits.Len64(uint64(call.Wait))
		for _, file := range call.Files {
			n += size(file.Data)
		}
		for _, setting := range call.Settings {
			n += size(setting.Value)
		}
	}
	return n
}

func growthSize(g harness.Growth) int { return g.Length + bits.Len64(uint64(g.Step)) }

// lesser returns growths that are smaller than g.
func lesser(g harness.Growth) (found []harness.Growth) {
	if g.Length == 0 {
		return nil
	}
	for cut := g.Length / 2; cut > 0; cut /= 2 {
		found = append(found, harness.Growth{Length: g.Length - cut, Step: g.Step})
	}
	return append(found, harness.Growth{}, harness.Growth{Length: g.Length}, harness.Growth{Length: g.Length, Step: 1})
}

// Smaller returns cases that are each one step smaller than c, the smallest first.
func (p *Plan) Smaller(c harness.Case) []harness.Case {
	var found []harness.Case
	edit := func(change func(*harness.Case)) {
		smaller := cloneCase(c)
		if change(&smaller); Size(smaller) < Size(c) {
			found = append(found, smaller)
		}
	}
	edit(func(c *harness.Case) { c.Spare = false })
	edit(func(c *harness.Case) { c.ClearArgs = false })
	edit(func(c *harness.Case) { c.ClearResults = false })
	edit(func(c *harness.Case) { c.AppendToResults = false })
	edit(func(c *harness.Case) { c.EditResults = false })
	edit(func(c *harness.Case) { c.RangeTwice = false })
	edit(func(c *harness.Case) { c.Drain = false })
	for from, to := range spans(len(c.Calls)) {
		edit(func(c *harness.Case) { c.Calls = slices.Delete(c.Calls, from, to) })
	}
	for i, call := range c.Calls {
		edit(func(c *harness.Case) { c.Calls[i].Wait = 0 })
		for j := range call.Files {
			edit(func(c *harness.Case) { c.Calls[i].Files = slices.Delete(c.Calls[i].Files, j, j+1) })
		}
		for j := range call.Settings {
			edit(func(c *harness.Case) { c.Calls[i].Settings = slices.Concat(call.Settings[:j], call.Settings[j+1:]) })
		}
		for _, history := range lesser(call.History) {
			edit(func(c *harness.Case) { c.Calls[i].History = history })
		}
	}
	slots := p.slots(&c)
	// Strings may matter only in that they are equal.
	counts := map[string]int{}
	for _, at := range slots {
		counts[at.Str]++
		if at.isText() && counts[at.Str] == 2 && len(at.Str) > 1 {
			edit(func(c *harness.Case) {
				for _, other := range p.slots(c) {
					if other.isText() && other.Str == at.Str {
						other.Str = at.Str[:1]
					}
				}
			})
		}
	}
	// Outer values come first, so a large case is first cut in large pieces.
	most := min(mostCandidates, max(8, mostShrinks/Size(c)))
	for i, at := range slots {
		for _, simpler := range p.simpler(at) {
			if len(found) < most || len(slots) < 20 && len(found) < 8*most {
				edit(func(c *harness.Case) { *p.slots(c)[i].Value = clone(simpler) })
			}
		}
	}
	slices.SortStableFunc(found, func(a, b harness.Case) int { return cmp.Compare(Size(a), Size(b)) })
	return found
}

// spans yields parts to cut from n things: all, the halves, the quarters and so on, up to a limit.
func spans(n int) func(yield func(from, to int) bool) {
	const most = 100
	return func(yield func(from, to int) bool) {
		for width, count := n, 0; width > 0 && count < most; width /= 2 {
			for from := 0; from < n && count < most; from, count = from+width, count+1 {
				if !yield(from, min(n, from+width)) {
					return
				}
			}
		}
	}
}

// simpler returns replacements for one value. None is a value that could not have been generated.
func (p *Plan) simpler(at slot) []harness.Value {
	var found []harness.Value
	edit := func(change func(*harness.Value)) {
		v := *at.Value
		change(&v)
		found = append(found, v)
	}
	for _, grown := range lesser(at.Grown) {
		edit(func(v *harness.Value) { v.Grown = grown })
	}
	switch stride := at.stride(); {
	case at.isText():
		for from, to := range spans(len(at.Str)) {
			edit(func(v *harness.Value) { v.Str = v.Str[:from] + v.Str[to:] })
			edit(func(v *harness.Value) { v.Str = v.Str[:from] + strings.Repeat("a", to-from) + v.Str[to:] })
		}
	case at.is(types.IsInteger | types.IsBoolean):
		for _, n := range []int64{0, 1, -1, at.Int >> 16, at.Int / 2} {
			edit(func(v *harness.Value) { v.Int = n })
		}
	case at.is(types.IsFloat):
		edit(func(v *harness.Value) { v.Int = int64(math.Float64bits(0)) })
	case stride > 0:
		for from, to := range spans(len(at.Elems) / stride) {
			edit(func(v *harness.Value) { v.Elems = slices.Concat(v.Elems[:from*stride], v.Elems[to*stride:]) })
		}
	case at.Form == harness.FromRecipe:
		if first := at.shape.recipes[0]; slices.Equal(first.params, p.recipes[at.Int].params) {
			edit(func(v *harness.Value) { v.Int = int64(first.index) })
		}
	case at.Form == harness.Plain && at.shape.results != nil:
		for i := range at.Elems {
			edit(func(v *harness.Value) { v.Elems = v.Elems[i : i+1] })
		}
	}
	if at.shape.stubs == nil {
		for from, to := range spans(len(at.Fields)) {
			edit(func(v *harness.Value) { v.Fields = slices.Concat(v.Fields[:from], v.Fields[to:]) })
		}
	}
	for from, to := range spans(len(at.Then)) {
		edit(func(v *harness.Value) { v.Then = slices.Concat(v.Then[:from], v.Then[to:]) })
	}
	return found
}
