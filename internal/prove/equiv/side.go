package equiv

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

const (
	// A large case may take so many times the steps and the time of another.
	largeSteps, largePatience = 200, 4
	// crashed is the exit status of a Go program that panics or meets a fatal error.
	crashed = 2
)

// A side is one variant's harness.
type side struct {
	binary *binaries.Binary
	room   *room
	blocks int
	// mayNotStart is set for the old side until it has started once.
	mayNotStart bool
	// A case may take this much. The new side gets far more, so that only a real hang shows.
	steps    int
	memory   uint64
	patience time.Duration
}

// A pass is what one process did.
type pass struct {
	startup harness.Outcome
	// outcomes ends with one of kind Ended if a case ended the process.
	outcomes   []harness.Outcome
	clean      bool   // nothing did
	exitReason string // why it ended, in its own words
	cpu        time.Duration
}

// An errNoStart means that the old side's initialisers end the process, so that nothing of it can be called.
type errNoStart struct{ reason string }

func (e errNoStart) Error() string { return e.reason }

// uses returns what the cases used of the world, and whether the initialisers left timers running.
func (p *pass) uses() harness.Use {
	uses := p.startup.Uses & harness.Timer
	for _, o := range p.outcomes {
		uses |= o.Uses
	}
	return uses
}

// run carries out a batch in a fresh process.
func (s *side) run(ctx context.Context, batch harness.Batch) (*pass, error) {
	steps, patience := s.steps, s.patience
	if slices.ContainsFunc(batch.Cases, func(c harness.Case) bool { return c.Large }) {
		steps, patience = largeSteps*steps, largePatience*patience
	}
	batch.Blocks, batch.Steps, batch.Memory, batch.Patience = s.blocks, max(batch.Steps, steps), s.memory, max(batch.Patience, patience)
	if batch.Together {
		batch.Steps *= len(batch.Cases)
	}
	outcomes, res, err := s.room.run(ctx, s.binary, batch)
	if err != nil {
		return nil, err
	}
	p := &pass{outcomes: outcomes, cpu: res.CPU, exitReason: exitReason(res)}
	if len(p.outcomes) == 0 {
		return s.notStarted(ctx, batch, res)
	}
	s.mayNotStart = false
	p.startup, p.outcomes = p.outcomes[0], p.outcomes[1:]
	if n := len(p.outcomes); n > 0 && p.outcomes[n-1].IsEnd() {
		p.outcomes, p.clean = p.outcomes[:n-1], true
		return p, nil
	}
	status := res.ExitCode
	if res.TimedOut || status < 0 {
		status = harness.ExitOther
	}
	// A goroutine may crash after its case has returned.
	p.outcomes = append(p.outcomes[:min(len(p.outcomes), max(0, len(batch.Cases)-1))],
		harness.Outcome{Seen: []harness.Observation{{Key: harness.Key{Kind: harness.Ended}, Sum: uint64(status), Number: status}}})
	return p, nil
}

// notStarted deals with a process that ended before its first case.
func (s *side) notStarted(ctx context.Context, batch harness.Batch, res proc.Result) (*pass, error) {
	if !s.mayNotStart || res.ExitCode == harness.ExitOther {
		return nil, problem.New("the program that calls %s ended before its first call: %s", s.binary.Pkg.ImportPath, exitReason(res)).Showing(string(res.Stderr)).
			Advise("Old and new code were not compared. See whether the change makes an initialiser need a file, the network or another process.")
	}
	// An initialiser may read a file beside the code.
	if s.room.confined && !s.room.startInPackage {
		s.room.startInPackage = true
		return s.run(ctx, batch)
	}
	return nil, errNoStart{exitReason(res)}
}

func exitReason(res proc.Result) string {
	for line := range strings.Lines(string(res.Stderr)) {
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
			return fmt.Sprintf("%.200q", strings.TrimSpace(line))
		}
	}
	return fmt.Sprint("exit status ", res.ExitCode)
}

// ending returns the exit status if a case ended the process.
func ending(o harness.Outcome) (status int, ended bool) {
	seen := find(o, harness.Key{Kind: harness.Ended})
	if seen == nil {
		return 0, false
	}
	return seen.Number, true
}

func find(o harness.Outcome, key harness.Key) *harness.Observation {
	for i := range o.Seen {
		if o.Seen[i].Key == key {
			return &o.Seen[i]
		}
	}
	return nil
}
