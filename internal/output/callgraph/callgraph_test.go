package callgraph

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/output/stacks/stackstest"
)

func TestEdges(t *testing.T) {
	at := stackstest.At
	g := Build(stackstest.Set(t, []stackstest.Stack{
		at(600, "shop.Even:1", "shop.Odd:2", "shop.Even:1", "shop.Odd:2"),
		at(200, "shop.Even:3", "lib.left:1", "lib.leaf:1"),
		at(100, "shop.Even:3", "lib.right:1", "lib.leaf:1"),
	}, nil), 3)
	var edges []string
	for _, e := range g.Edges {
		edges = append(edges, fmt.Sprintf("%s>%s %.1f %v", g.Nodes[e.From].Name, g.Nodes[e.To].Name, e.Value, e.Indirect))
	}
	const want = "shop.Odd>shop.Even 0.6 false, shop.Even>shop.Odd 0.6 false, shop.Even>lib.leaf 0.3 true"
	if got := strings.Join(edges, ", "); got != want || g.Omitted != 2 {
		t.Errorf("got %s, with %d left out; want %s, with 2", got, g.Omitted, want)
	}
}

func TestBoxesNeverOverlap(t *testing.T) {
	for seed := range uint64(30) {
		g := Build(stackstest.Set(t, stackstest.Random(seed, 100, 5+int(seed)*3), nil), 32)
		widths := make([]float64, len(g.Nodes))
		for i := range widths {
			widths[i] = float64(60 + i*37%200)
		}
		l := layOut(widths, g.Edges)
		for i, a := range l.nodes {
			if a.x-a.width/2 < -0.5 || a.x+a.width/2 > l.width+0.5 {
				t.Fatalf("seed %d: box %d lies outside the drawing", seed, i)
			}
			for j, b := range l.nodes[:i] {
				if a.row == b.row && math.Abs(a.x-b.x) < (a.width+b.width)/2 {
					t.Fatalf("seed %d: boxes %d and %d overlap", seed, i, j)
				}
			}
		}
	}
}
