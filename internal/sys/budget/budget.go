// Package budget keeps a run within the time that -budget gives it.
package budget

import (
	"fmt"
	"time"
)

// A Budget is time by the clock. All work counts against it, from when it is started.
type Budget struct {
	Total    time.Duration
	deadline time.Time
	now      func() time.Time
}

// Start starts a budget. now is time.Now, except in simulations.
func Start(total time.Duration, now func() time.Time) *Budget {
	return &Budget{Total: total, deadline: now().Add(total), now: now}
}

// Now reads the budget's clock.
func (b *Budget) Now() time.Time { return b.now() }

// Left is what remains. It is negative once the budget is spent.
func (b *Budget) Left() time.Duration { return b.deadline.Sub(b.now()) }

// LeftToFinish is Left for work without which the run would have been in vain.
// That may take another sixth, so a run that also stops a little late ends within a quarter.
func (b *Budget) LeftToFinish() time.Duration { return b.Left() + b.Total/6 }

// Format writes a duration as one would type it after -budget: 90s, 12m.
func Format(d time.Duration) string {
	if d >= time.Minute && d%time.Minute == 0 {
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return fmt.Sprintf("%gs", d.Seconds())
}
