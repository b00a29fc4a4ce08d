// Package callgraph draws the costliest functions of a profile and the calls
// between them. It lays them out itself, so that the page and an SVG file show
// the same picture, and neither needs Graphviz or a browser to make it.
package callgraph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/report"
)

const (
	// leastShare is the part of the total below which a function or a call is left out.
	leastShare = 0.01
	// ownBoost makes the user's functions win a place over costlier library functions.
	ownBoost = 5
)

// A Graph is functions and the calls between them.
type Graph struct {
	Nodes []Node // the costliest first
	Edges []Edge // the costliest first
	// Omitted counts the functions that have no node.
	Omitted int

	set   *stacks.Set
	total stacks.Amount
}

// A Node is a function.
type Node struct {
	stacks.Func
	stacks.Tally
	// Line is the user's line that most of its cost is charged to, or nil.
	Line *stacks.Line
}

// An Edge is the calls from one node to another, by their indexes.
type Edge struct {
	From, To int
	stacks.Amount
	// Indirect says that every such call went through functions that were left out.
	Indirect bool
}

// Build returns the graph of at most limit functions.
func Build(set *stacks.Set, limit int) *Graph {
	g := &Graph{set: set, total: set.Total()}
	g.connect(g.chooseNodes(limit))
	g.dropThinEdges()
	return g
}

// Note says what was left out, if anything was.
func (g *Graph) Note() string {
	if g.Omitted == 0 {
		return ""
	}
	return fmt.Sprintf("Shows %s of %s. A dashed call passes through some that are left out.",
		report.Count(len(g.Nodes)), report.Plural(len(g.Nodes)+g.Omitted, "function"))
}

// chooseNodes returns, for each function, the index of its node or -1.
func (g *Graph) chooseNodes(limit int) []int {
	tallies := g.set.ByFunc()
	score := func(fn int) float64 {
		t := tallies[fn]
		// Counting flat cost twice prefers where the time is spent to the chain that leads there.
		weight := (t.Cumulative.Weight() + t.Flat.Weight()) / g.total.Weight()
		if g.set.Funcs[fn].Kind == stacks.Own {
			return weight * ownBoost
		}
		return weight
	}
	var funcs []int
	for fn, t := range tallies {
		if t.Cumulative.Weight() > 0 {
			funcs = append(funcs, fn)
		}
	}
	slices.SortStableFunc(funcs, func(a, b int) int { return cmp.Compare(score(b), score(a)) })
	nodeOf := slices.Repeat([]int{-1}, len(tallies))
	for i, fn := range funcs[:min(limit, len(funcs))] {
		if score(fn) >= leastShare*min(1, score(funcs[0])) {
			nodeOf[fn] = i
			g.Nodes = append(g.Nodes, Node{Func: g.set.Funcs[fn], Tally: tallies[fn]})
		}
	}
	g.Omitted = len(funcs) - len(g.Nodes)
	return nodeOf
}

// connect finds the edges and each node's line. Under recursion, a sample counts once for an edge.
func (g *Graph) connect(nodeOf []int) {
	type tracked struct {
		Edge
		lastSample int
	}
	edges := make([]*tracked, len(g.Nodes)*len(g.Nodes))
	blames := make([]*stacks.Blame, len(g.Nodes))
	for i := range blames {
		blames[i] = g.set.NewBlame()
	}
	for i, sample := range g.set.Samples {
		callee, calleeAt := -1, 0
		for at, line := range sample.Stack {
			caller := nodeOf[g.set.FuncOf(line)]
			if caller < 0 {
				continue
			}
			blames[caller].Charge(sample.Stack[at:], sample.Amount)
			if callee >= 0 && callee != caller {
				key := caller*len(g.Nodes) + callee
				e := edges[key]
				if e == nil {
					e = &tracked{Edge{From: caller, To: callee, Indirect: true}, -1}
					edges[key] = e
				}
				if e.lastSample != i {
					e.Add(sample.Amount)
				}
				e.lastSample, e.Indirect = i, e.Indirect && at > calleeAt+1
			}
			callee, calleeAt = caller, at
		}
	}
	for i, blame := range blames {
		g.Nodes[i].Line = blame.Settle()
	}
	for _, e := range edges {
		if e != nil {
			g.Edges = append(g.Edges, e.Edge)
		}
	}
	slices.SortStableFunc(g.Edges, func(a, b Edge) int { return cmp.Compare(b.Weight(), a.Weight()) })
}

// dropThinEdges keeps each node's costliest caller, and as many other calls as can be read.
func (g *Graph) dropThinEdges() {
	reached := make([]bool, len(g.Nodes))
	spare := len(g.Nodes)/2 + 4
	g.Edges = slices.DeleteFunc(g.Edges, func(e Edge) bool {
		if !reached[e.To] {
			reached[e.To] = true
			return false
		}
		spare--
		return spare < 0 || e.Weight() < leastShare*g.total.Weight()
	})
}
