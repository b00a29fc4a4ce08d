package loop

import (
	"slices"
	"testing"
)

func TestSiftKeepsAllButTheBadEdits(t *testing.T) {
	has := slices.Contains[[]int]
	for name, test := range map[string]struct {
		bad      func([]int) bool
		want     []int
		mostRuns int
	}{
		"none":     {func([]int) bool { return false }, []int{0, 1, 2, 3, 4, 5, 6, 7, 8}, 1},
		"one":      {func(s []int) bool { return has(s, 6) }, []int{0, 1, 2, 3, 4, 5, 7, 8}, 7},
		"together": {func(s []int) bool { return has(s, 2) && has(s, 7) }, []int{0, 1, 2, 3, 4, 5, 6, 8}, 7},
		"all":      {func(s []int) bool { return len(s) > 1 }, []int{0}, 15},
	} {
		runs := 0
		got, _ := sift([]int{0}, []int{1, 2, 3, 4, 5, 6, 7, 8}, func(s []int) (bool, error) { runs++; return !test.bad(s), nil })
		if !slices.Equal(got, test.want) || runs > test.mostRuns {
			t.Errorf("%s: got %v in %d runs, want %v in at most %d", name, got, runs, test.want, test.mostRuns)
		}
	}
}
