package service

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	vegeta "github.com/tsenart/vegeta/v12/lib"

	"github.com/pitstop/pitstop/internal/report"
)

const (
	// backOff keeps a client from spinning on a service that has gone.
	backOff = 20 * time.Millisecond
	// cutShort is the outcome of a request that was in flight at the end, and not yet late. It is no error.
	cutShort = "cut short by pitstop"
)

// A load is the plan's clients at work.
type load struct {
	*Plan
	tallies []*tally // one for each source
	// served counts the requests that reached the service and have ended, well or badly.
	served atomic.Int64
	// timing is set while latency and throughput are measured: not in the warm-up, nor under the trace.
	timing      atomic.Bool
	timedSince  time.Time
	timed       time.Duration
	running     sync.WaitGroup
	stop, abort context.CancelFunc
}

// A tally is the outcomes of one source.
type tally struct {
	source
	sent atomic.Uint64

	sync.Mutex
	facts          report.LoadFacts
	latency        vegeta.LatencyMetrics
	timed          int           // the answers in latency
	slowest        time.Duration // of all answers, timed or not
	commonestError string        // an outcome
	redirect       *url.URL      // where the last redirect led; nil if there was none
}

// startLoad starts the clients. They run until finish, or until ctx ends.
func (p *Plan) startLoad(ctx context.Context) *load {
	inFlight, abort := context.WithCancel(ctx)
	sending, stop := context.WithCancel(inFlight)
	l := &load{Plan: p, stop: stop, abort: abort}
	for _, s := range p.sources {
		l.tallies = append(l.tallies, &tally{source: s, facts: report.LoadFacts{Outcomes: map[string]int64{}}})
	}
	pace := p.startPace()
	var taken atomic.Uint64
	// Each source has clients of its own, as far as they go round, so that a slow one does not hold up the rest.
	groups := make([][]*tally, min(p.opts.Clients, len(p.sources)))
	for i, t := range l.tallies {
		groups[i%len(groups)] = append(groups[i%len(groups)], t)
	}
	for n := range p.opts.Clients {
		group := groups[n%len(groups)]
		l.running.Go(func() {
			c := p.newClient()
			defer c.close()
			for i := 0; ; i++ {
				from, ok := pace.await(sending, taken.Add(1)-1)
				if !ok {
					return
				}
				if !l.send(inFlight, c, group[i%len(group)], from) {
					sleep(sending, backOff)
				}
			}
		})
	}
	return l
}

// send makes a tally's next request, and reports whether it was answered in full. Its latency runs from the given time.
func (l *load) send(ctx context.Context, c *client, t *tally, from time.Time) bool {
	timed, start := l.timing.Load(), time.Now()
	requests := l.requests[t.first:t.end]
	next := (t.sent.Add(1) - 1) % uint64(len(requests))
	got := c.send(ctx, requests[next], io.Discard)
	if got.sent {
		l.served.Add(1)
	}
	if got.Response == nil {
		t.addFailure(ctx, got.outcome, time.Since(start))
		return false
	}
	t.addAnswer(got.Response, time.Since(start), time.Since(from), timed)
	return true
}

func (t *tally) addFailure(ctx context.Context, outcome string, waited time.Duration) {
	t.Lock()
	defer t.Unlock()
	switch {
	case ctx.Err() == nil:
		t.add(outcome, true)
	case waited > 2*t.slowest:
		t.add("no answer by the end", true)
	default:
		t.add(cutShort, false)
	}
}

func (t *tally) addAnswer(resp *http.Response, took, latency time.Duration, timed bool) {
	t.Lock()
	defer t.Unlock()
	// A redirect is not what was asked for: it may lead to a login page.
	t.add(statusText(resp.StatusCode), resp.StatusCode >= http.StatusMultipleChoices && resp.StatusCode != http.StatusNotModified)
	if resp.StatusCode/100 == 3 {
		t.redirect, _ = resp.Location()
	}
	t.slowest = max(t.slowest, took)
	if timed {
		t.latency.Add(latency)
		t.timed++
	}
}

func (t *tally) add(outcome string, isError bool) {
	t.facts.Requests++
	t.facts.Outcomes[outcome]++
	if !isError {
		return
	}
	t.facts.Errors++
	if t.facts.Outcomes[outcome] > t.facts.Outcomes[t.commonestError] {
		t.commonestError = outcome
	}
}

func (l *load) startTiming() {
	l.timedSince = time.Now()
	l.timing.Store(true)
}

func (l *load) stopTiming() {
	l.timing.Store(false)
	l.timed = time.Since(l.timedSince)
}

// finish stops the load, gives the requests in flight the time to drain, and completes the tallies.
func (l *load) finish(drain time.Duration) {
	l.stop()
	late := time.AfterFunc(drain, l.abort)
	l.running.Wait()
	late.Stop()
	l.abort()
	for _, t := range l.tallies {
		if t.timed > 0 {
			t.facts.Throughput = float64(t.timed) / l.timed.Seconds()
			t.facts.Latency = percentiles(&t.latency)
		}
	}
}
