package player

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

// mostCallbacks is how many calls of callbacks are looked at in one case.
const mostCallbacks = 200

// A play is one case being carried out.
type play struct {
	*recorder
	Case
	observer *harness.Observer

	step int // the one that is running
	// made holds the results and the arguments of the steps so far, for later ones.
	made map[Source]reflect.Value
	// objects are looked at when all steps have run, since until then they may hold back output.
	objects  []argument
	watches  []*watch
	unusable bool

	usedFiles bool
	writes    int
	opened    []*os.File
	// replaced holds the text of the user's files that the case has written over.
	replaced map[string]string
	// savedSettings holds what the variables that the case has set were before.
	savedSettings map[int]Setting

	callbackMu sync.Mutex
	callbacks  int
	ended      bool
}

// An argument is one that a step was given.
type argument struct {
	key   harness.Key
	value reflect.Value
}

// A watch looks at what is written to a stream.
type watch struct {
	stream   any
	before   string
	contents func() string
	step     int
	// isRead is set if a call takes it as a reader. How much of it is left is then no promise.
	isRead bool
}

func (r *recorder) newPlay(c Case, verbose bool) *play {
	r.world.Seed(c.Seed)
	r.world.Take()
	return &play{
		recorder: r, Case: c, made: map[Source]reflect.Value{}, replaced: map[string]string{}, savedSettings: map[int]Setting{},
		observer: harness.NewObserver(&r.registry, &harness.Batch{Views: r.Views, Blocks: r.Blocks, Roots: r.Sources, Verbose: verbose}),
	}
}

// all makes the steps, and looks at all that they have left behind.
func (p *play) all() Reply {
	returned := true
	for p.step = 0; p.step < len(p.Steps) && returned; p.step++ {
		returned = p.observe(&p.Steps[p.step])
	}
	p.callbackMu.Lock()
	p.ended = true
	p.callbackMu.Unlock()
	// What a panic leaves behind is not promised.
	if returned {
		p.lookAtEnd()
	}
	uses, files := p.cleanUp()
	if returned {
		p.observer.Look(harness.Key{Kind: harness.Written, Call: -1}, reflect.ValueOf(files))
		p.observer.Look(harness.Key{Kind: harness.Printed, Call: -1}, reflect.ValueOf(p.printed()))
	}
	p.printed()
	return Reply{Outcome: p.observer.Outcome(), Unusable: p.unusable, Random: uses.Has(harness.Random)}
}

// cleanUp returns what the case has used of the world, and the temporary files that it left.
func (p *play) cleanUp() (uses harness.Use, files map[string]string) {
	bits, paths := p.world.Take()
	uses = harness.Use(bits)
	if uses.Has(harness.Outside) || slices.ContainsFunc(paths, p.isForeign) {
		p.unusable = true
	}
	for _, saved := range p.savedSettings {
		p.apply(saved)
	}
	for _, file := range p.opened {
		file.Close()
	}
	if p.usedFiles || len(paths) > 0 {
		return uses, p.filesLeft()
	}
	return uses, map[string]string{}
}

// prepare returns the function and the arguments of a step. It returns no
// function if an earlier step has failed to make one of them, or this side cannot.
func (p *play) prepare(step *Step) (fn reflect.Value, args []reflect.Value) {
	defer func() {
		switch recover().(type) {
		case nil:
		case errNoSource:
			fn = reflect.Value{}
		default:
			// Package reflect panics too, where a description of the other side's value does not fit.
			fn, p.unusable = reflect.Value{}, true
		}
	}()
	k := p.kept[step.Key]
	if k == nil {
		panic(errUnfit{})
	}
	fn, args = k.fn, k.args()
	if step.Func != nil {
		fn = p.resolve(*step.Func, fn.Type())
	}
	for i := range args {
		v := &step.Args[i]
		if k.absent[i] && SourceOf(v) == nil {
			panic(errUnfit{})
		}
		args[i].Set(p.build(args[i], v))
	}
	for _, set := range step.Sets {
		field := fieldAt(concrete(args[set.Arg]), set.Field)
		field.Set(p.build(k.sets[setKey(set)], &set.Value))
	}
	p.placeFiles(step.Files)
	p.applyUntilEnd(step.Settings)
	return fn, args
}

// SourceOf returns the earlier result or argument that a whole argument is, or nil.
func SourceOf(v *Value) *Source {
	if v.Form == Interface && len(v.Elems) > 0 {
		return v.Elems[0].Source
	}
	return v.Source
}

// observe makes one step. It reports whether that returned, or was not made.
func (p *play) observe(step *Step) bool {
	fn, args := p.prepare(step)
	if !fn.IsValid() {
		return !p.unusable
	}
	for i, arg := range args {
		p.noteReader(arg)
		if arg.Kind() == reflect.Func && step.Args[i].Source == nil && !arg.IsNil() {
			args[i] = p.watchCallback(arg, p.kept[step.Key].callee)
		}
	}
	results, returned := p.observer.Call(p.step, fn, args)
	if !returned {
		return false
	}
	p.keep(args, results)
	for i, arg := range args {
		switch arg := concrete(arg); {
		case arg.Kind() == reflect.Slice || arg.Kind() == reflect.Map:
			p.observer.Look(harness.Key{Kind: harness.Argument, Call: p.step, Index: i}, args[i])
		case arg.Kind() == reflect.Pointer && showsResults(arg):
			p.objects = append(p.objects, argument{harness.Key{Kind: harness.Receiver, Call: p.step, Index: i}, arg})
		}
	}
	return true
}

// keep offers a step's arguments and results to later steps. A test does not go on with what a failed call returns.
func (p *play) keep(args, results []reflect.Value) {
	id := p.Steps[p.step].ID
	for i := range results {
		delete(p.made, Source{Step: id, Index: i}) // the step may have been made before
	}
	for i, arg := range args {
		p.made[Source{Step: id, Index: i, IsArg: true}] = concrete(arg)
	}
	if n := len(results); n > 1 && results[n-1].Type().Implements(errorType) && !results[n-1].IsZero() {
		p.made[Source{Step: id, Index: n - 1}] = concrete(results[n-1])
		return
	}
	for i, result := range results {
		result = concrete(result)
		switch result.Kind() {
		case reflect.Pointer, reflect.Interface, reflect.Func:
			if result.IsNil() {
				continue
			}
		}
		p.made[Source{Step: id, Index: i}] = result
	}
}

// showsResults leaves out streams, which have watches, and a request, in which net/http keeps what it has parsed.
func showsResults(pointer reflect.Value) bool {
	switch pointer.Type().String() {
	case "*bytes.Buffer", "*strings.Builder", "*http.Request":
		return false
	}
	return !pointer.IsNil()
}

func (p *play) noteReader(arg reflect.Value) {
	if !arg.Type().Implements(readerType) || arg.Type().Implements(writerType) {
		return
	}
	for _, w := range p.watches {
		if held := concrete(arg); held.Kind() == reflect.Pointer && held.Interface() == w.stream {
			w.isRead = true
		}
	}
}

// visits matches the functions whose callback, if it returns a bool, says whether to go on.
var visits = regexp.MustCompile(`Each|Walk|Range|Visit|Iter`)

// watchCallback returns f with its arguments looked at. How often a function that computes something is called is not behaviour.
func (p *play) watchCallback(f reflect.Value, callee string) reflect.Value {
	t := f.Type()
	onlyTells := t.NumOut() == 0 || t.NumOut() == 1 && t.Out(0) == errorType
	isVisitor := t.NumOut() == 1 && t.Out(0) == reflect.TypeFor[bool]() && visits.MatchString(callee)
	// One of a declared type, such as an option or a handler, may be the user's code.
	isCallback := isVisitor || onlyTells && (t.Name() == "" || visits.MatchString(callee))
	if !isCallback || t.IsVariadic() {
		return f
	}
	step := p.step
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		p.lookAtCallback(step, args)
		if isVisitor {
			return []reflect.Value{reflect.ValueOf(true)} // the test's own expects the test's data
		}
		return f.Call(args)
	})
}

func (p *play) lookAtCallback(step int, args []reflect.Value) {
	p.callbackMu.Lock()
	defer p.callbackMu.Unlock()
	if p.ended || p.callbacks == mostCallbacks {
		return
	}
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = arg.Interface()
	}
	p.observer.LookLater(harness.Key{Kind: harness.Callback, Call: step, Index: p.callbacks}, reflect.ValueOf(values))
	p.callbacks++
}

func (p *play) lookAtEnd() {
	p.observer.LookAgain()
	seen := map[any]bool{}
	for _, object := range p.objects {
		if !seen[object.value.Interface()] {
			seen[object.value.Interface()] = true
			p.observer.Look(object.key, object.value)
		}
	}
	for i, w := range p.watches {
		written, grew := strings.CutPrefix(w.contents(), w.before)
		if !grew || w.isRead {
			written = ""
		}
		p.observer.Look(harness.Key{Kind: harness.Watched, Call: w.step, Index: i}, reflect.ValueOf(written))
	}
}
