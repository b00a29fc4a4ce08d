package calls

import (
	"context"
	"slices"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

// mostWritten is how many calls are worth a place in a benchmark.
const mostWritten = 3

// Written runs a package's tests, and returns a few of their calls of one callee
// with the arguments as Go, the largest first. It repeats no call.
func (k *Kind) Written(ctx context.Context, v variant.Variant, pkg *gotool.Package, callee string) ([]workload.WrittenCall, error) {
	bin, err := binaries.Build(ctx, v, k.target(pkg), binaries.Options{Strip: true})
	if err != nil {
		return nil, err
	}
	defer bin.Remove()
	p, err := k.newProcesses(bin)
	if err != nil {
		return nil, err
	}
	s, err := p.survey(ctx, callee)
	if err != nil {
		return nil, err
	}
	calls := distinct(where(s.sample, func(c *call) bool { return c.written() > 0 }))
	if successes := where(calls, (*call).succeeds); len(successes) > 0 {
		calls = successes
	}
	most := 0
	for _, c := range calls {
		most = max(most, c.written())
	}
	calls = where(calls, func(c *call) bool { return c.written() == most })
	slices.SortStableFunc(calls, func(a, b *call) int { return b.Size - a.Size })
	// The smallest is usually empty, and measures nothing.
	if len(calls) > mostWritten {
		calls = spread(calls[:len(calls)-len(calls)/4], mostWritten)
	}
	var written []workload.WrittenCall
	for _, c := range calls {
		call := workload.WrittenCall{Test: c.Test, Outside: c.problem}
		for _, input := range c.Inputs {
			call.Args = append(call.Args, workload.WrittenArg(input))
		}
		written = append(written, call)
	}
	return written, nil
}

// written counts the arguments that could be written as Go.
func (c *call) written() int {
	return len(slices.DeleteFunc(slices.Clone(c.Inputs), func(input tap.Input) bool { return input.Source == "" }))
}
