package finding

import (
	"math"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
)

// A book is one workload's cost, with an account for each unit.
type book struct {
	*profile.Recording
	tables   []*table
	accounts []*account // by unitRank
}

// An account divides the cost in one unit among stacks.
type account struct {
	book    *book
	unit    string
	entries []entry
	total   float64 // of the entries' values
	samples float64
	amount  float64 // what total stands for, in unit

	// Sums, made when first asked for.
	byLine []*tally
	byFunc map[funcKey]*function
}

// An entry is a cost and the stack that answers for it.
type entry struct {
	table   *table
	stack   []int32
	value   float64
	samples float64
	owner   int32 // the depth of the frame that is charged; -1 if none is the user's
	phase   phase
}

// A measure says how a column of a profile is reported.
type measure struct {
	column       string
	perOp, total string // the unit, with operations and without
	scale        float64
}

var measures = []measure{
	{profile.CPUTime, report.UnitTime, report.UnitTotalCPU, 1e-9},
	{profile.Delay, report.UnitWait, report.UnitWait, 1e-9},
	{profile.AllocBytes, report.UnitBytes, report.UnitTotalBytes, 1},
	{profile.InuseBytes, report.UnitInuseBytes, report.UnitInuseBytes, 1},
	{profile.AllocObjects, report.UnitAllocs, report.UnitTotalAllocs, 1},
	{profile.InuseObjects, report.UnitInuseObjects, report.UnitInuseObjects, 1},
	{"goroutine", report.UnitGoroutines, report.UnitGoroutines, 1},
}

// unitRank orders units by how much they matter: time, then memory. Others rank with time.
func unitRank(unit string) int {
	i := slices.IndexFunc(measures, func(m measure) bool { return m.perOp == unit || m.total == unit })
	if unit == report.UnitWait || i < 0 {
		return 0
	}
	return i
}

func isTime(unit string) bool { return unit == report.UnitTime || unit == report.UnitTotalCPU }

func newBook(src *source, w *profile.Recording) *book {
	b := &book{Recording: w}
	for _, p := range w.Profiles {
		b.tables = append(b.tables, src.table(p, w))
	}
	for _, m := range measures {
		b.open(m)
	}
	for _, t := range b.tables {
		if last := t.Columns[len(t.Columns)-1].Name; t.Kind == profile.Other || last == "goroutineleak" {
			b.open(measure{last, last, last, 1})
		}
	}
	if cpu := b.account(report.UnitTime, report.UnitTotalCPU); cpu != nil {
		cpu.claimSweepersYields()
		cpu.chargeCollector(b.account(report.UnitBytes, report.UnitTotalBytes))
		cpu.chargeScheduler()
	}
	return b
}

// account returns the account in one of the units, or nil.
func (b *book) account(units ...string) *account {
	for _, a := range b.accounts {
		if slices.Contains(units, a.unit) {
			return a
		}
	}
	return nil
}

func (b *book) open(m measure) {
	a := &account{book: b, unit: m.total}
	if b.PerOp != nil {
		a.unit = m.perOp
	}
	if b.account(a.unit) != nil {
		return
	}
	for i, t := range b.tables {
		if column := t.Column(m.column); column >= 0 && !slices.ContainsFunc(b.tables[:i], t.repeats) {
			a.post(t, column)
		}
	}
	a.amount = a.total * m.scale
	if b.PerOp != nil && m.perOp != m.total {
		a.amount = b.PerOp[a.unit]
	}
	if a.total > 0 {
		b.accounts = append(b.accounts, a)
	}
}

// repeats reports whether two heap profiles are of one moment, as a program's heap and allocs files are.
// Writing the first allocates a little, which the second may show.
func (t *table) repeats(other *table) bool {
	if t.Kind != profile.Heap || other.Kind != profile.Heap {
		return false
	}
	ours, theirs := t.Column(profile.AllocBytes), other.Column(profile.AllocBytes)
	isClose := math.Abs(float64(t.Total(ours)-other.Total(theirs))) <= 0.05*float64(t.Total(ours))
	return (isClose || t.Started.Sub(other.Started).Abs() < time.Second) && t.Top(ours) == other.Top(theirs)
}

func (a *account) post(t *table, column int) {
	a.entries = slices.Grow(a.entries, len(t.Samples))
	for _, s := range t.Samples {
		if s.Values[column] <= 0 {
			continue
		}
		e := entry{table: t, stack: s.Stack, value: float64(s.Values[column]), samples: t.draws(s, column)}
		e.findOwner()
		a.entries = append(a.entries, e)
		a.total += e.value
		a.samples += e.samples
	}
}

// draws estimates how many times the profiler saw a stack. A heap profile's values are scaled up from that.
func (t *table) draws(s profile.Sample, column int) float64 {
	switch {
	case len(s.Values) < 2:
		return max(1, float64(s.Values[0])/float64(max(1, t.Period)))
	case t.Kind != profile.Heap:
		return float64(s.Values[0])
	}
	// The columns come in pairs: objects, then bytes.
	objects, bytes := s.Values[column&^1], s.Values[min(column|1, len(s.Values)-1)]
	return max(1, min(float64(objects), float64(bytes)/float64(max(1, t.Period))))
}

// findOwner charges the entry to the nearest frame of the user's code. A test's
// helper is treated as a library, and is charged only where nothing else can be.
func (e *entry) findOwner() {
	e.owner = -1
	below := inCode
	for depth, frame := range e.stack {
		at := &e.table.sites[frame]
		if at.role == own || at.role == harness && e.owner < 0 {
			e.owner, e.phase = int32(depth), below
		}
		if at.role == own {
			return
		}
		below = max(below, at.phase)
	}
	if e.owner < 0 {
		e.phase = below
	}
}

// site returns the line that is charged, or nil.
func (e *entry) site() *site {
	if e.owner < 0 {
		return nil
	}
	return &e.table.sites[e.stack[e.owner]]
}

// claimSweepersYields counts as collection the time that the background sweeper
// spends giving way on a busy machine. A yield's stack does not say who
// yielded, so they are left alone where there are too many for the sweeping.
func (a *account) claimSweepersYields() {
	const mostPerSweep = 3
	under := func(name string) func(*entry) bool {
		return func(e *entry) bool {
			return e.owner < 0 && slices.ContainsFunc(e.stack, func(frame int32) bool { return e.table.Frames[frame].Name == name })
		}
	}
	isYield := under("runtime.gosched_m")
	if sum(a.selected(isYield)) > mostPerSweep*sum(a.selected(under("runtime.bgsweep"))) {
		return
	}
	for i := range a.entries {
		if e := &a.entries[i]; isYield(e) {
			e.phase = inCollection
		}
	}
}

// chargeCollector hands the collector's background time to the stacks that
// allocate, by their bytes; with no heap profile, by their time in the allocator.
func (a *account) chargeCollector(allocated *account) {
	causes := a.selected(func(e *entry) bool { return e.phase == inAllocation })
	if allocated != nil {
		causes = allocated.entries
	}
	a.handOver(inCollection, causes, a.total)
}

// chargeScheduler hands the scheduler's time to the stacks that start, park and
// wake goroutines. It also runs for reasons that no stack shows, such as timers
// and collections, so a stack is charged at most twice its own time.
func (a *account) chargeScheduler() {
	causes := a.selected(func(e *entry) bool { return e.phase == inScheduler && e.owner >= 0 })
	a.handOver(inScheduler, causes, 2*sum(causes))
}

// handOver moves up to limit of the unowned cost of a phase to causes, in proportion to their values.
func (a *account) handOver(p phase, causes []entry, limit float64) {
	isBackground := func(e *entry) bool { return e.phase == p && e.owner < 0 }
	background, weight := sum(a.selected(isBackground)), sum(causes)
	if background == 0 || weight == 0 {
		return
	}
	moved := min(background, limit)
	for i := range a.entries {
		if e := &a.entries[i]; isBackground(e) {
			e.value *= 1 - moved/background
			e.samples *= 1 - moved/background
		}
	}
	for _, e := range causes {
		e.value *= moved / weight
		e.samples, e.phase = e.value/a.total*a.samples, p
		a.entries = append(a.entries, e)
	}
}

func (a *account) selected(keep func(*entry) bool) []entry {
	var kept []entry
	for i := range a.entries {
		if keep(&a.entries[i]) {
			kept = append(kept, a.entries[i])
		}
	}
	return kept
}

func sum(entries []entry) (total float64) {
	for i := range entries {
		total += entries[i].value
	}
	return total
}

// cost turns a sum of entries' values into its form in a report.
func (a *account) cost(value float64) report.Cost {
	share := min(1, value/a.total)
	return report.Cost{Share: &share, Unit: a.unit, Workload: a.book.Name, Amount: share * a.amount}
}
