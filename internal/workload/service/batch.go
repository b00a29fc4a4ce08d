package service

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	vegeta "github.com/tsenart/vegeta/v12/lib"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload/answers"
)

// A size says how many requests a batch has: count, or if that is 0, as many as are answered in length.
type size struct {
	count  int
	length time.Duration
}

// A sender puts one server under load. Unlike a watch's load, it sends every request
// equally often, so that a request's cost is of the same mix on both sides.
type sender struct {
	*Plan
	clients []*client
	log     *answers.Log
	// bodies is nil where only the statuses are kept, which leaves more of the machine to the server.
	bodies *bodyKeeper
}

// newSender returns a sender with no connections yet. Call close when it is done.
func (p *Plan) newSender(keepsAnswers bool) *sender {
	s := &sender{Plan: p, log: &answers.Log{Harmless: p.Harmless}}
	for range p.opts.Clients {
		s.clients = append(s.clients, p.newClient())
	}
	for _, r := range p.requests {
		s.log.Requests = append(s.log.Requests, &answers.Request{Name: r.name, Statuses: map[string]int{}})
	}
	if keepsAnswers {
		s.bodies = p.newBodyKeeper()
	}
	return s
}

func (s *sender) close() {
	for _, c := range s.clients {
		c.close()
	}
}

// ask sends one request. The answer has only its status, unless the sender keeps answers.
func (s *sender) ask(ctx context.Context, c *client, r request) (answers.Answer, reply) {
	var body io.Writer = io.Discard
	var kept *keptBody
	if s.bodies != nil {
		kept = s.bodies.newBody()
		body = kept
	}
	got := c.send(ctx, r, body)
	if got.Response == nil || kept == nil {
		return answers.Answer{Status: got.outcome}, got
	}
	return s.bodies.answer(got, kept), got
}

// sendInOrder sends all the requests from one client, a few times over. A server that keeps
// state then goes through the same states on both sides. The very first has been answered already.
func (s *sender) sendInOrder(ctx context.Context, first answers.Answer) {
	// A second round shows an answer that is kept when it should not be.
	const fewRequests = 20
	rounds := 2
	if len(s.requests) <= fewRequests {
		rounds = 3
	}
	s.log.Requests[0].InOrder = []answers.Answer{first}
	pace := s.startPace()
	for n := 1; n < rounds*len(s.requests); n++ {
		if _, ok := pace.await(ctx, uint64(n)); !ok {
			return
		}
		i := n % len(s.requests)
		answer, _ := s.ask(ctx, s.clients[0], s.requests[i])
		s.log.Requests[i].InOrder = append(s.log.Requests[i].InOrder, answer)
	}
}

// A batch is the requests that all the clients send between two pauses.
type batch struct {
	size
	pace pace
	// mix is the number of different requests. A batch ends only when each has been sent equally often.
	mix int

	sync.Mutex
	sent    int
	facts   report.LoadFacts
	latency vegeta.LatencyMetrics
	// unanswered is set if the latest request to end got no whole answer.
	unanswered bool
}

// take returns the number of the next request, or false if the batch is complete.
func (b *batch) take() (number int, ok bool) {
	b.Lock()
	defer b.Unlock()
	isEnough := b.sent >= b.count
	if b.count == 0 {
		// With -rate, clients take requests before they are due.
		isEnough = b.sent > 0 && max(time.Since(b.pace.start), b.pace.offset(uint64(b.sent))) >= b.length
	}
	if isEnough && b.sent%b.mix == 0 {
		return 0, false
	}
	b.sent++
	return b.sent - 1, true
}

// sendBatch returns when every request has been answered, or ctx has ended.
func (s *sender) sendBatch(ctx context.Context, size size) *batch {
	b := &batch{size: size, pace: s.startPace(), mix: len(s.requests), facts: report.LoadFacts{Outcomes: map[string]int64{}}}
	var running sync.WaitGroup
	for _, c := range s.clients {
		running.Go(func() {
			for s.sendNext(ctx, c, b) {
			}
		})
	}
	running.Wait()
	b.facts.Throughput = float64(b.facts.Requests) / time.Since(b.pace.start).Seconds()
	b.facts.Latency = percentiles(&b.latency)
	return b
}

// sendNext reports whether there was a request to send.
func (s *sender) sendNext(ctx context.Context, c *client, b *batch) bool {
	number, ok := b.take()
	if !ok {
		return false
	}
	from, ok := b.pace.await(ctx, uint64(number))
	if !ok {
		return false
	}
	answer, got := s.ask(ctx, c, s.requests[number%b.mix])
	took := time.Since(from)

	b.Lock()
	defer b.Unlock()
	logged := s.log.Requests[number%b.mix]
	b.latency.Add(took)
	b.facts.Requests++
	b.facts.Outcomes[answer.Status]++
	logged.Statuses[answer.Status]++
	b.unanswered = got.Response == nil
	// A redirect is no error here: it may be all that a server is for, and where it leads is compared.
	if b.unanswered || got.StatusCode >= http.StatusBadRequest {
		b.facts.Errors++
		logged.Errors++
	}
	if s.bodies != nil {
		logged.Keep(answer)
	}
	return true
}
