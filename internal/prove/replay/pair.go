package replay

import (
	"context"
	"time"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/prove/replay/player"
)

// The sides.
const (
	oldSide = 0
	newSide = 1
)

// leeway is how many times as much a case may take on the new side as on the old, so that only a real hang shows.
const leeway = 20

// A pair is a process on each side. They take turns, since they share their folders, so that paths in results are the same.
type pair struct {
	*host
	ctx context.Context
	// tests names those that are run when a process starts; nil for all.
	tests     []string
	processes [2]*process
	// early holds each side's Call.Early by the call's key, once the calls have been recorded.
	early [2]map[uint64][]int
	// reasons holds why each side's last process ended.
	reasons [2]string
}

// A trial is a story with its bounds, and then what each side made of it.
type trial struct {
	story story
	// limit is how many blocks the old side may execute, and seed that of the random numbers.
	limit   int
	seed    uint64
	replies [2]player.Reply
}

// A bounds says how a batch of trials is run. The zero value has a second for each case.
type bounds struct {
	// patience bounds one case on the old side. After time, no further case begins.
	patience, time time.Duration
	verbose        bool
}

func (p *pair) close() {
	for side, process := range p.processes {
		if process != nil {
			process.stop()
		}
		p.processes[side] = nil
	}
}

func (p *pair) isRunning() bool { return p.processes[oldSide] != nil && p.processes[newSide] != nil }

// ask starts a side's process if it has none, and sends it a request.
func (p *pair) ask(side int, request player.Request) ([]player.Reply, error) {
	if p.processes[side] == nil {
		started, err := p.start(p.ctx, side, p.tests, true)
		if err != nil {
			return nil, err
		}
		p.processes[side] = started
		p.starting += started.cpu
	}
	process := p.processes[side]
	replies, cpu := process.ask(request)
	p.spent += cpu
	if process.ended {
		p.processes[side], p.reasons[side] = nil, process.reason
	}
	return replies, p.ctx.Err()
}

func (p *pair) request(trials []trial, b bounds) player.Request {
	request := player.Request{Patience: max(b.patience, 2*time.Second), Time: b.time, Verbose: b.verbose}
	for _, t := range trials {
		p.serial++
		request.Cases = append(request.Cases, player.Case{Steps: t.story.wire(), Serial: p.serial, Seed: t.seed, Limit: t.limit})
	}
	return request
}

// run returns the first of the trials, as far as both sides got, with their replies.
// A trial that ends the old side's process is the last, and is not made on the new.
func (p *pair) run(trials []trial, b bounds) ([]trial, error) {
	request := p.request(trials, b)
	before, err := p.ask(oldSide, request)
	if err != nil {
		return nil, err
	}
	request.Cases, request.Time, request.Patience = request.Cases[:len(before)], 0, 4*request.Patience
	for i := range request.Cases {
		request.Cases[i].Limit *= leeway
		if _, ended := ending(before[i]); ended {
			request.Cases[i].Steps = nil // it is no fair use, and would only be slow
		}
	}
	after, err := p.ask(newSide, request)
	if err != nil {
		return nil, err
	}
	done := make([]trial, len(after))
	for i := range done {
		done[i] = trials[i]
		done[i].replies = [2]player.Reply{before[i], after[i]}
	}
	return done, nil
}

// ending returns the exit status if a case ended the process, or was stopped.
func ending(r player.Reply) (status int, ended bool) {
	if len(r.Seen) == 1 && r.Seen[0].Kind == harness.Ended {
		return r.Seen[0].Number, true
	}
	return 0, false
}
