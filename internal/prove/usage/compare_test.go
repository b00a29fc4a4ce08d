package usage

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestCompare(t *testing.T) {
	runs := 0
	for _, tc := range []struct {
		name string
		edit func(r *Reading) // of the new side
		want string
	}{
		{"the same", func(*Reading) {}, "[]"},
		{"a table", func(r *Reading) { r.Held += 4 * mib; r.CPU += 30 * time.Millisecond }, "[]"},
		{"a cache that fills up", func(r *Reading) { r.Held += min(200*int64(r.Ops), 2*mib) }, "[]"},
		{"a pool of workers", func(r *Reading) { r.Goroutines += 16 }, "[]"},
		{"one slow start", func(r *Reading) {
			if runs++; runs == 2 {
				r.Wall += time.Minute
			}
		}, "[]"},
		{"ballast", func(r *Reading) { r.Held += 100 * mib; r.PeakHeap += 100 * mib }, "[{holds 100MiB at the end, where it held 100KiB false}]"},
		{"a leak of memory", func(r *Reading) { r.Held += 2000 * int64(r.Ops) }, "122MiB after 64,000 true}]"},
		{"a slow leak of memory", func(r *Reading) { r.Held += 200 * int64(r.Ops) }, "after 64,000 false}]"},
		{"a leak of goroutines", func(r *Reading) { r.Goroutines += int64(r.Ops) }, "1,000 goroutines after 1,000, and 4,000 after 4,000 true}]"},
		{"work in init", func(r *Reading) { r.CPU += time.Second }, "of CPU to start"},
		{"work after the end", func(r *Reading) { r.Busy = 90 * time.Millisecond }, "after its end"},
		{"a setting", func(r *Reading) { r.Settings = "GOGC=800,GOMAXPROCS=2" }, "[{ends with GOGC=800, where it had GOGC=100 false}]"},
	} {
		found, err := Compare(func(side, ops int) (Reading, error) {
			r := Reading{Ops: cmp.Or(ops, 1000), Held: 100 << 10, Goroutines: 1, Settings: "GOGC=100,GOMAXPROCS=2"}
			r.Wall = time.Duration(r.Ops) * 10 * time.Microsecond
			r.CPU = r.Wall
			if side == 1 {
				tc.edit(&r)
			}
			return r, nil
		})
		if got := fmt.Sprint(found); err != nil || !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %s and %v, want %s", tc.name, got, err, tc.want)
		}
	}
}
