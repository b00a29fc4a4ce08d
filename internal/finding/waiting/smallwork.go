package waiting

import (
	"fmt"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/trace"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules/channelhandoff"
	"github.com/pitstop/pitstop/internal/rules/tinygoroutines"
)

// Starting a goroutine, or parking and waking one, costs about a microsecond.
// The tests below compare counts with work done, since neither changes with the
// number of cores or with the machine's load, as waiting times do.
const (
	minSwitches = 500
	// minSwitchRate, per second, keeps out a program that is nearly idle.
	minSwitchRate = 1000
	tinyWork      = 20 * time.Microsecond
	// A line counts if the whole program works no longer than this for each of its switches.
	workPerGoroutine = 40 * time.Microsecond
	workPerHandoff   = 15 * time.Microsecond

	samplePeriod  = 10 * time.Millisecond
	enoughSamples = 20

	unitGoroutineTime = "goroutine-sec"
)

// work is the CPU time that the traced program used.
func work(t *trace.Summary) time.Duration {
	if t.Samples < enoughSamples {
		return t.Running
	}
	// Running time includes the time that other processes had the core. Samples do not.
	return min(t.Running, time.Duration(t.Samples)*samplePeriod)
}

// findSmallWork finds work that is cut into pieces too small to be worth scheduling.
func (s *search) findSmallWork() {
	if s.Trace == nil {
		s.findHandoffsInProfile()
		return
	}
	s.findHandoffs(s.findTinyGoroutines())
}

func (s *search) frequent(switches int, workForEach time.Duration) bool {
	if switches < minSwitches || float64(switches) < minSwitchRate*s.Trace.Duration.Seconds() {
		return false
	}
	return work(s.Trace) <= time.Duration(switches)*workForEach
}

// findTinyGoroutines returns the sites that it reported.
func (s *search) findTinyGoroutines() (tiny []*trace.Site) {
	for _, site := range s.Trace.Sites {
		median := site.Bulk.Median()
		if !isFixable(site.Creator) || median > tinyWork || !s.frequent(site.Bulk.Count, workPerGoroutine) {
			continue
		}
		tiny = append(tiny, site)
		s.add(s.finding(tinygoroutines.Rule, site.Creator.Own, s.switchCost(site.Count, site.Running),
			fmt.Sprintf("a goroutine is started for each %s of work", seconds(median)),
			fmt.Sprintf("the trace saw %s start here in %s; half of them ran for %s or less, tracing included",
				report.Plural(site.Count, "goroutine"), seconds(s.Trace.Duration), seconds(median))))
	}
	return tiny
}

// switchCost gives a line its part of the scheduler's CPU time. With no CPU
// profile, the cost is that of the goroutines concerned.
func (s *search) switchCost(switches int, concerned time.Duration) report.Cost {
	if s.cpuSamples() < enoughSamples {
		return s.cost(float64(concerned)/float64(max(1, s.Trace.Running)), unitGoroutineTime, 0)
	}
	all := 0
	for _, site := range s.Trace.Sites {
		all += site.Count
	}
	for _, l := range s.Trace.Lines {
		if l.Named.OutsideStandard() {
			all += l.Waits
		}
	}
	return s.cpuCost(finding.OverheadsOf(s.CPU).Scheduling * float64(switches) / float64(max(all, switches)))
}

// findHandoffs passes over the channels of tiny goroutines, which are part of that cause.
func (s *search) findHandoffs(tiny []*trace.Site) {
	senders, partners := tallies{}, map[line]tallies{}
	sites := map[line][]*trace.Site{} // of the goroutines at either end
	for _, h := range s.Trace.Handoffs {
		if slices.Contains(tiny, h.Between[0]) || slices.Contains(tiny, h.Between[1]) {
			continue
		}
		sender, receiver := ends(h)
		if !isFixable(sender) {
			sender, receiver = receiver, sender
		}
		if !isFixable(sender) {
			continue
		}
		senders.add(sender.Own, "", 0, int64(h.Count))
		key := lineOf(sender.Own)
		sites[key] = append(sites[key], h.Between[:]...)
		if partners[key] == nil {
			partners[key] = tallies{}
		}
		partners[key].add(receiver.Named, "", 0, int64(h.Count))
	}
	for _, t := range senders.ranked() {
		n := int(t.amount)
		if !s.frequent(n, workPerHandoff) {
			break
		}
		each := work(s.Trace) / time.Duration(n)
		s.add(s.finding(channelhandoff.Rule, t.at, s.switchCost(n, s.runningOf(sites[lineOf(t.at)])),
			fmt.Sprintf("a channel parks and wakes a goroutine for each %s of work", seconds(each)),
			fmt.Sprintf("the trace saw %s in %s between this line and %s", report.Plural(n, "hand-off"),
				seconds(s.Trace.Duration), s.where(partners[lineOf(t.at)].ranked()[0].at))))
	}
}

// runningOf sums the running time of some sites' goroutines. It counts a site once, and nil not at all.
func (s *search) runningOf(sites []*trace.Site) (running time.Duration) {
	for _, site := range s.Trace.Sites {
		if slices.Contains(sites, site) {
			running += site.Running
		}
	}
	return running
}

// ends tells the sending end of a hand-off from the other.
func ends(h *trace.Handoff) (sender, receiver *trace.Point) {
	a, b := h.Waiter, h.Waker
	if b.Op == trace.Send || a.Op == trace.Receive {
		return b, a
	}
	if a.Op == b.Op && compareFrames(a.Named, b.Named) > 0 {
		return b, a // of two selects, always the same one
	}
	return a, b
}

// findHandoffsInProfile knows a hand-off by its many, very short waits. An idle worker has few, long ones.
// Both ends of one channel may wait, so the other kinds of statement count only where no send does.
func (s *search) findHandoffsInProfile() {
	if !s.findShortWaits(trace.Send, "a channel send") && !s.findShortWaits(trace.Select, "a select") {
		s.findShortWaits(trace.Receive, "a channel receive")
	}
}

func (s *search) findShortWaits(op trace.Op, statement string) (found bool) {
	const minWaits = 10_000
	waits, total := s.charge(s.Block, profile.Contentions, profile.Delay, func(stack profile.Stack) bool { return trace.OpOf(stack) == op })
	for _, t := range waits.ranked() {
		if t.count < minWaits || inTest(t.at) || time.Duration(t.amount/t.count) > tinyWork {
			continue
		}
		s.add(s.finding(channelhandoff.Rule, t.at, s.cost(float64(t.amount)/float64(total), report.UnitWait, time.Duration(t.amount).Seconds()),
			fmt.Sprintf("%s blocked %s times, for only %s each", statement, report.Count(t.count), seconds(time.Duration(t.amount/t.count)))))
		found = true
	}
	return found
}
