package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

// An outcome is what became of an edit before the gates.
type outcome string

const (
	witnessed outcome = "refused with a witness"
	refused   outcome = "refused without"
	unproven  outcome = "unproven"
	accepted  outcome = "accepted"
	noVerdict outcome = "no verdict" // exit status 2
	leftOut   outcome = "left out"   // harmless.txt names it
)

// A judge is one pitstop binary.
type judge struct{ name, path string }

// idleBenchmark gives compare something to time at once. Only the gates are measured here.
const idleBenchmark = `package %s

import "testing"

var mutantsSum int

func BenchmarkMutantsIdle(b *testing.B) {
	for i := 0; i < b.N; i++ {
		mutantsSum += i
	}
}
`

// decide runs compare -prove on an edit, unless its report has been kept.
func (j judge) decide(ctx context.Context, m *module, e mutant) (outcome, error) {
	data, err := remembered(m.path(e, j.name+".json"), func() ([]byte, error) { return j.compare(ctx, m, e) })
	if err != nil {
		return "", err
	}
	var r report.Report
	if err := json.Unmarshal(data, &r); err != nil {
		return "", fmt.Errorf("%s: %w", m.path(e, j.name+".json"), err)
	}
	return outcomeOf(&r), nil
}

func (j judge) compare(ctx context.Context, m *module, e mutant) ([]byte, error) {
	pkg := m.PackageOf(m.Abs(e.file))
	benchmark := filepath.Join(pkg.Dir, "mutants_idle_test.go")
	if err := os.WriteFile(benchmark, fmt.Appendf(nil, idleBenchmark, pkg.Name), 0o666); err != nil {
		return nil, err
	}
	defer os.Remove(benchmark)
	res, err := proc.Run(ctx, proc.Cmd{
		Path: j.path, Dir: m.Root, Timeout: 30 * time.Minute,
		Args: []string{
			"compare", "-prove", "-json", "-patch", m.path(e, "patch"), "-o", filepath.Join(m.results, "run"),
			"-bench", "^BenchmarkMutantsIdle$", "-budget", "1s", "-threshold", "90%", "-fail-on", "none", "-explain=false", "./...",
		},
	})
	if err == nil && !json.Valid(res.Stdout) {
		err = fmt.Errorf("%s gave no report on %s:\n%s", j.path, e.id, res.Stderr)
	}
	return res.Stdout, err
}

// outcomeOf goes by what the exit status goes by, so that it reads the reports of any release.
func outcomeOf(r *report.Report) outcome {
	for _, gate := range r.Gates {
		if gate.Status != report.Failed {
			continue
		}
		if gate.Witness != "" {
			return witnessed
		}
		return refused
	}
	switch {
	case r.Error != "":
		return noVerdict
	case len(r.Against) > 0:
		return unproven
	}
	return accepted
}
