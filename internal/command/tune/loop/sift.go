package loop

import "slices"

// siftKept returns the winners that pass together. If not all do, the safe ones are tried without
// the rest, since they need least. Any other check may be refused, if passes is told that it may wait.
func (l *loop) siftKept(passes func(trials []*Trial, mayWait bool) (bool, error)) ([]*Trial, error) {
	good, suspects := l.kept[:l.proven], l.kept[l.proven:]
	if ok, err := passes(l.kept, false); ok || err != nil {
		return l.kept, err
	}
	safe := l.safeOnes(good, suspects)
	parts := [][]*Trial{safe, without(suspects, safe...)}
	switch {
	case len(suspects) == 1:
		return good, nil
	case len(safe) == 0 || len(safe) == len(suspects):
		parts = [][]*Trial{suspects[:len(suspects)/2], suspects[len(suspects)/2:]}
	}
	mayWait := false
	for _, part := range parts {
		var err error
		good, err = sift(good, part, func(trials []*Trial) (bool, error) {
			defer func() { mayWait = true }()
			return passes(trials, mayWait)
		})
		if err != nil {
			return nil, err
		}
	}
	return l.inOrder(good), nil
}

// safeOnes returns the safe suspects that build on none of the others.
func (l *loop) safeOnes(good, suspects []*Trial) (safe []*Trial) {
	for _, t := range suspects {
		if _, err := l.change(slices.Concat(good, safe, []*Trial{t})); err == nil && t.isSafe() {
			safe = append(safe, t)
		}
	}
	return safe
}

// inOrder returns some winners in the order in which they won, since a later one may edit an earlier one's lines.
func (l *loop) inOrder(trials []*Trial) []*Trial {
	return without(l.kept, without(l.kept, trials...)...)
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
	half := len(suspects) / 2
	if good, err = sift(good, suspects[:half], passes); err != nil {
		return good, err
	}
	return sift(good, suspects[half:], passes)
}
