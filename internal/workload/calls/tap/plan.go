package tap

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime/trace"
	"strconv"
	"strings"
	"time"
)

// PlanEnv is the environment variable that names the file with a process's Plan, as JSON.
const PlanEnv = "PITSTOP_CALLS"

// A Mode is what a process does with the calls.
type Mode string

// The modes.
const (
	Survey Mode = "survey" // list a sample of them, and repeat none
	Try    Mode = "try"    // repeat each pick by itself, to see whether it can be timed
	Time   Mode = "time"   // repeat the picks together, as a benchmark
)

// A Plan tells a process what to do.
type Plan struct {
	Mode  Mode
	Picks []Pick
	// Log is the file for its Events, and Trace that for an execution trace. Mode Time has neither.
	Log, Trace string
	// A survey ends early when no test has begun or ended for Patience, or after Limit.
	Patience, Limit time.Duration
	// Write names a callee whose arguments a survey writes as Go.
	Write string
	// PerOp is about how long one pass over the picks takes.
	PerOp time.Duration
}

// A Class is the calls that look alike from outside: they differ at most in private state.
type Class struct {
	Test, Callee string
	// Args is the sum of the Visible arguments.
	Args uint64
}

// A Pick names one call, in any process that runs the same test.
type Pick struct {
	Class
	// Nth counts the calls of the class, from 0.
	Nth int
	// Outcome, unless it is 0, finds the call among the first FewOfClass where their order varies.
	Outcome uint64
	Failed  bool
	// Fresh is set if it gets new arguments each time, even where it does not change them.
	Fresh bool
}

// FewOfClass is how many calls of a class are told apart by their outcome.
const FewOfClass = 16

// An Outcome is what can be seen of a call from outside: its results, and its arguments afterwards.
type Outcome struct {
	// Sum is 0 if it is not known.
	Sum uint64
	// Failed is set if it returned an error, or answered a request with one.
	Failed bool
}

// A Seen is a call in a survey's sample. Its number in the trace is its index.
type Seen struct {
	Class
	Nth, OfClass int
	Outcome      Outcome
	// Size is that of the Whole arguments.
	Size int
	Took time.Duration
	// Returned is false if it panicked, or never ended.
	Returned bool
	// Aside is set if it was not made on the test's own goroutine, so that its order is chance.
	Aside bool
	// Surroundings is the same for the calls of a process that have the same environment and working folder.
	Surroundings uint32
	// Inputs is for the callee that the plan names.
	Inputs []Input
}

// A Surveyed is what a survey found.
type Surveyed struct {
	Sample []*Seen
	// Made counts all calls, by callee.
	Made map[string]int
	// Asleep is set if it ended early because a test only waited.
	Asleep bool
}

// A Trial is what came of repeating one pick. Its number in the trace is its index.
type Trial struct {
	Index int
	// Problem, unless it is empty, says why the rest is not known.
	Problem string
	// Took and Outcome are those of the test's own call.
	Took    time.Duration
	Outcome Outcome
	// First and Last are the outcomes of two of the repeats.
	First, Last Outcome
	// PerCall is the time of a repeat, and PerCopy that of making arguments for one, in seconds.
	PerCall, PerCopy float64
	ChangesArgs      bool
	// ChangesShared is set if it changes what its arguments lead to and copies share.
	ChangesShared bool
	// These are set if it grows slower, or holds more memory or goroutines, with each repeat.
	Slows, KeepsMemory, KeepsGoroutines bool
}

// An Event is a line of the log. One of its parts is set.
type Event struct {
	Began, Ended string        // the name of a test
	Took         time.Duration // with Ended
	Surveyed     *Surveyed
	Trying       *int // the index of a pick
	Tried        *Trial
	// Done ends the log of a process that did all that it was to do.
	Done bool
}

// The categories of the trace's log events. The message is the number of the call.
const (
	TraceBegin = "pitstop begin"
	TraceEnd   = "pitstop end"
)

func mark(category string, number int) {
	trace.Log(context.Background(), category, strconv.Itoa(number))
}

var logFile *os.File

// logEvent writes at once, so that the log shows what a crash interrupted.
func logEvent(e Event) {
	line, _ := json.Marshal(e)
	logFile.Write(append(line, '\n'))
}

func init() {
	if path := os.Getenv(PlanEnv); path != "" {
		os.Unsetenv(PlanEnv) // a test may start its own binary
		if err := follow(path); err != nil {
			fmt.Fprintln(os.Stderr, "pitstop:", err)
			os.Exit(1)
		}
	}
}

func follow(path string) error {
	var plan Plan
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &plan)
	}
	if err != nil {
		return err
	}
	// Tests that make their inputs with math/rand then make the same each time.
	os.Setenv("GODEBUG", strings.TrimSuffix("randautoseed=0,"+os.Getenv("GODEBUG"), ","))
	if plan.Mode == Time {
		picked := capture(plan.Picks)
		AfterTests, Benchmark = Pause, (&row{picked: picked, perOp: plan.PerOp}).benchmark
		return nil
	}
	if logFile, err = os.Create(plan.Log); err != nil {
		return err
	}
	traceFile, err := os.Create(plan.Trace)
	if err != nil {
		return err
	}
	progress := func() {}
	if plan.Mode == Survey {
		progress = startSurvey(plan)
	} else {
		AfterTests = capture(plan.Picks).tryAll
	}
	onTestBegin = func(name string) {
		logEvent(Event{Began: name})
		progress()
	}
	onTestEnd = func(name string, took time.Duration) {
		logEvent(Event{Ended: name, Took: took})
		progress()
	}
	return trace.Start(traceFile)
}
