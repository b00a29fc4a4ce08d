// Package service watches a running service through net/http/pprof, and can put
// it under load meanwhile. It contacts only the hosts that it is given, and
// keeps their credentials out of all that it returns.
package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/goroutines"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/snapshot"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/progress"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

const (
	steps      = 6 // between snapshots
	longWarmUp = time.Second
	traceTime  = time.Second
	// resting lets what the last requests started come to an end.
	resting = 500 * time.Millisecond
	// maxFullDump bounds the goroutines of a dump that stops the service while it is written.
	maxFullDump = 10_000
)

// An Observation is what was collected. Any part may be missing.
type Observation struct {
	// Recording has the profiles, each of the watch alone. Under load, one request is one operation.
	profile.Recording
	Series    snapshot.Series
	TraceFile string
	// Evidence holds the facts of the load, the service and its goroutines.
	Evidence []report.Evidence
	Warnings []string
}

func (o *Observation) warn(format string, args ...any) {
	o.Warnings = append(o.Warnings, fmt.Sprintf(format, args...))
}

// A watch is one visit to a service.
type watch struct {
	*endpoint
	Observation
	progress *progress.Meter
	scratch  *scratch.Dir
	load     *load
	started  time.Time

	cpu         *profile.Profile
	cpuRequests int64

	mu     sync.Mutex
	off    []string
	failed map[string]*failure // the first failure of each profile
	lost   *failure            // the service hung or went away
	lostAt time.Duration
}

// Name is the service's URL without its credentials.
func (p *Plan) Name() string { return p.endpoint.Scheme + "://" + p.endpoint.Host }

// Watch collects from the service. It fails only if nothing could be collected.
func (p *Plan) Watch(ctx context.Context, meter *progress.Meter, dir *scratch.Dir, name string) (*Observation, error) {
	e, err := p.connect(ctx, name)
	if err != nil {
		return nil, err
	}
	w := &watch{endpoint: e, progress: meter, scratch: dir, started: time.Now(), failed: map[string]*failure{}}
	w.Recording = profile.Recording{Name: name, Live: true}
	meter.Step("watching %s for %v", name, p.duration)
	w.load = p.startLoad(ctx)
	if len(p.requests) > 0 {
		sleep(ctx, min(p.duration/10, longWarmUp))
	}
	before := w.contention(ctx)
	w.measure(ctx, max(time.Second, (p.duration-traceTime).Truncate(time.Second)))
	after := w.contention(ctx)
	w.trace(ctx)
	loads := w.load.finish()
	w.rest(ctx)
	w.addProfiles(ctx, before, after)
	return &w.Observation, w.conclude(ctx, loads)
}

// try calls collect unless the service is lost or has refused this before, and reports whether it worked.
func (w *watch) try(ctx context.Context, what string, collect func() error) bool {
	w.mu.Lock()
	hopeless := w.lost != nil || slices.Contains(w.off, what)
	w.mu.Unlock()
	if hopeless || ctx.Err() != nil {
		return false
	}
	err := collect()
	if f, ok := errors.AsType[*failure](err); ok && ctx.Err() == nil {
		w.note(ctx, what, f)
	}
	return err == nil
}

func (w *watch) note(ctx context.Context, what string, f *failure) {
	if f.trouble == gone {
		// A proxy or a WriteTimeout may have dropped only this one.
		if _, err := w.get(ctx, "", 0); !is(err, gone) && !is(err, hung) {
			f.trouble, f.problem.Advice = other, "A proxy or a WriteTimeout may end long requests: give a shorter -duration."
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case f.trouble == absent:
		w.off = append(w.off, what)
	case f.trouble == gone || f.trouble == hung && what != "cpu" && what != "trace":
		if w.lost == nil {
			w.lost, w.lostAt = f, time.Since(w.started)
		}
	case w.failed[what] == nil:
		w.failed[what] = f
	}
}

func (w *watch) tryProfile(ctx context.Context, what, page string, taking time.Duration) (p *profile.Profile) {
	w.try(ctx, what, func() (err error) {
		p, err = w.profile(ctx, page, taking)
		return err
	})
	return p
}

// measure profiles the CPU for d, and takes snapshots meanwhile. The load is timed only now.
func (w *watch) measure(ctx context.Context, d time.Duration) {
	w.Series.Snapshots = append(w.Series.Snapshots, w.snapshot(ctx))
	var profiling sync.WaitGroup
	start := time.Now()
	w.load.startTiming()
	profiling.Go(func() {
		before := w.load.answered.Load()
		w.cpu = w.tryProfile(ctx, "cpu", fmt.Sprintf("profile?seconds=%.0f", d.Seconds()), d)
		// The answer comes a little after the profile has ended.
		w.cpuRequests = int64(float64(w.load.answered.Load()-before)*min(1, d.Seconds()/time.Since(start).Seconds()) + 0.5)
	})
	for step := 1; step <= steps && !w.isLost() && sleep(ctx, time.Until(start.Add(d*time.Duration(step)/steps))); step++ {
		w.progress.Tick("watching %s: snapshot %d of %d", w.name, step+1, steps+1)
		w.Series.Snapshots = append(w.Series.Snapshots, w.snapshot(ctx))
		// Slow snapshots must not prolong the load without end.
		if time.Since(start) > d+w.patience/2 {
			break
		}
	}
	w.load.stopTiming()
	if w.isLost() {
		w.load.stop()
	}
	profiling.Wait()
}

func (w *watch) isLost() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.lost != nil
}

func (w *watch) snapshot(ctx context.Context) snapshot.Snapshot {
	s := snapshot.Snapshot{At: time.Since(w.started), Requests: w.load.answered.Load()}
	// A heap profile is as of the last collection, so it asks for one.
	s.Heap = w.tryProfile(ctx, "heap", "heap?gc=1", 0)
	if p := w.tryProfile(ctx, "goroutine", "goroutine", 0); p != nil {
		s.Goroutines = goroutines.FromProfile(p).Without(isProfiler)
	}
	w.try(ctx, "threadcreate", func() (err error) {
		s.Threads, err = w.threads(ctx)
		return err
	})
	return s
}

var contentionKinds = []profile.Kind{profile.Block, profile.Mutex}

func (w *watch) contention(ctx context.Context) map[profile.Kind]*profile.Profile {
	profiles := map[profile.Kind]*profile.Profile{}
	for _, kind := range contentionKinds {
		profiles[kind] = w.tryProfile(ctx, string(kind), string(kind), 0)
	}
	return profiles
}

func (w *watch) trace(ctx context.Context) {
	dir, err := w.scratch.Mkdir("trace")
	var file *os.File
	if err == nil {
		file, err = os.Create(filepath.Join(dir, "trace"))
	}
	if err != nil {
		w.warn("No trace was taken: %v.", err)
		return
	}
	defer file.Close()
	var sampling sync.WaitGroup
	if w.cpu != nil {
		// While the CPU is profiled, its samples go into the trace too.
		sampling.Go(func() { w.fetch(ctx, "profile?seconds=1", traceTime, io.Discard) })
	}
	before, start := w.load.answered.Load(), time.Now()
	w.try(ctx, "trace", func() error { return w.fetch(ctx, "trace?seconds=1", traceTime, file) })
	w.Series.TracedRequests = int64(float64(w.load.answered.Load()-before) * min(1, traceTime.Seconds()/time.Since(start).Seconds()))
	sampling.Wait()
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		w.TraceFile = file.Name()
	}
}

// rest takes the snapshot that shows what outlives the load.
func (w *watch) rest(ctx context.Context) {
	if w.isLost() || len(w.requests) > 0 && !sleep(ctx, resting) {
		return
	}
	s := w.snapshot(ctx)
	if s.Goroutines != nil && s.Goroutines.Total <= maxFullDump {
		if full := w.fullDump(ctx); full != nil {
			s.Goroutines = full
		}
	}
	w.Series.Rested = &s
}
