package waiting

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/goroutines"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/snapshot"
	"github.com/pitstop/pitstop/internal/evidence/trace"
	"github.com/pitstop/pitstop/internal/report"
)

// stack reads names divided by spaces, the innermost first.
func stack(names string) (s profile.Stack) {
	for name := range strings.FieldsSeq(names) {
		s = append(s, profile.NewFrame(name, "f.go", 1))
	}
	return s
}

// profileOf has the values for each stack, in the columns named.
func profileOf(columns []string, samples map[string][]int64) *profile.Profile {
	p := new(profile.Profile)
	for _, name := range columns {
		p.Columns = append(p.Columns, profile.Column{Name: name})
	}
	for names, values := range samples {
		sample := profile.Sample{Values: values}
		for _, f := range stack(names) {
			sample.Stack, p.Frames = append(sample.Stack, int32(len(p.Frames))), append(p.Frames, f)
		}
		p.Samples = append(p.Samples, sample)
	}
	return p
}

// check compares the findings, each written "cause function".
func check(t *testing.T, name string, e evidence, want ...string) {
	t.Helper()
	var result Result
	newSearch(variant.Variant{}, "w", e, &result).findAll(t.Context())
	var got []string
	for _, f := range result.Findings {
		got = append(got, f.Cause+" "+f.Func)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", name, got, want)
	}
}

// watched makes a snapshot of each value, 1,000 requests apart. The last is the rested one.
func watched(values []int, snap func(int) snapshot.Snapshot) evidence {
	var all []snapshot.Snapshot
	for i, v := range values {
		s := snap(v)
		s.At, s.Requests = time.Duration(i)*time.Second, int64(1000*i)
		all = append(all, s)
	}
	return evidence{Series: &snapshot.Series{Snapshots: all[:len(all)-1], Rested: &all[len(all)-1]}}
}

func dumpOf(n int, state, names string) *goroutines.Dump {
	return &goroutines.Dump{Total: n, Groups: []*goroutines.Group{{Count: n, State: state, Stack: stack(names)}}}
}

func TestGrowth(t *testing.T) {
	for _, c := range []struct {
		name   string
		values []int
		leaks  bool
	}{
		{"steady", []int{10, 110, 210, 310, 410, 510, 610, 710}, true},
		{"uneven", []int{10, 150, 170, 330, 380, 520, 590, 700}, true},
		{"a pool fills early", []int{10, 110, 200, 200, 200, 200, 200, 200}, false},
		{"a pool fills ever more slowly", []int{10, 300, 450, 530, 570, 590, 600, 605}, false},
		{"a pool fills at the very end", []int{10, 110, 210, 310, 410, 510, 600, 600}, false},
		{"a backlog drains", []int{10, 110, 210, 310, 410, 510, 610, 20}, false},
		{"a sawtooth", []int{10, 300, 600, 50, 350, 650, 900, 950}, false},
		{"one late jump", []int{10, 10, 10, 10, 10, 500, 510, 520}, false},
		{"too little", []int{1, 2, 3, 4, 5, 6, 6, 7}, false},
	} {
		for cause, snap := range map[string]func(int) snapshot.Snapshot{
			"goroutine-leak": func(n int) snapshot.Snapshot {
				return snapshot.Snapshot{Goroutines: dumpOf(n, "chan send", "main.hold")}
			},
			"thread-growth": func(n int) snapshot.Snapshot {
				return snapshot.Snapshot{Goroutines: dumpOf(n, "syscall", "main.hold"), Threads: 5 + n}
			},
			"heap-growth": func(n int) snapshot.Snapshot {
				return snapshot.Snapshot{Heap: profileOf([]string{profile.InuseObjects, profile.InuseBytes}, map[string][]int64{"strings.Clone main.hold": {int64(n), int64(n) << 16}})}
			},
		} {
			var want []string
			if c.leaks {
				want = []string{cause + " hold"}
			}
			check(t, c.name, watched(c.values, snap), want...)
		}
	}
}

func TestALibrarysLeakIsChargedToTheCaller(t *testing.T) {
	e := watched([]int{10, 110, 210, 310, 410}, func(n int) snapshot.Snapshot {
		return snapshot.Snapshot{Goroutines: dumpOf(n, "select", "database/sql.(*DB).connectionOpener")}
	})
	e.Trace = &trace.Summary{Facts: new(report.TraceFacts), Sites: []*trace.Site{{Function: "database/sql.(*DB).connectionOpener", Creator: pointAt(trace.OtherOp, "main.handle"), Count: 9}}}
	check(t, "sql.Open for each request", e, "goroutine-leak handle")
}

func pointAt(op trace.Op, name string) *trace.Point {
	return &trace.Point{Op: op, Named: stack(name)[0], Own: stack(name)[0]}
}

func traceOf(running time.Duration) *trace.Summary {
	return &trace.Summary{Facts: &report.TraceFacts{Procs: 2}, Duration: time.Second, Active: time.Second, Running: running}
}

func TestHandoffsAreJudgedByTheWorkBetweenThem(t *testing.T) {
	for count, want := range map[int][]string{500_000: {"channel-handoff feed"}, 5_000: nil} {
		s := traceOf(time.Second)
		s.Handoffs = []*trace.Handoff{{Waiter: pointAt(trace.Receive, "main.work"), Waker: pointAt(trace.Send, "main.feed"), Count: count}}
		check(t, fmt.Sprint(count, " hand-offs a second"), evidence{Trace: s}, want...)
	}
}

func TestHandoffsInABlockProfile(t *testing.T) {
	block := func(samples map[string][]int64) evidence {
		return evidence{Block: profileOf([]string{profile.Contentions, profile.Delay}, samples)}
	}
	short, long := []int64{50_000, 50_000 * 2000}, []int64{50_000, 50_000 * 2e6}
	check(t, "both ends", block(map[string][]int64{"runtime.chansend1 main.feed": short, "runtime.chanrecv2 main.eat": short}), "channel-handoff feed")
	check(t, "a send that can be cancelled", block(map[string][]int64{"runtime.selectgo main.feed": short, "runtime.chanrecv2 main.eat": short}), "channel-handoff feed")
	check(t, "only the receiver waits", block(map[string][]int64{"runtime.chanrecv2 main.eat": short}), "channel-handoff eat")
	check(t, "idle workers", block(map[string][]int64{"runtime.chanrecv2 main.eat": long, "runtime.selectgo main.serve": long}))
}

func TestLocksAreJudgedByHowLongTheyHaveAQueue(t *testing.T) {
	for _, c := range []struct {
		op       trace.Op
		occupied time.Duration
		want     []string
	}{
		{trace.Lock, 800 * time.Millisecond, []string{"lock-contention book"}},
		{trace.Lock, 50 * time.Millisecond, nil}, // a long queue, but seldom
		{trace.Receive, time.Second, nil},        // idle workers
	} {
		s := traceOf(time.Second)
		s.Lines = []*trace.Line{{Point: pointAt(c.op, "main.book"), Waits: 400, Waited: 3 * time.Second, Occupied: c.occupied}}
		check(t, fmt.Sprint("a queue for ", c.occupied), evidence{Trace: s}, c.want...)
	}
	for waited, want := range map[time.Duration][]string{30 * time.Second: {"lock-contention book"}, time.Second: nil} {
		mutex := profileOf([]string{profile.Contentions, profile.Delay}, map[string][]int64{"sync.(*Mutex).Unlock main.book": {900, int64(waited)}})
		mutex.Duration = 10 * time.Second
		check(t, fmt.Sprint("a profile with ", waited), evidence{Mutex: mutex}, want...)
	}
}

func TestCollector(t *testing.T) {
	for _, c := range []struct {
		name                    string
		marking, idle, allocing int64 // of 100 samples
		allocsPerOp             float64
		want                    []string
	}{
		{"much collection", 30, 0, 5, 1000, []string{"gc-pressure parse"}},
		{"some, with much allocation", 10, 0, 45, 1000, []string{"gc-pressure parse"}},
		{"only on idle cores", 2, 50, 5, 1000, nil},
		{"an operation allocates just its result", 10, 0, 45, 1, nil},
	} {
		cpu := map[string][]int64{}
		for names, n := range map[string]int64{
			"runtime.gcBgMarkWorker": c.marking, "runtime.gcDrainMarkWorkerIdle": c.idle,
			"runtime.mallocgc main.parse": c.allocing, "main.other": 100 - c.marking - c.idle - c.allocing,
		} {
			cpu[names] = []int64{n, n * 1e7}
		}
		check(t, c.name, evidence{
			CPU:   profileOf([]string{profile.SampleCount, profile.CPUTime}, cpu),
			Heap:  profileOf([]string{profile.AllocObjects, profile.AllocBytes}, map[string][]int64{"main.parse": {9, 900}, "main.other": {1, 100}}),
			perOp: map[string]float64{report.UnitAllocs: c.allocsPerOp, report.UnitBytes: 1 << 20},
		}, c.want...)
	}
}

func TestCostOfARequest(t *testing.T) {
	for each, want := range map[int][]string{50: {"io-multiplier list", "read-all upload"}, 1: nil} {
		s := traceOf(time.Second)
		s.Lines = []*trace.Line{{Point: pointAt(trace.Open, "main.list"), Trips: 100 * each}}
		heap := profileOf([]string{profile.AllocObjects, profile.AllocBytes}, map[string][]int64{"io.ReadAll main.upload": {100, int64(100*each) << 15}})
		check(t, fmt.Sprint(each, " for each request"), evidence{Trace: s, Heap: heap, Series: &snapshot.Series{Requests: 100, TracedRequests: 100}}, want...)
	}
}

func TestNoTimeout(t *testing.T) {
	const call = "net/http.(*persistConn).roundTrip net/http.(*Client).do net/http.Get main.quote"
	check(t, "always waiting", watched([]int{2, 2, 2, 2}, func(n int) snapshot.Snapshot { return snapshot.Snapshot{Goroutines: dumpOf(n, "select", call)} }), "no-timeout quote")
	check(t, "seen once", watched([]int{0, 1, 0, 0}, func(n int) snapshot.Snapshot {
		return snapshot.Snapshot{Goroutines: dumpOf(1, "select", []string{"main.idle", call}[n])}
	}))
}

func TestNoFigureComesFromAFieldThatIsLacking(t *testing.T) {
	cpu := profileOf([]string{profile.SampleCount, profile.CPUTime}, map[string][]int64{"runtime.gcBgMarkWorker": {50, 5e8}, "runtime.mallocgc main.parse": {50, 5e8}})
	collected := traceOf(time.Second)
	collected.Facts.GCCycles = 9
	died := watched([]int{10, 110, 210, 310, 410}, func(n int) snapshot.Snapshot {
		return snapshot.Snapshot{Goroutines: dumpOf(n, "chan send", "main.hold")}
	})
	died.Series.Rested = nil
	held := watched([]int{10, 0, 110, 210, 310, 410}, func(n int) snapshot.Snapshot {
		column := profile.InuseBytes
		if n == 0 {
			column = profile.AllocBytes
		}
		return snapshot.Snapshot{Heap: profileOf([]string{column}, map[string][]int64{"main.hold": {int64(n) << 16}})}
	})
	queued := traceOf(time.Second)
	queued.Facts.Procs = 0
	queued.Lines = []*trace.Line{{Point: pointAt(trace.Lock, "main.book"), Waits: 400, Waited: 3 * time.Second, Occupied: time.Second}}
	for unwanted, e := range map[string]evidence{
		"of the garbage": {CPU: cpu}, "pauses": {CPU: cpu, Trace: collected}, "remained": died, "→ 0": held, "cores": {Trace: queued},
	} {
		var result Result
		newSearch(variant.Variant{}, "w", e, &result).findAll(t.Context())
		if len(result.Findings) != 1 || strings.Contains(fmt.Sprint(result.Findings[0].Details), unwanted) {
			t.Errorf("got %+v, want one finding without %q", result.Findings, unwanted)
		}
	}
}
