package benchmark

import (
	"cmp"
	"context"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

// mostStretch is how many times longer than its timed work a run may take.
const mostStretch = 4

// shortened returns the timed work that keeps a run of about d within bounds.
func (b *benchmark) shortened(d time.Duration) time.Duration {
	return time.Duration(float64(d) * mostStretch / max(b.stretch, mostStretch))
}

// measureStretch raises N until the run's time shows what an operation costs in all. It does so only once.
func (b *benchmark) measureStretch(ctx context.Context, bin *binaries.Binary) {
	const (
		clearly = 50 * time.Millisecond // more than the noise of starting a process
		mostN   = 1 << 20
	)
	b.mayPause = false
	if b.info.PerOp > clearly {
		return // a sample is one operation anyway
	}
	var first time.Duration
	for n := 2; n < mostN; n *= 8 {
		out, err := b.Run(ctx, bin, workload.Run{N: n})
		if err != nil {
			return // whoever measures it will say why
		}
		first = cmp.Or(first, out.Wall)
		timed, extra := float64(n)*out.Samples[0].Values[report.UnitTime], out.Wall-first
		if timed <= 0 {
			return
		}
		if timed > clearly.Seconds()/mostStretch && extra < clearly {
			return // the timed work shows, and nothing else does
		}
		if extra > max(clearly, first/2) {
			b.stretch = extra.Seconds() / timed
			return
		}
	}
}
