package service

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/answers"
)

const (
	// A sample's load lasts twice as long as the server took to start, within these
	// bounds. One that loads much data has a large heap, which is seldom collected.
	shortestSample, longestSample = 200 * time.Millisecond, 2 * time.Second
	// fewestPaced is the number of requests that a low -rate is waited for, within longestSample.
	fewestPaced = 30
	// quickStop is the grace of a server that runs in a copy: no work is lost with it, and it is stopped many times.
	quickStop = 300 * time.Millisecond
	// rest lets a probe in the server see what it still holds when its clients have gone.
	rest = 100 * time.Millisecond
)

// Run starts the server, and sends it the requests in order, a warm-up and the load that is timed.
func (w *underLoad) Run(ctx context.Context, bin *binaries.Binary, run workload.Run) (workload.Outcome, error) {
	limit := cmp.Or(run.Timeout, max(w.plan.settings.Budget, workload.Patience))
	// The time limit is for the load, and the server must outlast it to be stopped gently.
	l := launch{program: w.Program, bin: bin, procs: w.procs, env: run.Env, life: limit + time.Minute, grace: quickStop}
	if w.Info().InPlace {
		l.grace = longestStop
	}
	s, err := w.plan.start(ctx, l)
	if err != nil {
		return workload.Outcome{}, err
	}
	defer s.stop()
	// No request may go to whoever has the port next.
	alive, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		<-s.process.Done()
		cancel()
	}()
	// Keeping answers takes CPU from the server, so a run that is timed or profiled does not.
	load := s.newSender(run.Like == nil && run.Timer == nil)
	defer load.close()
	first, err := s.awaitReady(alive, load)
	if err != nil {
		return workload.Outcome{}, err
	}
	limited, cancelLimit := context.WithTimeout(alive, limit)
	defer cancelLimit()
	load.sendInOrder(limited, first)
	m := s.measure(limited, load, w.sizeOf(run, s.startup), run.Timer)
	switch {
	case ctx.Err() != nil:
		return workload.Outcome{}, ctx.Err()
	case s.hasEnded() || m.timed.unanswered && s.endsSoon():
		return workload.Outcome{}, s.endedEarly("under the load", "")
	case limited.Err() != nil:
		how := fmt.Sprintf("had not answered all the requests after %v", limit.Round(time.Second))
		return workload.Outcome{Result: proc.Result{TimedOut: true, Wall: limit}}, s.failure(how, "Leave out a request that waits or streams without end, or raise -budget.")
	}
	load.close()
	if run.Profiled {
		sleep(ctx, rest)
	}
	// It was pitstop that ended it, and its log may hold credentials.
	ended := s.stop()
	out := workload.Outcome{Result: proc.Result{Wall: ended.Wall, CPU: ended.CPU}, Answers: m.log, Samples: []workload.Sample{m.sample(s.loadName(), ended)}}
	if run.N == 0 && run.Time == 0 {
		w.ordinary = out.Samples[0].N
	}
	return out, s.checkAnswers(m, run.Like)
}

// awaitReady returns the answer to the first request. A server may listen at once, and answer 503 until it has started.
func (s *server) awaitReady(ctx context.Context, load *sender) (answers.Answer, error) {
	limited, cancel := context.WithDeadline(ctx, s.started.Add(s.startLimit()))
	defer cancel()
	first := s.requests[0]
	how := "gave no whole answer to " + first.name
	for limited.Err() == nil {
		answer, got := load.ask(limited, load.clients[0], first)
		switch {
		case got.Response != nil && got.StatusCode == http.StatusServiceUnavailable:
			how = "answered " + first.name + " only with " + got.outcome
			sleep(limited, 20*time.Millisecond)
		case limited.Err() == nil:
			s.startup = time.Since(s.started)
			return answer, nil
		}
	}
	if ctx.Err() != nil {
		return answers.Answer{}, nil // it has ended, or pitstop is ending, and the caller will say which
	}
	return answers.Answer{}, s.failure(fmt.Sprintf("%s within %v of its start", how, s.startLimit()), longerStart)
}

// sizeOf returns the load that a run times.
func (w *underLoad) sizeOf(run workload.Run, startup time.Duration) size {
	if run.N > 0 {
		return size{count: run.N}
	}
	if run.Time == 0 && w.ordinary > 0 {
		return size{count: w.ordinary}
	}
	length := max(run.Time, min(max(2*startup, shortestSample), longestSample))
	rate := w.plan.opts.Rate
	if rate == 0 {
		return size{length: length}
	}
	enoughRequests := time.Duration(min(fewestPaced/rate, longestSample.Seconds()) * float64(time.Second))
	return size{length: max(length, enoughRequests)}
}

// A measurement is what one server did under one load.
type measurement struct {
	log   *answers.Log
	timed *batch
	// sent counts the requests of all phases.
	sent int
	// used is the CPU time of the timed batch, and the peak memory by its end. It is nil where the system does not tell.
	used *proc.Usage
}

// measure sends the warm-up and the timed load. timer may be nil.
func (s *server) measure(ctx context.Context, load *sender, timed size, timer func(context.Context, bool)) measurement {
	warmUp := load.sendBatch(ctx, size{count: (timed.count + 3) / 4, length: timed.length / 4})

	m := measurement{log: load.log}
	if timer != nil {
		timer(ctx, true)
	}
	before, _ := s.process.Usage()
	m.timed = load.sendBatch(ctx, timed)
	if after, known := s.process.Usage(); known {
		m.used = &proc.Usage{CPU: after.CPU - before.CPU, Peak: after.Peak}
	}
	if timer != nil {
		timer(ctx, false)
	}
	m.sent = len(s.requests)*len(load.log.Requests[0].InOrder) + warmUp.sent + m.timed.sent
	return m
}

// sample returns what one request cost. source names the load.
func (m measurement) sample(source string, ended proc.Result) workload.Sample {
	n, latency := m.timed.sent, &m.timed.latency
	values := map[string]float64{
		report.UnitTime: latency.Total.Seconds() / float64(n),
		report.UnitP50:  latency.Quantile(0.50).Seconds(),
		report.UnitP99:  latency.Quantile(0.99).Seconds(),
		report.UnitCPU:  ended.CPU.Seconds() / float64(m.sent),
	}
	var peak int64
	if m.used != nil {
		values[report.UnitCPU], peak = m.used.CPU.Seconds()/float64(n), m.used.Peak
	}
	sample := workload.NewSample(n, values, peak)
	sample.Load = &report.Evidence{Kind: "load", Source: source, LoadFacts: &m.timed.facts}
	return sample
}

// checkAnswers keeps error pages from being measured. olds may be nil.
func (s *server) checkAnswers(m measurement, olds []*answers.Log) error {
	if olds != nil {
		if difference := answers.CompareStatuses(olds, m.log); difference != "" {
			return otherAnswers(s.name, difference)
		}
		return nil
	}
	if facts := m.timed.facts; 2*facts.Errors > facts.Requests {
		f := s.failure(fmt.Sprintf("answered %s of the requests with an error", report.Percent(float64(facts.Errors)/float64(facts.Requests))),
			"The figures would be those of failing. Check the URLs and any credentials; if the server limits its rate, give -rate.")
		f.Why = firstError(m.log)
		return f
	}
	return nil
}

// firstError names a request that got an error under load, and the error.
func firstError(log *answers.Log) string {
	for _, r := range log.Requests {
		if r.Errors > 0 {
			// Statuses sort by their number, and the reasons for no answer after them.
			return r.Name + " got " + slices.Max(slices.Collect(maps.Keys(r.Statuses)))
		}
	}
	return ""
}
