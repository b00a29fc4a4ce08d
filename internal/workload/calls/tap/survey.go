package tap

import (
	"os"
	"reflect"
	"runtime"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// mostOfTest is how many of one test's calls of one callee are looked at.
	mostOfTest = 5000
	// Up to these many calls of a callee are all in the sample: from one test, and from all.
	allOfTest, allOfCallee = 48, 400
	// allOfClass is the same for calls that look alike.
	allOfClass = 4
)

type testAndCallee struct{ test, callee string }

// A survey keeps a sample of the calls. Most are only counted, since a look at a large receiver is dear.
type survey struct {
	sync.Mutex
	Surveyed
	// steps counts the beginnings and ends of tests.
	steps    atomic.Int64
	finished sync.Once
	write    string
	ofTest   map[testAndCallee]int
	ofClass  map[Class]int
	// sampled counts the sample, and largest holds the largest visible size in it, by callee.
	sampled, largest map[string]int
}

// startSurvey returns what is to be called whenever a test begins or ends.
func startSurvey(plan Plan) (progress func()) {
	s := &survey{
		Surveyed: Surveyed{Made: map[string]int{}},
		write:    plan.Write,
		ofTest:   map[testAndCallee]int{}, ofClass: map[Class]int{}, sampled: map[string]int{}, largest: map[string]int{},
	}
	Handler = s.handle
	AfterTests = func() {
		s.finished.Do(s.finish)
		logEvent(Event{Done: true})
	}
	go s.watch(plan)
	return func() { s.steps.Add(1) }
}

// watch ends the process when a test sleeps, or takes too long. Every sample would have to run that test again.
func (s *survey) watch(plan Plan) {
	const mostIdleLooks = 6
	var idle idleness
	start, since, steps := time.Now(), time.Now(), int64(0)
	for now := range time.Tick(idleTick) {
		if !Watching() {
			return
		}
		if latest := s.steps.Load(); latest != steps {
			since, steps, idle.looks = now, latest, 0
		}
		// Before the first test, TestMain may take its time.
		inOneTest := steps > 0 && now.After(since)
		asleep := inOneTest && idle.look() >= mostIdleLooks
		stalled := inOneTest && now.Sub(since) > plan.Patience
		if asleep || stalled || now.Sub(start) > plan.Limit {
			s.finished.Do(func() {
				s.Asleep = asleep
				s.finish()
				os.Exit(GaveUp)
			})
		}
	}
}

func (s *survey) finish() {
	Pause()
	trace.Stop()
	s.Lock()
	defer s.Unlock()
	for _, seen := range s.Sample {
		seen.OfClass = s.ofClass[seen.Class]
	}
	logEvent(Event{Surveyed: &s.Surveyed})
}

func (s *survey) handle(c *Call) func([]reflect.Value) {
	seen, number := s.sample(c)
	if seen == nil {
		return nil
	}
	size, aside, around := Whole(c.Args).Size, isAside(), currentSurroundings().sum()
	var inputs []Input
	var before []Digest
	for i := 0; i < len(c.Args) && c.Callee == s.write; i++ {
		inputs, before = append(inputs, Input{Source: sourceOf(c.Args[i])}), append(before, Whole(c.Args[i:i+1]))
	}
	mark(TraceBegin, number)
	elapsed := stopwatch()
	return func(results []reflect.Value) {
		took := elapsed()
		mark(TraceEnd, number)
		outcome := c.outcome(results)
		for i := range inputs {
			inputs[i].Changed = Whole(c.Args[i:i+1]) != before[i]
		}
		s.Lock()
		defer s.Unlock()
		seen.Size, seen.Aside, seen.Surroundings, seen.Inputs = size, aside, around, inputs
		seen.Took, seen.Outcome, seen.Returned = took, outcome, results != nil
	}
}

// sample counts a call, and returns nil unless it joins the sample.
func (s *survey) sample(c *Call) (seen *Seen, number int) {
	s.Lock()
	defer s.Unlock()
	key := testAndCallee{c.Test, c.Callee}
	s.Made[c.Callee]++
	s.ofTest[key]++
	if s.ofTest[key] > mostOfTest {
		return nil, 0
	}
	visible := Visible(c.Args)
	class := Class{c.Test, c.Callee, visible.Sum}
	nth := s.ofClass[class]
	s.ofClass[class]++

	isEarly := nth < allOfClass && s.ofTest[key] <= allOfTest && s.sampled[c.Callee] < allOfCallee
	isLarger := visible.Size > s.largest[c.Callee]+s.largest[c.Callee]/16
	// Later calls find more in a receiver that earlier ones have filled.
	isMilestone := s.ofTest[key] > allOfClass && isPowerOfTwo(s.ofTest[key]) && s.sampled[c.Callee] < 2*allOfCallee
	if !isEarly && !isLarger && !isMilestone {
		return nil, 0
	}
	s.sampled[c.Callee]++
	s.largest[c.Callee] = max(s.largest[c.Callee], visible.Size)
	seen = &Seen{Class: class, Nth: nth}
	s.Sample = append(s.Sample, seen)
	return seen, len(s.Sample) - 1
}

func isPowerOfTwo(n int) bool { return n&(n-1) == 0 }

// isAside reports whether this goroutine was started by a test, and not by package testing.
func isAside() bool {
	var callers [128]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	for {
		frame, more := frames.Next()
		if strings.HasPrefix(frame.Function, "testing.") {
			return false
		}
		if !more {
			return true
		}
	}
}

// outcome is that of the test's own call.
func (c *Call) outcome(results []reflect.Value) Outcome {
	if c.instead {
		return Outcome{}
	}
	return c.outcomeOf(c.Args, results)
}

func (c *Call) outcomeOf(args, results []reflect.Value) Outcome {
	outcome := Outcome{Sum: Visible(slices.Concat(results, args)).Sum | 1}
	for _, result := range results {
		if result.Type() == errorType && !result.IsNil() {
			outcome.Failed = true
		}
	}
	// What the test's own request got from a server is not known, so there is nothing to hold a status against.
	if !c.instead && slices.ContainsFunc(args, holdsErrorStatus) {
		outcome.Failed = true
	}
	return outcome
}

func holdsErrorStatus(arg reflect.Value) bool {
	if arg.Kind() == reflect.Interface {
		arg = arg.Elem()
	}
	if arg.Kind() != reflect.Pointer || arg.IsNil() {
		return false
	}
	const badRequest = 400
	return fullName(arg.Type().Elem()) == "net/http/httptest.ResponseRecorder" && arg.Elem().FieldByName("Code").Int() >= badRequest
}
