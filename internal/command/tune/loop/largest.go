package loop

import (
	"context"
	"slices"

	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

// Tests favour tiny inputs, and what pays on those can cost on large ones. So doubt
// about a function's largest recorded input counts against a fix, where other doubt is only a warning.

// hasLargestInput reports whether a workload has the largest recorded input of a function.
func hasLargestInput(w workload.Workload) bool {
	return w.Info().Calls != nil && w.Info().Calls.Largest
}

// mayBeSlower reports whether a series has had no first look, or leans the wrong way.
func (l *loop) mayBeSlower(s *measure.Series) bool {
	if s.Failure != nil || s.Verdict(report.UnitTime) != report.Inconclusive {
		return false // it is settled, one way or the other
	}
	return s.Pairs() < firstLookPairs || gainIn(s, report.UnitTime).median < -l.Threshold
}

// measureLargest gives pairs to the largest inputs that are in doubt, even past the budget. The referee has a series for each workload.
func (l *loop) measureLargest(ctx context.Context, referee *measure.Referee, workloads []workload.Workload) error {
	return referee.Run(ctx, l.largestLimit(), func(s *measure.Series) bool {
		return hasLargestInput(workloads[slices.Index(referee.Series, s)]) && l.mayBeSlower(s)
	})
}

// dropForLargest settles and returns the kept trials that may slow a largest input.
func (l *loop) dropForLargest(ctx context.Context, referee *measure.Referee, workloads []workload.Workload, whole Change) ([]*Trial, error) {
	for i, s := range referee.Series {
		if !hasLargestInput(workloads[i]) || !l.mayBeSlower(s) {
			continue
		}
		dropped, err := l.blame(ctx, workloads[i], whole)
		for _, t := range dropped {
			t.settle(report.Undecided, "%s, but it may slow the largest recorded input: %s", t.Reason, Describe(s.Comparison(report.UnitTime)))
			t.Next = moreTime
		}
		return dropped, err
	}
	return nil, nil
}
