package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/perf/benchmath"

	"github.com/pitstop/pitstop/internal/edit"
	"github.com/pitstop/pitstop/internal/evidence/benchfile"
	"github.com/pitstop/pitstop/internal/proc"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/scratch"
)

const (
	subjectDir = "benchmarks/calibrate/testdata/subject"
	editedFile = "work.go"
)

// A lab is a copy of the subject, and a pitstop to judge it.
type lab struct {
	scratch      *scratch.Dir
	dir, pitstop string
	source       []byte
	random       *rand.Rand
}

func newLab(ctx context.Context) (*lab, error) {
	source, err := os.ReadFile(filepath.Join(subjectDir, editedFile))
	if err != nil {
		return nil, fmt.Errorf("run this from the repository's root: %w", err)
	}
	tmp, err := scratch.New()
	if err != nil {
		return nil, err
	}
	l := &lab{scratch: tmp, dir: tmp.Path("subject"), pitstop: tmp.Path("pitstop.exe"), source: source, random: rand.New(rand.NewPCG(*seed, 0))}
	if err := os.CopyFS(l.dir, os.DirFS(subjectDir)); err != nil {
		return nil, err
	}
	if _, err := run(ctx, ".", "go", "build", "-o", l.pitstop, "./cmd/pitstop"); err != nil {
		return nil, err
	}
	// Neither method pays for a cold build cache.
	_, err = run(ctx, l.dir, "go", "test", "-run=^$")
	return l, err
}

// run allows exit status 1 only to pitstop, where it is a verdict.
func run(ctx context.Context, dir, path string, args ...string) ([]byte, error) {
	res, err := proc.Run(ctx, proc.Cmd{Path: path, Args: args, Dir: dir, Timeout: 10 * time.Minute})
	if err == nil && !res.OK() && (path == "go" || res.ExitCode != 1) {
		err = fmt.Errorf("%s %s: %s", path, strings.Join(args, " "), res.Output())
	}
	return res.Stdout, err
}

// edit returns the subject with that much more work, and with new code that never runs.
func (l *lab) edit(percent int) ([]byte, error) {
	var dead strings.Builder
	for range 1 + l.random.IntN(200) {
		fmt.Fprintf(&dead, "x = x*%d ^ x>>%d\n\t", 3+2*l.random.IntN(1000), 1+l.random.IntN(20))
	}
	edited := strings.NewReplacer("// statements", dead.String()+"// end", "rounds = 100", fmt.Sprint("rounds = ", 100+percent)).Replace(string(l.source))
	if !strings.Contains(edited, "// end") {
		return nil, fmt.Errorf("%s has no place for the edit", editedFile)
	}
	return []byte(edited), nil
}

var methods = []struct {
	name  string
	judge func(l *lab, ctx context.Context, kind string, edited []byte) (report.Verdict, error)
}{{"pitstop", (*lab).compare}, {"ten-and-ten", (*lab).tenAndTen}}

func (l *lab) compare(ctx context.Context, kind string, edited []byte) (report.Verdict, error) {
	patch, err := l.scratch.Write("edit.patch", []byte(edit.Diff(editedFile, l.source, edited)))
	if err != nil {
		return "", err
	}
	out, err := run(ctx, l.dir, l.pitstop, "compare", "-json", "-explain=false", "-o", filepath.Join(l.scratch.Temp(), "run"),
		"-budget", budget.String(), "-patch", patch, "-bench", kind)
	var r report.Report
	if err == nil {
		err = json.Unmarshal(out, &r)
	}
	for _, c := range r.Comparisons {
		if c.Unit == report.UnitTime {
			return c.Verdict, nil
		}
	}
	return "", fmt.Errorf("pitstop gave no verdict: %w", err)
}

func (l *lab) tenAndTen(ctx context.Context, kind string, edited []byte) (report.Verdict, error) {
	path := filepath.Join(l.dir, editedFile)
	defer os.WriteFile(path, l.source, 0o666)
	var samples [2]*benchmath.Sample
	for side, text := range [][]byte{l.source, edited} {
		if err := os.WriteFile(path, text, 0o666); err != nil {
			return "", err
		}
		out, err := run(ctx, l.dir, "go", "test", "-run=^$", "-bench="+kind, "-count=10")
		if err != nil {
			return "", err
		}
		file, err := benchfile.ReadAt(bytes.NewReader(out), 0)
		if err != nil {
			return "", err
		}
		var times []float64
		for _, r := range file.Results {
			times = append(times, r.Values[report.UnitTime])
		}
		samples[side] = benchmath.NewSample(times, &benchmath.DefaultThresholds)
	}
	median := func(s *benchmath.Sample) float64 { return benchmath.AssumeNothing.Summary(s, 0.95).Center }
	switch c := benchmath.AssumeNothing.Compare(samples[0], samples[1]); {
	case c.P > c.Alpha:
		return report.Same, nil
	case median(samples[1]) > median(samples[0]):
		return report.Worse, nil
	}
	return report.Better, nil
}
