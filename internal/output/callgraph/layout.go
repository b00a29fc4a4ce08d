package callgraph

import (
	"cmp"
	"slices"
)

// The layout is Sugiyama's: break cycles, put nodes in rows so that calls point
// down, order each row to cross few edges, then pull connected boxes into line.

const (
	boxGap = 18.0
	// laneWidth is the room of an edge in a row that it only passes through.
	laneWidth = 6.0
	sweeps    = 12
)

// A box is a node's place in its row, or a lane for an edge that passes the row.
type box struct {
	row      int
	x, width float64 // x is the centre
	up, down []link
}

// A link pulls two boxes in neighbouring rows towards each other.
type link struct {
	to   *box
	pull float64
}

// A layout places a graph.
type layout struct {
	nodes []*box
	// routes has, for each edge, the boxes from its caller to its callee.
	routes [][]*box
	rows   [][]*box
	width  float64
}

// layOut places nodes of the given widths. Edges come costliest first.
func layOut(widths []float64, edges []Edge) *layout {
	l := &layout{}
	for i, row := range assignRows(len(widths), edges) {
		l.nodes = append(l.nodes, l.addBox(row, widths[i]))
	}
	for _, e := range edges {
		l.routes = append(l.routes, l.route(l.nodes[e.From], l.nodes[e.To], 0.1+e.Weight()/edges[0].Weight()))
	}
	l.order()
	l.align()
	return l
}

// assignRows puts each callee below its callers. An edge that would close a
// cycle of costlier edges is the one that points up.
func assignRows(n int, edges []Edge) []int {
	below := make([][]int, n)
	var reaches func(from, to int, seen []bool) bool
	reaches = func(from, to int, seen []bool) bool {
		seen[from] = true
		return from == to || slices.ContainsFunc(below[from], func(next int) bool { return !seen[next] && reaches(next, to, seen) })
	}
	for _, e := range edges {
		if !reaches(e.To, e.From, make([]bool, n)) {
			below[e.From] = append(below[e.From], e.To)
		}
	}
	rows := make([]int, n)
	var sink func(node int)
	sink = func(node int) {
		for _, callee := range below[node] {
			if rows[callee] <= rows[node] {
				rows[callee] = rows[node] + 1
				sink(callee)
			}
		}
	}
	for node := range n {
		sink(node)
	}
	return rows
}

func (l *layout) addBox(row int, width float64) *box {
	for len(l.rows) <= row {
		l.rows = append(l.rows, nil)
	}
	b := &box{row: row, width: width}
	l.rows[row] = append(l.rows[row], b)
	return b
}

// route links two boxes through a lane in each row between them.
func (l *layout) route(from, to *box, pull float64) []*box {
	if from.row > to.row {
		path := l.route(to, from, pull)
		slices.Reverse(path)
		return path
	}
	path := []*box{from}
	for upper := from; upper != to; upper = path[len(path)-1] {
		lower, strength := to, pull
		if upper.row+1 < to.row {
			lower = l.addBox(upper.row+1, laneWidth)
			if upper != from {
				strength = 4 // a long edge reads best when it is straight
			}
		}
		upper.down, lower.up = append(upper.down, link{lower, strength}), append(lower.up, link{upper, strength})
		path = append(path, lower)
	}
	return path
}

// order sorts each row by where its neighbours are, sweeping down and up, and
// keeps the order that crossed least. Until align, x is a box's rank in its row.
func (l *layout) order() {
	l.orderByWalk()
	best, fewest := l.copyRows(), l.crossings()
	for sweep := range sweeps {
		for i := range l.rows {
			row, links := l.rows[i], func(b *box) []link { return b.up }
			if sweep%2 == 1 {
				row, links = l.rows[len(l.rows)-1-i], func(b *box) []link { return b.down }
			}
			for _, b := range row {
				b.x, _ = centre(b, links(b))
			}
			sortRow(row)
		}
		if crossed := l.crossings(); crossed < fewest {
			best, fewest = l.copyRows(), crossed
		}
	}
	l.rows = best
}

// orderByWalk starts from the order of a depth-first walk, in which a tree has no crossing.
func (l *layout) orderByWalk() {
	visited := 0.0
	var visit func(b *box)
	visit = func(b *box) {
		if b.x == 0 {
			visited++
			b.x = visited
			for _, k := range b.down {
				visit(k.to)
			}
		}
	}
	for _, row := range l.rows {
		for _, b := range row {
			visit(b)
		}
	}
	for _, row := range l.rows {
		sortRow(row)
	}
}

func sortRow(row []*box) {
	slices.SortStableFunc(row, func(a, b *box) int { return cmp.Compare(a.x, b.x) })
	for i, b := range row {
		b.x = (float64(i) + 0.5) / float64(len(row))
	}
}

func (l *layout) copyRows() [][]*box {
	var rows [][]*box
	for _, row := range l.rows {
		rows = append(rows, slices.Clone(row))
	}
	return rows
}

func (l *layout) crossings() (n int) {
	for _, row := range l.rows {
		var ends []float64 // of the links from boxes further left
		for _, b := range row {
			earlier := ends
			for _, k := range b.down {
				for _, x := range earlier {
					if x > k.to.x {
						n++
					}
				}
				ends = append(ends, k.to.x)
			}
		}
	}
	return n
}

// centre is where links pull a box, and how hard. Without any it stays put.
func centre(b *box, links []link) (x, pull float64) {
	const inertia = 1e-3
	x, pull = b.x*inertia, inertia
	for _, k := range links {
		x, pull = x+k.to.x*k.pull, pull+k.pull
	}
	return x / pull, pull
}

// align moves each row as close to its neighbours as its order allows, until all settle.
func (l *layout) align() {
	for range 5 * sweeps {
		for _, row := range l.rows {
			settle(row)
		}
		for _, row := range slices.Backward(l.rows) {
			settle(row)
		}
	}
	left := l.nodes[0].x
	for _, row := range l.rows {
		left = min(left, row[0].x-row[0].width/2)
	}
	for _, row := range l.rows {
		for _, b := range row {
			b.x -= left
			l.width = max(l.width, b.x+b.width/2)
		}
	}
}

// settle places a row at the least squared distance from where it is pulled:
// boxes that would overlap move as one block (pool adjacent violators).
func settle(row []*box) {
	type block struct {
		boxes     int
		sum, pull float64
	}
	var blocks []block
	offsets := make([]float64, len(row))
	for i, b := range row {
		if i > 0 {
			offsets[i] = offsets[i-1] + (row[i-1].width+b.width)/2 + boxGap
		}
		x, pull := centre(b, slices.Concat(b.up, b.down))
		next := block{1, (x - offsets[i]) * pull, pull}
		for len(blocks) > 0 {
			last := blocks[len(blocks)-1]
			if last.sum/last.pull <= next.sum/next.pull {
				break
			}
			next, blocks = block{last.boxes + next.boxes, last.sum + next.sum, last.pull + next.pull}, blocks[:len(blocks)-1]
		}
		blocks = append(blocks, next)
	}
	i := 0
	for _, k := range blocks {
		for range k.boxes {
			row[i].x = k.sum/k.pull + offsets[i]
			i++
		}
	}
}
