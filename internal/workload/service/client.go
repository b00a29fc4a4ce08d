package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	vegeta "github.com/tsenart/vegeta/v12/lib"

	"github.com/pitstop/pitstop/internal/report"
)

// A client sends one request at a time, once. An http.Client, and so vegeta's attacker, would hide
// failures: it follows redirects, and sends a GET again when a handler's panic closes a reused connection.
type client struct {
	*Plan
	conns map[string]*http.ClientConn // by origin
}

func (p *Plan) newClient() *client { return &client{p, map[string]*http.ClientConn{}} }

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

// A reply is what came of one request.
type reply struct {
	// Response is nil if there was no whole answer.
	*http.Response
	// outcome is "200 OK", or why there was no whole answer.
	outcome string
	// sent is false if there was no connection.
	sent bool
}

// send makes one request, and copies the answer's body.
func (c *client) send(ctx context.Context, r request, body io.Writer) reply {
	conn, err := c.connect(ctx, r)
	if err != nil {
		return reply{outcome: connectionOutcome(err)}
	}
	outcome := "connection closed"
	resp, err := conn.RoundTrip(c.newRequest(ctx, r))
	if err == nil {
		outcome = "answer cut off"
		_, err = io.Copy(body, resp.Body)
		resp.Body.Close()
	}
	if err != nil || resp.Close {
		conn.Close()
	}
	if err == nil {
		return reply{resp, statusText(resp.StatusCode), true}
	}
	if alert := alertIn(err); alert != "" {
		outcome = "TLS: " + alert
	}
	return reply{outcome: outcome, sent: true}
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

// A pace says when each request of a load is due.
type pace struct {
	start time.Time
	pacer vegeta.ConstantPacer // its zero value sets no limit
}

// startPace starts a load of -rate requests a second.
func (p *Plan) startPace() pace {
	started := pace{start: time.Now()}
	if p.opts.Rate > 0 {
		started.pacer = vegeta.ConstantPacer{Freq: 1, Per: time.Duration(float64(time.Second) / min(p.opts.Rate, maxRate))}
	}
	return started
}

// offset returns how long after the start the request with the given number, from 0, is due.
func (p pace) offset(number uint64) time.Duration {
	if number == 0 {
		return 0
	}
	// The pacer lets one interval pass before its first request.
	wait, _ := p.pacer.Pace(0, number-1)
	return wait
}

// await waits until a request is due. It returns
// the time that its latency runs from, and false if ctx ended first.
func (p pace) await(ctx context.Context, number uint64) (from time.Time, ok bool) {
	if number == 0 || p.pacer.Freq == 0 {
		return time.Now(), ctx.Err() == nil
	}
	due := p.start.Add(p.offset(number))
	// Every client was busy, so the request has been waiting for the service, as a user's would.
	if due.Before(time.Now()) {
		return due, ctx.Err() == nil
	}
	// A timer that fires late is pitstop's delay, and not the service's.
	ok = sleep(ctx, time.Until(due))
	return time.Now(), ok
}

// sleep reports whether ctx outlasted d.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// fallsShort reports whether a load did not keep up with -rate.
func (p *Plan) fallsShort(throughput float64) bool { return throughput < 0.8*p.opts.Rate }

// shortfall is the warning for such a load.
func (p *Plan) shortfall(throughput float64) string {
	return fmt.Sprintf("The load reached %s requests a second of the %g asked for, with %s. Latency includes the time that a request waited for a client; raise -clients, or lower -rate.",
		report.Quantity(throughput, ""), p.opts.Rate, report.Plural(p.opts.Clients, "client"))
}

func percentiles(latency *vegeta.LatencyMetrics) []report.Percentile {
	var all []report.Percentile
	for _, percent := range []float64{50, 90, 99, 99.9} {
		all = append(all, report.Percentile{Percent: percent, Seconds: latency.Quantile(percent / 100).Seconds()})
	}
	return append(all, report.Percentile{Percent: 100, Seconds: latency.Max.Seconds()})
}
