package player

import (
	"reflect"
	"runtime"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/prove/overlaid/probe"
	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

// A ready is a call whose arguments have been built.
type ready struct {
	fn   reflect.Value
	args []reflect.Value
}

func (c ready) call() []reflect.Value {
	if c.fn.Type().IsVariadic() {
		return c.fn.CallSlice(c.args)
	}
	return c.fn.Call(c.args)
}

// loop makes the last step of a case many times, after the others once. Where the
// data of those others varies, or is the only data, they are made again for each call.
// Unless it weighs, it also says which blocks one more call executes.
func (r *recorder) loop(l Loop, limit time.Duration) (reply Reply) {
	p := r.newPlay(l.Case, false)
	defer func() {
		probe.Paused = true
		p.cleanUp()
		reply.Unusable = recover() != nil || p.unusable
	}()
	probe.Spent = nil
	next := p.calls(l.Fresh)
	if l.Weigh {
		return p.weigh(next, l.Count, limit)
	}
	calls := make([]ready, l.Count)
	for i := range calls {
		calls[i] = next()
	}
	began := r.world.Uptime()
	for _, c := range calls {
		c.call()
	}
	reply = Reply{Calls: l.Count, Elapsed: r.world.Uptime() - began}
	last := next()
	probe.Steps, probe.Paused = 0, false
	last.call()
	probe.Paused = true
	reply.Outcome = p.observer.Outcome()
	return reply
}

// calls returns a function that builds one call after another.
func (p *play) calls(fresh bool) func() ready {
	before, last := p.Steps[:len(p.Steps)-1], &p.Steps[len(p.Steps)-1]
	lead := func() {
		for p.step = 0; p.step < len(before); p.step++ {
			c := p.mustPrepare(&before[p.step])
			p.keep(c.args, c.call())
		}
	}
	// The recorded call comes first, so that what is set up once has been.
	variant := p.Variant
	p.Variant = 0
	lead()
	first := p.mustPrepare(last)
	lasting := first.callAndKeep(last)
	if !fresh && !slices.Contains(lasting, false) {
		return func() ready { return first }
	}
	if fresh {
		p.Variant = variant
	}
	leadVaries := fresh && slices.ContainsFunc(before, Varies)
	return func() ready {
		if leadVaries {
			lead()
		}
		c := p.mustPrepare(last)
		for i := range c.args {
			if lasting[i] && SourceOf(&last.Args[i]) == nil && !varies(last.Args[i]) {
				c.args[i] = first.args[i]
			}
		}
		if fresh {
			p.Variant, p.watches = p.Variant+1, nil
		}
		return c
	}
}

// callAndKeep makes the call of a step, and says which arguments it has not used up. A benchmark
// passes those again, as the very same memory, so a receiver keeps what it has learnt.
func (c ready) callAndKeep(step *Step) (lasting []bool) {
	data := func(i int) uint64 {
		if SourceOf(&step.Args[i]) != nil {
			return 0 // an earlier step makes it
		}
		return tap.Visible(c.args[i : i+1]).Sum
	}
	unused := make([]uint64, len(c.args))
	for i := range c.args {
		unused[i] = data(i)
	}
	c.call()
	for i := range c.args {
		lasting = append(lasting, data(i) == unused[i])
	}
	return lasting
}

func (p *play) mustPrepare(step *Step) ready {
	fn, args := p.prepare(step)
	if !fn.IsValid() {
		panic(errUnfit{})
	}
	return ready{fn, args}
}

// Varies reports whether any of a step's data differs from one variant to the next.
func Varies(step Step) bool { return slices.ContainsFunc(step.Args, varies) }

func varies(v Value) bool {
	return v.Span > 0 || len(v.Spots) > 0 || slices.ContainsFunc(v.Elems, varies)
}

// weigh makes calls, and drops what they return. It says how much more the process holds after count of them, or
// as many as the time allows, and then after as many again. A cache with a bound grows in the first half only.
func (p *play) weigh(next func() ready, count int, limit time.Duration) Reply {
	var reply Reply
	before := usage()
	growth := func() Usage {
		after := usage()
		// What a call has started may need a moment to end.
		for tries := 0; after.Goroutines > before.Goroutines && tries < 5; tries++ {
			<-time.After(10 * time.Millisecond)
			after = usage()
		}
		return Usage{after.Heap - before.Heap, after.Goroutines - before.Goroutines, after.Files - before.Files}
	}
	for began := cpuTime(); reply.Calls < count; reply.Calls++ {
		if reply.Calls%8 == 0 && cpuTime()-began > limit {
			break
		}
		next().call()
	}
	reply.Half = growth()
	for range reply.Calls {
		next().call()
	}
	reply.Calls, reply.Usage = 2*reply.Calls, growth()
	runtime.KeepAlive(next) // a receiver may be what grows
	return reply
}

func usage() Usage {
	// A finalizer would close a file that was dropped, so these are counted before a collection.
	files := openFiles()
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return Usage{Heap: int64(stats.HeapAlloc), Goroutines: runtime.NumGoroutine(), Files: files}
}
