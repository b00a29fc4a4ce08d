package goroutines

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/evidence/profile"
)

func parse(text string) ([]*Dump, []string) {
	var p Parser
	for line := range strings.Lines(text) {
		p.Add(line)
	}
	return p.Finish()
}

func TestEachFormUnderAnyPrefix(t *testing.T) {
	for _, want := range []struct {
		file            string
		total, largest  int
		function, state string
	}{
		{"debug1.txt", 42, 30, "main.(*store).update", "sync.Mutex.Lock"},
		{"sigquit.txt", 31, 20, "main.watch", "select"},
		{"go1.12.txt", 21, 15, "main.(*store).update", "semacquire"},
	} {
		file, err := os.ReadFile("testdata/" + want.file)
		if err != nil {
			t.Fatal(err)
		}
		for _, prefix := range []string{"", "[ERROR] %d ms: ", "E1225 06:03:17.%06d    7 crash.go:31] ", "web.%d> "} {
			var text strings.Builder
			for i, line := range strings.SplitAfter(string(file), "\n") {
				if prefix != "" {
					fmt.Fprintf(&text, prefix, i)
				}
				text.WriteString(line)
			}
			dumps, warnings := parse(text.String())
			if len(dumps) != 1 || warnings != nil {
				t.Fatalf("%s after %q: %d dumps, warnings %q", want.file, prefix, len(dumps), warnings)
			}
			if f := dumps[0].Facts(); f.Goroutines != want.total || f.LargestGroup != want.largest || f.LargestGroupFunction != want.function || f.LargestGroupState != want.state {
				t.Errorf("after %q: got %d, %d, %q, %q; want %+v", prefix, f.Goroutines, f.LargestGroup, f.LargestGroupFunction, f.LargestGroupState, want)
			}
		}
	}
}

//go:noinline
func park[T any](c chan T, v T) { c <- v }

func TestThisToolchainsThreeFormsAgree(t *testing.T) {
	const parked = 25
	c := make(chan int)
	for range parked {
		go park(c, 0)
	}
	defer func() {
		for range parked {
			<-c
		}
	}()
	for debug := 0; debug <= 2; runtime.Gosched() {
		var out bytes.Buffer
		pprof.Lookup("goroutine").WriteTo(&out, debug)
		dumps, _ := parse(out.String())
		if p, err := profile.Parse("goroutine", out.Bytes()); err == nil {
			dumps = []*Dump{FromProfile(p)}
		}
		g := dumps[0].Groups[0]
		if g.Count < parked || g.State == "runnable" || debug == 0 && g.State == "" {
			continue // not all have parked yet
		}
		if g.Count != parked || g.Stack.Naming().Func != "park[...]" || debug != 1 && g.State != "chan send" {
			t.Errorf("debug=%d: got %d in state %q at %s", debug, g.Count, g.State, g.Stack.Naming().Name)
		}
		debug++
	}
}

func goroutine(id, minutes, kind int) string {
	return fmt.Sprintf("goroutine %d [chan send, %d minutes]:\nmain.f%d(0x%x, {0x1, 0x2})\n\tC:/my src/main.go:%d +0x1a\ncreated by main.main in goroutine 1\n\tC:/my src/main.go:7 +0x2b\n\n",
		id, minutes, kind, id, 10+kind)
}

// Generated dumps are told apart and grouped, whatever other lines stand among them.
func TestGeneratedDumps(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		var text strings.Builder
		var counts, waits [5]int
		n := 1 + random.IntN(3)
		for range n {
			counts, waits = [5]int{}, [5]int{}
			for id := range 1 + random.IntN(60) {
				kind, minutes := random.IntN(5), random.IntN(90)
				counts[kind], waits[kind] = counts[kind]+1, max(waits[kind], minutes)
				for line := range strings.Lines(goroutine(id+1, minutes, kind)) {
					text.WriteString([]string{"", "", "", "served /a in 3ms (cached)\n", "a goroutine ended\n"}[random.IntN(5)] + line)
				}
			}
		}
		dumps, _ := parse(text.String())
		if len(dumps) != n {
			t.Fatalf("seed %d: got %d dumps, want %d", seed, len(dumps), n)
		}
		var gotCounts, gotWaits [5]int
		for _, g := range dumps[n-1].Groups {
			if len(g.Stack) != 1 || g.Creator.Line != 7 || g.Stack[0].File != "C:/my src/main.go" {
				t.Fatalf("seed %d: got %+v", seed, g)
			}
			gotCounts[g.Stack[0].Line-10], gotWaits[g.Stack[0].Line-10] = g.Count, g.WaitMinutes
		}
		if gotCounts != counts || gotWaits != waits {
			t.Fatalf("seed %d: got %v waiting %v, want %v waiting %v", seed, gotCounts, gotWaits, counts, waits)
		}
	}
}

func TestCutOff(t *testing.T) {
	for _, text := range []string{goroutine(1, 0, 0) + "goroutine 2 [select]:\nmain.g()\n", "goroutine profile: total 9\n3 @ 0x1\n#\t0x1\tmain.f+0x1\tmain.go:3\n"} {
		if dumps, warnings := parse(text); len(dumps) != 1 || len(warnings) != 1 || !strings.Contains(warnings[0], "cut off") {
			t.Errorf("%q: %d dumps, warnings %q", text, len(dumps), warnings)
		}
	}
}

func FuzzParser(f *testing.F) {
	f.Add(goroutine(1, 2, 3) + goroutine(2, 0, 1) + goroutine(1, 3, 3))
	f.Add("x 1] goroutine profile: total 9\nx 2] 3 @ 0x1\n#\t0x1\tmain.f+0x1\tmain.go:3\n")
	f.Fuzz(func(t *testing.T, text string) {
		dumps, _ := parse(text)
		for _, d := range dumps {
			sum := 0
			for _, g := range d.Groups {
				sum += g.Count
			}
			if f := d.Facts(); sum != f.Goroutines || f.LargestGroup < 1 || f.LargestGroup*len(d.Groups) < sum {
				t.Fatalf("groups add up to %d, and the facts are %+v", sum, f)
			}
		}
	})
}

func TestLeakedGoroutinesAndLabelsOfGo127(t *testing.T) {
	for text, state := range map[string]string{
		"goroutine 3 [chan send (leaked)] {k: \"a] {b\"}:\nmain.f()\n\t/m.go:1 +0x1\n": "chan send",
		"goroutineleak profile: total 1\n1 @ 0x1\n#\t0x1\tmain.f+0x1\t/m.go:1\n":       "",
	} {
		dumps, _ := parse(text)
		if g := dumps[0].Groups[0]; !g.Leaked || g.State != state {
			t.Errorf("%q gives %+v", text, g)
		}
	}
}

func TestAProfileWithoutLeaksIsAnEmptyDump(t *testing.T) {
	dumps, _ := parse("goroutineleak profile: total 0\n")
	if len(dumps) != 1 || dumps[0].Total != 0 {
		t.Errorf("got %+v", dumps)
	}
}
