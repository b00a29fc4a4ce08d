// Package player runs inside one side's test binary. It notes the calls that the
// tests make into the user's code, and once they have ended, makes those calls
// again with the data that pitstop sends. It decides nothing.
//
// It is overlaid into GOROOT, so it may use only what Go 1.24 has.
package player

import (
	"time"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

// The descriptors of the two pipes. pitstop sends a Setup and then Requests. The player sends a Recording and then Replies.
const (
	RequestPipe = 3
	ReplyPipe   = 4
)

// TempMark stands for the folder of temporary files, whose own names differ from run to run.
const TempMark = "/pitstop-temp"

// Stopped is what a call panics with when it has executed too many blocks.
const Stopped = "pitstop has stopped this call"

// A Setup is what the player must know before the tests start.
type Setup struct {
	Views map[string]harness.View
	// Blocks is the number of probes in the binary.
	Blocks int
	// Near holds the blocks of the changed functions.
	Near []int
	// Root holds the copy of the user's files, and Temp is TMPDIR.
	Root, Temp string
	// Sources is as harness.Batch.Roots.
	Sources []string
	// Memory bounds the heap while calls are made again.
	Memory uint64
	// KeysOnly asks for a Recording whose calls have only their keys, and Early.
	KeysOnly bool
}

// A Recording is the calls that the tests made, in order.
type Recording struct {
	Calls []Call
	Types []Type
	// CPU is what the process took to get this far.
	CPU time.Duration
}

// A Call is a recorded call.
type Call struct {
	Step
	// Test, Callee, Place and Method are as in package tap.
	Test, Callee, Place string
	Method              bool
	// Goroutine tells the one that made it from the others, as in "goroutine 7 ".
	Goroutine string
	// Indirect is set if the callee is a library's, and calls the user's code.
	Indirect bool
	Variadic bool
	// Results holds the types of the results.
	Results []int
	// Path stands for those of Setup.Near that it executed. It is 0 for none.
	Path uint64
	// Early holds those of them that few calls had executed before it, as one that fills a cache does.
	Early []int
}

// A Type describes a type. Values refer to it by its index in the Recording.
type Type struct {
	// Name is as reflect spells it: "[]*url.URL". Imports holds the paths of the packages in that.
	Name    string
	Imports []string
	// Bits is the size of a number.
	Bits int
	// Named is set if it is declared, as an enumeration is.
	Named bool
	// IsBytes is set for a slice of bytes, and IsAny for an empty interface.
	IsBytes, IsAny bool
}

// A Step is a recorded call, with the data that it is to have.
type Step struct {
	// Key names the call in any process that runs the same test.
	Key uint64
	// ID is the call's index in the old side's Recording. A case may have several steps with one ID.
	ID   int
	Args []Value
	// Func is set if the callee is what an earlier call returned.
	Func *Source
	// Sets holds the exported fields of the arguments that the test set since their last call.
	Sets  []Set
	Files []File
	// Settings holds the package's variables that the test had set.
	Settings []Setting
}

// A Set gives a field, such as "Options.Strict", of argument Arg a value.
type Set struct {
	Arg   int
	Field string
	Value Value
}

// A File is one that a call names or reads.
type File struct {
	Path, Text string
	IsDir      bool
	// Write is set unless it is on disk with this text already.
	Write bool
}

// A Source is a result, or an argument, of an earlier step. Step is its ID.
type Source struct {
	Step, Index int
	IsArg       bool
}

// A Form says how to read a Value.
type Form uint8

// The forms.
const (
	// Opaque is a value that is only ever passed on as it was: a function, or one with private state.
	Opaque Form = iota
	// Zero is the zero value of its type.
	Zero
	// These are in Number: a float as its bits, a time in nanoseconds since 1970.
	Bool
	Int
	Uint
	Float
	Time
	// Text is a string or a slice of bytes.
	Text
	// Stream is a reader or a buffer of the standard library's, or an open file, with Text left to read.
	Stream
	// List is a slice or an array. A Map's elements are of form Entry, and theirs are a key and a value.
	List
	Map
	Entry
	// Struct has its exported fields in Elems. Wrapper has the one private field that leads to a Stream.
	Struct
	Wrapper
	// Pointer and Interface have one element.
	Pointer
	Interface
)

// A Value describes the plain data in an argument.
type Value struct {
	Form   Form
	Type   int
	Number int64
	Text   string
	Elems  []Value
	// Nil is set for a nil slice or map, and IsArray for a list whose length is fixed.
	Nil, IsArray bool
	// Blank describes a zero element, where a list or a map has none to copy.
	Blank *Value
	// Name is that of a field.
	Name string
	// From is the index of the recorded element or field that this one starts from, or -1 for a zero value.
	From int
	// Source, if set, gives the value, and the rest says only what that was in the test.
	Source *Source
	// Rebuild is set if the value, or a part of it, is not to be as it was recorded.
	Rebuild bool

	// In fresh calls, Spots holds the places in Text that vary, and Number varies by up to Span.
	Spots []int
	Span  int64
}

// A Case is some steps in a row.
type Case struct {
	Steps []Step
	// Serial rises from case to case, and is the same on both sides. It dates the files.
	Serial int
	// Seed is that of the random numbers.
	Seed uint64
	// Variant, if it is not 0, says how Spots and Span vary the data.
	Variant int
	// Limit is how many blocks it may execute.
	Limit int
}

// A Request has cases, or else a Loop.
type Request struct {
	Cases []Case
	Loop  *Loop
	// Patience bounds one case. After Time, no further case begins.
	Patience, Time time.Duration
	// Verbose asks for each observation's leaves.
	Verbose bool
}

// A Loop makes the last step of a case many times.
type Loop struct {
	Case
	Count int
	// Fresh gives each call the next variant, from Case.Variant on. Otherwise all have the same data.
	Fresh bool
	// Weigh asks for Usage in place of Elapsed. Count and Request.Time then bound each half of the calls.
	Weigh bool
}

// A Reply is what one case or loop did.
type Reply struct {
	harness.Outcome
	// Unusable is set if it could not be made as it was asked for, or met the confinement.
	Unusable bool
	// Random is set if it drew random numbers.
	Random bool

	// Calls is how many calls a loop made, and Elapsed how long they took.
	Calls   int
	Elapsed time.Duration
	// Half and Usage are how much more the process holds after half of the calls, and after all.
	Half, Usage Usage

	// CPU is what a case took. End marks a reply that only ends those of a request; CPU is then all that the process has used.
	CPU time.Duration
	End bool
}

// Usage is what a process holds after a collection.
type Usage struct {
	Heap              int64
	Goroutines, Files int
}
