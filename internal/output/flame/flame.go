// Package flame arranges stacks as a flame graph of bounded size, and draws it as SVG.
package flame

import (
	"container/heap"
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/report"
)

// Merged is the kind of a frame that stands for several narrow ones.
const Merged stacks.Kind = "merged"

// A Graph is a tree of frames. Merging changes no frame's amount.
type Graph struct {
	// Frames has the root first, and each frame before its children, the widest first.
	Frames []Frame
	// MergedStacks counts the stacks that end in a merged frame, and MergedShare is their part of the width.
	MergedStacks int
	MergedShare  float64

	set *stacks.Set
}

// A Frame is one function on one path from the root.
type Frame struct {
	stacks.Func
	stacks.Amount
	Depth int
	// Line is the user's line that most of the frame is charged to, or nil.
	Line *stacks.Line
}

// Note says what was merged, if anything was.
func (g *Graph) Note() string {
	if g.MergedStacks == 0 {
		return ""
	}
	return fmt.Sprintf("To keep the graph small, the narrow ends of %s of %s (%s of the width) are merged into frames named “merged”. All widths are exact.",
		report.Count(g.MergedStacks), report.Plural(len(g.set.Samples), "stack"), report.Percent(g.MergedShare))
}

// A node is kept small, since most are made only to be merged.
type node struct {
	stacks.Amount
	fn, depth int32
	// order[from:to] of the builder are its samples.
	from, to int32
	expanded *expansion
}

type expansion struct {
	line     *stacks.Line
	children []node
}

// Build returns the graph of the widest frames, at most limit of them, each with
// perhaps one merged child. An inverted graph starts from the leaves.
func Build(set *stacks.Set, inverted bool, limit int) *Graph {
	n := len(set.Samples)
	b := builder{set: set, inverted: inverted, blame: set.NewBlame(), childOf: make([]int32, len(set.Funcs))}
	b.order, b.moves = make([]int32, n), make([]move, 0, n)
	for i := range b.order {
		b.order[i] = int32(i)
	}
	roots := []node{{Amount: set.Total(), to: int32(n)}}
	// Only the frames that are kept are ever split, so the rest of a huge profile costs nothing.
	for waiting := (widestFirst{roots}); limit > 0 && len(waiting) > 0; limit-- {
		next := &waiting[0][0]
		// Siblings are sorted, so each need wait only once the one before it is taken.
		waiting[0] = waiting[0][1:]
		if len(waiting[0]) > 0 {
			heap.Fix(&waiting, 0)
		} else {
			heap.Pop(&waiting)
		}
		b.expand(next)
		if len(next.expanded.children) > 0 {
			heap.Push(&waiting, next.expanded.children)
		}
	}
	g := &Graph{set: set}
	g.collect(&roots[0], stacks.Func{Name: "all", Short: "all", Kind: stacks.Runtime})
	return g
}

type builder struct {
	set      *stacks.Set
	inverted bool
	blame    *stacks.Blame
	order    []int32 // indexes of samples, those of each node together

	// These serve while one node is expanded.
	childOf  []int32 // by function, counting from 1
	children []node
	moves    []move
}

// A move sends a sample to a child.
type move struct{ sample, line, child int32 }

// position is where the frame at a depth lies in a stack of n.
func (b *builder) position(depth, n int) int {
	if b.inverted {
		return depth - 1
	}
	return n - depth
}

// expand divides a node's samples among its children.
func (b *builder) expand(n *node) {
	children, moves, depth := b.children[:0], b.moves[:0], int(n.depth)
	for _, i := range b.order[n.from:n.to] {
		sample := &b.set.Samples[i]
		if depth > 0 {
			b.blame.Charge(sample.Stack[b.position(depth, len(sample.Stack)):], sample.Amount)
		}
		if len(sample.Stack) > depth {
			moves = append(moves, move{sample: i, line: sample.Stack[b.position(depth+1, len(sample.Stack))]})
		}
	}
	// In a loop of their own, the reads above wait for memory together.
	for i := range moves {
		m := &moves[i]
		fn := b.set.FuncOf(m.line)
		if b.childOf[fn] == 0 {
			children = append(children, node{fn: fn, depth: n.depth + 1})
			b.childOf[fn] = int32(len(children))
		}
		m.child = b.childOf[fn] - 1
		children[m.child].Add(b.set.Samples[m.sample].Amount)
		children[m.child].to++
	}
	from := n.from
	for i := range children {
		c := &children[i]
		c.from, c.to, from = from, from, from+c.to
		b.childOf[c.fn] = 0
	}
	for _, m := range moves {
		b.order[children[m.child].to] = m.sample
		children[m.child].to++
	}
	slices.SortFunc(children, byWidth)
	b.children, n.expanded = children, &expansion{b.blame.Settle(), slices.Clone(children)}
}

func (g *Graph) collect(n *node, fn stacks.Func) {
	g.Frames = append(g.Frames, Frame{fn, n.Amount, int(n.depth), n.expanded.line})
	merged := Frame{Func: stacks.Func{Name: "merged narrow frames", Short: "merged", Kind: Merged}, Depth: int(n.depth) + 1}
	for i := range n.expanded.children {
		if child := &n.expanded.children[i]; child.expanded != nil {
			g.collect(child, g.set.Funcs[child.fn])
		} else {
			merged.Add(child.Amount)
			g.MergedStacks += int(child.to - child.from)
		}
	}
	if merged.Weight() > 0 {
		g.Frames = append(g.Frames, merged)
		g.MergedShare += merged.Weight() / g.Frames[0].Weight()
	}
}

func byWidth(a, b node) int {
	switch wa, wb := a.Weight(), b.Weight(); {
	case wa > wb:
		return -1
	case wa < wb:
		return 1
	}
	return int(a.from - b.from)
}

// widestFirst is a heap of lists of siblings, by the first of each.
type widestFirst [][]node

func (h widestFirst) Len() int           { return len(h) }
func (h widestFirst) Less(i, j int) bool { return byWidth(h[i][0], h[j][0]) < 0 }
func (h widestFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *widestFirst) Push(n any)        { *h = append(*h, n.([]node)) }
func (h *widestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
