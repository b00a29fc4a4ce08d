// Package tap runs inside the user's test binaries. It watches the calls that
// pass from test code into the user's code, and can make them again.
//
// Package sites overlays it into GOROOT, where neither a module's go line nor its
// vendor folder applies, so it may use only what Go 1.24 has.
package tap

import (
	"reflect"
	"sync/atomic"
	"unsafe"
)

// A Site is a call in a test file.
type Site struct {
	// Callee is "Parse", "Desk.ServeHTTP" or "otherpkg.F". At a dynamic site it is only the method's name, or empty.
	Callee string
	// Place is the file's name and the line: "parse_test.go:12".
	Place string
	// Method is set if the first argument is a receiver.
	Method bool
	// Dynamic is set if the callee is a func value, or a method of an interface.
	Dynamic bool
	// Indirect is set if the callee is not the user's, but calls what it is given, as json.Marshal does.
	Indirect bool
}

// A Call is about to be made.
type Call struct {
	Site Site
	// Test is the whole name of the test, example or benchmark that makes it.
	Test   string
	Callee string
	// Func takes a method's receiver as its first argument.
	Func reflect.Value
	// Args are the live receiver and arguments. They are addressable.
	Args []reflect.Value

	// frame is the struct of which Args are the fields, and results that of the results.
	frame, results reflect.Value
	// invoke calls Func on a struct like frame, without reflection, and sets results.
	invoke func(frame unsafe.Pointer)
	// instead is set if another call runs in its place, so that Args stay as they are.
	instead bool
}

// A mode sets these in an init function.
var (
	// Handler runs before each call. What it returns, unless that is nil, runs
	// after the call, and gets nil for the results of one that panicked.
	Handler func(*Call) (after func(results []reflect.Value))
	// AfterTests runs once all tests and examples have ended, and before any benchmark.
	AfterTests func()
)

var paused atomic.Bool

// Pause stops watching, for good.
func Pause() { paused.Store(true) }

// Watching reports whether calls are handed to Handler.
func Watching() bool { return Handler != nil && !paused.Load() }

// IsPlain reports whether a function is to be called as it is, with no wrapper on the stack.
func IsPlain(site Site, f any) bool {
	return !Watching() || site.Dynamic && ownFunc(reflect.ValueOf(f)) == ""
}

// Watch makes a call for a test. The typed wrappers that package sites adds call it, with pointers to two structs.
func Watch(site Site, f, frame, results any, invoke func(unsafe.Pointer)) {
	c := newCall(site, f, frame, results, invoke)
	c.hand(func() { invoke(c.frame.Addr().UnsafePointer()) })
}

func newCall(site Site, f, frame, results any, invoke func(unsafe.Pointer)) *Call {
	c := &Call{
		Site: site, Test: currentTest(), Func: reflect.ValueOf(f),
		frame: reflect.ValueOf(frame).Elem(), results: reflect.ValueOf(results).Elem(), invoke: invoke,
	}
	c.Args = fields(c.frame)
	return c
}

// hand runs call, between the two halves of Handler.
func (c *Call) hand(call func()) {
	if c.Test == "" || !Watching() || !c.mayBeOwn() {
		call()
		return
	}
	defer takeTurn()()
	var after func([]reflect.Value)
	if c.resolve() {
		after = Handler(c)
	}
	var results []reflect.Value
	if after != nil {
		defer func() { after(results) }()
	}
	call()
	results = fields(c.results)
}

// Instead hands over the call f(recv, a, b), and runs other in its place. It is
// for a call whose real arguments could not be copied, such as a server's connection.
func Instead[Recv, A, B any](site Site, f func(Recv, A, B), recv Recv, a A, b B, other func()) {
	type frame struct {
		Recv Recv
		A    A
		B    B
	}
	invoke := func(p unsafe.Pointer) {
		x := (*frame)(p)
		f(x.Recv, x.A, x.B)
	}
	c := newCall(site, f, &frame{recv, a, b}, &struct{}{}, invoke)
	c.instead = true
	c.hand(other)
}

// fields never returns nil.
func fields(s reflect.Value) []reflect.Value {
	values := make([]reflect.Value, s.NumField())
	for i := range values {
		values[i] = s.Field(i)
	}
	return values
}
