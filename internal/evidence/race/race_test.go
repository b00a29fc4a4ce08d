package race

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

const sample = `=== RUN   TestDesk
a line left open==================
WARNING: DATA RACE
Read at 0x00c000012345 by goroutine 8:
  runtime.mapaccess1()
      /go/src/runtime/map.go:39 +0x0
  example.com/desk.(*Desk).Next[go.shape.int]()
      C:/my work/desk.go:12 +0x3c

Previous atomic write at 0x00c000012345 by main goroutine:
  [failed to restore the stack]

Goroutine 8 (running) created at:
  example.com/desk.TestDesk()
      C:/my work/desk_test.go:30 +0x88
==================
--- FAIL: TestDesk (0.00s)
`

func TestParse(t *testing.T) {
	want := Race{
		Current: Access{Op: "read", Goroutine: 8,
			Stack: []Frame{
				{"runtime.mapaccess1", "/go/src/runtime/map.go", 39},
				{"example.com/desk.(*Desk).Next[go.shape.int]", "C:/my work/desk.go", 12},
			},
			Created: []Frame{{"example.com/desk.TestDesk", "C:/my work/desk_test.go", 30}}},
		Previous: Access{Op: "atomic write", Goroutine: 1},
	}
	for _, text := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n")} {
		races := Parse(text + text)
		if len(races) != 2 {
			t.Fatalf("got %d races, want 2", len(races))
		}
		got := races[1]
		if !strings.HasPrefix(got.Text, heading) || !strings.HasSuffix(got.Text, "+0x88") {
			t.Errorf("Text = %q", got.Text)
		}
		if got.Text = ""; !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
	}
	own := func(file string) bool { return strings.HasPrefix(file, "C:") }
	if frame, ok := want.Current.First(own); !ok || frame.Line != 12 {
		t.Errorf("First = %v, %v", frame, ok)
	}
	if races := Parse("the test prints " + heading + "\nand passes\n"); races != nil {
		t.Errorf("a mention was read as %v", races)
	}
}

func TestPrintedStacksAreReadBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		text := heading + "\n"
		var stacks [2][]Frame
		for side, op := range []string{"Write", "Previous read"} {
			text += fmt.Sprintf("%s at 0xc0 by goroutine %d:\n", op, side+2)
			for range rng.IntN(6) {
				f := Frame{fmt.Sprintf("p.F%d", rng.Int()), fmt.Sprintf("/a:b/%d.go", rng.Int()), rng.IntN(1e6)}
				stacks[side] = append(stacks[side], f)
				text += fmt.Sprintf("  %s()\n      %s:%d +0x1\n", f.Func, f.File, f.Line)
			}
		}
		r := Parse(text)[0]
		if got := [2][]Frame{r.Current.Stack, r.Previous.Stack}; !reflect.DeepEqual(got, stacks) {
			t.Fatalf("got %v from\n%s", got, text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if got, most := len(Parse(text)), strings.Count(text, heading); got > most {
			t.Errorf("%d races from %d headings", got, most)
		}
	})
}
