package harness

import (
	"os"
	"reflect"

	"github.com/pitstop/pitstop/internal/prove/overlaid/probe"
)

// An Observer looks at calls that another package builds, by the same standard as a Case's.
type Observer struct {
	run *run
	// later holds what callbacks were given. They may run while a call is being looked at.
	later *run
}

// NewObserver returns an Observer for one series of calls. Of the batch it uses Views, Blocks, Roots and Verbose.
func NewObserver(registry *Registry, batch *Batch) *Observer {
	return &Observer{run: &run{Registry: registry, batch: batch}, later: &run{Registry: registry, batch: batch}}
}

// Call makes call number n, and looks at its results or its panic.
func (o *Observer) Call(n int, fn reflect.Value, args []reflect.Value) (results []reflect.Value, returned bool) {
	results, returned = o.run.guarded(n, fn, args)
	if returned {
		o.run.lookAtResults(n, results)
	}
	return results, returned
}

// Look observes a value.
func (o *Observer) Look(key Key, v reflect.Value) { o.run.look(key, v) }

// LookLater is Look for a callback. Only one goroutine may call it at a time.
func (o *Observer) LookLater(key Key, v reflect.Value) { o.later.look(key, v) }

// LookAgain observes the results of all calls, now that the last has returned, and drains them.
func (o *Observer) LookAgain() { o.run.lookAgain() }

// Outcome returns all that was seen, and the blocks that have run.
func (o *Observer) Outcome() Outcome {
	seen := append(o.run.outcome.Seen, o.later.outcome.Seen...)
	return Outcome{Seen: seen, Steps: probe.Steps, Hits: takeHits(o.run.batch.Blocks)}
}

// Tail returns a function that reads what has been added to a file since it last did.
func Tail(file *os.File) func() string { return (&tail{file: file}).next }
