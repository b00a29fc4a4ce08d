package equiv

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/prove/seeds"
)

const (
	mostThresholds = 12
	largeBatch     = 24
	// The search among large cases ends after so many of them, or so much processor time.
	// Where the change has thresholds of its own, it gets thoroughness times as much.
	enoughLargeCases = 96
	enoughLargeTime  = time.Second
	thoroughness     = 5
)

// usualSizes are past common buffers, and past what 8 and 16 bits can count.
var usualSizes = []int{257, 257, 300, 1025, 1025, 4097, 4097, 65537}

// thresholds returns those of the changed declarations. The ones that only one side has come first, and are counted.
func thresholds(graphs [2]*codegraph.Graph, changed map[string]bool) (all []int, novel int) {
	sides := map[int]int{} // a bit for each side that has the number
	for side, g := range graphs {
		for key := range changed {
			d := g.Decls[key]
			if d == nil {
				continue
			}
			for _, node := range d.Nodes {
				for _, n := range seeds.Thresholds(node, d.Pkg.TypesInfo) {
					sides[n] |= 1 << side
				}
			}
		}
	}
	var common []int
	for _, n := range slices.Backward(slices.Sorted(maps.Keys(sides))) {
		if sides[n] == 0b11 {
			common = append(common, n)
		} else {
			all = append(all, n)
		}
	}
	novel = min(len(all), mostThresholds)
	all = append(all, common...)
	return all[:min(len(all), mostThresholds)], novel
}

// exploreLarge tries sizes, numbers and histories of calls on both sides of each threshold.
func (s *search) exploreLarge() (*finding, error) {
	for start := time.Now(); time.Since(start) < longestSearch && !s.enoughLarge(); {
		live := slices.DeleteFunc(s.live(), func(t *target) bool { return t.small || len(t.corpus) == 0 })
		if len(live) == 0 {
			break
		}
		// Each is thought to have had some time already, so that those with the greatest share go first.
		lacking := s.lacking()
		served := func(t *target) time.Duration { return (t.spentLarge + batchTime) / s.share(t, lacking) }
		t := slices.MinFunc(live, func(a, b *target) int { return cmp.Compare(served(a), served(b)) })
		before := s.spent
		found, err := s.largeRound(t)
		t.spentLarge += s.spent - before
		s.spentLarge += s.spent - before
		// The ordinary search keeps its own time, in case it has to go on.
		s.spent = before
		if found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

func (s *search) enoughLarge() bool {
	factor := 1
	if s.novelThresholds > 0 || len(s.thresholds) > 0 && len(s.lacking()) > 0 {
		factor = thoroughness
	}
	return s.largeCases >= factor*enoughLargeCases || s.spentLarge >= time.Duration(factor)*enoughLargeTime
}

func (s *search) largeRound(t *target) (*finding, error) {
	var cases []harness.Case
	var grown []growth
	for tries := 0; len(cases) < largeBatch && tries < 4*largeBatch; tries++ {
		if len(t.large) > 0 && s.rng.IntN(3) == 0 {
			cases, grown = append(cases, s.generator.Mutate(t.Target, t.large[s.rng.IntN(len(t.large))])), append(grown, growth{})
			continue
		}
		size := s.largeSize()
		c, what := s.generator.Enlarge(t.Target, s.toEnlarge(t), size)
		if limit, known := t.tooLarge[what]; what != "" && (!known || size < limit) {
			cases, grown = append(cases, c), append(grown, growth{what, size})
		}
	}
	if len(cases) == 0 {
		t.small = true
		return nil, nil
	}
	old, next, err := s.both(t, harness.Batch{Cases: cases, Time: batchTime})
	if err != nil {
		return nil, err
	}
	s.largeCases += len(old.outcomes)
	if !old.clean {
		last := len(old.outcomes) - 1
		if status, _ := ending(old.outcomes[last]); status >= harness.ExitSteps {
			t.tooLarge[grown[last].what] = grown[last].size / 2
			s.spent += s.old.patience // it may have waited, which takes no processor time
		}
	}
	return s.judge(t, cases, old, next)
}

// A growth is what was made large in a case, and how large.
type growth struct {
	what string
	size int
}

// largeSize draws a size at a threshold, or past it.
func (s *search) largeSize() int {
	choices := s.thresholds
	if s.novelThresholds > 0 && s.rng.IntN(3) > 0 {
		choices = s.thresholds[:s.novelThresholds]
	}
	if len(choices) == 0 || s.rng.IntN(5) == 0 {
		return usualSizes[s.rng.IntN(len(usualSizes))]
	}
	n := choices[s.rng.IntN(len(choices))]
	sizes := []int{n - 1, n, n + 1, n + 1, n + 1 + s.rng.IntN(n), 2*n + 1}
	return sizes[s.rng.IntN(len(sizes))]
}

// toEnlarge returns a case that reached the change, or a new one.
func (s *search) toEnlarge(t *target) harness.Case {
	if len(t.nearChange) == 0 || s.rng.IntN(2) == 0 {
		return s.generator.Case(t.Target)
	}
	return s.choose(t.nearChange)
}
