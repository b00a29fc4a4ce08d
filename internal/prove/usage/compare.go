package usage

import (
	"fmt"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/report"
)

// A Subject runs one workload on a side, 0 for the old and 1 for the new. It does so
// many operations; for 0, as many as fit in a short time, or all there are if it does not loop.
type Subject func(side, ops int) (Reading, error)

// An Excess is one way in which the new side costs much more.
type Excess struct {
	What string // "holds 64.0MiB at the end, where it held 120KiB"
	// Leak is set if it grows with every operation, past what any bound would explain.
	Leak bool
}

// A measure is one figure of a Reading, and how much more of it is much more.
type measure struct {
	of func(Reading) int64
	// The new side may have factor times the old side's figure, and slack on top.
	factor, slack int64
	unit          string
	// words takes the new figure and the old.
	words string
}

func (m measure) exceeded(old, new Reading) bool { return m.of(new) > m.factor*m.of(old)+m.slack }

func (m measure) describe(old, new Reading) string {
	return fmt.Sprintf(m.words, m.quantity(m.of(new)), m.quantity(m.of(old)))
}

func (m measure) quantity(n int64) string {
	if m.unit == report.UnitTime {
		return report.Quantity(time.Duration(n).Seconds(), m.unit)
	}
	return report.Quantity(float64(n), m.unit)
}

const mib = 1 << 20

// The slack leaves room for a table that is built once, and for a bounded pool of buffers or workers.
var (
	held       = measure{func(r Reading) int64 { return r.Held }, 2, 8 * mib, report.UnitBytes, "holds %s at the end, where it held %s"}
	goroutines = measure{func(r Reading) int64 { return r.Goroutines }, 2, 256, "", "leaves %s goroutines, where it left %s"}
	files      = measure{func(r Reading) int64 { return r.Files }, 2, 32, "", "leaves %s files open, where it left %s"}
	// memory lists the measures of which the first to be exceeded explains the rest.
	memory = []measure{
		held,
		{func(r Reading) int64 { return r.PeakStack }, 3, 32 * mib, report.UnitBytes, "has up to %s of stack, where it had %s"},
		{func(r Reading) int64 { return r.PeakHeap }, 3, 32 * mib, report.UnitBytes, "has up to %s of live heap, where it had %s"},
		{func(r Reading) int64 { return r.Allocated / int64(max(r.Ops, 1)) }, 16, 4 * mib, report.UnitBytes, "allocates %s for each operation, where it allocated %s"},
		{func(r Reading) int64 { return r.Resident }, 2, 48 * mib, report.UnitBytes, "has up to %s resident, where it had %s"},
		{func(r Reading) int64 { return r.Mapped }, 1, 512 * mib, report.UnitBytes, "reserves %s, where it reserved %s"},
	}
	openFiles = []measure{files, {func(r Reading) int64 { return r.PeakFiles }, 2, 32, "", "has up to %s files open, where it had %s"}}
	busy      = measure{func(r Reading) int64 { return int64(r.Busy) }, 4, int64(10 * time.Millisecond), report.UnitTime, "uses %s of CPU in the 100ms after its end, where it used %s"}
	startUp   = []measure{
		{func(r Reading) int64 { return int64(r.CPU) }, 2, int64(100 * time.Millisecond), report.UnitTime, "takes %s of CPU to start and do one operation, where it took %s"},
		{func(r Reading) int64 { return int64(r.Wall) }, 3, int64(500 * time.Millisecond), report.UnitTime, "takes %s to start and do one operation, where it took %s"},
	}
)

// A leak is a measure that may grow with the operations.
type leak struct {
	measure
	// An excess is looked into from suspect on. It is a leak if it still grows at certain.
	suspect, certain int64
	noun             string
}

// leaks has the heap last, since the others take heap too.
var leaks = []leak{{goroutines, 4, 1000, "goroutines"}, {files, 4, 256, "open files"}, {held, 128 << 10, 64 * mib, "of heap"}}

// longestRun bounds the runs that follow a growth.
const longestRun = 2 * time.Second

// Compare runs a subject on both sides.
func Compare(run Subject) ([]Excess, error) {
	old, err := run(0, 0)
	if err != nil {
		return nil, err
	}
	new, err := run(1, old.Ops)
	if err != nil {
		return nil, err
	}
	if old.Ops > 0 {
		for _, l := range leaks {
			if found, err := l.follow(run, old, new); found != nil || err != nil {
				return found, err
			}
		}
	}
	found := changedSettings(old, new)
	for _, group := range [][]measure{memory, {goroutines}, openFiles, {busy}} {
		excess, err := confirm(run, group, old, new)
		if err != nil {
			return nil, err
		}
		found = append(found, excess...)
	}
	if old.Ops == 0 {
		return found, nil // its start is timed with the rest
	}
	late, err := compareStarts(run)
	return append(found, late...), err
}

func changedSettings(old, new Reading) (found []Excess) {
	before := strings.Split(old.Settings, ",")
	for i, setting := range strings.Split(new.Settings, ",") {
		if setting != before[i] {
			found = append(found, Excess{What: "ends with " + setting + ", where it had " + before[i]})
		}
	}
	return found
}

// confirm returns the first measure of a group that is exceeded in three pairs of runs, since a peak or a time can be chance.
func confirm(run Subject, group []measure, old, new Reading) ([]Excess, error) {
	const pairs = 3
	ops := old.Ops
	for _, m := range group {
		for pair := 1; m.exceeded(old, new); pair++ {
			if pair == pairs {
				return []Excess{{What: m.describe(old, new)}}, nil
			}
			var err error
			if old, new, err = runBoth(run, ops); err != nil {
				return nil, err
			}
		}
	}
	return nil, nil
}

func runBoth(run Subject, ops int) (old, new Reading, err error) {
	if old, err = run(0, ops); err == nil {
		new, err = run(1, ops)
	}
	return old, new, err
}

// compareStarts finds work that moved to init, or to a first call that the warm-up hides.
func compareStarts(run Subject) ([]Excess, error) {
	old, new, err := runBoth(run, 1)
	if err != nil {
		return nil, err
	}
	return confirm(run, startUp, old, new)
}

// follow does ever more operations for as long as an excess grows with them. It returns nil if that stops.
func (l leak) follow(run Subject, old, new Reading) ([]Excess, error) {
	const step, fewestSteps = 4, 2
	excess := l.of(new) - l.of(old)
	if excess < l.suspect {
		return nil, nil
	}
	for steps := 1; ; steps++ {
		var err error
		oldBefore := l.of(old)
		// The old side may be far slower. It is asked once, to see whether it grows too.
		if steps == 1 {
			old, new, err = runBoth(run, step*new.Ops)
		} else {
			new, err = run(1, step*new.Ops)
		}
		if err != nil {
			return nil, err
		}
		before := excess
		excess = l.of(new) - l.of(old)
		// What grew before too is judged by its size alone.
		if grown := l.of(old) - oldBefore; grown > l.suspect && excess < step*grown {
			return nil, nil
		}
		// A slice or a map grows in leaps, so four times the operations need not give four times the size.
		if excess < 2*before {
			return nil, nil
		}
		enough := excess >= l.certain || new.Wall > longestRun/step
		// Another step from there could take all the memory.
		tooLarge := excess >= step*l.certain
		if enough && steps >= fewestSteps || tooLarge {
			what := fmt.Sprintf("keeps more with every operation: %s %s after %s, and %s after %s",
				l.quantity(before), l.noun, report.Count(new.Ops/step), l.quantity(excess), report.Count(new.Ops))
			return []Excess{{What: what, Leak: excess >= l.certain}}, nil
		}
	}
}
