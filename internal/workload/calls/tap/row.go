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
			r.copied += max(c.snapshot.Bytes, 64)
		}
		r.frames = append(r.frames, frame)
	}
	return nil
}

func (c *captured) reusable() (unsafe.Pointer, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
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
	batch := make([]unsafe.Pointer, ops*len(invokes))
	refill := func() { r.fill(batch[:min(ops, n)*len(invokes)]) }
	refill()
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
		untimed(timer, refill)
	}
}

func (r *row) fill(batch []unsafe.Pointer) {
	for i := range batch {
		call := i % len(r.all)
		batch[i] = r.frames[call]
		if batch[i] == nil {
			batch[i] = r.all[call].snapshot.fresh()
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
