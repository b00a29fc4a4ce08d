package service

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	hdrhistogram "github.com/HdrHistogram/hdrhistogram-go"

	"github.com/pitstop/pitstop/internal/report"
)

const (
	// drain is how long the requests in flight may take once the load has stopped.
	drain = 2 * time.Second
	// backOff keeps a client from spinning on a service that has gone.
	backOff = 20 * time.Millisecond
)

// A load is the plan's clients at work.
type load struct {
	*Plan
	tallies []*tally // one for each request
	// answered counts the answers so far, of any status.
	answered atomic.Int64
	// timing is set while latency and throughput are measured: not in the warm-up, nor under the trace.
	timing      atomic.Bool
	timedSince  time.Time
	timed       time.Duration
	pace        sync.Mutex
	next        time.Time // when the rate allows another request
	running     sync.WaitGroup
	stop, abort context.CancelFunc
}

// A tally is the outcomes of one -load.
type tally struct {
	sync.Mutex
	facts   report.LoadFacts
	latency *hdrhistogram.Histogram // in microseconds
}

// startLoad starts the clients. They run until finish, or until ctx ends.
func (p *Plan) startLoad(ctx context.Context) *load {
	l := &load{Plan: p}
	inFlight, abort := context.WithCancel(ctx)
	sending, stop := context.WithCancel(inFlight)
	l.stop, l.abort = stop, abort
	for range p.requests {
		l.tallies = append(l.tallies, &tally{facts: report.LoadFacts{Outcomes: map[string]int64{}}, latency: hdrhistogram.New(1, maxDuration.Microseconds(), 3)})
	}
	// Each request has clients of its own, as far as they go round, so that a slow one does not hold up the rest.
	groups := min(p.clients, len(p.requests))
	for n := range p.clients {
		l.running.Go(func() {
			client := newClient(true)
			defer client.CloseIdleConnections()
			for i := n % groups; l.awaitTurn(sending); {
				if !l.send(inFlight, client, i) {
					sleep(sending, backOff)
				}
				if i += groups; i >= len(p.requests) {
					i = n % groups
				}
			}
		})
	}
	return l
}

// awaitTurn waits until the rate allows a request, and reports whether the load goes on.
func (l *load) awaitTurn(ctx context.Context) bool {
	if l.rate == 0 {
		return ctx.Err() == nil
	}
	const catchUp = 20 * time.Millisecond // timers are late, but a stall must not be followed by a burst
	l.pace.Lock()
	if l.next.IsZero() {
		l.next = time.Now()
	} else if earliest := time.Now().Add(-catchUp); l.next.Before(earliest) {
		l.next = earliest
	}
	turn := l.next
	l.next = turn.Add(time.Duration(float64(time.Second) / l.rate))
	l.pace.Unlock()
	return sleep(ctx, time.Until(turn))
}

// sleep reports whether ctx outlasted d.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// send makes one request, and reports whether it was answered.
func (l *load) send(ctx context.Context, client *http.Client, i int) bool {
	timed, start := l.timing.Load(), time.Now()
	status, err := l.exchange(ctx, client, l.requests[i])
	took := time.Since(start)
	t := l.tallies[i]
	t.Lock()
	defer t.Unlock()
	t.facts.Requests++
	if err != nil || status >= http.StatusBadRequest {
		t.facts.Errors++
	}
	if err != nil {
		t.facts.Outcomes[reasonOf(ctx, err)]++
		return false
	}
	t.facts.Outcomes[statusText(status)]++
	l.answered.Add(1)
	if timed {
		t.latency.RecordValue(min(max(1, took.Microseconds()), t.latency.HighestTrackableValue()))
	}
	return true
}

func (l *load) exchange(ctx context.Context, client *http.Client, r request) (status int, err error) {
	req, err := l.newRequest(ctx, r)
	if err != nil {
		return 0, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	_, err = io.Copy(io.Discard, resp.Body)
	return resp.StatusCode, err
}

func statusText(status int) string {
	return strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
}

func reasonOf(ctx context.Context, err error) string {
	switch {
	case ctx.Err() != nil:
		return "no answer by the end"
	case isRefused(err):
		return "connection refused"
	case isDropped(err):
		return "connection closed"
	}
	return "no connection"
}

func (l *load) startTiming() {
	l.timedSince = time.Now()
	l.timing.Store(true)
}

func (l *load) stopTiming() {
	if l.timing.Swap(false) {
		l.timed = time.Since(l.timedSince)
	}
}

// finish stops the load, and returns what came of each request.
func (l *load) finish() []report.Evidence {
	l.stopTiming()
	l.stop()
	late := time.AfterFunc(drain, l.abort)
	l.running.Wait()
	late.Stop()
	l.abort()
	var evidence []report.Evidence
	for i, t := range l.tallies {
		if n := t.latency.TotalCount(); n > 0 {
			t.facts.Throughput = float64(n) / l.timed.Seconds()
			for _, percent := range []float64{50, 90, 99, 99.9, 100} {
				t.facts.Latency = append(t.facts.Latency, report.Percentile{Percent: percent, Seconds: float64(t.latency.ValueAtPercentile(percent)) / 1e6})
			}
		}
		evidence = append(evidence, report.Evidence{Kind: "load", Source: l.requests[i].String(), LoadFacts: &t.facts})
	}
	return evidence
}
