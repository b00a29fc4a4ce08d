// Package harness runs generated calls inside one side's test binary and writes
// down what a caller could see. It decides nothing: pitstop sends both sides the
// same Batch, and compares their Outcomes.
package harness

import (
	"strings"
	"time"
)

// The environment variables that name the files of a run.
const (
	BatchFile   = "PITSTOP_BATCH"
	OutcomeFile = "PITSTOP_OUTCOMES"
	StdoutFile  = "PITSTOP_STDOUT"
	StderrFile  = "PITSTOP_STDERR"
)

// The exit statuses when a case takes too much.
const (
	ExitSteps = 97 + iota
	ExitTime
	ExitMemory
	// ExitOther is for what says nothing of the code, such as a fault in the harness or a kill from outside.
	ExitOther
)

// A Batch is the work of one process.
type Batch struct {
	Cases []Case
	Views map[string]View // by package path, dot and type name
	// Blocks is the number of probes in the binary.
	Blocks int
	// Steps, Memory and Patience bound one case. After Time, no further case begins.
	Steps          int
	Memory         uint64
	Patience, Time time.Duration
	// Verbose asks for each observation's leaves.
	Verbose bool
	// Shake disturbs the scheduling of goroutines.
	Shake bool
	// Together runs the cases on several goroutines at once, and leaves out their hits and output.
	Together bool
	// Shared makes each case's calls from several goroutines at once, and observes nothing.
	Shared bool
	// Folder, if set, is the only place where the process can write. Each case starts there, with none of the last one's files.
	Folder string
	// Roots holds the folders of the source, the longest first. Where a result names one, that is no difference.
	Roots []string
	// Drift lets some time pass between cases, by their Seed.
	Drift bool
}

// A View says what can be seen of a named type. A type without one shows its
// exported fields, and its String method if it has others.
type View struct {
	Fields, Getters []string
}

// A Case is some calls in a row, on one receiver if they are methods.
type Case struct {
	Receiver     Value
	ReceiverType int // in the registry's types; negative for no receiver
	Calls        []Call
	// Finish holds the calls, such as Flush, before which output need not be complete.
	Finish []Call
	// Spare gives slices spare capacity. ClearArgs and ClearResults wipe the
	// slices and maps in them after each call, as a caller is free to.
	Spare, ClearArgs, ClearResults bool
	// AppendToResults adds an element to each slice in the results. RangeTwice looks at an iterator's second pass.
	AppendToResults, RangeTwice bool
	// EditResults changes the exported numbers and strings that a result points to.
	EditResults bool
	// Drain reads the receiver to its end, last of all.
	Drain bool
	// Lenient does not tell nil from empty.
	Lenient bool
	// Unordered takes no notice of the order of elements, or of bytes in a string.
	Unordered bool
	// Large is set if it is meant to be past some threshold, and so may take more.
	Large bool
	// Seed chooses the random numbers that the code gets.
	Seed uint64
}

// Clears reports whether the caller reuses any of its memory.
func (c Case) Clears() bool {
	return c.ClearArgs || c.ClearResults || c.AppendToResults || c.EditResults
}

// LeaveMemory has the caller reuse none.
func (c *Case) LeaveMemory() {
	c.ClearArgs, c.ClearResults, c.AppendToResults, c.EditResults = false, false, false, false
}

// A Call names a function in the registry.
type Call struct {
	Func int
	Args []Value
	// Before the call, so much time passes, and these files and settings change.
	Wait     time.Duration
	Files    []File
	Settings []Setting
	// History has the call made so many times before, unobserved, with its arguments varied.
	History Growth
}

// A Setting holds until the case ends. It is of the environment's variable Env, or else of the registry's Variable.
type Setting struct {
	Env      string
	Variable int
	Value    Value
}

// EnvValue returns a string as the environment can hold it.
func EnvValue(v Value) string { return strings.ReplaceAll(v.Str, "\x00", "") }

// A File is written or removed by the caller.
type File struct {
	Name   string // within the case's folder
	Data   Value  // a string
	Remove bool
	// Link, if set, makes it a symbolic link to that name.
	Link string
}

// A Growth makes much of little. What is there is repeated in rounds, and in
// round i, counting from 0, each number is larger by i*Step. From round 1 on,
// each string ends in that product, unless Step is 0.
type Growth struct {
	Length int
	Step   int64
}

// A Form says how to read a Value.
type Form uint8

// The forms.
const (
	Zero Form = iota
	// Plain is read by the wanted type. Numbers are in Int, floats as their bits;
	// strings and byte slices in Str. Elems holds elements, keys and values in
	// turn, a pointer's target, or a callback's possible results.
	Plain
	// Made is what function Int returns for the arguments Elems.
	Made
	// FromRecipe is what recipe Int makes of Elems.
	FromRecipe
	// Typed is Elems[0], of type Int, in an interface.
	Typed
)

// A Value describes an argument.
type Value struct {
	Form  Form
	Int   int64
	Str   string
	Elems []Value
	// A struct then has these fields set, and these methods called.
	Fields []Field
	Then   []Call
	// Grown brings a plain slice to its Length, and a map to about that. A string is only repeated.
	Grown Growth
}

// A Field is a value for a struct's field.
type Field struct {
	Name  string
	Value Value
}

// The kinds of callback, in Value.Int.
const (
	// Pure picks its results by a checksum of its arguments.
	Pure = iota
	// Logged notes its calls too.
	Logged
	// Comparing orders its two arguments by the length of their printed forms.
	Comparing
	// Producing has no arguments, and gives its results in turn.
	Producing
	// Flaky is Pure, but fails the first time that it is given some arguments.
	Flaky
)

// An Outcome is what one case did.
type Outcome struct {
	Seen []Observation
	// Hits holds, for each block that ran, its number times 8 plus the rough logarithm of its count.
	Hits  []uint32
	Steps int
	// Cleared holds, if verbose, what was wiped after each call or constructor.
	Cleared []Cleared
	// Uses says what it used of the world, and Paths names some of the files in its folder that it asked for.
	Uses  Use
	Paths []string
	// Allocated is about how many bytes it took from the heap.
	Allocated uint64
}

// A Use is a set of things beyond its arguments that code has used.
type Use int

// The uses. The first four are as package fixed reports them.
const (
	Clock Use = 1 << iota
	Random
	// Outside is the network, another process, or a file beyond the case's folder. The confinement decided what came of it.
	Outside
	Timer
	Files
)

// Has reports whether any of the given uses is among u.
func (u Use) Has(uses Use) bool { return u&uses != 0 }

// A Cleared is the slices and maps that were wiped in one value, as expressions.
type Cleared struct {
	Key
	Exprs []string
	// Appended holds the slices that were appended to.
	Appended []string
	// Edits holds the statements that changed its fields.
	Edits []string
}

// A Kind is what an observation is of.
type Kind uint8

// The kinds. The first are seen right after a call, and from Kept on at the end of the case.
const (
	Setup    Kind = iota // a constructor failed or panicked
	Panic                // the call panicked
	Failure              // whether an error was returned
	Result               // result Index
	Argument             // argument Index, as the call left it
	Overrun              // the spare capacity of argument Index was written to
	Unread               // how many bytes are left in the reader that is made value Index
	Kept                 // result Index, after all later calls
	Drained              // what result Index, a reader, iterator or channel, yields; the receiver if Call is negative
	Receiver             // the receiver
	Watched              // part Index of the made value whose number is in Call, such as a writer's bytes
	Callback             // the calls of callbacks
	Printed              // standard output, or standard error if Index is 1
	Written              // the files in the case's folder
	Variable             // package variable Index of the registry
	Tripped              // a reader or writer failed as it was made to
	Ended                // the process ended, with the status in Number; pitstop notes this itself
	// MakerArgument is only ever cleared: argument Index of the made value whose number is in Call.
	MakerArgument
)

// A Key names an observation.
type Key struct {
	Kind        Kind
	Call, Index int
}

// An Observation is one thing that a caller could see.
type Observation struct {
	Key
	Sum uint64 // of the leaves
	// Number is Unread's count. For Failure it is a Fault; for Panic, a Cause;
	// for Kept and Overrun, 1 if there was a change; for Drained, the number of items.
	Number int
	Leaves []Leaf
}

// Root stands for the observed value in an expression.
const Root = "\x00"

// A Leaf is a Go expression, and how fmt.Sprint prints it.
type Leaf struct {
	Expr, Text string
	Imports    []string
	IsString   bool
}

// The Faults: what error a call returned.
const (
	NoError = iota
	OwnError
	InjectedError // one that mentions Injected
)

// Injected is the text of the errors of readers and writers that are made to fail.
const Injected = "injected failure"

// The Causes of a panic.
const (
	NoPanic    = iota
	Deliberate // the code under test called panic
	Incidental // the runtime or a library did
	NilPointer
)
