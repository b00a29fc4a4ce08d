package finding

import "slices"

// This file hands the time of the runtime's own goroutines to the lines that cause it.

const (
	yielding           = "runtime.gosched_m"
	sweeping           = "runtime.bgsweep"
	mostYieldsPerSweep = 3
)

// claimSweepersYields counts as collection the time that the background sweeper
// spends giving way on a busy machine. A yield's stack does not say who
// yielded, so they are left alone where there are too many for the sweeping.
func (a *breakdown) claimSweepersYields() {
	under := func(name string) func(*stackCost) bool {
		return func(e *stackCost) bool {
			return e.owner < 0 && slices.ContainsFunc(e.stack, func(frame int32) bool { return e.table.Frames[frame].Name == name })
		}
	}
	isYield := under(yielding)
	if sum(a.selected(isYield)) > mostYieldsPerSweep*sum(a.selected(under(sweeping))) {
		return
	}
	for i := range a.stacks {
		if e := &a.stacks[i]; isYield(e) {
			e.phase = inCollection
		}
	}
}

// chargeCollector hands the collector's background time to the stacks that
// allocate, by their bytes; with no heap profile, by their time in the allocator.
func (a *breakdown) chargeCollector(allocated *breakdown) {
	causes := a.selected(func(e *stackCost) bool { return e.phase == inAllocation })
	if allocated != nil {
		causes = allocated.stacks
	}
	a.handOver(inCollection, causes, a.total)
}

// chargeScheduler hands the scheduler's time to the stacks that start, park and
// wake goroutines. It also runs for reasons that no stack shows, such as timers
// and collections, so a stack is charged at most twice its own time.
func (a *breakdown) chargeScheduler() {
	causes := a.selected(func(e *stackCost) bool { return e.phase == inScheduler && e.owner >= 0 })
	a.handOver(inScheduler, causes, 2*sum(causes))
}

// handOver moves up to limit of the unowned cost of a phase to causes, in proportion to their values.
func (a *breakdown) handOver(p phase, causes []stackCost, limit float64) {
	isBackground := func(e *stackCost) bool { return e.phase == p && e.owner < 0 }
	background, weight := sum(a.selected(isBackground)), sum(causes)
	if background == 0 || weight == 0 {
		return
	}
	moved := min(background, limit)
	for i := range a.stacks {
		if e := &a.stacks[i]; isBackground(e) {
			e.value *= 1 - moved/background
			e.samples *= 1 - moved/background
		}
	}
	for _, e := range causes {
		e.value *= moved / weight
		e.samples, e.phase, e.handedOver = e.value/a.total*a.samples, p, true
		a.stacks = append(a.stacks, e)
	}
}
