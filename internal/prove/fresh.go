package prove

import (
	"context"
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/prove/replay"
	"github.com/pitstop/pitstop/internal/report"
)

const settleFresh = "If inputs repeat like that in real use, accept the change with -allow fresh-inputs. If not, the measured gain is not one that users get."

// freshInputs checks that the gain does not depend on the workload's giving the same input again and again.
func (c *change) freshInputs(ctx context.Context) (report.Gate, error) {
	if len(c.changedPackages()) == 0 {
		return nothingToCheck("no package's code changed"), nil
	}
	if len(c.repeatedCalls()) == 0 {
		return nothingToCheck("no workload repeats an input"), nil
	}
	found, err := c.freshRuns(ctx)
	if err != nil {
		return report.Gate{}, err
	}
	var lost, kept, same, stuck []string
	add := func(list *[]string, name string) {
		if !slices.Contains(*list, name) {
			*list = append(*list, name)
		}
	}
	for _, f := range found {
		switch {
		case f.LosesGain():
			add(&lost, fmt.Sprintf("%s is %s on the input that %s repeats, and %s on inputs that do not repeat", f.Callee, speed(f.Repeated), f.Test, speed(f.Varied)))
		case f.Repeated > 0:
			add(&kept, f.Callee)
		case f.SamePath || f.NoInput:
			add(&same, f.Callee)
		case f.MayStore:
			add(&stuck, f.Callee)
		}
	}
	if len(lost) > 0 {
		return partial("%s", report.Some(lost)).SettledBy(settleFresh), nil
	}
	done := sentence(listing("the same code runs on repeated and on fresh inputs to", same), listing("no gain is lost on fresh inputs to", kept))
	if stores := c.replays.Stores(); len(stores) > 0 && (len(stuck) > 0 || len(found) == 0) {
		why := "the change keeps values from call to call in " + report.Some(stores) + ", and no measured call that reaches it could be given fresh inputs"
		if len(stuck) > 0 {
			why = "the change keeps values from call to call in " + report.Some(stores) + ", and " + report.Some(stuck) + " could not be given fresh inputs"
		}
		return partial("%s", sentence(why, done)).SettledBy("Add a benchmark that passes it strings, bytes or numbers. " + settleFresh), nil
	}
	if done == "" {
		return nothingToCheck("no measured call that reaches the change could be given fresh inputs, and it adds no package variable that keeps values"), nil
	}
	return passed("%s", done), nil
}

// speed words the new side's time over the old side's.
func speed(ratio float64) string {
	const noChange = 1.1
	switch {
	case ratio < 1/noChange:
		return fmt.Sprintf("%.1fx as fast", 1/ratio)
	case ratio > noChange:
		return fmt.Sprintf("%.1fx as slow", ratio)
	}
	return "about as fast as before"
}

// repeatedCalls returns the packages whose calls the workloads repeat, each with
// the names of its benchmarks, or with none where the calls of its tests stand for them.
func (c *change) repeatedCalls() map[string][]string {
	measured := map[string][]string{}
	for _, w := range c.workloads {
		switch info := w.Info(); {
		case info.Serves:
			for path := range c.changedPackages() {
				measured[path] = nil
			}
		case !info.Loops:
		case info.Calls == nil:
			measured[info.Target.Pkg] = append(measured[info.Target.Pkg], info.Name)
		case measured[info.Target.Pkg] == nil:
			measured[info.Target.Pkg] = nil
		}
	}
	return measured
}

// freshRuns gives the measured calls inputs that never repeat, once for both of the gates that need it.
func (c *change) freshRuns(ctx context.Context) ([]replay.Fresh, error) {
	measured := c.repeatedCalls()
	if c.freshDone || len(c.changedPackages()) == 0 || len(measured) == 0 {
		return c.fresh, nil
	}
	r, err := c.replayer(ctx)
	if err != nil {
		return nil, err
	}
	c.fresh, err = r.FreshCalls(ctx, measured)
	c.freshDone = err == nil
	return c.fresh, err
}

// growthOnFreshInputs is the part of the resources gate that a workload with few inputs cannot show. Its status is empty if nothing grows.
func (c *change) growthOnFreshInputs(ctx context.Context) (report.Gate, error) {
	// After fewer calls than this, a cache may yet reach its bound.
	const enoughCalls = 20_000
	found, err := c.freshRuns(ctx)
	for _, f := range found {
		what := f.Growth()
		if what == "" {
			continue
		}
		detail := fmt.Sprintf("after %s of %s with inputs that do not repeat, the new side %s", report.Plural(f.New.Calls, "call"), f.Callee, what)
		if f.HeapGrows() && !f.OldGrows() && f.New.Calls >= enoughCalls {
			return failed("%s", detail), nil
		}
		return partial("%s", detail).SettledBy(settleResources), nil
	}
	return report.Gate{}, err
}
