package flame_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/output/flame"
	"github.com/pitstop/pitstop/internal/output/stacks/stackstest"
)

func TestFrames(t *testing.T) {
	at := stackstest.At
	set := stackstest.Set(t, []stackstest.Stack{
		at(100, "shop.Run:3", "lib.read:1"),
		at(500, "shop.Run:4", "lib.parse:1", "lib.read:2"),
		at(200, "shop.Run:3"),
	}, nil)
	for _, test := range []struct {
		inverted bool
		limit    int
		want     string
	}{
		{false, 9, "all 800, .shop.Run 800 @4, ..lib.parse 500 @4, ...lib.read 500 @4, ..lib.read 100 @3"},
		{true, 9, "all 800, .lib.read 600 @4, ..lib.parse 500 @4, ...shop.Run 500 @4, ..shop.Run 100 @3, .shop.Run 200 @3"},
		{false, 3, "all 800, .shop.Run 800 @4, ..lib.parse 500 @4, ...merged 500, ..merged 100"},
	} {
		var frames []string
		for _, f := range flame.Build(set, test.inverted, test.limit).Frames {
			text := fmt.Sprintf("%s%s %.0f", strings.Repeat(".", f.Depth), f.Short, 1000*f.Value)
			if f.Line != nil {
				text += fmt.Sprint(" @", f.Line.Number)
			}
			frames = append(frames, text)
		}
		if got := strings.Join(frames, ", "); got != test.want {
			t.Errorf("inverted %v, limit %d:\n got %s\nwant %s", test.inverted, test.limit, got, test.want)
		}
	}
}

// Whatever is merged, a frame is as wide as the stacks that pass through it, and none left out is wider.
func TestMergingKeepsWidths(t *testing.T) {
	const limit = 150
	for seed := range uint64(6) {
		list, inverted := stackstest.Random(seed, 500, 60), seed%2 == 1
		widths := map[string]float64{}
		for _, stack := range list {
			frames, path := slices.Clone(stack.Frames), "all"
			if inverted {
				slices.Reverse(frames)
			}
			widths[path] += float64(stack.Millis)
			for _, frame := range frames {
				path += " " + frame[:strings.IndexByte(frame, ':')]
				widths[path] += float64(stack.Millis)
			}
		}
		var path []string
		kept, narrowest := 0, math.Inf(1)
		for _, f := range flame.Build(stackstest.Set(t, list, nil), inverted, limit).Frames {
			if path = append(path[:f.Depth], f.Name); f.Kind == flame.Merged {
				continue
			}
			key := strings.Join(path, " ")
			if math.Round(1000*f.Value) != widths[key] {
				t.Fatalf("seed %d: %s is %v s wide, want %v ms", seed, key, f.Value, widths[key])
			}
			kept, narrowest = kept+1, min(narrowest, widths[key])
			delete(widths, key)
		}
		for key, width := range widths {
			if kept != limit || width > narrowest {
				t.Fatalf("seed %d: %d frames down to %v are kept, but not %s, of %v", seed, kept, narrowest, key, width)
			}
		}
	}
}
