package equiv

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

const (
	// startPatience is how long a package's initialisers may take.
	startPatience = time.Minute
	// crashed is the exit status of a Go program that panics or meets a fatal error.
	crashed = 2
)

// A side is one variant's harness.
type side struct {
	binary *binaries.Binary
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

// run carries out a batch in a fresh process and an empty folder.
func (s *side) run(ctx context.Context, batch harness.Batch) (*pass, error) {
	dir, err := s.binary.Variant.Project.Go.Scratch.Mkdir("calls")
	if err != nil {
		return nil, err
	}
	defer scratch.RemoveAll(dir)
	batch.Blocks, batch.Steps, batch.Memory, batch.Patience = s.blocks, max(batch.Steps, s.steps), s.memory, max(batch.Patience, s.patience)
	if batch.Together {
		batch.Steps *= len(batch.Cases)
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(batch); err != nil {
		return nil, err
	}
	in, out := filepath.Join(dir, "batch"), filepath.Join(dir, "outcomes")
	if err := os.WriteFile(in, encoded.Bytes(), 0o666); err != nil {
		return nil, err
	}
	stdout, err := os.Create(filepath.Join(dir, "stdout"))
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	res, err := proc.Run(ctx, proc.Cmd{
		Path: s.binary.Path, Dir: dir, Stdout: stdout, Timeout: startPatience + batch.Time + batch.Patience,
		Env: append(s.binary.Variant.Environ(), harness.BatchFile+"="+in, harness.OutcomeFile+"="+out, harness.StdoutFile+"="+stdout.Name(), "GOTRACEBACK=single"),
	})
	if err != nil {
		return nil, err
	}
	p := &pass{outcomes: readOutcomes(out), cpu: res.CPU, exitReason: exitReason(res)}
	if len(p.outcomes) == 0 {
		if _, err := os.Stat(out); err != nil && s.mayNotStart {
			return nil, errNoStart{p.exitReason}
		}
		return nil, problem.New("the program that calls %s ended before its first call: %s", s.binary.Pkg.ImportPath, p.exitReason).
			Showing(string(res.Stderr)).Advise("Old and new code were not compared. The calls run in an empty folder: see whether the change makes an initialiser need a file.")
	}
	s.mayNotStart = false
	p.startup, p.outcomes = p.outcomes[0], p.outcomes[1:]
	if n := len(p.outcomes); n > 0 && p.outcomes[n-1].IsEnd() {
		p.outcomes, p.clean = p.outcomes[:n-1], true
		return p, nil
	}
	status := res.ExitCode
	if res.TimedOut || status < 0 {
		status = harness.ExitMemory // killed from outside, which says nothing of the code
	}
	// A goroutine may crash after its case has returned.
	p.outcomes = append(p.outcomes[:min(len(p.outcomes), max(0, len(batch.Cases)-1))],
		harness.Outcome{Seen: []harness.Observation{{Key: harness.Key{Kind: harness.Ended}, Sum: uint64(status), Number: status}}})
	return p, nil
}

func readOutcomes(path string) []harness.Outcome {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var outcomes []harness.Outcome
	for dec := gob.NewDecoder(bufio.NewReader(file)); ; {
		var outcome harness.Outcome
		if dec.Decode(&outcome) != nil {
			return outcomes
		}
		outcomes = append(outcomes, outcome)
	}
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
