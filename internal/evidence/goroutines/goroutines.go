// Package goroutines reads goroutine dumps and groups them by stack: the
// goroutine profile in its three forms, and what a crash or SIGQUIT prints.
package goroutines

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
)

const maxGroupsShown = 200

// A Dump is a program's goroutines at one moment.
type Dump struct {
	Total  int
	Groups []*Group // the largest first

	byKey map[string]*Group
}

// A Group is the goroutines that have one stack, state and creator.
type Group struct {
	Count       int
	State       string // empty where neither the dump nor the stack tells
	WaitMinutes int    // the longest
	Locked      bool   // to a thread
	Leaked      bool   // the runtime has found that nothing can wake them
	Stack       profile.Stack
	Creator     profile.Frame // zero where the dump does not say
}

// Key is the same for groups of different dumps that stand at the same lines.
func (g *Group) Key() string {
	var key strings.Builder
	for i := range g.Stack {
		// Which of the runtime's frames are shown depends on how the dump was taken.
		if f := &g.Stack[i]; !f.InRuntime() && !strings.Contains(f.Func, ".gowrap") {
			key.WriteString(f.Name + ":" + strconv.Itoa(f.Line) + " ")
		}
	}
	if key.Len() == 0 {
		return g.Stack.Naming().Name
	}
	return key.String()
}

func (d *Dump) add(g Group) {
	d.Total += g.Count
	key := g.Key() + g.State + " " + g.Creator.Name + ":" + strconv.Itoa(g.Creator.Line) + strconv.FormatBool(g.Leaked)
	if known := d.byKey[key]; known != nil {
		known.Count += g.Count
		known.WaitMinutes = max(known.WaitMinutes, g.WaitMinutes)
		known.Locked = known.Locked || g.Locked
		return
	}
	if d.byKey == nil {
		d.byKey = map[string]*Group{}
	}
	g.Stack = slices.Clone(g.Stack)
	d.byKey[key] = &g
	d.Groups = append(d.Groups, &g)
}

func (d *Dump) finish() *Dump {
	slices.SortStableFunc(d.Groups, func(a, b *Group) int { return cmp.Compare(b.Count, a.Count) })
	d.byKey = nil
	return d
}

// Without removes the groups that pass a test, and returns d.
func (d *Dump) Without(unwanted func(*Group) bool) *Dump {
	d.Groups, d.Total = slices.DeleteFunc(d.Groups, unwanted), 0
	for _, g := range d.Groups {
		d.Total += g.Count
	}
	return d
}

// FromProfile reads a goroutine profile.
func FromProfile(p *profile.Profile) *Dump {
	d := new(Dump)
	for _, s := range p.Samples {
		if len(s.Values) > 0 && s.Values[0] > 0 {
			stack := p.StackOf(s)
			d.add(Group{Count: int(s.Values[0]), State: stateOf(stack), Stack: stack, Leaked: p.Column("goroutineleak") >= 0})
		}
	}
	return d.finish()
}

// states names a wait by a function on its stack, as a full dump would.
var states = map[string]string{
	"runtime.chansend":               "chan send",
	"runtime.chanrecv":               "chan receive",
	"runtime.selectgo":               "select",
	"runtime.block":                  "select (no cases)",
	"runtime.cgocall":                "syscall",
	"time.Sleep":                     "sleep",
	"internal/poll.runtime_pollWait": "IO wait",
	"sync.(*Mutex).Lock":             "sync.Mutex.Lock",
	"sync.(*RWMutex).Lock":           "sync.RWMutex.Lock",
	"sync.(*RWMutex).RLock":          "sync.RWMutex.RLock",
	"sync.(*WaitGroup).Wait":         "sync.WaitGroup.Wait",
	"sync.(*Cond).Wait":              "sync.Cond.Wait",
}

func stateOf(stack profile.Stack) string {
	for i := range stack {
		f := &stack[i]
		if state := states[f.Name]; state != "" {
			return state
		}
		if f.Pkg == "syscall" && strings.Contains(f.Func, "yscall") {
			return "syscall"
		}
		if f.OutsideStandard() {
			break
		}
	}
	return ""
}

// Facts sums the dump up for a report.
func (d *Dump) Facts() *report.GoroutineFacts {
	facts := &report.GoroutineFacts{Goroutines: d.Total}
	for _, g := range d.Groups[:min(len(d.Groups), maxGroupsShown)] {
		at := g.Stack.Naming()
		shown := report.GoroutineGroup{Count: g.Count, State: g.State, WaitMinutes: g.WaitMinutes, Function: at.Name, File: at.File, Line: at.Line}
		if g.Creator.Name != "" {
			shown.Creator = g.Creator.Where()
		}
		for i := range g.Stack {
			shown.Stack = append(shown.Stack, g.Stack[i].Where())
		}
		facts.Groups = append(facts.Groups, shown)
	}
	if len(facts.Groups) > 0 {
		largest := facts.Groups[0]
		facts.LargestGroup, facts.LargestGroupState, facts.LargestGroupFunction = largest.Count, largest.State, largest.Function
	}
	return facts
}
