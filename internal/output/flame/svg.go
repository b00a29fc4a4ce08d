package flame

import (
	"github.com/pitstop/pitstop/internal/output/svg"
)

const (
	width       = 1280
	margin      = 12
	heading     = 76
	frameHeight = 19
	// thinnest is the width below which a frame is not drawn.
	thinnest = 0.2
)

// SVG draws the graph with its root at the top. It holds no script.
func (g *Graph) SVG(title string) string {
	total := g.Frames[0].Amount
	scale := (width - 2*margin) / total.Weight()
	deepest := 0
	for _, f := range g.Frames {
		if f.Weight()*scale >= thinnest {
			deepest = max(deepest, f.Depth)
		}
	}
	d := svg.New(width, float64(heading+(deepest+1)*frameHeight+margin), title)
	d.Printf(`<text x="%d" y="24" font-size="15" font-weight="bold">%s</text>`, margin, title)
	d.Printf(`<text x="%d" y="44">%s</text><text x="%[1]d" y="62">%[3]s</text>`, margin, svg.Legend(g.set), g.Note())
	// next holds, for each depth, where the next frame begins.
	next := []float64{margin}
	for _, f := range g.Frames {
		x, y, w := next[f.Depth], heading+f.Depth*frameHeight, f.Weight()*scale
		next = append(next[:f.Depth], x+w, x)
		if w < thinnest {
			continue
		}
		d.Printf(`<g><title>%s</title><rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s" stroke="#fff" stroke-width="0.5"/>`,
			f.Name+"\n"+g.set.Describe(f.Amount, total), x, y, w, frameHeight-1, svg.Fill(f.Kind, f.Amount, g.set.Diff))
		if room := int((w - 6) / svg.CharWidth); room >= 3 {
			d.Printf(`<text x="%.1f" y="%d">%s</text>`, x+3, y+13, svg.Fit(f.Short, room))
		}
		d.Printf(`</g>`)
	}
	return d.Close()
}
