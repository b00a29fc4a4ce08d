package service

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	hdrhistogram "github.com/HdrHistogram/hdrhistogram-go"
	"golang.org/x/time/rate"

	"github.com/pitstop/pitstop/internal/report"
)

const (
	// backOff keeps a client from spinning on a service that has gone.
	backOff = 20 * time.Millisecond
	// catchUp is the most that late timers may be made up for: a stall must not be followed by a burst.
	catchUp = 20 * time.Millisecond
	// cutShort is the outcome of a request that was in flight at the end, and not yet late. It is no error.
	cutShort = "cut short by pitstop"
)

// A load is the plan's clients at work.
type load struct {
	*Plan
	tallies []*tally // one for each request
	// served counts the requests that reached the service and have ended, well or badly.
	served atomic.Int64
	// timing is set while latency and throughput are measured: not in the warm-up, nor under the trace.
	timing      atomic.Bool
	timedSince  time.Time
	timed       time.Duration
	running     sync.WaitGroup
	stop, abort context.CancelFunc
}

// A tally is the outcomes of one -load.
type tally struct {
	request
	sync.Mutex
	facts          report.LoadFacts
	latency        *hdrhistogram.Histogram // in microseconds
	slowest        time.Duration           // of all answers, timed or not
	commonestError string                  // an outcome
	redirect       *url.URL                // where the last redirect led; nil if there was none
}

// startLoad starts the clients. They run until finish, or until ctx ends.
func (p *Plan) startLoad(ctx context.Context) *load {
	inFlight, abort := context.WithCancel(ctx)
	sending, stop := context.WithCancel(inFlight)
	l := &load{Plan: p, stop: stop, abort: abort}
	for _, r := range p.requests {
		l.tallies = append(l.tallies, &tally{request: r, facts: report.LoadFacts{Outcomes: map[string]int64{}}, latency: hdrhistogram.New(1, maxDuration.Microseconds(), 3)})
	}
	pace := rate.NewLimiter(rate.Inf, 0)
	if perSecond := min(p.opts.Rate, maxRate); perSecond > 0 {
		pace = rate.NewLimiter(rate.Limit(perSecond), 1+int(perSecond*catchUp.Seconds()))
	}
	// Each request has clients of its own, as far as they go round, so that a slow one does not hold up the rest.
	groups := make([][]*tally, min(p.opts.Clients, len(p.requests)))
	for i, t := range l.tallies {
		groups[i%len(groups)] = append(groups[i%len(groups)], t)
	}
	for n := range p.opts.Clients {
		group := groups[n%len(groups)]
		l.running.Go(func() {
			c := client{load: l, conns: map[string]*http.ClientConn{}}
			defer c.close()
			for i := 0; pace.Wait(sending) == nil; i++ {
				if !c.send(inFlight, group[i%len(group)]) {
					sleep(sending, backOff)
				}
			}
		})
	}
	return l
}

// sleep reports whether ctx outlasted d.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// A client sends one request at a time, once. An http.Client would hide failures: it
// follows redirects, and sends a GET again when a handler's panic closes a reused connection.
type client struct {
	*load
	conns map[string]*http.ClientConn // by origin
}

func (c *client) close() {
	for _, conn := range c.conns {
		conn.Close()
	}
}

// connect returns the connection that is kept for a request, or a new one if the service has ended that.
func (c *client) connect(ctx context.Context, r request) (*http.ClientConn, error) {
	key := origin(r.url)
	if conn := c.conns[key]; conn != nil {
		if conn.Available() > 0 {
			return conn, nil
		}
		conn.Close()
	}
	conn, err := c.transport.NewClientConn(ctx, r.url.Scheme, address(r.url))
	if err == nil {
		c.conns[key] = conn
	}
	return conn, err
}

// send makes one request, and reports whether it was answered in full.
func (c *client) send(ctx context.Context, t *tally) bool {
	timed, start := c.timing.Load(), time.Now()
	conn, err := c.connect(ctx, t.request)
	if err != nil {
		t.addFailure(ctx, connectionOutcome(err), time.Since(start))
		return false
	}
	defer c.served.Add(1)
	outcome := "connection closed"
	resp, err := conn.RoundTrip(c.newRequest(ctx, t.request))
	if err == nil {
		outcome = "answer cut off"
		_, err = io.Copy(io.Discard, resp.Body)
		resp.Body.Close()
	}
	if err != nil || resp.Close {
		conn.Close()
	}
	if err != nil {
		if alert := alertIn(err); alert != "" {
			outcome = "TLS: " + alert
		}
		t.addFailure(ctx, outcome, time.Since(start))
		return false
	}
	t.addAnswer(resp, time.Since(start), timed)
	return true
}

func connectionOutcome(err error) string {
	if isRefused(err) {
		return "connection refused"
	}
	// Such an error names hosts and certificates, and nothing of the request, which is not yet sent.
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err // without the local port, which differs each time
	}
	return "no connection: " + err.Error()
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

func (t *tally) addAnswer(resp *http.Response, took time.Duration, timed bool) {
	t.Lock()
	defer t.Unlock()
	// A redirect is not what was asked for: it may lead to a login page.
	t.add(statusText(resp.StatusCode), resp.StatusCode >= http.StatusMultipleChoices && resp.StatusCode != http.StatusNotModified)
	if resp.StatusCode/100 == 3 {
		t.redirect, _ = resp.Location()
	}
	t.slowest = max(t.slowest, took)
	if timed {
		t.latency.RecordValue(min(max(1, took.Microseconds()), t.latency.HighestTrackableValue()))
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
		if t.latency.TotalCount() == 0 {
			continue
		}
		t.facts.Throughput = float64(t.latency.TotalCount()) / l.timed.Seconds()
		for _, percent := range []float64{50, 90, 99, 99.9, 100} {
			t.facts.Latency = append(t.facts.Latency, report.Percentile{Percent: percent, Seconds: float64(t.latency.ValueAtPercentile(percent)) / 1e6})
		}
	}
}
