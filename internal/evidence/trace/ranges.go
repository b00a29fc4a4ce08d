package trace

import (
	"strings"
	"time"

	exptrace "golang.org/x/exp/trace"
)

type collector struct {
	cycles                     int
	marking, assists, sweeping time.Duration
	pauses, longestPause       time.Duration
	open                       map[exptrace.Range]time.Duration
}

func (a *analysis) collectorRange(e *exptrace.Event, kind exptrace.EventKind) {
	c, r := &a.collector, e.Range()
	began, isOpen := c.open[r]
	if kind != exptrace.EventRangeEnd {
		if !isOpen || kind == exptrace.EventRangeBegin {
			c.open[r] = a.clock(r)
			if r.Name == markPhase {
				c.cycles++
				if a.stacks.spell(e.Stack()).Has("runtime.GC") {
					a.ForcedCycles++
				}
				a.timeline.level[gcRow] = 1
			}
		}
		return
	}
	if !isOpen {
		return
	}
	delete(c.open, r)
	switch spent := max(0, a.clock(r)-began); {
	case r.Name == markPhase:
		a.timeline.level[gcRow] = 0
	case r.Name == markAssist:
		c.assists += spent
	case r.Name == "GC incremental sweep":
		c.sweeping += spent
	case strings.HasPrefix(r.Name, "stop-the-world (GC"):
		c.pauses += spent
		c.longestPause = max(c.longestPause, spent)
	}
}

const (
	markPhase  = "GC concurrent mark phase"
	markAssist = "GC mark assist"
)

// clock returns the time that a range is measured in. An assist may block, so it counts running time only.
func (a *analysis) clock(r exptrace.Range) time.Duration {
	if r.Name != markAssist {
		return a.now
	}
	g := a.goroutines[r.Scope.Goroutine()]
	switch {
	case g == nil:
		return 0
	case g.state == exptrace.GoRunning:
		return g.running + a.now - g.since
	}
	return g.running
}

// Programs may put an id in each name, or never end their tasks.
const (
	maxSpanNames = 1000
	maxOpenTasks = 1 << 18
)

// spans sums the program's own tasks and regions by name.
type spans struct {
	tasks  map[exptrace.TaskID]time.Duration
	byName map[spanKey]*span
}

type spanKey struct{ kind, name string }

type span struct {
	count          int
	total, longest time.Duration
}

func (s *spans) task(t exptrace.Task, begins bool, now time.Duration) {
	if began, ok := s.tasks[t.ID]; ok && !begins {
		delete(s.tasks, t.ID)
		s.add(spanKey{"task", t.Type}, now-began)
	} else if begins && len(s.tasks) < maxOpenTasks {
		s.tasks[t.ID] = now
	}
}

func (s *spans) region(g *goroutine, name string, begins bool, now time.Duration) {
	if begins {
		g.regions = append(g.regions, now)
	} else if last := len(g.regions) - 1; last >= 0 {
		s.add(spanKey{"region", name}, now-g.regions[last])
		g.regions = g.regions[:last]
	}
}

func (s *spans) add(key spanKey, spent time.Duration) {
	if s.byName[key] == nil && len(s.byName) >= maxSpanNames {
		key.name = "(other names)"
	}
	sum := s.byName[key]
	if sum == nil {
		sum = new(span)
		s.byName[key] = sum
	}
	sum.count++
	sum.total += spent
	sum.longest = max(sum.longest, spent)
}
