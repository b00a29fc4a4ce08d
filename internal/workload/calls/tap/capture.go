package tap

import (
	"errors"
	"reflect"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// A captured is a pick, and the test's call that it names.
type captured struct {
	Pick
	// call is nil until it is found.
	call     *Call
	snapshot *Snapshot
	err      error
	took     time.Duration
	outcome  Outcome
	around   surroundings
	// steps counts the chunks of its trial, to show that it gets on.
	steps atomic.Int64
}

// picked finds picks among the calls of the tests.
type picked struct {
	sync.Mutex
	all     []*captured
	byClass map[Class][]*captured
	ofTest  map[testAndCallee]int
	ofClass map[Class]int
}

func capture(picks []Pick) *picked {
	p := &picked{byClass: map[Class][]*captured{}, ofTest: map[testAndCallee]int{}, ofClass: map[Class]int{}}
	for _, pick := range picks {
		c := &captured{Pick: pick}
		p.all, p.byClass[pick.Class] = append(p.all, c), append(p.byClass[pick.Class], c)
		p.ofTest[testAndCallee{pick.Test, pick.Callee}]++
	}
	Handler = p.handle
	return p
}

func (p *picked) handle(call *Call) func([]reflect.Value) {
	candidates, nth := p.candidates(call)
	if len(candidates) == 0 {
		return nil
	}
	snapshot, err := Take(call)
	around := currentSurroundings()
	elapsed := stopwatch()
	return func(results []reflect.Value) {
		took := elapsed()
		if results == nil {
			return
		}
		outcome := call.outcome(results)
		p.Lock()
		defer p.Unlock()
		for _, c := range candidates {
			fits := c.Outcome == 0 || c.Outcome == outcome.Sum
			isBest := c.call == nil || nth == c.Nth
			if fits && isBest {
				c.call, c.snapshot, c.err = call, snapshot, err
				c.took, c.outcome, c.around = took, outcome, around
			}
			if fits && nth == c.Nth {
				p.ofTest[testAndCallee{c.Test, c.Callee}]--
			}
		}
	}
}

// candidates returns the picks that a call may be, and its place in its class.
func (p *picked) candidates(call *Call) (candidates []*captured, nth int) {
	p.Lock()
	defer p.Unlock()
	if p.ofTest[testAndCallee{call.Test, call.Callee}] == 0 {
		return nil, 0
	}
	class := Class{call.Test, call.Callee, Visible(call.Args).Sum}
	if p.byClass[class] == nil {
		return nil, 0
	}
	nth = p.ofClass[class]
	p.ofClass[class]++
	for _, c := range p.byClass[class] {
		mayFit := c.Outcome != 0 && c.call == nil && nth < FewOfClass
		if nth == c.Nth || mayFit {
			candidates = append(candidates, c)
		}
	}
	return candidates, nth
}

// NotMade is the Problem of a pick that the tests did not make.
const NotMade = "the tests do not make the same call each time that they run"

// check returns why a pick cannot be repeated, or nil.
func (c *captured) check() error {
	switch {
	case c.call == nil:
		return errors.New(NotMade)
	case c.outcome.Failed && !c.Failed:
		return errors.New("it returns an error, and did not when it was recorded")
	case !c.outcome.Failed && c.Failed:
		return errors.New("it returns no error, and did when it was recorded")
	}
	return c.err
}

// once makes the call on a frame.
func (c *captured) once(frame unsafe.Pointer) Outcome {
	c.call.invoke(frame)
	return c.call.outcomeOf(c.snapshot.argsAt(frame), fields(c.call.results))
}

func (c *captured) whole(frame unsafe.Pointer) Digest { return Whole(c.snapshot.argsAt(frame)) }
