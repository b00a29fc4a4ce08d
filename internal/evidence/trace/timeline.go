package trace

import (
	"math"
	"time"

	"github.com/pitstop/pitstop/internal/report"
)

const (
	maxSteps  = 1000
	firstStep = 10 * time.Microsecond
)

// The rows of a timeline.
const (
	runningRow = iota
	runnableRow
	blockedRow
	syscallRow
	heapRow
	goalRow
	gcRow
	rows
)

// A timeline integrates levels over time. The trace's length is not known
// ahead, so it doubles its step whenever it is full.
type timeline struct {
	step  time.Duration
	level [rows]float64
	sums  [maxSteps][rows]float64
	at    int           // the step that the present lies in
	end   time.Duration // of that step; 0 before the first
}

func (t *timeline) advance(from, to time.Duration) {
	for from < to {
		if from >= t.end {
			t.nextStep(from)
		}
		until := min(to, t.end)
		span, sums := float64(until-from), &t.sums[t.at]
		for row := range sums {
			sums[row] += t.level[row] * span
		}
		from = until
	}
}

func (t *timeline) nextStep(now time.Duration) {
	if now/t.step == maxSteps {
		for i := range maxSteps / 2 {
			for row := range rows {
				t.sums[i][row] = t.sums[2*i][row] + t.sums[2*i+1][row]
			}
		}
		clear(t.sums[maxSteps/2:])
		t.step *= 2
	}
	t.at = int(now / t.step)
	t.end = time.Duration(t.at+1) * t.step
	if t.end < now {
		t.end = math.MaxInt64 // a damaged trace's clock overflowed
	}
}

func (t *timeline) facts(duration time.Duration) *report.Timeline {
	if duration <= 0 {
		return nil
	}
	means := func(row int) []float64 {
		list := make([]float64, t.at+1)
		for i := range list {
			span := min(t.step, duration-time.Duration(i)*t.step)
			list[i] = math.Round(t.sums[i][row]/float64(span)*100) / 100
		}
		return list
	}
	return &report.Timeline{
		Step:    t.step.Seconds(),
		Running: means(runningRow), Runnable: means(runnableRow), Blocked: means(blockedRow), Syscall: means(syscallRow),
		HeapMB: means(heapRow), GoalMB: means(goalRow), GC: means(gcRow),
	}
}
