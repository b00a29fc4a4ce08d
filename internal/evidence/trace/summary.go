package trace

import (
	"math"
	"math/bits"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
)

// A Summary is what a trace showed. A goroutine is running whenever Go has
// given it a thread, even while the system runs another process instead.
type Summary struct {
	Facts    *report.TraceFacts
	Warning  string // set if the trace did not end well
	Duration time.Duration
	// Running sums the time of the program's goroutines, without the runtime's.
	Running time.Duration
	// Active is the time in which any of them was running, runnable or waiting for a lock.
	Active time.Duration
	// ForcedCycles counts the collections that a call of runtime.GC started.
	ForcedCycles int

	// Own holds the user's frames among the functions and lines that Facts names, by that name.
	Own map[string]profile.Frame

	Sites    []*Site
	Lines    []*Line
	Handoffs []*Handoff
	// Samples counts the CPU samples, which a trace has if the CPU was profiled meanwhile.
	Samples int
	Chains  []*Chain
}

// A Site is the goroutines that one line started in one function.
type Site struct {
	Function string
	Creator  *Point // nil for goroutines older than the trace
	Runtime  bool
	Count    int

	Running, Runnable, Blocked, Syscall time.Duration
	// Bulk holds the running time of each that was started among many and
	// ended without waiting for the network or a timer.
	Bulk Histogram

	waits map[*Point]*wait
}

type wait struct {
	line   *Line
	reason string
	sync   bool // on a channel or in package sync
	count  int
	time   time.Duration
	wakers []*waking
}

// A waking counts the times that one line of one site ended a wait.
type waking struct {
	by      *Point
	site    *Site
	count   int
	handoff *Handoff // nil until there is one
}

// wokenBy searches a list, since few lines wake any one wait.
func (w *wait) wokenBy(by *Point, site *Site) *waking {
	for _, known := range w.wakers {
		if known.by == by && known.site == site {
			return known
		}
	}
	w.wakers = append(w.wakers, &waking{by: by, site: site})
	return w.wakers[len(w.wakers)-1]
}

// A Line is what all goroutines did at one Point.
type Line struct {
	*Point
	Waits  int
	Waited time.Duration
	// Occupied is the time in which at least one goroutine waited here.
	Occupied time.Duration
	// Trips counts the files opened and the requests made and answered.
	Trips   int
	Syscall time.Duration

	waiting int
	since   time.Duration
}

// A Handoff counts the times that one channel operation woke another, in long
// runs of them: a request that passes a value or two is left out.
type Handoff struct {
	Waiter, Waker *Point
	// Between are the sites of the two goroutines; nil where that is not known.
	Between [2]*Site
	Count   int
}

// A Chain is a call path through the user's code that CPU samples were seen on.
type Chain struct {
	// Frames holds the user's frames, the outermost first. It stops where the
	// standard library calls back, since that may hide a loop.
	Frames []profile.Frame
	// Serial counts the samples taken while no other goroutine could run.
	Serial int
}

// A Histogram counts durations in steps of about a fifth.
type Histogram struct {
	Count   int
	Sum     time.Duration
	buckets []int
}

func (h *Histogram) add(d time.Duration) {
	n := uint64(max(d, 4))
	shift := bits.Len64(n) - 3
	bucket := 4*shift + int(n>>shift&3)
	if bucket >= len(h.buckets) {
		h.buckets = append(h.buckets, make([]int, bucket+1-len(h.buckets))...)
	}
	h.buckets[bucket]++
	h.Count++
	h.Sum += d
}

// Median returns the middle duration; 0 if there are none.
func (h *Histogram) Median() time.Duration {
	seen := 0
	for bucket, n := range h.buckets {
		seen += n
		if 2*seen >= h.Count {
			return time.Duration(math.Ldexp(4.5+float64(bucket%4), bucket/4))
		}
	}
	return 0
}
