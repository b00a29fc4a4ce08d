package finding

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/order"
)

// A workload is the cost in one recording, with a breakdown for each unit.
type workload struct {
	*profile.Recording
	tables     []*table
	breakdowns []*breakdown // by unitRank
}

// A breakdown divides the cost in one unit among stacks.
type breakdown struct {
	workload *workload
	unit     string
	stacks   []stackCost
	total    float64 // of the stacks' values, without regard to sign
	samples  float64
	amount   float64 // what total stands for, in unit

	// Sums, made when first asked for.
	byLine []*tally
	byFunc map[funcKey]*function
}

// A stackCost is a cost and the stack that answers for it.
type stackCost struct {
	table   *table
	stack   []int32
	value   float64
	samples float64
	owner   int32 // the depth of the frame that is charged; -1 if none is the user's
	phase   phase
	// handedOver marks time of the runtime's own goroutines, which is charged to the stack that caused it.
	handedOver bool
}

// A columnUnit says in which unit a column of a profile is reported.
type columnUnit struct {
	column       string
	perOp, total string  // the unit, with operations and without
	scale        float64 // from the column's values to the unit; 0 where only shares are known
}

// columnUnits are in the order of how much they matter.
var columnUnits = []columnUnit{
	{profile.CPUTime, report.UnitTime, report.UnitTotalCPU, 1e-9},
	{profile.Delay, report.UnitWait, report.UnitWait, 1e-9},
	{profile.AllocBytes, report.UnitBytes, report.UnitTotalBytes, 1},
	{profile.InuseBytes, report.UnitInuseBytes, report.UnitInuseBytes, 1},
	{profile.AllocObjects, report.UnitAllocs, report.UnitTotalAllocs, 1},
	{profile.InuseObjects, report.UnitInuseObjects, report.UnitInuseObjects, 1},
	{profile.Goroutines, report.UnitGoroutines, report.UnitGoroutines, 1},
}

// unitRank orders units by how much they matter: time, then memory. Others rank with time.
func unitRank(unit string) int {
	unit = strings.TrimPrefix(unit, report.ChangeIn)
	i := slices.IndexFunc(columnUnits, func(m columnUnit) bool { return m.perOp == unit || m.total == unit })
	if unit == report.UnitWait || i < 0 {
		return 0
	}
	return i
}

// units lists the columns to report: those that Go writes, or else the one that pprof would show.
func (t *table) units() []columnUnit {
	known := slices.DeleteFunc(slices.Clone(columnUnits), func(m columnUnit) bool { return t.Column(m.column) < 0 })
	if len(known) > 0 {
		return known
	}
	column := t.Columns[t.Main()]
	unit, scale := column.Name, 1.0
	switch {
	case t.Kind == profile.CPU: // samples, of a length that the file does not give
		unit, scale = report.UnitTotalCPU, 0
	case t.Kind == profile.Wall && column.Unit == profile.UnitNanoseconds:
		unit, scale = report.UnitWall, 1e-9
	case column.Unit == profile.UnitNanoseconds:
		unit, scale = unit+"-sec", 1e-9
	case column.Unit == profile.UnitBytes:
		unit += "-B"
	}
	return []columnUnit{{column.Name, unit, unit, scale}}
}

func isTime(unit string) bool { return unit == report.UnitTime || unit == report.UnitTotalCPU }

func newWorkload(src *source, w *profile.Recording) *workload {
	b := &workload{Recording: w}
	for _, p := range w.Profiles {
		b.tables = append(b.tables, src.table(p, w))
	}
	for i, t := range b.tables {
		for _, m := range t.units() {
			isRepeat := func(earlier *table) bool { return t.repeats(earlier, m.column) }
			if !slices.ContainsFunc(b.tables[:i], isRepeat) {
				b.addColumn(t, m)
			}
		}
	}
	b.breakdowns = slices.DeleteFunc(b.breakdowns, func(a *breakdown) bool { return a.total == 0 })
	slices.SortStableFunc(b.breakdowns, func(x, y *breakdown) int {
		return cmp.Or(order.FalseFirst(!isTime(x.unit), !isTime(y.unit)), unitRank(x.unit)-unitRank(y.unit))
	})
	if cpu := b.breakdown(report.UnitTime, report.UnitTotalCPU); cpu != nil {
		cpu.claimSweepersYields()
		cpu.chargeCollector(b.breakdown(report.UnitBytes, report.UnitTotalBytes))
		cpu.chargeScheduler()
	}
	return b
}

// breakdown returns the breakdown in one of the units, or nil.
func (b *workload) breakdown(units ...string) *breakdown {
	for _, a := range b.breakdowns {
		if slices.Contains(units, a.unit) {
			return a
		}
	}
	return nil
}

// addColumn adds one column of a profile to the breakdown of its unit.
func (b *workload) addColumn(t *table, m columnUnit) {
	column, unit := t.Column(m.column), m.total
	if b.PerOp != nil {
		unit = m.perOp
	}
	if t.Delta && t.IsChange(column) {
		unit = report.ChangeIn + unit
	}
	a := b.breakdown(unit)
	if a == nil {
		a = &breakdown{workload: b, unit: unit}
		b.breakdowns = append(b.breakdowns, a)
	}
	a.stacks = slices.Grow(a.stacks, len(t.Samples))
	for _, s := range t.Samples {
		if s.Values[column] == 0 || s.Values[column] < 0 && !t.Delta {
			continue
		}
		e := stackCost{table: t, stack: s.Stack, value: float64(s.Values[column]), samples: t.timesSeen(s, column)}
		e.findOwner()
		a.stacks = append(a.stacks, e)
		a.total += math.Abs(e.value)
		a.samples += e.samples
	}
	a.amount = a.total * m.scale
	if b.PerOp != nil && m.perOp != m.total {
		a.amount = b.PerOp[unit]
	}
}

// repeats reports whether two heap profiles with a column are of one moment, as a program's heap
// and allocs files are. Writing the first allocates a little, which the second may show.
func (t *table) repeats(other *table, column string) bool {
	if t.Kind != profile.Heap || other.Column(column) < 0 {
		return false
	}
	if t.Column(profile.AllocBytes) >= 0 {
		column = profile.AllocBytes // it does not fall with a collection
	}
	ours, theirs := t.Column(column), other.Column(column)
	isClose := math.Abs(float64(t.Total(ours)-other.Total(theirs))) <= 0.05*float64(t.Total(ours))
	isSameTime := !t.Started.IsZero() && t.Started.Sub(other.Started).Abs() < time.Second
	return (isClose || isSameTime) && t.Top(ours) == other.Top(theirs)
}

// timesSeen estimates how many times the profiler saw a stack. A heap profile's values are scaled up from that.
func (t *table) timesSeen(s profile.Sample, column int) float64 {
	size := func(column int) float64 { return math.Abs(float64(s.Values[column])) }
	period := float64(max(1, t.Period))
	switch {
	case t.Kind == profile.Heap && len(s.Values)%2 == 0: // the columns come in pairs: objects, then bytes
		return max(1, min(size(column&^1), size(column|1)/period))
	case t.Kind != profile.Heap && t.Counts() >= 0:
		return size(t.Counts())
	case t.Columns[column].Unit == profile.UnitCount:
		return size(column)
	}
	return max(1, size(column)/period)
}

// findOwner charges the stack to the nearest frame of the user's code. A test's
// helper is treated as a library, and is charged only where nothing else can be.
func (e *stackCost) findOwner() {
	e.owner = -1
	below := inCode
	for depth, frame := range e.stack {
		at := &e.table.sites[frame]
		if at.role == own || at.role == testCode && e.owner < 0 {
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
func (e *stackCost) site() *site {
	if e.owner < 0 {
		return nil
	}
	return &e.table.sites[e.stack[e.owner]]
}

func (a *breakdown) selected(keep func(*stackCost) bool) []stackCost {
	var kept []stackCost
	for i := range a.stacks {
		if keep(&a.stacks[i]) {
			kept = append(kept, a.stacks[i])
		}
	}
	return kept
}

func sum(stacks []stackCost) (total float64) {
	for i := range stacks {
		total += stacks[i].value
	}
	return total
}

// cost turns a sum of stacks' values into its form in a report.
func (a *breakdown) cost(value float64) report.Cost {
	share := min(1, value/a.total)
	return report.Cost{Share: &share, Unit: a.unit, Workload: a.workload.Name, Amount: share * a.amount}
}
