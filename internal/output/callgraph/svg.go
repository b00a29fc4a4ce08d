package callgraph

import (
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/output/svg"
	"github.com/pitstop/pitstop/internal/report"
)

const (
	margin      = 16.0
	nodeHeight  = 44.0
	rowHeight   = nodeHeight + 34
	longestName = 36
)

// A Linker gives the address of a line of the stored source, or "" for none.
type Linker func(*stacks.Line) string

// SVG draws the graph as a file of its own, under a title and a legend.
func (g *Graph) SVG(title string) string {
	return g.draw(title, []string{title, svg.Legend(g.set), g.Note()}, func(*stacks.Line) string { return "" })
}

// Embedded draws the graph for a page, where each node links to its line.
func (g *Graph) Embedded(link Linker) string { return g.draw("Call graph", nil, link) }

func (g *Graph) draw(title string, heading []string, link Linker) string {
	widths := make([]float64, len(g.Nodes))
	for i, n := range g.Nodes {
		widths[i] = max(textWidth(svg.Fit(n.Short, longestName)), textWidth(g.caption(n))*0.92) + 20
	}
	l := layOut(widths, g.Edges)
	width, top := l.width, margin+20*float64(len(heading))
	for _, line := range heading {
		width = max(width, textWidth(line))
	}
	d := svg.New(width+2*margin, top+float64(len(l.rows)-1)*rowHeight+nodeHeight+margin, title)
	for i, line := range heading {
		d.Printf(`<text x="%.0f" y="%d">%s</text>`, margin, 24+18*i, line)
	}
	d.Printf(`<g transform="translate(%.0f %.0f)" text-anchor="middle">`, margin+(width-l.width)/2, top)
	for i, e := range g.Edges {
		g.drawEdge(d, e, l.routes[i])
	}
	for i, n := range g.Nodes {
		g.drawNode(d, n, l.nodes[i], link(n.Line))
	}
	d.Printf(`</g>`)
	return d.Close()
}

func textWidth(text string) float64 { return float64(utf8.RuneCountInString(text)) * svg.CharWidth }

func (g *Graph) caption(n Node) string {
	text := g.set.Describe(n.Cumulative, g.total)
	if flat := n.Flat.Value / g.total.Value; !g.set.Diff && flat >= leastShare {
		text += ", flat " + report.Percent(flat)
	}
	return text
}

func (g *Graph) drawNode(d *svg.Drawing, n Node, b *box, address string) {
	class, tint := string(n.Kind), 0.0
	if g.set.Diff {
		class, tint = "more", svg.Growth(n.Cumulative)
		if tint < 0 {
			class = "less"
		}
	}
	d.Printf(`<g class="node %s" data-name="%s" style="--tint:%.0f%%" transform="translate(%.0f %.0f)"><title>%s</title>`,
		class, n.Name, math.Abs(tint)*100, b.x, float64(b.row)*rowHeight,
		fmt.Sprintf("%s\ncumulative %s\nflat %s", n.Name, g.set.Describe(n.Cumulative, g.total), g.set.Describe(n.Flat, g.total)))
	if address != "" {
		d.Printf(`<a href="%s">`, address)
	}
	d.Printf(`<rect x="%.0f" width="%.0f" height="%.0f" rx="5" fill="%s"/>`, -b.width/2, b.width, nodeHeight, svg.Fill(n.Kind, n.Cumulative, g.set.Diff))
	d.Printf(`<text y="18" font-weight="bold">%s</text><text y="34" font-size="11">%s</text>`, svg.Fit(n.Short, longestName), g.caption(n))
	if address != "" {
		d.Printf(`</a>`)
	}
	d.Printf(`</g>`)
}

// drawEdge draws a curve from row to row, and an arrowhead. It leaves and meets
// a node on the side towards which it runs, so that edges do not pile up.
func (g *Graph) drawEdge(d *svg.Drawing, e Edge, route []*box) {
	thickness := 1 + 6*e.Weight()/g.total.Weight()
	head := 5 + thickness
	direction := float64(route[1].row - route[0].row) // 1 for down
	port := func(b, towards *box) float64 {
		reach := max(b.width/2-12, 0)
		// A call back up runs beside the call down.
		return b.x + min(max((towards.x-b.x)/3+(1-direction)*10, -reach), reach)
	}
	edgeOf := func(b *box, side float64) float64 { return float64(b.row)*rowHeight + nodeHeight/2*(1+side) }

	x, y := port(route[0], route[1]), edgeOf(route[0], direction)
	path := fmt.Sprintf("M%.0f %.0f", x, y)
	for i, b := range route[1:] {
		isLast := i == len(route)-2
		nextX, nextY := port(b, route[i]), edgeOf(b, -direction)
		if isLast {
			nextY -= direction * head
		}
		path += fmt.Sprintf("C%.0f %.0f %.0f %.0[2]f %.0[3]f %.0f", x, (y+nextY)/2, nextX, nextY)
		x, y = nextX, nextY
		if !isLast {
			y = edgeOf(b, direction)
			path += fmt.Sprintf("V%.0f", y)
		}
	}
	dashes := "none"
	if e.Indirect {
		dashes = "5 4"
	}
	d.Printf(`<g class="edge" color="#7d8590"><title>%s</title>`, g.Nodes[e.From].Short+" → "+g.Nodes[e.To].Short+"\n"+g.set.Describe(e.Amount, g.total))
	d.Printf(`<path d="%s" fill="none" stroke="currentColor" stroke-width="%.1f" stroke-dasharray="%s"/>`, path, thickness, dashes)
	d.Printf(`<path d="M%.0f %.0fm%.1f 0h%.1fl%.1[3]f %.1[5]fz" fill="currentColor"/></g>`, x, y, -head*0.6, head*1.2, direction*head)
}
