// Package svg holds what the flame graph and the call graph share in drawing:
// a writer that keeps users' text as text, and the colours.
package svg

import (
	"encoding/xml"
	"fmt"
	"math"
	"strings"

	"github.com/pitstop/pitstop/internal/output/stacks"
)

// CharWidth is the width of one character at the drawing's font size. The font
// is monospaced, so that text can be fitted without measuring it.
const CharWidth = 7.25

// A Drawing is an SVG document. Its colours are attributes, which every viewer
// understands, and which the page's style sheet overrides by class.
type Drawing struct{ strings.Builder }

// New starts a drawing.
func New(width, height float64, title string) *Drawing {
	d := &Drawing{}
	d.Printf(`<svg xmlns="http://www.w3.org/2000/svg" data-generator="pitstop" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" aria-label="%s"`+
		` font-family="ui-monospace,Menlo,Consolas,monospace" font-size="12" fill="#1c2128">`, width, height, title)
	d.Printf(`<rect class="paper" width="100%%" height="100%%" fill="#fff"/>`)
	return d
}

// Printf adds a line of markup. Every argument that is a string is escaped.
func (d *Drawing) Printf(format string, args ...any) {
	escaped := make([]any, len(args))
	for i, arg := range args {
		escaped[i] = arg
		if text, ok := arg.(string); ok {
			var b strings.Builder
			xml.EscapeText(&b, []byte(text)) // a Builder takes every write
			escaped[i] = b.String()
		}
	}
	fmt.Fprintf(d, format+"\n", escaped...)
}

// Close ends the drawing and returns it.
func (d *Drawing) Close() string {
	d.Printf("</svg>")
	return d.String()
}

// Fit shortens text to n characters.
func Fit(text string, n int) string {
	if runes := []rune(text); len(runes) > n {
		return string(runes[:max(n-1, 0)]) + "…"
	}
	return text
}

// Growth runs from -1, for a cost that a change removed, to 1, for one that it added.
func Growth(a stacks.Amount) float64 { return a.Net() / max(a.Value, a.Base) }

// Fill is the colour of a function: by whose it is, or in a difference blue
// for less and orange for more, which colour-blind readers can tell apart.
func Fill(kind stacks.Kind, a stacks.Amount, diff bool) string {
	grey := [3]float64{0xdd, 0xe0, 0xe4}
	color, part := grey, 1.0
	switch {
	case diff && a.Net() < 0:
		color, part = [3]float64{0x6d, 0xb3, 0xf2}, -Growth(a)
	case diff:
		color, part = [3]float64{0xf5, 0x8b, 0x4c}, Growth(a)
	case kind == stacks.Own:
		color = [3]float64{0xf7, 0xc2, 0x5c}
	case kind == stacks.Library:
		color = [3]float64{0xb4, 0xd0, 0xe8}
	}
	mix := func(i int) int { return int(math.Round(grey[i] + (color[i]-grey[i])*part)) }
	return fmt.Sprintf("#%02x%02x%02x", mix(0), mix(1), mix(2))
}

// Legend explains the colours.
func Legend(set *stacks.Set) string {
	if set.Delta {
		return "Blue lost, orange gained. Sizes are gains plus losses."
	}
	if set.Diff {
		return "Blue costs less than before, orange more. Sizes are before plus after."
	}
	return "Amber is your code, blue is libraries, grey is the runtime."
}
