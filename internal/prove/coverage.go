package prove

import (
	"context"

	"github.com/pitstop/pitstop/internal/report"
)

func (c *change) coverage(context.Context) (report.Gate, error) {
	return skipped("not checked"), nil
}

func (c *change) equivalence(context.Context) (report.Gate, error) {
	return skipped("not checked"), nil
}
