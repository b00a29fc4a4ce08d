package harness

import (
	"reflect"
	"sync"
	"time"
)

// share makes a case's calls on one receiver from several goroutines, for the race detector to watch.
// Each goroutine has arguments of its own, and begins at another call.
func (r *run) share() {
	const goroutines = 3
	defer func() { recover() }() // a constructor failed
	var receiver reflect.Value
	if r.ReceiverType >= 0 {
		receiver = r.build(r.Receiver, reflect.TypeOf(r.Types[r.ReceiverType]).Elem())
	}
	var work [goroutines][]func()
	for g := range work {
		for i := range r.Calls {
			call := r.Calls[(i+g)%len(r.Calls)]
			fn, first := r.function(call.Func, receiver)
			args := append(first, r.arguments(fn, len(first), call.Args)...)
			work[g] = append(work[g], func() { r.invoke(fn, args) })
		}
	}
	var wg sync.WaitGroup
	for _, calls := range work {
		wg.Add(1)
		go func() {
			defer wg.Done()
			defer func() { recover() }()
			for _, call := range calls {
				call()
			}
		}()
	}
	wg.Wait()
}

// RealWorld is the World of a binary without the patches of package fixed.
func RealWorld() World {
	start := time.Now()
	return World{
		Uptime:  func() time.Duration { return time.Since(start) },
		Advance: func(time.Duration) {},
		Own:     func() {},
		Seed:    func(uint64) {},
		Take:    func() (int, []string) { return 0, nil },
	}
}
