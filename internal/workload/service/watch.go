// Package service is the workload that is a server under load. It also watches a
// service through net/http/pprof, whether that is running or is started. It contacts only the hosts that it
// is given, and keeps their credentials out of all that it returns.
package service

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/goroutines"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/snapshot"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	steps = 6 // between snapshots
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
	schedule schedule
	load     *load
	started  time.Time

	cpu         *profile.Profile
	cpuRequests int64
	// off lists the profiles that the service does not record or does not serve.
	off []string

	mu      sync.Mutex
	failed  map[string]*failure // the first failure of each profile
	lost    *failure            // the service hung or went away
	lostAt  time.Duration
	overdue bool // the schedule's limit kept something from being asked for
}

// NeedsBuilding reports whether the service is a main package, and not a URL.
func (p *Plan) NeedsBuilding() bool { return p.url == nil }

// Record watches the service, once. If that needs building, it is the main package that
// v names, and is started and stopped. Record fails only if nothing could be collected.
func (p *Plan) Record(ctx context.Context, settings workload.Settings, dir *scratch.Dir, v variant.Variant) (*Observation, error) {
	p.settings, p.scratch = settings, dir
	if p.NeedsBuilding() {
		return p.serve(ctx, v)
	}
	seen, err := p.watch(ctx, p.url.Scheme+"://"+p.url.Host, 0)
	if err == nil {
		seen.Saved = true // it may have been built from other source
	}
	return seen, err
}

// watch shortens the duration to what is left of the budget, of which spent is gone.
func (p *Plan) watch(ctx context.Context, name string, spent time.Duration) (*Observation, error) {
	duration := p.opts.Duration
	if p.opts.Budget > 0 {
		duration = min(duration, max(time.Second, (p.opts.Budget-spent).Round(100*time.Millisecond)))
	}
	traceDir, err := p.scratch.Mkdir("trace")
	if err != nil {
		return nil, err
	}
	w := &watch{schedule: scheduleFor(duration), failed: map[string]*failure{}}
	if len(p.requests) == 0 {
		w.schedule.warmUp, w.schedule.rest = 0, 0
	}
	w.endpoint = p.newEndpoint(name, time.Now().Add(w.schedule.limit))
	if failed := w.find(ctx); failed != nil {
		return nil, failed.err()
	}
	p.settings.Progress.Step("watching %s for %v", name, duration)
	w.Recording = profile.Recording{Name: name, Live: true}
	w.started = time.Now()
	w.limit = w.started.Add(w.schedule.limit)
	w.load = p.startLoad(ctx)
	sleep(ctx, w.schedule.warmUp)
	before := w.contention(ctx)
	w.measure(ctx)
	after := w.contention(ctx)
	w.trace(ctx, filepath.Join(traceDir, "trace"))
	w.load.finish(min(w.schedule.drain, time.Until(w.limit)))
	w.rest(ctx)
	w.addProfiles(ctx, before, after)
	return &w.Observation, w.conclude(ctx)
}

// mayAsk reports whether a profile is still worth asking for, and there is time to record it.
func (w *watch) mayAsk(ctx context.Context, page page) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lost != nil || ctx.Err() != nil {
		return false
	}
	if f := w.failed[page.name]; f != nil && f.kind == absent {
		return false
	}
	if time.Until(w.limit) < page.recording {
		w.overdue = true
		return false
	}
	return true
}

// note records the failure, if any, of a request for a profile.
func (w *watch) note(ctx context.Context, page page, f *failure) {
	if f == nil || ctx.Err() != nil {
		return
	}
	isLost := f.kind == unreachable
	switch f.kind {
	case hung:
		// A proxy may hold back a long recording, and pass all else.
		isLost = page.recording == 0
	case dropped:
		// A proxy or a WriteTimeout may have dropped only this one.
		_, again := w.get(ctx, threadsPage)
		isLost = again != nil && slices.Contains([]failureKind{hung, dropped, unreachable}, again.kind)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case isLost && w.lost == nil:
		w.lost, w.lostAt = f, time.Since(w.started)
		w.load.stop()
	case !isLost && w.failed[page.name] == nil:
		w.failed[page.name] = f
	}
}

// tryProfile returns nil for a profile that cannot be had.
func (w *watch) tryProfile(ctx context.Context, page page) *profile.Profile {
	if !w.mayAsk(ctx, page) {
		return nil
	}
	p, failed := w.profile(ctx, page)
	w.note(ctx, page, failed)
	return p
}

// requestsDuring counts the load's requests during a recording. The answer comes a little after that has ended.
func (w *watch) requestsDuring(recording time.Duration, record func()) int64 {
	before, start := w.load.served.Load(), time.Now()
	record()
	part := recording.Seconds() / max(recording, time.Since(start)).Seconds()
	return int64(float64(w.load.served.Load()-before)*part + 0.5)
}

// measure profiles the CPU, and takes snapshots meanwhile. The load is timed only now.
func (w *watch) measure(ctx context.Context) {
	d, start := w.schedule.measure, time.Now()
	w.load.startTiming()
	var profiling sync.WaitGroup
	profiling.Go(func() {
		w.cpuRequests = w.requestsDuring(d, func() {
			w.cpu = w.tryProfile(ctx, recordingOf("profile", d))
		})
	})
	for step := range steps + 1 {
		if w.isLost() || !sleep(ctx, time.Until(start.Add(d*time.Duration(step)/steps))) {
			break
		}
		w.settings.Progress.Tick("watching %s: snapshot %d of %d", w.name, step+1, steps+1)
		w.Series.Snapshots = append(w.Series.Snapshots, w.snapshot(ctx))
		// Slow snapshots must not prolong the watch.
		if time.Since(start) >= d {
			break
		}
	}
	w.load.stopTiming()
	profiling.Wait()
}

func (w *watch) isLost() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.lost != nil
}

func (w *watch) snapshot(ctx context.Context) snapshot.Snapshot {
	s := snapshot.Snapshot{At: time.Since(w.started)}
	s.Heap = w.tryProfile(ctx, heapPage)
	s.Requests = w.load.served.Load()
	if p := w.tryProfile(ctx, goroutinePage); p != nil {
		s.Goroutines = goroutines.FromProfile(p).Without(isProfiler)
	}
	if p := w.tryProfile(ctx, threadsPage); p != nil {
		s.Threads = int(p.Total(0))
	}
	return s
}

var contentionKinds = []profile.Kind{profile.Block, profile.Mutex}

func (w *watch) contention(ctx context.Context) map[profile.Kind]*profile.Profile {
	profiles := map[profile.Kind]*profile.Profile{}
	for _, kind := range contentionKinds {
		profiles[kind] = w.tryProfile(ctx, page{name: string(kind)})
	}
	return profiles
}

func (w *watch) trace(ctx context.Context, path string) {
	trace := recordingOf("trace", w.schedule.trace)
	if !w.mayAsk(ctx, trace) {
		return
	}
	file, err := os.Create(path)
	if err != nil {
		w.warn("No trace was taken: %v.", err)
		return
	}
	defer file.Close()
	if w.cpu != nil {
		// While the CPU is profiled, its samples go into the trace too.
		sampling, stop := context.WithCancel(ctx)
		var sampler sync.WaitGroup
		sampler.Go(func() { w.fetch(sampling, recordingOf("profile", time.Second), io.Discard) })
		defer sampler.Wait()
		defer stop()
	}
	w.Series.TracedRequests = w.requestsDuring(trace.recording, func() { w.note(ctx, trace, w.fetch(ctx, trace, file)) })
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		w.TraceFile = path
	}
}

// rest takes the snapshot that shows what outlives the load.
func (w *watch) rest(ctx context.Context) {
	if !w.mayAsk(ctx, page{recording: w.schedule.rest}) {
		return
	}
	sleep(ctx, w.schedule.rest)
	s := w.snapshot(ctx)
	if s.Goroutines != nil && s.Goroutines.Total <= maxFullDump && w.mayAsk(ctx, goroutinePage) {
		s.Goroutines = cmp.Or(w.fullDump(ctx), s.Goroutines)
	}
	w.Series.Rested = &s
}
