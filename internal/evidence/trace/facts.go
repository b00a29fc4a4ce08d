package trace

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
)

const (
	maxRowsShown  = 200
	maxWaitsShown = 5
)

func (a *analysis) finish(format string) *Summary {
	for _, g := range a.goroutines {
		a.leave(g)
		a.retire(g)
	}
	a.Duration = a.now
	facts := &report.TraceFacts{
		Format: format, GCCycles: a.collector.cycles, GoroutinesByStart: map[string]int{},
		TopSyncWaitFunction: a.topSyncWait(), Seconds: a.now.Seconds(), Procs: a.procs,
		Timeline: a.timeline.facts(a.now), Sites: a.siteFacts(), Spans: a.spans.facts(),
	}
	var all time.Duration
	for _, s := range a.Sites {
		facts.GoroutinesByStart[s.Function] += s.Count
		all += s.Running
		if !s.Runtime {
			a.Running += s.Running
		}
	}
	facts.CoresBusy = ratio(all, a.now)
	facts.SerialShare = min(1, ratio(a.serial, a.Running))
	if facts.SerialShare > 0 {
		// By Amdahl's law, the serial time is all that would remain.
		facts.SpeedupLimit = max(1, ratio(a.Active, a.serial))
	}
	c := &a.collector
	facts.Collector = report.TraceCollector{
		Share:   min(1, ratio(c.marking+c.assists+c.sweeping+c.pauses, all)),
		Assists: c.assists.Seconds(), PauseTotal: c.pauses.Seconds(), PauseMax: c.longestPause.Seconds(),
	}
	summary := a.Summary
	summary.Facts, summary.Own = facts, a.ownFrames(facts.Sites)
	return &summary
}

// ownFrames finds the frames behind the names in sites.
func (a *analysis) ownFrames(sites []report.StartSite) map[string]profile.Frame {
	all := maps.Clone(a.stacks.roots)
	for _, p := range a.stacks.points {
		if p.IsOwn() {
			all[p.where()] = p.Own
		}
	}
	own := map[string]profile.Frame{}
	for _, s := range sites {
		names := []string{s.Function, s.Creator}
		for _, w := range s.Waits {
			names = append(names, w.At, w.WokenBy)
		}
		for _, name := range names {
			if f, ok := all[name]; ok && a.stacks.own(&f) {
				own[name] = f
			}
		}
	}
	return own
}

func ratio(part, whole time.Duration) float64 {
	if whole <= 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// topSyncWait leaves out waits that the standard library makes for itself, unless there are no others.
func (a *analysis) topSyncWait() string {
	outside, inside := map[string]time.Duration{}, map[string]time.Duration{}
	for _, s := range a.Sites {
		for p, w := range s.waits {
			switch {
			case s.Runtime || !w.sync:
			case p.Named.OutsideStandard():
				outside[p.Named.Name] += w.time
			default:
				inside[p.Named.Name] += w.time
			}
		}
	}
	return cmp.Or(largest(outside), largest(inside))
}

func largest[N int | time.Duration](amounts map[string]N) (name string) {
	var most N
	for candidate, amount := range amounts {
		if amount > most || amount == most && candidate < name {
			name, most = candidate, amount
		}
	}
	return name
}

func (a *analysis) siteFacts() []report.StartSite {
	var list []report.StartSite
	for _, s := range a.Sites {
		site := report.StartSite{
			Function: s.Function, Runtime: s.Runtime, Count: s.Count, Waits: s.waitFacts(),
			Running: s.Running.Seconds(), Runnable: s.Runnable.Seconds(), Blocked: s.Blocked.Seconds(), Syscall: s.Syscall.Seconds(),
		}
		if s.Creator != nil {
			site.Creator = s.Creator.where()
		}
		list = append(list, site)
	}
	slices.SortStableFunc(list, func(a, b report.StartSite) int { return cmp.Compare(b.Running, a.Running) })
	return list[:min(len(list), maxRowsShown)]
}

func (s *Site) waitFacts() []report.WaitLine {
	if s.Runtime {
		return nil
	}
	var list []report.WaitLine
	for p, w := range s.waits {
		if p.recording {
			continue
		}
		wakers := map[string]int{}
		for _, waking := range w.wakers {
			wakers[waking.by.where()] += waking.count
		}
		list = append(list, report.WaitLine{
			At: p.where(), Reason: cmp.Or(w.reason, "since before the trace"), Count: w.count, Seconds: w.time.Seconds(), WokenBy: largest(wakers),
		})
	}
	slices.SortFunc(list, func(a, b report.WaitLine) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.At, b.At))
	})
	return list[:min(len(list), maxWaitsShown)]
}

func (s *spans) facts() []report.Span {
	var list []report.Span
	for key, sum := range s.byName {
		list = append(list, report.Span{Kind: key.kind, Name: key.name, Count: sum.count, Seconds: sum.total.Seconds(), Longest: sum.longest.Seconds()})
	}
	slices.SortFunc(list, func(a, b report.Span) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return list[:min(len(list), maxRowsShown)]
}
