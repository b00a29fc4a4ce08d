package trace

import (
	"slices"
	"strings"
	"time"

	exptrace "golang.org/x/exp/trace"

	"github.com/pitstop/pitstop/internal/evidence/profile"
)

const (
	maxChains     = 20_000
	maxChainDepth = 16
)

// An analysis is the state of the program at one moment of the trace, and the sums so far.
type analysis struct {
	Summary
	stacks      stacks
	start       exptrace.Time
	started     bool
	now         time.Duration
	transitions int
	procs       int
	tasks       []exptrace.Task // of the batch's events that are yet to be added

	goroutines map[exptrace.GoID]*goroutine
	recent     [64]*goroutine // a cache of goroutines, by the low bits of the id
	spare      []*goroutine
	sites      map[siteKey]*Site
	lines      map[*Point]*Line
	chains     map[string]*Chain

	// wanting counts the program's goroutines that are running or runnable.
	wanting, locked int
	working         int // of those, the running ones
	serial          time.Duration
	timeline        timeline
	collector       collector
	spans           spans
}

func newAnalysis(own func(*profile.Frame) bool) *analysis {
	return &analysis{
		stacks: stacks{
			own: own, byID: map[exptrace.Stack]*stackFacts{},
			frames: map[exptrace.StackFrame]profile.Frame{}, points: map[Point]*Point{}, roots: map[string]profile.Frame{},
		},
		goroutines: map[exptrace.GoID]*goroutine{},
		sites:      map[siteKey]*Site{},
		lines:      map[*Point]*Line{},
		chains:     map[string]*Chain{},
		timeline:   timeline{step: firstStep},
		collector:  collector{open: map[exptrace.Range]time.Duration{}},
		spans:      spans{tasks: map[exptrace.TaskID]time.Duration{}, byName: map[spanKey]*span{}},
	}
}

func (a *analysis) add(e *exptrace.Event) {
	kind := e.Kind()
	if kind == exptrace.EventSync {
		a.stacks.forget()
		return
	}
	if !a.started {
		a.start, a.started = e.Time(), true
	}
	a.advance(e.Time().Sub(a.start))
	switch kind {
	case exptrace.EventStateTransition:
		if t := e.StateTransition(); t.Resource.Kind == exptrace.ResourceGoroutine {
			a.transition(e, &t)
		}
	case exptrace.EventMetric:
		a.metric(e.Metric())
	case exptrace.EventLabel:
		if g := a.goroutines[e.Goroutine()]; g != nil {
			g.marking = e.Label().Label != "GC (idle)"
		}
	case exptrace.EventRangeBegin, exptrace.EventRangeActive, exptrace.EventRangeEnd:
		a.collectorRange(e, kind)
	case exptrace.EventTaskBegin, exptrace.EventTaskEnd:
		a.spans.task(a.tasks[0], kind == exptrace.EventTaskBegin, a.now)
		a.tasks = a.tasks[1:]
	case exptrace.EventRegionBegin, exptrace.EventRegionEnd:
		if g := a.goroutines[e.Goroutine()]; g != nil {
			a.spans.region(g, e.Region().Type, kind == exptrace.EventRegionBegin, a.now)
		}
	case exptrace.EventStackSample:
		a.sample(e.Stack())
	}
}

func (a *analysis) advance(now time.Duration) {
	elapsed := now - a.now
	if elapsed <= 0 {
		return
	}
	if a.wanting == 1 && a.working == 1 {
		a.serial += elapsed
	}
	if a.wanting+a.locked > 0 {
		a.Active += elapsed
	}
	a.timeline.advance(a.now, now)
	a.now = now
}

func (a *analysis) metric(m exptrace.Metric) {
	switch m.Name {
	case "/sched/gomaxprocs:threads":
		a.procs = int(m.Value.Uint64())
	case "/memory/classes/heap/objects:bytes":
		a.timeline.level[heapRow] = float64(m.Value.Uint64()) / (1 << 20)
	case "/gc/heap/goal:bytes":
		// With GOGC=off the goal is the largest number there is.
		if goal := m.Value.Uint64(); goal < 1<<50 {
			a.timeline.level[goalRow] = float64(goal) / (1 << 20)
		}
	}
}

func (a *analysis) sample(id exptrace.Stack) {
	a.Samples++
	if a.wanting > 1 {
		return
	}
	facts := a.stacks.digest(id)
	if facts.chain == nil {
		facts.chain = a.chain(ChainOf(a.stacks.spell(id), a.stacks.own))
	}
	facts.chain.Serial++
}

func (a *analysis) chain(frames []profile.Frame) *Chain {
	var key strings.Builder
	for i := range frames {
		key.WriteString(frames[i].Where())
	}
	c := a.chains[key.String()]
	if c == nil {
		c = &Chain{Frames: frames}
		if len(frames) > 0 && len(a.chains) < maxChains {
			a.chains[key.String()] = c
			a.Chains = append(a.Chains, c)
		}
	}
	return c
}

// ChainOf returns the Frames of a stack's Chain.
func ChainOf(stack profile.Stack, own func(*profile.Frame) bool) []profile.Frame {
	callsOnce := []string{"runtime", "runtime/pprof", "runtime/trace", "sync", "testing"}
	var frames []profile.Frame
	for _, f := range slices.Backward(stack) {
		if own(&f) {
			frames = append(frames, f)
		} else if !f.OutsideStandard() && !slices.Contains(callsOnce, f.Pkg) {
			break
		}
		if len(frames) == maxChainDepth {
			break
		}
	}
	return frames
}
