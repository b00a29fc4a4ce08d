package calls

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

// steps give runs of equal values, rising and falling ones, and ones that scatter over 8, 32 and 64 bits.
var steps = []int64{0, 1, 1, -1, 37, 7919, 2654435761, 2654435761, 0x1e3779b97f4a7c15}

// Enlarge returns a case like c in which one thing has the given size: a slice, a map, a text,
// a number, or the history of calls. It also names that thing. The name is empty if c has none.
func (g *Generator) Enlarge(t *Target, c harness.Case, size int) (large harness.Case, what string) {
	c = cloneCase(c)
	c.Large, c.Spare = true, false
	c.LeaveMemory()
	remembers := t.receiver != nil || g.Stateful
	if !remembers {
		c.Calls = c.Calls[:min(1, len(c.Calls))]
	}
	c.Calls = c.Calls[:min(8, len(c.Calls))]
	growth := harness.Growth{Length: size, Step: pick(g.rng, steps)}
	slots := g.slots(&c)
	g.earlier, g.room = map[*shape][]harness.Value{}, mostValues
	for _, at := range slots {
		g.earlier[at.shape] = append(g.earlier[at.shape], *at.Value)
	}
	slots = slices.DeleteFunc(slots, func(at slot) bool { return !at.canGrow() })
	if remembers && len(c.Calls) > 0 && (len(slots) == 0 || g.oneIn(2)) {
		return c, g.addHistory(t, &c, growth)
	}
	if len(slots) == 0 {
		return c, ""
	}
	// Outer values are the likeliest to be measured against a threshold.
	at := pick(g.rng, slots)
	for range 2 {
		if other := pick(g.rng, slots); other.depth < at.depth {
			at = other
		}
	}
	at.grow(growth)
	// Two arguments may have to be as long as each other.
	if at.depth == 0 && g.oneIn(2) {
		for _, other := range slots {
			if other.depth == 0 && other.shape == at.shape {
				other.grow(growth)
			}
		}
	}
	return c, fmt.Sprint(at.names, at.shape.typ)
}

func (at slot) canGrow() bool {
	if at.Form != harness.Plain {
		return false
	}
	if at.isText() {
		return at.Str != ""
	}
	if _, isChan := at.shape.typ.Underlying().(*types.Chan); isChan {
		return false
	}
	return at.is(types.IsInteger) || at.stride() > 0 && len(at.Elems) > 0
}

func (at slot) grow(growth harness.Growth) {
	if at.is(types.IsInteger) {
		at.Int = int64(growth.Length)
		return
	}
	at.Grown = growth
}

// addHistory makes one call many times over, and then asks again about what came before.
func (g *Generator) addHistory(t *Target, c *harness.Case, growth harness.Growth) (what string) {
	i := g.rng.IntN(len(c.Calls))
	repeated := cloneCalls(c.Calls[i : i+1])[0]
	repeated.History, repeated.Files = growth, nil
	c.Calls = slices.Concat(c.Calls[:i+1], []harness.Call{repeated}, c.Calls[i+1:], cloneCalls(c.Calls[:i]))
	if len(t.all()) > 1 && g.oneIn(2) {
		g.addUnwinding(t, c, growth.Length)
	}
	for range 3 {
		c.Calls = g.appendCall(c.Calls, slices.Concat(t.Focus, t.others), 0)
	}
	return "calls of " + g.Routine(repeated).Name
}

// addUnwinding makes another call about as often, as pops follow pushes. The last few, near where the store grew, are observed.
func (g *Generator) addUnwinding(t *Target, c *harness.Case, length int) {
	const observed = 8
	for _, call := range g.appendCall(nil, slices.Concat(t.Focus, t.others), 0) {
		first := call
		first.History = harness.Growth{Length: max(length-observed, 1), Step: 1}
		c.Calls = cloneCalls(slices.Concat(c.Calls, []harness.Call{first}, slices.Repeat([]harness.Call{call}, observed)))
	}
}
