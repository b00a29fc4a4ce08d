package finding

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
)

const (
	inNames = ".Names ~shop.go:9"
	inLabel = ".label ~shop.go:15 < " + inNames
)

func TestCostGoesToTheNearestOwnLine(t *testing.T) {
	v := openShop(t)
	dir := v.Project.Root
	r := Join(v, benchmark(cpuProfile(t, dir, stacks{
		inNames: 10,
		"runtime.mallocgc < runtime.slicebytetostring < " + inLabel: 20,
		"syscall.read < os.(*File).Read < .First ~shop.go:20":       15,
		".fake.Read ~shop_test.go:5 < .First ~shop.go:20":           5,
		".lookup ~table.go:6 < " + inNames:                          4,
		".BenchmarkShop ~shop_test.go:9":                            6,
		"runtime.scanobject < runtime.gcBgMarkWorker":               40,
	}), heapProfile(t, dir, stacks{inLabel: 30, ".Names.FieldsSeq.func1 /go/src/strings/iter.go:70 < " + inNames: 10})), nil, Options{})

	// The collector's 40 samples go three to one, as the bytes do.
	wantHotspots(t, r, "label shop.go:15 50%", "Names shop.go:9 20%", "First shop.go:20 20%", "lookup table.go:6 4.0%")
	wantWarning(t, r, "")
	if got, want := *r.Hotspots[0].Split, (report.Split{Allocation: 0.4, Collection: 0.6}); got != want {
		t.Errorf("split of label is %+v, want %+v", got, want)
	}
	if h := r.Hotspots[2]; *h.Split != (report.Split{Syscall: 0.75, Library: 0.25}) || h.Via != "os.(*File).Read" {
		t.Errorf("First has split %+v via %s", *h.Split, h.Via)
	}
	if got := r.Hotspots[3].Generator; got != "stringer -type=Size" {
		t.Errorf("generator is %q", got)
	}
}

func TestTheSweepersYieldsAreCollection(t *testing.T) {
	v := openShop(t)
	for sweeping, want := range map[int64]string{15: "label shop.go:15 100%", 5: "label shop.go:15 70%"} {
		wantHotspots(t, Join(v, benchmark(cpuProfile(t, v.Project.Root, stacks{
			"runtime.mallocgc < " + inLabel:                        70 - sweeping,
			"runtime.bgsweep":                                      sweeping,
			"runtime.schedule < runtime.gosched_m < runtime.mcall": 30,
		})), nil, Options{}), want)
	}
}

func TestDoubtsAreSaid(t *testing.T) {
	v := openShop(t)
	for want, s := range map[string]stacks{
		"Too few CPU samples to rank in BenchmarkShop (7)": {inNames: 7},
		"test files":                   {inNames: 20, ".BenchmarkShop ~shop_test.go:9": 80},
		"never pass through your code": {inNames: 20, "net/http.(*conn).serve": 80},
	} {
		wantWarning(t, Join(v, benchmark(cpuProfile(t, v.Project.Root, s)), nil, Options{}), want)
	}
}

func TestThinCostDoesNotStandOut(t *testing.T) {
	s := stacks{}
	for i := range 200 {
		s[fmt.Sprintf("main.f%d /src/main.go:1", i)] = 5
	}
	out := Join(variant.Variant{}, saved(cpuProfile(t, "", s)), nil, Options{}).Report()
	if got := Summary(out); !strings.HasPrefix(got, "Nothing stands out") || len(out.Hotspots) != firstFew {
		t.Errorf("%d hotspots, summary %q", len(out.Hotspots), got)
	}
}

func TestSavedProfilesFindTheirSource(t *testing.T) {
	v := openShop(t)
	s := stacks{"strings.Index < " + inLabel: 60, "main.main ~cmd/till/main.go:4": 40}
	for _, dir := range []string{v.Project.Root, "example.com/shop", "/home/ci/build", "D:/a/shop"} {
		t.Run(dir, func(t *testing.T) {
			p := cpuProfile(t, "DIR", s)
			for i := range p.Frames {
				p.Frames[i].File = strings.Replace(p.Frames[i].File, "DIR", strings.ReplaceAll(dir, `\`, "/"), 1)
			}
			r := Join(v, saved(p), nil, Options{})
			wantHotspots(t, r, "label shop.go:15 60%", "main cmd/till/main.go:4 40%")
			wantWarning(t, r, "")
		})
	}
	other := Join(v, saved(cpuProfile(t, "example.org/other", stacks{"main.main ~cmd/till/main.go:4": 60})), nil, Options{})
	wantHotspots(t, other, "main example.org/other/cmd/till/main.go:4 100%")
}

func TestOwnCodeIsGuessedWithoutSource(t *testing.T) {
	const library = "strings.Index /go/src/strings/strings.go:1 < lib.io/x.Find /mod/lib.io/x@v1.0.0/x.go:2"
	for stack, want := range map[string]string{
		library + " < shop/cart.Add /src/cart/cart.go:3 < main.main /src/main.go:4": "Add /src/cart/cart.go:3 100%",
		library + " < main.main /mod/lib.io/x@v1.0.0/cmd/main.go:4":                 "Find /mod/lib.io/x@v1.0.0/x.go:2 100%",
		library: "Find /mod/lib.io/x@v1.0.0/x.go:2 100%",
		"runtime.memmove /go/src/runtime/memmove.s:1 < bytes.Clone /go/src/bytes/bytes.go:5": "Clone /go/src/bytes/bytes.go:5 100%",
	} {
		wantHotspots(t, Join(variant.Variant{}, saved(cpuProfile(t, "", stacks{stack: 60})), nil, Options{}), want)
	}
}

func TestStaleSourceIsNotAnnotated(t *testing.T) {
	v := openShop(t)
	for _, frame := range []string{".label ~shop.go:9", ".label ~shop.go:13", ".gone ~shop.go:9", ".Names ~shop.go:900", "os.(*File).Read < .First ~shop.go:19"} {
		r := Join(v, saved(cpuProfile(t, v.Project.Root, stacks{frame: 30, ".lookup ~table.go:6": 30})), nil, Options{})
		out := r.Report()
		wantWarning(t, r, "no longer matches the profile in shop.go.")
		if len(out.Lines) != 1 || out.Lines[0].File != "table.go" || out.Sources["shop.go"] != "" || out.Sources["table.go"] == "" {
			t.Errorf("%s: lines are %+v", frame, out.Lines)
		}
	}
}

func TestHeapAndAllocsFilesCountOnce(t *testing.T) {
	const line = "main.f /src/main.go:1"
	heap, allocs := heapProfile(t, "", stacks{line: 100}), heapProfile(t, "", stacks{line: 101})
	allocs.Started = heap.Started.Add(time.Minute)
	if got := Join(variant.Variant{}, saved(heap, allocs), nil, Options{}).Hotspots[0].Amount; got != 100*heapPeriod {
		t.Errorf("%v bytes were allocated, want %v", got, 100*heapPeriod)
	}
}

func TestAStrayLineIsNotStale(t *testing.T) {
	v := openShop(t)
	wantWarning(t, Join(v, saved(cpuProfile(t, v.Project.Root, stacks{inNames: 60, ".Names ~shop.go:5": 1})), nil, Options{}), "")
	// However hot it is, where the function still starts as the profile says.
	start := newSource(v).outline(v.Project.Abs("shop.go")).funcs["Names"].first
	for moved, want := range []string{"", "no longer matches"} {
		p := cpuProfile(t, v.Project.Root, stacks{fmt.Sprint(".Names ~shop.go:", start-1): 60})
		p.Frames[0].StartLine = start + moved
		wantWarning(t, Join(v, saved(p), nil, Options{}), want)
	}
}

// However the collector's and the scheduler's time is handed over, none is lost or made.
func TestSharesAddUp(t *testing.T) {
	leaves := []string{"runtime.mallocgc", "runtime.gcAssistAlloc", "runtime.chansend", "syscall.write", "strings.Index"}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		cpu, heap := stacks{"runtime.gcBgMarkWorker": random.Int64N(50), "runtime.schedule": random.Int64N(50)}, stacks{}
		for range 1 + random.IntN(8) {
			line := fmt.Sprintf("main.f%d /src/main.go:%d", random.IntN(3), random.IntN(5))
			cpu[leaves[random.IntN(len(leaves))]+" < "+line] = 1 + random.Int64N(50)
			heap[line] = random.Int64N(3)
		}
		a := Join(variant.Variant{}, saved(cpuProfile(t, "", cpu), heapProfile(t, "", heap)), nil, Options{}).workloads[0].breakdowns[0]
		if got := sum(a.stacks); math.Abs(got/a.total-1) > 1e-9 {
			t.Fatalf("seed %d: entries add up to %v of %v", seed, got, a.total)
		}
	}
}

func TestShifts(t *testing.T) {
	old := openShop(t)
	path := old.Project.Abs("shop.go")
	source, _ := old.ReadFile(path)
	edited := old.With(map[string][]byte{path: append([]byte("// Two\n// lines.\n"), source...)})
	before := benchmark(cpuProfile(t, old.Project.Root, stacks{inNames: 200, ".First ~shop.go:20": 200}))
	after := benchmark(cpuProfile(t, old.Project.Root, stacks{".Names ~shop.go:11": 200, ".First ~shop.go:22": 600}))
	after[0].PerOp[report.UnitTime] = 2
	var got []string
	for _, s := range Shifts(Join(old, before, nil, Options{}), Join(edited, after, nil, Options{})) {
		got = append(got, fmt.Sprint(s.Func, " ", s.Side, " ", s.Line, s.Old, s.New))
	}
	wantLines(t, "shifts", got, []string{"First new 22 0.5 1.5"})
}
