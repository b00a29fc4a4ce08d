package tap

import (
	"errors"
	"fmt"
	"time"
	"unsafe"
)

// BenchmarkName is what package testing calls Benchmark.
const BenchmarkName = "BenchmarkPitstopCalls"

// Benchmark, if it is set, is the only benchmark that the binary has. It does n operations.
var Benchmark func(timer Timer, n int)

// A Timer is a *testing.B.
type Timer interface {
	ResetTimer()
	StartTimer()
	StopTimer()
	Fatal(args ...any)
}

// A row is calls that are timed together. One operation makes each once.
type row struct {
	*picked
	perOp time.Duration
	// frames holds, for each call, the arguments that it gets every time; nil if it gets new ones.
	frames []unsafe.Pointer
	// copied is how many bytes the new arguments of one operation take.
	copied int
}

// prepare finds out, on this side, which calls change their arguments.
func (r *row) prepare() error {
	for _, c := range r.all {
		frame, err := c.reusable()
		if err != nil {
			return fmt.Errorf("%s in %s: %v", c.Callee, c.Test, err)
		}
		if frame == nil {
			r.copied += c.snapshot.Bytes + 64*(1+len(c.snapshot.blocks))
		}
		r.frames = append(r.frames, frame)
	}
	return nil
}

func (c *captured) reusable() (unsafe.Pointer, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	c.around.enter() // the calls of a row have the same
	frame := c.snapshot.fresh()
	var before Digest
	if !c.Fresh {
		before = c.whole(frame)
	}
	// A call that gives up early must not pass for a fast one.
	if c.once(frame).Failed != c.Failed {
		return nil, errors.New("it answers otherwise when it is repeated after its test")
	}
	if c.Fresh || c.whole(frame) != before {
		return nil, nil
	}
	return frame, nil
}

func (r *row) benchmark(timer Timer, n int) {
	if len(r.frames) < len(r.all) {
		r.frames = nil
		if err := r.prepare(); err != nil {
			timer.Fatal(err)
		}
	}
	invokes := make([]func(unsafe.Pointer), len(r.all))
	for i, c := range r.all {
		invokes[i] = c.call.invoke
	}
	if r.copied == 0 {
		timer.ResetTimer()
		for range n {
			for i, invoke := range invokes {
				invoke(r.frames[i])
			}
		}
		return
	}
	// A batch should stay in the processor's cache, also once the calls have added to their arguments.
	const batchBytes, batchTime = 512 << 10, 4 * time.Millisecond
	ops := max(1, min(n, batchBytes/r.copied, int(batchTime/max(r.perOp, 1))))
	batch, restore := r.newBatch(ops)
	timer.ResetTimer()
	for {
		for op := range min(ops, n) {
			frames := batch[op*len(invokes):]
			for i, invoke := range invokes {
				invoke(frames[i])
			}
		}
		n -= ops
		if n <= 0 {
			return
		}
		untimed(timer, restore)
	}
}

// newBatch returns the frames for some operations, and what makes them as good as new.
func (r *row) newBatch(ops int) (frames []unsafe.Pointer, restore func()) {
	copies := make([][]*argsCopy, len(r.all))
	for range ops {
		for i, frame := range r.frames {
			if frame == nil {
				c := r.all[i].snapshot.newCopy()
				copies[i], frame = append(copies[i], c), c.frame
			}
			frames = append(frames, frame)
		}
	}
	return frames, func() {
		for i, ofCall := range copies {
			for _, c := range ofCall {
				r.all[i].snapshot.restore(c)
			}
		}
	}
}

func untimed(timer Timer, f func()) {
	// In a binary that pitstop times, this also keeps f out of the CPU time.
	if t, ok := timer.(interface{ PitstopUntimed(func()) }); ok {
		t.PitstopUntimed(f)
		return
	}
	timer.StopTimer()
	f()
	timer.StartTimer()
}
