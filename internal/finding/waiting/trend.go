package waiting

// A trend is one quantity at each snapshot, against the work or the time so far.
type trend struct {
	progress, values []float64
	// rested is the value once the load had stopped; without load, the last value.
	rested float64
	// restedAfter is the progress from the last value to the rested one.
	restedAfter float64
}

const (
	minSnapshots = 3
	// A straight line gains a third of its growth in the last third. A pool that fills gains far less.
	minLateGrowth = 0.18
	// maxDip is the part of the growth that may be given back at one step, or once the load has stopped.
	maxDip = 0.2
)

func (t trend) growth() float64 { return t.values[len(t.values)-1] - t.values[0] }

// keepsGrowing reports whether the quantity rose by at least least, in every
// third of the watch, and still did over the last of the steps.
func (t trend) keepsGrowing(least float64, lastSteps int) bool {
	n := len(t.values)
	if n < minSnapshots || t.growth() < least {
		return false
	}
	dip, last := maxDip*t.growth(), t.values[n-1]
	for i := 1; i < n; i++ {
		if t.values[i-1]-t.values[i] > dip {
			return false
		}
	}
	early, late := t.at(1.0/3), t.at(2.0/3)
	switch {
	case early <= t.values[0] || late <= early:
		return false // one jump
	case last-late < minLateGrowth*t.growth():
		return false // a pool that fills ever more slowly
	case last <= t.values[n-1-min(lastSteps, n/3)]:
		return false // a pool that is full
	case last-t.rested > dip:
		return false // a backlog that drained
	}
	return !t.stoppedAtTheEnd(least)
}

// stoppedAtTheEnd reports whether a quantity that rose at every step did not
// between the last and the rest, where it should have risen by least or more.
func (t trend) stoppedAtTheEnd(least float64) bool {
	n := len(t.values)
	for i := 1; i < n-1; i++ {
		if t.values[i] <= t.values[i-1] {
			return false // it grows in jumps
		}
	}
	due := t.growth() * t.restedAfter / (t.progress[n-1] - t.progress[0])
	return due >= least && t.rested <= t.values[n-1]
}

// at interpolates the value at a part of the way.
func (t trend) at(part float64) float64 {
	n := len(t.progress)
	x := t.progress[0] + part*(t.progress[n-1]-t.progress[0])
	for i := 1; i < n; i++ {
		if from, to := t.progress[i-1], t.progress[i]; x <= to && from < to {
			return t.values[i-1] + (t.values[i]-t.values[i-1])*(x-from)/(to-from)
		}
	}
	return t.values[n-1]
}
