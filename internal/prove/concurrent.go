package prove

import (
	"context"

	"github.com/pitstop/pitstop/internal/prove/compared"
)

// concurrentCalls makes the generated calls at the same time under the race detector.
// It returns a race that the old side lacks, or nil, and how many cases ran.
func (c *change) concurrentCalls(ctx context.Context) (race *compared.Difference, cases int, err error) {
	results, err := c.compareBehaviour(ctx)
	// A difference in results is the plainer fault, and has stopped the search.
	if err != nil || c.searched == nil || firstDifference(results) != nil {
		return nil, 0, err
	}
	race, cases, err = c.checker.Race(c.new.Variant, c.searched)
	return race, cases, probeFailure(err)
}
