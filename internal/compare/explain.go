package compare

import (
	"context"

	"github.com/pitstop/pitstop/internal/measure"
)

func (c *comparison) explain(ctx context.Context, referee *measure.Referee) error { return nil }

func (c *comparison) checkBenchmarks(ctx context.Context) error { return nil }
