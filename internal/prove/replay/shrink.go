package replay

import (
	"iter"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/prove/replay/player"
)

const (
	// Shrinking ends after so much processor time, or so long on a crowded machine.
	shrinkTime, longestShrink = 2 * time.Second, 15 * time.Second
	// shrinkBatch is how many smaller stories are tried at once.
	shrinkBatch = 32
	// mostCuts is how many parts a text or a list is cut into, at most.
	mostCuts = 128
)

// shrink returns a trial that is as small as it can be made, and still differs.
func (s *search) shrink(t trial, eachFresh bool) (trial, error) {
	p := s.fresh(t.story)
	defer p.close()
	deadline, began := time.Now().Add(longestShrink), s.spent
	isLate := func() bool { return time.Now().After(deadline) || s.spent-began > shrinkTime }
	t.limit = max(leastLimit, 10*t.replies[oldSide].Steps)
	_, wasEnded := ending(t.replies[newSide])
	stillDiffers := func(small trial) bool {
		// A small limit may stop the new side where it is only slower.
		return slices.ContainsFunc(small.visibleDifferences(), func(key harness.Key) bool { return wasEnded || key.Kind != harness.Ended })
	}
	return s.reduce(p, t, stillDiffers, eachFresh, isLate)
}

// reduce makes a trial smaller for as long as keeps accepts the result, or until it is late.
func (s *search) reduce(p *pair, t trial, keeps func(trial) bool, eachFresh bool, isLate func() bool) (trial, error) {
	size := shrinkBatch
	if eachFresh {
		size = 1
	}
	// What failed before a success mostly fails after it too, so a pass goes on where it was.
	for skip, progress := 0, false; !isLate(); {
		trials := s.candidates(t, skip, size)
		if len(trials) == 0 && !progress {
			break
		}
		if len(trials) == 0 {
			skip, progress = 0, false
			continue
		}
		done, err := p.run(trials, bounds{time: batchTime})
		if err != nil {
			return t, err
		}
		if eachFresh {
			p.close()
		}
		if i := slices.IndexFunc(done, keeps); i >= 0 {
			t, skip, progress = done[i], skip+i, true
		} else {
			skip += len(done)
		}
	}
	return t, nil
}

// candidates returns so many of the trials that are smaller than t, after the first skip.
func (s *search) candidates(t trial, skip, size int) []trial {
	var trials []trial
	for smaller := range t.story.smaller() {
		if skip > 0 {
			skip--
			continue
		}
		// A step that is gone may have left an object unfinished. An empty story keeps its place in the count.
		if len(s.mutator.finished(smaller)) > len(smaller) {
			smaller = nil
		}
		trials = append(trials, trial{story: smaller, limit: t.limit, seed: t.seed})
		if len(trials) == size {
			break
		}
	}
	return trials
}

// cuts yields parts of something of length n, the largest first.
func cuts(n int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for width := n; width > 0 && width >= n/mostCuts; width /= 2 {
			for from := 0; from < n; from += width {
				if !yield(from, min(n, from+width)) {
					return
				}
			}
		}
		// In a short text, what belongs together may start anywhere.
		for width := 2; n <= 60 && width <= 12; width++ {
			for from := 0; from+width < n; from++ {
				if !yield(from, from+width) {
					return
				}
			}
		}
	}
}

// smaller yields the stories that lack some of s: steps, and then data.
func (s story) smaller() iter.Seq[story] {
	return func(yield func(story) bool) {
		for from, to := range cuts(len(s)) {
			shorter := s.without(from, to)
			if len(shorter) == 0 || len(shorter) == len(s) {
				continue
			}
			if !yield(shorter) {
				return
			}
		}
		for i := range s {
			for small := range s[i].smaller() {
				changed := slices.Clone(s)
				changed[i], changed[i].altered = small, true
				if changed.isFair() && !yield(changed) {
					return
				}
			}
		}
	}
}

func (s step) smaller() iter.Seq[step] {
	return func(yield func(step) bool) {
		for i := range s.Sets {
			small := s
			small.Sets = slices.Delete(slices.Clone(s.Sets), i, i+1)
			if !yield(small) {
				return
			}
		}
		for i, file := range s.Files {
			for from, to := range cuts(len(file.Text)) {
				small := s
				small.Files = slices.Clone(s.Files)
				small.Files[i].Text = file.Text[:from] + file.Text[to:]
				if file.Write && !yield(small) {
					return
				}
			}
		}
		for i, arg := range s.Args {
			for v := range smallerValues(arg) {
				small := s
				small.Args = slices.Clone(s.Args)
				small.Args[i] = v
				if !yield(small) {
					return
				}
			}
		}
	}
}

// smallerValues yields the values that have less than v.
func smallerValues(v player.Value) iter.Seq[player.Value] {
	return func(yield func(player.Value) bool) {
		if v.Source != nil {
			return
		}
		for small := range smallerLeaves(v) {
			small.Rebuild = true
			if !yield(small) {
				return
			}
		}
		for i := range min(len(v.Elems), mostCuts) {
			for elem := range smallerValues(v.Elems[i]) {
				small := v
				small.Elems, small.Rebuild = slices.Clone(v.Elems), true
				small.Elems[i] = elem
				if !yield(small) {
					return
				}
			}
		}
	}
}

// smallerLeaves lists the values that have less than v itself does, with each remaining element as it is.
func smallerLeaves(v player.Value) iter.Seq[player.Value] {
	return func(yield func(player.Value) bool) {
		small := v
		switch v.Form {
		case player.Text, player.Stream:
			for from, to := range cuts(len(v.Text)) {
				small.Text = v.Text[:from] + v.Text[to:]
				if isTemporary(v.Text) || !yield(small) {
					return
				}
			}
		case player.List, player.Map:
			for from, to := range cuts(len(v.Elems)) {
				small.Elems = slices.Concat(v.Elems[:from], v.Elems[to:])
				if v.IsArray || !yield(small) {
					return
				}
			}
		case player.Int, player.Uint, player.Bool:
			for _, by := range []int{64, 4, 1} {
				small.Number = int64(uint64(v.Number) >> by)
				if v.Form == player.Int && by < 64 {
					small.Number = v.Number / (1 << by)
				}
				if v.Number == 0 || !yield(small) {
					return
				}
			}
		}
	}
}
