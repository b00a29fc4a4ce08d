package workload

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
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

func TestEveryPackageAndGroupHasATurnBeforeAnyHasTwo(t *testing.T) {
	q := NewQueue([]Group{fakeGroup("p", "A", 4, 0), fakeGroup("p", "Empty", 0, 0), fakeGroup("p", "B", 1, 0), fakeGroup("q", "C", 2, 0)})
	if got, want := drain(t, q), "A3 C1 B0 A1 C0 A2 A0"; got != want {
		t.Errorf("the order is %s, want %s", got, want)
	}
	if got, want := strings.Join(Names(q.Listed()), " "), "A0 A1 A2 A3 B0 C0 C1"; got != want {
		t.Errorf("they are listed as %s, want %s", got, want)
	}
}

func TestASlowGroupDoesNotHideTheOthers(t *testing.T) {
	q := NewQueue([]Group{fakeGroup("p", "Slow", 1, time.Minute), fakeGroup("q", "B", 1, 0), fakeGroup("r", "C", 1, 0)})
	if got, want := drain(t, q), "B0 C0 Slow0"; got != want {
		t.Errorf("the order is %s, want %s", got, want)
	}
}

func TestOnlyWhatIsAskedForIsBuilt(t *testing.T) {
	q, built := NewQueue([]Group{fakeGroup("p", "A", 2, 0), fakeGroup("q", "B", 1, 0), fakeGroup("r", "C", 1, 0)}), builder{}
	q.Next(t.Context(), built)
	unlisted, _ := q.List(t.Context(), built, func(target binaries.Target) bool { return target.Pkg == "r" })
	if built["q"] || !slices.Equal(unlisted, []string{"B"}) {
		t.Errorf("it built %v, and left %v unlisted", built, unlisted)
	}
	if got, want := strings.Join(q.Waiting(), " "), "B C0 A0"; got != want {
		t.Errorf("%s wait, want %s", got, want)
	}
}

type fake struct {
	Workload
	info Info
}

func (f *fake) Info() Info { return f.info }

func fakeGroup(pkg, name string, size int, launch time.Duration) Group {
	var listing Listing
	for i := range size {
		listing.Workloads = append(listing.Workloads, &fake{info: Info{Name: fmt.Sprint(name, i), Launch: launch}})
	}
	list := func(context.Context, *binaries.Binary) (Listing, error) { return listing, nil }
	return Group{Target: binaries.Target{Pkg: pkg}, Name: name, List: list}
}

// A builder notes the packages that it is asked for.
type builder map[string]bool

func (b builder) Binary(_ context.Context, target binaries.Target) (*binaries.Binary, error) {
	b[target.Pkg] = true
	return nil, nil
}

func drain(t *testing.T, q *Queue) string {
	var order []string
	for !q.Empty() {
		if w, _ := q.Next(t.Context(), builder{}); w != nil {
			order = append(order, w.Info().Name)
		}
	}
	return strings.Join(order, " ")
}
