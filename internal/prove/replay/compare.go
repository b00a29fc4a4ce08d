package replay

import (
	"slices"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/prove/replay/player"
)

func find(r player.Reply, key harness.Key) *harness.Observation {
	for i := range r.Seen {
		if r.Seen[i].Key == key {
			return &r.Seen[i]
		}
	}
	return nil
}

// sum returns what was seen under a key, in a form that can be compared. It is 0 where nothing was.
func sum(r player.Reply, key harness.Key) uint64 {
	if seen := find(r, key); seen != nil {
		return seen.Sum | 1<<63
	}
	return 0
}

// isCompared reports whether the old side took a trial for a fair use of the code, and nothing but the code decided how the new side ended.
func (t *trial) isCompared() bool {
	old, next := t.replies[oldSide], t.replies[newSide]
	if _, ended := ending(old); ended || old.Unusable {
		return false
	}
	if status, _ := ending(next); next.Unusable || status == harness.ExitOther {
		return false
	}
	return !slices.ContainsFunc(old.Seen, func(o harness.Observation) bool {
		return o.Kind == harness.Panic && o.Number == harness.NilPointer
	})
}

// differences lists the observations in which the new side departs from the old.
func (t *trial) differences() []harness.Key {
	if !t.isCompared() {
		return nil
	}
	old, next := t.replies[oldSide], t.replies[newSide]
	if _, ended := ending(next); ended {
		return []harness.Key{{Kind: harness.Ended}}
	}
	if slices.EqualFunc(old.Seen, next.Seen, func(a, b harness.Observation) bool { return a.Key == b.Key && a.Sum == b.Sum }) {
		return nil
	}
	var keys []harness.Key
	for _, o := range old.Seen {
		n := find(next, o.Key)
		if !counts(o, n) {
			continue
		}
		keys = append(keys, o.Key)
		// All that follows may differ because of a panic.
		if o.Kind == harness.Panic {
			return keys
		}
	}
	for _, n := range next.Seen {
		if n.Kind == harness.Callback && find(old, n.Key) == nil {
			keys = append(keys, n.Key)
		}
	}
	return keys
}

// counts reports whether it is behaviour that o became n, which may be nil.
func counts(o harness.Observation, n *harness.Observation) bool {
	switch {
	case n == nil:
		// Otherwise an earlier difference accounts for it.
		return o.Kind == harness.Callback || o.Kind == harness.Drained
	case n.Sum == o.Sum:
		return false
	case o.Kind == harness.Failure:
		return false // the error is a result too
	case o.Kind == harness.Kept:
		// Memory that the old side overwrites too was never promised.
		return o.Number == 0 && n.Number != 0
	}
	return true
}

// isVisible reports whether a caller in another package could see a difference.
func (t *trial) isVisible(key harness.Key) bool {
	if !t.story.isFair() {
		return false
	}
	// These belong to no one step.
	if key.Call < 0 || key.Kind == harness.Ended {
		return t.story.isPublic()
	}
	return !isPrivate(t.story[key.Call].call)
}

// visibleDifferences is differences less those that only private code shows.
func (t *trial) visibleDifferences() []harness.Key {
	return slices.DeleteFunc(t.differences(), func(key harness.Key) bool { return !t.isVisible(key) })
}
