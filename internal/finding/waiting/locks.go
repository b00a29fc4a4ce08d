package waiting

import (
	"fmt"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/trace"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules/lockcontention"
)

const (
	minLockWaits = 5
	minLockWait  = 5 * time.Millisecond
	// minOccupied is the part of the busy time in which a lock must have a queue.
	// A busy machine lengthens a healthy lock's rare queues, but not their part of the time.
	minOccupied = 0.2
	// minWaiters is the mean length of the queue, where only a profile shows it.
	minWaiters = 0.5
	// minLockShare is of the CPU for spinning, and of the waiting where a profile has no duration.
	minLockShare = 0.1
)

// findLocks asks the evidence that knows most first, and names a function once.
func (s *search) findLocks() {
	if s.Trace != nil {
		s.findLocksInTrace()
	}
	s.findLocksInProfile(s.Block, func(stack profile.Stack) bool { return trace.OpOf(stack) == trace.Lock })
	s.findLocksInProfile(s.Mutex, func(stack profile.Stack) bool {
		return stack.Has("sync.(*Mutex).", "sync.(*RWMutex).") && !stack.Has("sync.(*Once)")
	})
	spinning, total := s.chargeUnder(s.CPU, profile.SampleCount, profile.CPUTime, "internal/sync.(*Mutex).lockSlow", "sync.(*Mutex).lockSlow")
	for _, t := range spinning.ranked() {
		share := float64(t.amount) / float64(total)
		if share >= minLockShare && t.count >= enoughSamples/2 && !s.hasLockFinding(t.at) {
			s.addLock(t, s.cpuCost(share), fmt.Sprintf("competing for a lock takes %s of CPU", report.Percent(share)))
		}
	}
}

func (s *search) findLocksInTrace() {
	var allWaits time.Duration
	for _, l := range s.Trace.Lines {
		if l.Op == trace.Lock {
			allWaits += l.Waited
		}
	}
	for _, l := range s.Trace.Lines {
		occupied := float64(l.Occupied) / float64(max(1, s.Trace.Active))
		if l.Op != trace.Lock || !l.IsOwn() {
			continue
		}
		if isSlight(int64(l.Waits), l.Waited) || occupied < minOccupied {
			continue
		}
		queue := fmt.Sprintf("the trace saw %s of %s on average, with %.1f goroutines in the queue",
			report.Plural(l.Waits, "wait"), seconds(l.Waited/time.Duration(l.Waits)), float64(l.Waited)/float64(l.Occupied))
		if facts := s.Trace.Facts; facts.Procs > 0 {
			queue += fmt.Sprintf(" and %.1f of %d cores busy", facts.CoresBusy, facts.Procs)
		}
		share := float64(l.Waited) / float64(allWaits+s.Trace.Running)
		s.addLock(&tally{at: l.Own, callee: l.Callee}, s.cost(share, unitGoroutineTime, l.Waited.Seconds()),
			fmt.Sprintf("goroutines queue for this lock %s of the time", report.Percent(min(1, occupied))), queue)
	}
}

// isSlight reports whether a lock was waited for too seldom, or too briefly, to judge.
func isSlight(waits int64, waited time.Duration) bool {
	return waits < minLockWaits || waited < minLockWait
}

func (s *search) findLocksInProfile(p *profile.Profile, isLock func(profile.Stack) bool) {
	// A profile with no duration cannot say that a lock matters, so it does not overrule a trace.
	if p == nil || p.Duration == 0 && s.Trace != nil {
		return
	}
	locks, total := s.charge(p, profile.Contentions, profile.Delay, isLock)
	for _, t := range locks.ranked() {
		waited, share := time.Duration(t.amount), float64(t.amount)/float64(total)
		matters := share >= minLockShare
		if p.Duration > 0 {
			matters = waited.Seconds() >= minWaiters*p.Duration.Seconds()
		}
		if !matters || isSlight(t.count, waited) || s.hasLockFinding(t.at) {
			continue
		}
		details := []string{fmt.Sprintf("the %s profile has %s of %s on average", p.Kind, report.Plural(t.count, "wait"), seconds(waited/time.Duration(t.count)))}
		if p.Kind == profile.Mutex && isLockCall(t.callee) {
			details = append(details, fmt.Sprintf("a mutex profile names the line that unlocks, which is line %d", t.at.Line))
			t.at.Line = s.lockLine(t.at)
		}
		s.addLock(t, s.cost(share, report.UnitWait, waited.Seconds()), fmt.Sprintf("goroutines waited %s for this lock", seconds(waited)), details...)
	}
}

func isLockCall(callee string) bool { return strings.HasPrefix(callee, "sync.(") }

// lockLine returns the line that took the lock that a frame releases, or else the frame's own.
func (s *search) lockLine(unlock profile.Frame) int {
	if _, path := s.Locate(&unlock); path != "" {
		if src, err := s.variant.ReadFile(path); err == nil {
			return lockcontention.LockLine(src, unlock.Line)
		}
	}
	return unlock.Line
}

func (s *search) hasLockFinding(at profile.Frame) bool {
	place := s.placeOf(at)
	return s.found(lockcontention.Rule, func(f report.Finding) bool {
		return f.File == place.File && (f.Func == place.Func || strings.HasPrefix(place.Func, f.Func+"."))
	})
}

func (s *search) addLock(t *tally, cost report.Cost, message string, details ...string) {
	if t.callee != "" && !isLockCall(t.callee) {
		details = append(details, "the lock is taken inside "+t.callee)
	}
	s.add(s.finding(lockcontention.Rule, t.at, cost, message, details...))
}
