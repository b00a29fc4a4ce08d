package harness

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"github.com/pitstop/pitstop/internal/prove/overlaid/probe"
)

const smallestBuffer = 256

// A run is one case being carried out.
type run struct {
	*Registry
	Case
	batch   *Batch
	outcome Outcome
	folder  *folder // nil if files are not watched
	first   bool    // of its batch

	offset  int64 // what a Growth adds to the values that are being built
	made    int   // how many Made values have been begun
	watches []watch
	results []earlier
	undo    []func() // puts the settings back

	callbackMu sync.Mutex
	callbacks  []string
}

// A watch looks into a value that a recipe made.
type watch struct {
	made  int
	kind  Kind
	parts func() []any
}

// An earlier is a result that the caller still holds.
type earlier struct {
	key   Key
	value reflect.Value
	sum   uint64
}

// errSetup is panicked with when a constructor returns no value.
type errSetup struct{}

func (r *run) all() {
	defer func() {
		for _, w := range r.watches {
			if w.kind == Tripped && w.parts()[0].(bool) {
				r.note(Key{Kind: Tripped}, 1)
			}
		}
		if recover() != nil {
			r.outcome.Seen = append(r.outcome.Seen, Observation{Key: Key{Kind: Setup}, Sum: 1})
		}
	}()
	var receiver reflect.Value
	if r.ReceiverType >= 0 {
		receiver = r.build(r.Receiver, reflect.TypeOf(r.Types[r.ReceiverType]).Elem())
	}
	for i, call := range append(r.Calls[:len(r.Calls):len(r.Calls)], r.Finish...) {
		if !r.step(i, call, receiver) {
			return // what a panic leaves behind is not promised
		}
	}
	r.lookAgain()
	if r.Drain {
		r.drain(Key{Drained, -1, 0}, adapt(receiver, reflect.TypeFor[io.Reader]()))
	}
	for _, w := range r.watches {
		for i, part := range w.parts() {
			if w.kind == Watched {
				r.observe(Key{Watched, w.made, i}, part)
			}
		}
	}
	if receiver.IsValid() {
		r.look(Key{Kind: Receiver}, receiver)
	}
	r.lookAtWorld()
	r.callbackMu.Lock()
	defer r.callbackMu.Unlock()
	if len(r.callbacks) > 0 {
		r.observe(Key{Kind: Callback}, r.callbacks)
	}
}

// step makes one call and observes it. It reports whether the call returned.
func (r *run) step(n int, call Call, receiver reflect.Value) bool {
	r.prepare(call)
	fn, first := r.function(call.Func, receiver)
	if !r.replayHistory(n, call, fn, first) {
		return false
	}
	firstWatch := len(r.watches)
	args := r.arguments(fn, len(first), call.Args)
	spare := spareSums(r, args)
	results, ok := r.guarded(n, fn, append(first, args...))
	if !ok {
		return false
	}
	r.lookAtResults(n, results)
	for i, arg := range args {
		if mutable(arg.Type()) && call.Args[i].Form != Zero && call.Args[i].Form != FromRecipe {
			r.look(Key{Argument, n, i}, arg)
		}
	}
	for i, sum := range spareSums(r, args) {
		if sum != 0 {
			r.note(Key{Overrun, n, i}, changed(sum, spare[i]))
		}
	}
	for _, w := range r.watches[firstWatch:] {
		// From a long input, a buffered reader takes what it likes.
		if w.kind == Unread && w.parts()[1].(int64) < smallestBuffer {
			r.note(Key{Unread, n, w.made}, w.parts()[0].(int))
		}
	}
	if r.AppendToResults {
		r.appendTo(Key{Kind: Result, Call: n}, results)
	}
	if r.EditResults {
		r.results = nil
		r.edit(Key{Kind: Result, Call: n}, results)
	}
	if r.ClearResults && n == 0 {
		r.results = nil
		r.wipe(Key{Kind: Result, Call: n}, results)
	}
	if r.ClearArgs {
		r.wipe(Key{Kind: Argument, Call: n}, args)
	}
	return true
}

func (r *run) lookAtResults(n int, results []reflect.Value) {
	fault := NoError
	if last := len(results) - 1; last >= 0 && results[last].Type() == errorType && !results[last].IsNil() {
		fault = OwnError
		if strings.Contains(fmt.Sprint(results[last].Interface()), Injected) {
			fault = InjectedError
		}
		if r.folder != nil && isRefusal(results[last].Interface().(error)) {
			r.outcome.Uses |= Outside
		}
	}
	r.note(Key{Failure, n, 0}, fault)
	for i, result := range results {
		key := Key{Result, n, i}
		r.results = append(r.results, earlier{key, result, r.look(key, result).Sum})
	}
}

// isRefusal reports whether an error is that of a system call that the confinement forbids.
func isRefusal(err error) bool {
	defer func() { recover() }() // the user's error may be a nil pointer
	return errors.Is(err, syscall.EPERM)
}

// replayHistory makes the calls that come before one that is observed. It reports whether all returned.
func (r *run) replayHistory(n int, call Call, fn reflect.Value, first []reflect.Value) bool {
	returned := true
	for round := 1; round <= call.History.Length && returned; round++ {
		var args []reflect.Value
		r.inRound(round, call.History, func() { args = r.arguments(fn, len(first), call.Args) })
		seen := len(r.outcome.Seen)
		if _, returned = r.guarded(n, fn, append(first, args...)); returned {
			r.outcome.Seen = r.outcome.Seen[:seen]
		}
	}
	return returned
}

// lookAgain observes the results of all calls, now that the last has returned.
func (r *run) lookAgain() {
	for _, e := range r.results {
		if mutable(e.value.Type()) || e.value.Kind() == reflect.String {
			seen := r.look(Key{Kept, e.key.Call, e.key.Index}, e.value)
			seen.Number = changed(seen.Sum, e.sum)
		}
	}
	for _, e := range r.results {
		r.drain(Key{Drained, e.key.Call, e.key.Index}, e.value)
	}
}

func (r *run) drain(key Key, source reflect.Value) {
	var items [][]any
	if r.RangeTwice && source.Kind() == reflect.Func {
		r.counting(func() { firstItems(source.Interface()) })
	}
	r.counting(func() { items = firstItems(source.Interface()) })
	if items != nil {
		r.observe(key, items).Number = len(items)
	}
}

// counting runs code under test.
func (r *run) counting(f func()) {
	if !r.batch.Together && !r.batch.Shared {
		probe.Paused = false
		defer func() { probe.Paused = true }()
	}
	f()
}

func changed(a, b uint64) int {
	if a == b {
		return 0
	}
	return 1
}

// spareSums sums up the spare capacity of each argument that has some.
func spareSums(r *run, args []reflect.Value) []uint64 {
	sums := make([]uint64, len(args))
	for i, arg := range args {
		if r.Spare && arg.Kind() == reflect.Slice && arg.Cap() > arg.Len() {
			w := r.walker(false)
			w.walk(arg.Slice(arg.Len(), arg.Cap()), "", 0)
			sums[i] = w.sum | 1
		}
	}
	return sums
}

// function returns what to call, and the receiver if that is to be its first argument.
func (r *run) function(index int, receiver reflect.Value) (fn reflect.Value, first []reflect.Value) {
	switch {
	case r.Funcs[index] == nil:
		return receiver, nil
	case !receiver.IsValid():
		return reflect.ValueOf(r.Funcs[index]), nil
	}
	fn = reflect.ValueOf(r.Funcs[index])
	return fn, []reflect.Value{adapt(receiver, fn.Type().In(0))}
}

func (r *run) arguments(fn reflect.Value, skip int, values []Value) []reflect.Value {
	args := make([]reflect.Value, len(values))
	for i, v := range values {
		args[i] = r.build(v, fn.Type().In(skip+i))
	}
	return args
}

func (r *run) invoke(fn reflect.Value, args []reflect.Value) (results []reflect.Value) {
	call := fn.Call
	if fn.Type().IsVariadic() {
		call = fn.CallSlice
	}
	r.counting(func() { results = call(args) })
	return results
}

func (r *run) guarded(n int, fn reflect.Value, args []reflect.Value) (results []reflect.Value, returned bool) {
	defer func() {
		if returned {
			r.note(Key{Panic, n, 0}, NoPanic)
			return
		}
		value := recover()
		cause := r.cause(value)
		seen := r.observe(Key{Panic, n, 0}, fmt.Sprint(value))
		seen.Number = cause
		if cause != Deliberate {
			seen.Sum = Incidental // the wording is the runtime's or a library's
		}
	}()
	return r.invoke(fn, args), true
}

// cause is called while panicking, when the stack still shows who began it.
func (r *run) cause(value any) int {
	if err, ok := value.(runtime.Error); ok {
		if strings.Contains(err.Error(), "nil pointer") {
			return NilPointer
		}
		return Incidental
	}
	pcs := make([]uintptr, 16)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs)])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if frame.Function == "runtime.gopanic" {
			frame, _ = frames.Next()
			if strings.HasPrefix(strings.ReplaceAll(frame.Function, "%2e", "."), r.Package+".") {
				return Deliberate
			}
			break
		}
	}
	return Incidental
}

func (r *run) note(key Key, number int) {
	r.outcome.Seen = append(r.outcome.Seen, Observation{Key: key, Sum: uint64(number), Number: number})
}

func (r *run) observe(key Key, value any) *Observation {
	return r.look(key, reflect.ValueOf(value))
}

// look records an observation of v. The pointer is good until the next.
func (r *run) look(key Key, v reflect.Value) *Observation {
	w := r.walker(r.batch.Verbose)
	w.walk(v, Root, 0)
	if r.Unordered && w.verbose && v.IsValid() {
		w.leaves = []Leaf{unorderedLeaf(v)}
	}
	r.outcome.Seen = append(r.outcome.Seen, Observation{Key: key, Sum: w.sum, Leaves: w.leaves})
	return &r.outcome.Seen[len(r.outcome.Seen)-1]
}
