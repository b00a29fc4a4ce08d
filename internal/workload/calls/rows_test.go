package calls

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

func TestRowsOfOneCallee(t *testing.T) {
	// A call is its size and its nanoseconds; a negative size stands for one that fails.
	for name, c := range map[string]struct {
		calls [][2]int
		want  string
	}{
		"one call":                   {[][2]int{{8, 100}}, "=[8]"},
		"inputs of one size":         {[][2]int{{8, 100}, {8, 200}}, "=[8 8]"},
		"a range of sizes":           {[][2]int{{10, 100}, {20, 200}, {30, 300}, {-99, 50}}, "largest=[30] =[10 20 30 99]"},
		"one large input":            {[][2]int{{10, 100}, {20, 200}, {9000, 90000}}, "largest=[9000] =[10 20]"},
		"mostly large inputs":        {[][2]int{{10, 1000}, {8000, 80000}, {8500, 85000}, {9000, 90000}}, "largest=[9000] =[10]"},
		"a small input that is slow": {[][2]int{{8, 90000}, {10, 100}, {20, 200}}, "largest=[20] slowest=[8] =[10 20]"},
		"otherwise empty inputs":     {[][2]int{{0, 2}, {1, 3}, {70, 300}}, "largest=[70]"},
	} {
		var calls []*call
		for _, given := range c.calls {
			seen := &tap.Seen{Size: max(given[0], -given[0]), Outcome: tap.Outcome{Failed: given[0] < 0}}
			calls = append(calls, &call{Seen: seen, trial: &tap.Trial{PerCall: float64(given[1]) * 1e-9}})
		}
		var got []string
		for _, r := range rowsOfCallee(calls) {
			var sizes []int
			for _, c := range r.calls {
				sizes = append(sizes, c.Size)
			}
			got = append(got, fmt.Sprint(r.which, "=", sizes))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
