package tap

import (
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"runtime/trace"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"
)

// tryAll repeats each pick. If one hangs or crashes, the log ends with its index.
func (p *picked) tryAll() {
	Pause()
	// A test's logger may still print.
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stdout, os.Stderr = null, null
	}
	blocks := map[string]bool{} // by callee
	for i, c := range p.all {
		logEvent(Event{Trying: &i})
		t := &Trial{Index: i, Took: c.took, Outcome: c.outcome}
		if err := c.check(); err != nil {
			t.Problem = err.Error()
		} else if blocks[c.Callee] || !c.tryWatched(t) {
			t, blocks[c.Callee] = &Trial{Index: i, Problem: "it blocks when it is repeated after its test"}, true
		}
		logEvent(Event{Tried: t})
		// What it has left running would disturb the rest.
		if t.KeepsGoroutines {
			trace.Stop()
			os.Exit(GaveUp)
		}
	}
	trace.Stop()
	logEvent(Event{Done: true})
}

// tryWatched reports false if a repeat blocks, and leaves it behind. It ends the process if one spins, or eats memory.
func (c *captured) tryWatched(t *Trial) bool {
	const mostIdleLooks = 3
	const mostGrowth = 1 << 30
	patience, heap := 5*time.Second+50*c.took+time.Duration(c.snapshot.Bytes)*time.Microsecond, heapInUse()
	since, steps := time.Now(), c.steps.Load()
	done, ended := make(chan struct{}), new(atomic.Bool)
	go func() {
		defer close(done)
		defer ended.Store(true)
		returned := false
		defer func() {
			mark(TraceEnd, t.Index)
			value := recover()
			if !returned {
				t.Problem = fmt.Sprintf("it stops when it is repeated after its test: %.100v", value)
			}
		}()
		c.around.enter()
		mark(TraceBegin, t.Index)
		c.try(t)
		returned = true
	}()
	var idle idleness
	tick := time.NewTicker(idleTick)
	defer tick.Stop()
	for {
		select {
		case <-done:
			return true
		case now := <-tick.C:
			if latest := c.steps.Load(); latest != steps {
				since, steps, idle.looks = now, latest, 0
			} else if idle.look() >= mostIdleLooks {
				return ended.Load() // it may be idle because it is done
			}
			if now.Sub(since) > patience || heapInUse() > heap+mostGrowth {
				trace.Stop()
				os.Exit(GaveUp)
			}
		}
	}
}

// GaveUp is the exit status of a process that would have hung, or run out of memory.
const GaveUp = 73

func heapInUse() int64 { return readMetric("/memory/classes/heap/objects:bytes") }

func readMetric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

func (c *captured) try(t *Trial) {
	frame := c.snapshot.fresh()
	before, goroutines := c.whole(frame), runtime.NumGoroutine()
	start := time.Now()
	t.First = c.once(frame)
	first := time.Since(start)
	t.ChangesArgs = c.whole(frame) != before

	if runtime.NumGoroutine() > goroutines && c.keepsGoroutines() {
		t.KeepsGoroutines, t.Last = true, t.First
		return
	}

	// A slow call has shown its time, and each repeat costs the user's.
	t.PerCall = first.Seconds()
	if first < 50*time.Millisecond {
		r := c.round(frame, t.ChangesArgs, 0)
		t.PerCall, t.PerCopy = slices.Min(r.perCall), r.perCopy
		t.Slows = r.slowsBy(farSlower) && r.risesThroughout()
		// What happens once, such as the filling of a cache, is no growth.
		isSuspect := r.slowsBy(2) || r.keepsMemory()
		if isSuspect && !t.Slows {
			again := c.round(frame, t.ChangesArgs, 2*r.repeats/chunks)
			t.Slows = r.slowsBy(2) && c.goesOnSlowing(frame, t, again)
			t.KeepsMemory = r.keepsMemory() && again.keepsMemory()
		}
	}
	frame = c.snapshot.fresh()
	t.ChangesShared = c.whole(frame) != before
	t.Last = c.once(frame)
}

// keepsGoroutines tells a leak from workers that are started once, or are about to end.
func (c *captured) keepsGoroutines() bool {
	const repeats = 16
	before := runtime.NumGoroutine()
	for range repeats {
		c.steps.Add(1)
		c.call.invoke(c.snapshot.fresh())
	}
	runtime.GC() // which lets all that can run do so
	return runtime.NumGoroutine()-before >= repeats
}

// goesOnSlowing tells growth, which has no end, from a machine that became busy.
func (c *captured) goesOnSlowing(frame unsafe.Pointer, t *Trial, latest round) bool {
	before := t.PerCall
	for range 2 {
		if slices.Min(latest.perCall) < 1.6*before {
			return false
		}
		before, latest = slices.Min(latest.perCall), c.round(frame, t.ChangesArgs, 2*latest.repeats/chunks)
	}
	return slices.Min(latest.perCall) > 1.6*before
}

const (
	// chunks is how many times a round reads the clock.
	chunks = 8
	// farSlower is more growth than a busy machine could fake, or than more rounds could afford.
	farSlower = 50
)

// A round is some repeats of a call.
type round struct {
	repeats int
	// perCall has the seconds of a call in each chunk.
	perCall []float64
	perCopy float64
	// memory is what the process holds afterwards, beyond what it did.
	memory int64
}

// round repeats a call n times in each chunk; if n is 0, often enough to be timed.
func (c *captured) round(frame unsafe.Pointer, fresh bool, n int) round {
	const chunkTime, mostCopied = 200 * time.Microsecond, 1 << 20
	r := round{perCall: make([]float64, 0, chunks+1), perCopy: 1}
	var copies []*argsCopy
	chunk := func(n int) (took time.Duration) {
		c.steps.Add(1)
		for fresh && len(copies) < n {
			copies = append(copies, c.snapshot.newCopy())
		}
		frames := slices.Repeat([]unsafe.Pointer{frame}, n)
		start := time.Now()
		for i, used := range copies {
			c.snapshot.restore(used)
			frames[i] = used.frame
		}
		r.perCopy = min(r.perCopy, time.Since(start).Seconds()/float64(n))
		start = time.Now()
		for _, frame := range frames {
			c.call.invoke(frame)
		}
		return time.Since(start)
	}
	// The first round is only a screen, and may count what pools hold at its end.
	collections := 2
	if n == 0 {
		collections = 1
		// The first chunk counts, so that growth is seen from the start.
		least := chunk(1)
		for tries := 1; tries < 3 || tries < 10 && least < chunkTime; tries++ {
			least = min(least, chunk(1))
		}
		r.perCall = append(r.perCall, least.Seconds())
		n = 1 + int(chunkTime.Seconds()/max(r.perCall[0], 400e-9))
		if fresh {
			n = min(n, 1+mostCopied/(1+c.snapshot.Bytes))
		}
	}
	copies = nil
	heap := liveHeap(2)
	for range chunks {
		r.perCall = append(r.perCall, max(chunk(n).Seconds()/float64(n), 1e-10))
	}
	r.repeats, copies = chunks*n, nil
	r.memory = liveHeap(collections) - heap
	return r
}

// liveHeap needs two collections to leave out what pools hold.
func liveHeap(collections int) int64 {
	for range collections {
		runtime.GC()
	}
	return readMetric("/gc/heap/live:bytes")
}

// slowsBy goes by the least of several times, since a disturbance only adds to one.
func (r round) slowsBy(times float64) bool {
	return slices.Min(r.perCall[len(r.perCall)-3:]) > times*slices.Min(r.perCall[:3])
}

// risesThroughout tells growth from one step, such as the first collection's.
func (r round) risesThroughout() bool {
	first, middle, last := slices.Min(r.perCall[1:3]), slices.Min(r.perCall[3:6]), slices.Min(r.perCall[6:])
	return middle > 1.5*first && last > 1.5*middle
}

func (r round) keepsMemory() bool { return r.memory > max(8<<10, 4*int64(r.repeats)) }
