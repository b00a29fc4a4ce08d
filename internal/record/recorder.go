// Package record profiles workloads, with no change to the user's files. An agent
// is overlaid on the standard library; where a toolchain does not take it, less is
// recorded, and a warning says what.
package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/progress"
)

// A Recorder records the workloads of one variant. It is a workload.Builder, so
// that listing needs no binary of its own.
type Recorder struct {
	// Warnings say what this toolchain does not let it record.
	Warnings []string

	variant  variant.Variant
	cache    *binaries.Cache
	progress *progress.Meter
	chosen   map[binaries.Target]way
	// building is the time that all its builds have taken.
	building time.Duration
}

// New returns a recorder of a side's variant.
func New(side binaries.Side, progress *progress.Meter) *Recorder {
	return &Recorder{variant: side.Variant, cache: side.Cache, progress: progress, chosen: map[binaries.Target]way{}}
}

// Close deletes the binaries.
func (r *Recorder) Close() {
	for _, w := range r.chosen {
		r.cache.Release(w.variant)
	}
}

// A way is one way to build for recording.
type way struct {
	variant  variant.Variant
	err      error // why it is not possible
	hasAgent bool
	loss     string // compared with the best way
}

// ways returns the ways to build a target, the best first.
func (r *Recorder) ways(target binaries.Target) []way {
	withAgent := func(v variant.Variant, loss string, patches ...[]variant.Patch) way {
		v, err := v.WithPatches(patches...)
		return way{v, err, true, loss}
	}
	main := r.variant.Project.Package(target.Pkg)
	if target.Tests || main == nil {
		return []way{
			withAgent(r.variant, "", agent, timer),
			{variant: r.variant, loss: "profiles have fewer samples and include each benchmark's set-up"},
		}
	}
	importing := importingAgent(r.variant, main)
	deferring, err := deferringInMain(r.variant, main)
	return []way{
		withAgent(importing, "", agent, panics),
		withAgent(importing, "a panic loses the profiles", agent),
		{deferring, err, false, "only CPU and allocations are recorded, not during initialisation, and os.Exit, log.Fatal or a signal loses them"},
	}
}

// Binary returns a target, built in the first way that works.
func (r *Recorder) Binary(ctx context.Context, target binaries.Target) (*binaries.Binary, error) {
	opts := binaries.Options{Strip: true}
	if w, known := r.chosen[target]; known {
		return r.cache.Get(ctx, w.variant, target, opts)
	}
	r.progress.Step("building %s for profiling", target.Pkg)
	defer func(start time.Time) { r.building += time.Since(start) }(time.Now())
	var first, last error
	for _, w := range r.ways(target) {
		var bin *binaries.Binary
		if last = w.err; last == nil {
			bin, last = r.cache.Get(ctx, w.variant, target, opts)
		}
		if last == nil {
			if first != nil {
				r.Warnings = append(r.Warnings, fmt.Sprintf("pitstop's profiling does not fit this toolchain (%s), so %s.", brief(first), w.loss))
			}
			r.chosen[target] = w
			return bin, nil
		}
		if ctx.Err() != nil || r.isUsersFault(last) {
			break
		}
		first = cmp.Or(first, last)
	}
	return nil, cmp.Or(ctx.Err(), last)
}

// isUsersFault reports whether a build failed in the user's own code, so that no other way can do better.
func (r *Recorder) isUsersFault(err error) bool {
	failed, ok := errors.AsType[*binaries.BuildError](err)
	if !ok || strings.Contains(strings.ToLower(failed.Output), "pitstop_") {
		return false
	}
	heading, _, _ := strings.Cut(strings.TrimPrefix(failed.Output, "# "), "\n")
	pkg, _, _ := strings.Cut(heading, " ")
	return r.variant.Project.Package(pkg) != nil && r.variant.Project.Module != "std"
}

func brief(err error) string {
	if failed, ok := errors.AsType[*binaries.BuildError](err); ok {
		return problem.Excerpt(failed.First(), 1)
	}
	return err.Error()
}
