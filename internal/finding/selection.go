package finding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/rule"
)

// A portion is the part of a breakdown that one match selects.
type portion struct {
	breakdown      *breakdown
	value, samples float64
}

func (p portion) share() float64 { return min(1, p.value/p.breakdown.total) }

// A selector is one of a match's costs.
type selector struct {
	rule.Cost
	rule    *rule.Rule
	match   int
	ownOnly bool
}

type fileLine struct {
	file string
	line int
}

// portions returns, for each match, the breakdowns in which it selects anything.
// With ownOnly, a line does not answer for the user's functions that it calls.
func (r *Result) portions(matches []rule.Match, ownOnly bool) [][]portion {
	byLine := map[fileLine][]selector{}
	for i := range matches {
		addSelectors(byLine, &matches[i], i, ownOnly)
	}
	portions := make([][]portion, len(matches))
	r.eachBreakdown(byLine, func(a *breakdown, byFrame map[*table][][]selector) {
		for i, p := range a.divide(byFrame) {
			portions[i] = append(portions[i], p)
		}
	})
	return portions
}

func addSelectors(byLine map[fileLine][]selector, m *rule.Match, index int, ownOnly bool) {
	for _, c := range m.Costs {
		for at := (fileLine{c.File, c.From}); at.line <= c.To; at.line++ {
			byLine[at] = append(byLine[at], selector{c, m.Rule, index, ownOnly})
		}
	}
}

// eachBreakdown visits every breakdown with the selectors of its frames, if there are any selectors.
func (r *Result) eachBreakdown(byLine map[fileLine][]selector, visit func(*breakdown, map[*table][][]selector)) {
	if len(byLine) == 0 {
		return
	}
	for _, b := range r.workloads {
		byFrame := map[*table][][]selector{}
		for _, t := range b.tables {
			byFrame[t] = t.selectorsByFrame(byLine)
		}
		for _, a := range b.breakdowns {
			visit(a, byFrame)
		}
	}
}

func (t *table) selectorsByFrame(byLine map[fileLine][]selector) [][]selector {
	byFrame := make([][]selector, len(t.sites))
	for i := range t.sites {
		if at := &t.sites[i]; at.role == own && !at.stale {
			byFrame[i] = byLine[fileLine{at.key(), at.Line}]
		}
	}
	return byFrame
}

// divide sums the stacks that each match selects.
func (a *breakdown) divide(byFrame map[*table][][]selector) map[int]portion {
	portions := map[int]portion{}
	var claims []claim
	for i := range a.stacks {
		e := &a.stacks[i]
		claims = e.claims(byFrame[e.table], claims[:0])
		for _, c := range claims {
			p := portions[c.match]
			portions[c.match] = portion{a, p.value + e.value, p.samples + e.samples}
		}
	}
	return portions
}

// claims appends the matches that select a stack, each once however often it recurses. A call that two
// matches of one rule name is the inner one's: a buffer's growth is not also that of a buffer in its caller.
func (e *stackCost) claims(selectors [][]selector, claims []claim) []claim {
	for depth, frame := range e.stack {
		inner := claims
		for _, s := range selectors[frame] {
			isTaken := slices.ContainsFunc(claims, func(c claim) bool { return c.match == s.match }) ||
				len(s.Under) > 0 && slices.ContainsFunc(inner, func(c claim) bool { return c.rule == s.rule && c.ownOnly == s.ownOnly })
			if isTaken || s.ownOnly && depth != int(e.owner) {
				continue
			}
			if e.value > 0 && e.isSelected(depth, s.Cost) {
				claims = append(claims, claim{s, depth})
			}
		}
	}
	return claims
}

// isSelected reports whether a cost whose lines hold the frame at depth selects the stack.
func (e *stackCost) isSelected(depth int, c rule.Cost) bool {
	if e.runsUnder(depth, c.Except) {
		return false
	}
	inOwnInstructions := depth == int(e.owner) && e.phase == inCode && e.table.Kind == profile.CPU
	if c.Own && inOwnInstructions {
		return true
	}
	return e.runsUnder(depth, c.Under) || len(c.Under) == 0 && !c.Own
}

// runsUnder reports whether one of the functions is between the frame at depth
// and the leaf. The runtime serves every line, so its functions count only for
// the line that is charged.
func (e *stackCost) runsUnder(depth int, functions []string) bool {
	for _, prefix := range functions {
		ofRuntime := strings.HasPrefix(prefix, "runtime.") || strings.HasPrefix(prefix, "internal/runtime/")
		if ofRuntime && depth != int(e.owner) {
			continue
		}
		if ofRuntime && e.mayAllocateIn(prefix) {
			return true
		}
		// From Go 1.27 compiled code calls the allocator of a small size itself, in place of newobject.
		if prefix == "runtime.newobject" && depth > 0 && e.isAllocator(depth-1) {
			return true
		}
		for _, frame := range e.stack[:depth] {
			if strings.HasPrefix(e.table.Frames[frame].Name, prefix) {
				return true
			}
		}
	}
	return false
}

// isAllocator reports whether the frame at depth is mallocgc, or one of its forms for a size.
func (e *stackCost) isAllocator(depth int) bool {
	return strings.HasPrefix(e.table.Frames[e.stack[depth]].Name, "runtime.mallocgc")
}

// allocators are the runtime's functions that allocate for a line.
var allocators = []string{"runtime.newobject", "runtime.makeslice", "runtime.growslice", "runtime.concatstring", "runtime.concatbyte", "runtime.slicebytetostring",
	"runtime.stringtoslice", "runtime.convT", "runtime.makemap", "runtime.mapassign", "runtime.deferproc"}

// mayAllocateIn reports whether an allocation may have gone through a function of the
// runtime, in a heap profile that leaves out the runtime's frames. All go through mallocgc.
func (e *stackCost) mayAllocateIn(prefix string) bool {
	if e.table.Kind != profile.Heap || e.isAllocator(0) {
		return false
	}
	direct := !slices.ContainsFunc(e.stack[:e.owner], func(frame int32) bool { return !e.table.Frames[frame].InRuntime() })
	overlaps := func(name string) bool { return strings.HasPrefix(name, prefix) || strings.HasPrefix(prefix, name) }
	return strings.HasPrefix(prefix, "runtime.malloc") || direct && slices.ContainsFunc(allocators, overlaps)
}

// key is the file as a rule.Cost names it: the source's path, or with none at hand the profile's.
// Where the profile has no line numbers, each function stands for itself.
func (at *site) key() string {
	if at.Line == 0 {
		return at.Pkg + "." + at.Func
	}
	return cmp.Or(at.path, at.File)
}
