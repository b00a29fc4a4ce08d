package tune

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/prove"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// proveKept puts the winners that have not passed the gates through them, with those that have.
func (s *session) proveKept(ctx context.Context) error {
	if s.proven == len(s.kept) {
		return nil
	}
	passed, err := sift(s.kept[:s.proven], s.kept[s.proven:], func(trials []*trial) (bool, error) {
		gates, err := s.gate(ctx, trials)
		if err != nil {
			return false, err
		}
		if !allPassed(gates) {
			trials[len(trials)-1].Gates = gates // it stands if this trial turns out to be the cause
			return false, nil
		}
		for _, t := range trials {
			t.Gates = gates
		}
		return true, nil
	})
	if err != nil {
		return err
	}
	for _, t := range without(s.kept, passed...) {
		t.fail(t.Gates)
		s.Progress.Note("trial %s: %s", t.ID, problem.Excerpt(t.Reason, 1))
	}
	s.kept, s.proven = passed, len(passed)
	return nil
}

// sift returns good with as many of the suspects as pass along with it. A group
// that fails is halved, so one bad edit does not cost the rest. Each suspect
// that is left out was the last of a list that failed.
func sift[T any](good, suspects []T, passes func([]T) (bool, error)) ([]T, error) {
	all := slices.Concat(good, suspects)
	ok, err := passes(all)
	switch {
	case ok:
		return all, nil
	case err != nil || len(suspects) == 1:
		return good, err
	}
	if good, err = sift(good, suspects[:len(suspects)/2], passes); err != nil {
		return good, err
	}
	return sift(good, suspects[len(suspects)/2:], passes)
}

// gate runs all the gates on the trials' edits together.
func (s *session) gate(ctx context.Context, trials []*trial) ([]report.Gate, error) {
	side, err := s.sideWith(trials)
	if errors.Is(err, patch.ErrDepends) {
		return []report.Gate{{Gate: prove.Build, Status: report.Failed, Detail: "it builds on a fix that was dropped"}}, nil
	} else if err != nil {
		return nil, err
	}
	s.Progress.Step("checking the behaviour of %s", named(trials))
	for _, t := range trials {
		s.prover.Excuse(t.stock...)
	}
	started := time.Now()
	gates, err := s.prover.Run(ctx, side.Variant, editedFiles(trials))
	s.gated, s.gateTime = time.Now(), time.Since(started)
	if err != nil {
		return nil, err
	}
	return gates, s.watch.check()
}

func allPassed(gates []report.Gate) bool {
	return !slices.ContainsFunc(gates, func(g report.Gate) bool { return g.Status == report.Failed })
}

// withhold puts a winner that needs -risky through the gates, on top of the fixes that it was measured with.
func (r *round) withhold(ctx context.Context, t *trial) error {
	t.Outcome = report.Undecided
	trials := []*trial{t}
	if _, err := r.compose(trials); err != nil {
		trials = append(slices.Clone(r.applied), t)
	}
	gates, err := r.gate(ctx, trials)
	switch {
	case err != nil:
		t.Reason += ", but the run ended before the gates"
	case allPassed(gates):
		t.Outcome, t.Gates = report.Withheld, gates
	default:
		t.fail(gates)
	}
	return err
}
