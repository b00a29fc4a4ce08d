package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/workload"
)

func TestScatteredKeepsEveryElementOnce(t *testing.T) {
	var list []int
	for n := range 70 {
		if got := scattered(list); !slices.Equal(slices.Sorted(slices.Values(got)), list) {
			t.Fatalf("%d elements came out as %v", n, got)
		}
		list = append(list, n)
	}
	if got, want := scattered(list[:8]), []int{0, 4, 2, 6, 1, 5, 3, 7}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryFunctionHasATurnBeforeAnyHasTwo(t *testing.T) {
	q := queue{{name: "A"}, {name: "B"}, {name: "C"}}
	leaves := map[string]int{"A": 4, "B": 0, "C": 2}
	var order []string
	for len(q) > 0 {
		if f := q[0]; !f.listed {
			var found []workload.Benchmark
			for i := range leaves[f.name] {
				found = append(found, workload.Benchmark{Name: fmt.Sprint(f.name, i)})
			}
			f.fill(found)
		}
		if next, ok := q.pop(); ok {
			order = append(order, next.Name)
		}
		if got := strings.Join(q.names(), " "); len(order) == 1 && len(q) == 3 && got != "B C A1 A2 A0" {
			t.Errorf("after the first, %s wait", got)
		}
	}
	if got, want := strings.Join(order, " "), "A3 C1 A1 C0 A2 A0"; got != want {
		t.Errorf("the order is %s, want %s", got, want)
	}
}
