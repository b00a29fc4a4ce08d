package loop

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/benchfile"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

// This file has every decision about who gets how much time.

const (
	// firstLookPairs show which way a row leans, and minPairs are enough to believe that.
	firstLookPairs = 4
	minPairs       = 10
	// shortWait is what a row gets that is unlikely to matter.
	shortWait = 3 * time.Second
	// longestDoubt is the most spare time that one trial gets.
	longestDoubt = 45 * time.Second
	// usualGateTime stands in for the time of the gates until they have run.
	usualGateTime = 15 * time.Second
	// leastConfirmation is what the confirmation gets even if the gates have used up the budget.
	leastConfirmation = 10 * time.Second
)

// timeForTrials is what is left, less what is set aside for the last gates and the confirmation.
func (l *loop) timeForTrials() time.Duration {
	total := l.Budget.Total
	if len(l.kept) == 0 {
		return l.Budget.Left() - max(total/8, l.reserved)
	}
	needed := l.gateTime*5/4 + l.slowestTrial()
	return l.Budget.Left() - min(max(needed, total/4, l.reserved), total/2)
}

// areGatesDue reports whether the winners so far are gated before the next round. Gates
// are dear, so rounds share them where they would take most of the time, or of what is left.
func (l *loop) areGatesDue() bool {
	const share = 4
	return l.Budget.Now().Sub(l.gated) > share*l.gateTime && l.timeForTrials() > share*l.gateTime
}

// hasTimeToSift reports whether the gates may run once more to find which fix they turned down.
func (l *loop) hasTimeToSift() bool { return l.Budget.Left()+l.Budget.Total/2 > l.gateTime }

// slowestTrial is about how long the confirmation takes. Some fix must have won.
func (l *loop) slowestTrial() time.Duration {
	return slices.MaxFunc(l.kept, func(a, b *Trial) int { return cmp.Compare(a.took, b.took) }).took
}

// confirmationLimit is what is left. Gates that have used that up must not cost a gain its confirmation.
func (l *loop) confirmationLimit() time.Duration {
	return max(l.Budget.LeftToFinish(), leastConfirmation, min(2*l.slowestTrial(), l.Budget.Total/3))
}

// trialLimit is the most that one trial may take: half of what is left, since confirming it takes as long again.
func (l *loop) trialLimit() time.Duration {
	enoughForALargeGain := min(2*shortWait, l.Budget.LeftToFinish())
	return max(l.Budget.Left()/2, enoughForALargeGain)
}

// harmLimit is the most that a winner's other workloads may take.
func (l *loop) harmLimit() time.Duration {
	return min(max(l.Budget.Total/10, 2*shortWait), l.trialLimit())
}

// largestLimit is the most that the largest recorded inputs get, however little is left.
func (l *loop) largestLimit() time.Duration { return max(l.Budget.Total/8, 2*leastConfirmation) }

// patience is how long a trial that leans to a gain of soloGain may stay in doubt.
func (l *loop) patience(w workload.Workload) time.Duration {
	usual := max(15*time.Second, l.Budget.Total/20)
	hasWin := slices.ContainsFunc(l.kept, func(t *Trial) bool { return slices.Contains(t.reached, w) })
	// A workload's first win is worth waiting for, if no other is still to be looked at.
	if !hasWin && !l.moreUnseen {
		return 3 * usual
	}
	return usual
}

// spareTime is how long the next trial may stay in doubt because nothing else wants the time.
func (r *round) spareTime() time.Duration {
	if r.moreUnseen {
		return 0
	}
	shares := 2 // this trial, and a group or another round
	for _, t := range r.candidates {
		if t.ID == "" && r.earnsOwnTrial(t) {
			shares++
		}
	}
	return min(r.timeForTrials()/time.Duration(shares), longestDoubt)
}

// callLimit is how long one call of the Outside may take. One that hangs must leave time for the next.
func (l *loop) callLimit() time.Duration { return max(l.timeForTrials()/3, shortWait) }

// wantsPairs reports whether a trial gets another pair of samples.
func (l *loop) wantsPairs(s *measure.Series, patience, spare time.Duration) bool {
	gain := gainIn(s, l.Goal)
	switch {
	case s.Verdict(l.Goal) != report.Inconclusive:
		return false
	case s.Pairs() < minPairs:
		return true // it is too early to say which way it leans
	case s.Spent < spare && gain.most >= l.Threshold:
		return true // it can still end with an answer
	case !s.Interval(l.Goal).Bounded:
		// It cannot have a verdict yet. A plain loss gets one too, so that a group with it is split.
		return gain.median > 0 || gain.median < -groupGain
	case gain.median <= 0:
		return false // it leans the wrong way
	case gain.median < l.Threshold:
		return s.Spent < shortWait // even if it is real, it would not count
	case s.Pairs() < 2*minPairs:
		return true
	}
	// One that leans far gets up to twice as long: its gain is both likelier and worth more.
	return s.Spent.Seconds() < patience.Seconds()*min(gain.median/soloGain, 2)
}

// wantsConfirming reports whether a kept fix's own workload gets another fresh pair.
func (l *loop) wantsConfirming(s *measure.Series) bool {
	mostPairs := 0
	for _, t := range l.kept {
		mostPairs = max(mostPairs, t.Comparisons[0].NOld)
	}
	switch {
	case s.Verdict(l.Goal) != report.Inconclusive:
		return false
	case s.Pairs() < 3*minPairs:
		return true
	case gainIn(s, l.Goal).median <= 0:
		return false // fresh samples lean against the trial
	case s.Pairs() < 2*mostPairs:
		return true // a trial may have been lucky to need so few
	}
	return s.Spent < 40*time.Second && l.Budget.Left() > 0
}

// isShortOfTime reports whether what is left should go to groups: trials one by
// one would use it up, and a group's larger gain is decided sooner.
func (r *round) isShortOfTime(rest []*Trial) bool {
	if r.timeForTrials() <= 0 {
		return true
	}
	workloads, alone := map[workload.Workload]bool{}, 0
	for _, t := range slices.Concat(rest, r.inDoubt()) {
		if t.expectedGain() >= soloGain && r.isUsable(t) {
			workloads[t.Workload] = true
			alone++
		}
	}
	groupsSaveTrials := alone > len(workloads)
	const spare = 2 // trials
	return groupsSaveTrials && r.timeForTrials() < time.Duration(len(workloads)+spare)*r.trialTime
}

// A gain is the share of a cost that the new side saves; negative if it costs more.
type gain struct {
	median float64
	most   float64 // that the interval allows
}

func gainIn(s *measure.Series, unit string) gain {
	in := s.Interval(unit)
	if benchfile.HigherIsBetter(unit) {
		return gain{-math.Expm1(-in.Median), -math.Expm1(-in.High)}
	}
	return gain{-math.Expm1(in.Median), -math.Expm1(in.Low)}
}
