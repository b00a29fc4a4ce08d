package player

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash"
	"hash/fnv"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pitstop/pitstop/internal/prove/overlaid/probe"
	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

const (
	// The calls that are kept: so many in all, from one top-level test, and from one place in one test or subtest.
	mostCalls, mostInTest, mostAtPlace = 20_000, 3000, 400
	// mostBytes bounds the snapshots of all calls, and mostBytesAtPlace those of one place.
	mostBytes, mostBytesAtPlace = 256 << 20, 4 << 20
	// A test is stopped after testTime, or once it has made mostUnkept calls that were not kept.
	testTime, mostUnkept = 3 * time.Second, 20_000
	// After allTestsTime every test is stopped, and after benchmarkTime more, the benchmarks.
	allTestsTime, benchmarkTime = 10 * time.Second, 3 * time.Second
)

// A recorder keeps the calls that the tests make.
type recorder struct {
	*player
	mu sync.Mutex
	Recording
	kept    map[uint64]*kept
	objects map[identity]*object
	indexes map[reflect.Type]int
	// early counts, by block, the calls that have it in Early.
	early map[int]int
	// temporary holds the path that a marked one last stood for.
	temporary map[string]string
	// all is what has been kept, and places what of that came from each place in each test.
	all    amount
	places map[[2]string]*amount
	tests  map[string]*progress // by top-level name
	// testsEnded is when the benchmarks began; 0 before that.
	began, testsEnded time.Duration
}

type amount struct{ calls, bytes int }

type progress struct {
	began        time.Duration
	kept, unkept int
}

// A kept is what is needed to make a call again.
type kept struct {
	callee string
	fn     reflect.Value
	// args returns a new copy of the arguments.
	args func() []reflect.Value
	// absent marks the arguments that the snapshot leaves out, since earlier calls make them.
	absent []bool
	// sets holds the values that the test gave to fields, by the argument's index and the field.
	sets map[string]reflect.Value
}

func setKey(s Set) string { return fmt.Sprint(s.Arg, s.Field) }

// handle is the tap's Handler.
func (r *recorder) handle(c *tap.Call) func([]reflect.Value) {
	test, _, _ := strings.Cut(c.Test, "/")
	if r.isLate(test) {
		r.cutShort(test)
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	index, ok := r.keep(test, c)
	if !ok {
		r.tests[test].unkept++
		return nil
	}
	args := slices.Clone(c.Args)
	r.world.Take()
	r.takePath()
	return func(results []reflect.Value) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.Calls[index].Early = r.takeEarly()
		r.Calls[index].Path = r.takePath()
		_, paths := r.world.Take()
		r.addFilesRead(&r.Calls[index].Step, paths)
		for i, arg := range args {
			// A string or a slice that the test passes twice is data each time.
			arg = concrete(arg)
			if arg.Kind() == reflect.Pointer || r.objectOf(test, arg) != nil {
				r.remember(test, arg, Source{Step: index, Index: i, IsArg: true})
			}
		}
		for i, result := range results {
			result = concrete(result)
			if !isAmong(test, result, args) {
				r.remember(test, result, Source{Step: index, Index: i})
			}
		}
	}
}

// takeEarly lists the near blocks that have run since takePath, unless several calls have been noted for them.
func (r *recorder) takeEarly() (ids []int) {
	const enough = 8
	for _, id := range r.Near {
		if probe.Counts[id] > 0 && r.early[id] < enough {
			r.early[id]++
			ids = append(ids, id)
		}
	}
	return ids
}

// takePath digests which of the near blocks have run since it was last called.
func (r *recorder) takePath() (path uint64) {
	for _, id := range r.Near {
		if probe.Counts[id] > 0 {
			path, probe.Counts[id] = (path^uint64(id)+1)*0x9e3779b97f4a7c15, 0
		}
	}
	return path
}

// isAmong reports whether a call has only returned one of its arguments.
func isAmong(test string, result reflect.Value, args []reflect.Value) bool {
	id, _ := identityOf(test, result)
	return slices.ContainsFunc(args, func(arg reflect.Value) bool {
		other, ok := identityOf(test, concrete(arg))
		return ok && other == id
	})
}

func (r *recorder) isLate(test string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := r.world.Uptime()
	if r.tests[test] == nil {
		r.tests[test] = &progress{began: now}
	}
	if r.testsEnded != 0 {
		return now-r.testsEnded > benchmarkTime
	}
	p := r.tests[test]
	return now-r.began > allTestsTime || now-p.began > testTime || p.unkept > mostUnkept
}

// cutShort ends a test that has given enough, where that does not end the process.
func (r *recorder) cutShort(test string) {
	if strings.HasPrefix(test, "Benchmark") {
		r.serve() // the later benchmarks never start
	}
	if bytes.Contains(debug.Stack(), []byte("\ntesting.tRunner(")) {
		panic("pitstop has recorded enough of this test")
	}
}

// keep adds a call to the recording, and returns its index there.
func (r *recorder) keep(test string, c *tap.Call) (index int, ok bool) {
	place := r.places[[2]string{c.Test, c.Site.Place}]
	if place == nil {
		place = new(amount)
		r.places[[2]string{c.Test, c.Site.Place}] = place
	}
	// Four calls show a benchmark's loop, however large its input.
	if place.calls >= mostAtPlace || place.calls >= 4 && place.bytes > mostBytesAtPlace {
		return 0, false
	}
	if r.all.calls >= mostCalls || r.all.bytes > mostBytes {
		return 0, false
	}
	if r.tests[test].kept >= mostInTest {
		return 0, false
	}
	r.tests[test].kept++
	place.calls++
	call, k := r.describeCall(test, c)
	var size int
	k.args, size = snapshot(c, k.absent)
	if k.args == nil {
		return 0, false
	}
	call.ID, call.Key = len(r.Calls), keyOf(call, &size)
	// The same call, made again, has the next key.
	for r.kept[call.Key] != nil {
		call.Key++
	}
	place.bytes += size
	r.all = amount{r.all.calls + 1, r.all.bytes + size}
	r.kept[call.Key], r.Calls = k, append(r.Calls, call)
	return len(r.Calls) - 1, true
}

func (r *recorder) describeCall(test string, c *tap.Call) (Call, *kept) {
	t := c.Func.Type()
	call := Call{Test: c.Test, Callee: c.Callee, Place: c.Site.Place, Method: c.Site.Method, Indirect: c.Site.Indirect, Variadic: t.IsVariadic()}
	call.Func, call.Goroutine = r.sourceOf(test, c.Func), goroutine()
	call.Settings = r.changedSettings()
	for i := range t.NumOut() {
		call.Results = append(call.Results, r.typeIndex(t.Out(i)))
	}
	k := &kept{callee: c.Callee, fn: c.Func, sets: map[string]reflect.Value{}}
	for i, arg := range c.Args {
		described := r.describe(test, arg)
		inner := described
		if inner.Form == Interface {
			inner = inner.Elems[0]
		}
		call.Args = append(call.Args, described)
		k.absent = append(k.absent, inner.Form == Opaque && inner.Source != nil)
		r.addFilesNamed(&call.Step, described)
		if inner.Source == nil {
			r.forget(test, concrete(arg))
			continue
		}
		for _, path := range r.fieldsSetIn(test, concrete(arg)) {
			field := fieldAt(concrete(arg), path)
			set := Set{Arg: i, Field: path, Value: r.describe(test, field)}
			call.Sets, k.sets[setKey(set)] = append(call.Sets, set), shallowCopy(field)
		}
	}
	return call, k
}

func goroutine() string {
	var head [32]byte
	name, _, _ := bytes.Cut(head[:runtime.Stack(head[:], false)], []byte("["))
	return string(name)
}

// keyOf digests a call by what is the same on both sides, and adds the size of its description to size.
func keyOf(call Call, size *int) uint64 {
	sum := fnv.New64a()
	fmt.Fprintln(sum, call.Test, call.Callee)
	for i := range call.Args {
		digest(sum, &call.Args[i], size)
	}
	return sum.Sum64()
}

func digest(sum hash.Hash64, v *Value, size *int) {
	const bytesOfValue = 160
	*size += bytesOfValue + len(v.Text)
	// What an earlier call made may be plain on one side, and have private state on the other.
	isObject := v.Form == Pointer || v.Form == Struct
	if v.Form == Opaque || isObject && v.Source != nil {
		return
	}
	sum.Write(binary.AppendVarint([]byte{byte(v.Form)}, v.Number))
	sum.Write([]byte(v.Text))
	for i := range v.Elems {
		digest(sum, &v.Elems[i], size)
	}
}

func (r *recorder) typeIndex(t reflect.Type) int {
	if index, ok := r.indexes[t]; ok {
		return index
	}
	described := Type{
		Name: t.String(), Imports: importsOf(t), Named: t.PkgPath() != "",
		IsBytes: isBytes(t), IsAny: t.Kind() == reflect.Interface && t.NumMethod() == 0,
	}
	if reflect.Int <= t.Kind() && t.Kind() <= reflect.Float64 {
		described.Bits = t.Bits()
	}
	r.indexes[t], r.Types = len(r.Types), append(r.Types, described)
	return r.indexes[t]
}

func importsOf(t reflect.Type) []string {
	if t.Name() != "" {
		return []string{t.PkgPath()}
	}
	var paths []string
	switch t.Kind() {
	case reflect.Map:
		paths = append(importsOf(t.Key()), importsOf(t.Elem())...)
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		paths = importsOf(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			paths = append(paths, importsOf(t.Field(i).Type)...)
		}
	}
	return paths
}
