// Package flame arranges stacks as a flame graph of bounded size, and draws it as SVG.
package flame

import (
	"cmp"
	"container/heap"
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/stacks"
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

type node struct {
	Frame
	order    int     // breaks ties
	samples  []int32 // until the node is expanded
	children []*node
	expanded bool
}

// Build returns the graph of the widest frames, at most limit of them, each with
// perhaps one merged child. An inverted graph starts from the leaves.
func Build(set *stacks.Set, inverted bool, limit int) *Graph {
	root := &node{Frame: Frame{Func: stacks.Func{Name: "all", Short: "all", Kind: stacks.Runtime}, Amount: set.Total()}}
	root.samples = make([]int32, len(set.Samples))
	for i := range root.samples {
		root.samples[i] = int32(i)
	}
	b := builder{set: set, inverted: inverted, blame: set.NewBlame(), childOf: make([]*node, len(set.Funcs))}
	// Only the frames that are kept are ever split, so the rest of a huge profile costs nothing.
	waiting := &widestFirst{root}
	for range limit {
		if waiting.Len() == 0 {
			break
		}
		n := heap.Pop(waiting).(*node)
		b.expand(n)
		for _, child := range n.children {
			heap.Push(waiting, child)
		}
	}
	g := &Graph{set: set}
	g.collect(root)
	return g
}

type builder struct {
	set      *stacks.Set
	inverted bool
	blame    *stacks.Blame
	childOf  []*node // by function, while one node is expanded
	made     int
}

// position is where the frame at a depth lies in a stack of n.
func (b *builder) position(depth, n int) int {
	if b.inverted {
		return depth - 1
	}
	return n - depth
}

// expand divides a node's samples among its children.
func (b *builder) expand(n *node) {
	var funcs []int32
	for _, i := range n.samples {
		sample := &b.set.Samples[i]
		if n.Depth > 0 {
			b.blame.Charge(sample.Stack[b.position(n.Depth, len(sample.Stack)):], sample.Amount)
		}
		if len(sample.Stack) == n.Depth {
			continue
		}
		fn := b.set.FuncOf(sample.Stack[b.position(n.Depth+1, len(sample.Stack))])
		child := b.childOf[fn]
		if child == nil {
			b.made++
			child = &node{Frame: Frame{Func: b.set.Funcs[fn], Depth: n.Depth + 1}, order: b.made}
			b.childOf[fn], funcs, n.children = child, append(funcs, fn), append(n.children, child)
		}
		child.Add(sample.Amount)
		child.samples = append(child.samples, i)
	}
	for _, fn := range funcs {
		b.childOf[fn] = nil
	}
	n.Line, n.samples, n.expanded = b.blame.Settle(), nil, true
}

func (g *Graph) collect(n *node) {
	g.Frames = append(g.Frames, n.Frame)
	slices.SortFunc(n.children, byWidth)
	merged := Frame{Func: stacks.Func{Name: "merged narrow frames", Short: "merged", Kind: Merged}, Depth: n.Depth + 1}
	for _, child := range n.children {
		if child.expanded {
			g.collect(child)
		} else {
			merged.Add(child.Amount)
			g.MergedStacks += len(child.samples)
		}
	}
	if merged.Weight() > 0 {
		g.Frames = append(g.Frames, merged)
		g.MergedShare += merged.Weight() / g.Frames[0].Weight()
	}
}

func byWidth(a, b *node) int {
	return cmp.Or(cmp.Compare(b.Weight(), a.Weight()), cmp.Compare(a.order, b.order))
}

type widestFirst []*node

func (h widestFirst) Len() int           { return len(h) }
func (h widestFirst) Less(i, j int) bool { return byWidth(h[i], h[j]) < 0 }
func (h widestFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *widestFirst) Push(n any)        { *h = append(*h, n.(*node)) }
func (h *widestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
