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

	"github.com/pitstop/pitstop/internal/evidence/benchfile"
	"github.com/pitstop/pitstop/internal/measure/stats"
	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

const subjectDir = "benchmarks/calibrate/testdata/subject"

// A lab is a copy of the subject, and a pitstop to judge it.
type lab struct {
	scratch      *scratch.Dir
	dir, pitstop string
	random       *rand.Rand
}

func newLab(ctx context.Context) (*lab, error) {
	if _, err := os.Stat(subjectDir); err != nil {
		return nil, fmt.Errorf("run this from the repository's root: %w", err)
	}
	tmp, err := scratch.New()
	if err != nil {
		return nil, err
	}
	l := &lab{scratch: tmp, dir: tmp.Path("subject"), pitstop: tmp.Path("pitstop.exe"), random: rand.New(rand.NewPCG(*seed, 0))}
	if err := os.CopyFS(l.dir, os.DirFS(subjectDir)); err != nil {
		return nil, err
	}
	if _, err := run(ctx, ".", "go", "build", "-o", l.pitstop, "./cmd/pitstop"); err != nil {
		return nil, err
	}
	// Neither method pays for a cold build cache.
	if _, err := run(ctx, l.dir, "go", "test", "-run=^$", "./..."); err != nil {
		return nil, err
	}
	_, err = run(ctx, l.dir, l.pitstop, "bench", "-o", filepath.Join(tmp.Temp(), "run"), "./...")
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

// A change is an edit to the file behind one kind of benchmark.
type change struct {
	cell
	kind, file string
	old, new   []byte
}

// edit gives an operation that much more work, and adds code that never runs.
func (l *lab) edit(kind string, terms cell) (change, error) {
	c := change{cell: terms, kind: kind, file: "work.go"}
	if kind == "Handler" {
		c.file = "web/work.go"
	}
	var dead strings.Builder
	for range 1 + l.random.IntN(200) {
		fmt.Fprintf(&dead, "x = x*%d ^ x>>%d\n\t", 3+2*l.random.IntN(1000), 1+l.random.IntN(20))
	}
	var err error
	c.old, err = os.ReadFile(filepath.Join(l.dir, c.file))
	c.new = []byte(strings.NewReplacer("// statements", dead.String(), "rounds = 100", fmt.Sprint("rounds = ", 100+c.percent)).Replace(string(c.old)))
	if err == nil && bytes.Equal(c.old, c.new) {
		err = fmt.Errorf("%s has no place for the edit", c.file)
	}
	return c, err
}

// A method returns a row with at least its verdict, its count and its lower bound, if it got as far as one.
var methods = []struct {
	name  string
	judge func(*lab, context.Context, change) (report.Comparison, error)
}{{"pitstop", (*lab).compare}, {"ten-and-ten", (*lab).tenAndTen}}

// firstBuild is about what -budget leaves out.
const firstBuild = 2 * time.Second

func (l *lab) compare(ctx context.Context, c change) (report.Comparison, error) {
	patch, err := l.scratch.Write("edit.patch", []byte(edit.Diff(c.file, c.old, c.new)))
	if err != nil {
		return report.Comparison{}, err
	}
	out, err := run(ctx, l.dir, l.pitstop, "compare", "-json", "-explain=false", "-o", filepath.Join(l.scratch.Temp(), "run"),
		"-budget", (c.limit - firstBuild).String(), "-threshold", c.threshold, "-patch", patch, "-bench", c.kind)
	var r report.Report
	if err == nil {
		err = json.Unmarshal(out, &r)
	}
	for _, row := range r.Comparisons {
		if row.Unit == report.UnitTime {
			return row, nil
		}
	}
	return report.Comparison{}, fmt.Errorf("pitstop gave no verdict: %w", err)
}

func (l *lab) tenAndTen(ctx context.Context, c change) (report.Comparison, error) {
	row := report.Comparison{NOld: 10, Low: new(0.0), Verdict: report.Same}
	path := filepath.Join(l.dir, c.file)
	defer os.WriteFile(path, c.old, 0o666)
	var samples [2]*benchmath.Sample
	for side, text := range [][]byte{c.old, c.new} {
		if err := os.WriteFile(path, text, 0o666); err != nil {
			return row, err
		}
		out, err := run(ctx, filepath.Dir(path), "go", "test", "-run=^$", "-bench="+c.kind, "-count=10")
		if err != nil {
			return row, err
		}
		file, err := benchfile.ReadAt(bytes.NewReader(out), 0)
		if err != nil {
			return row, err
		}
		var times []float64
		for _, r := range file.Results {
			times = append(times, r.Values[report.UnitTime])
		}
		samples[side] = benchmath.NewSample(times, &benchmath.DefaultThresholds)
	}
	if test := benchmath.AssumeNothing.Compare(samples[0], samples[1]); test.P <= test.Alpha {
		if row.Verdict = report.Better; stats.Median(samples[1].Values) > stats.Median(samples[0].Values) {
			row.Verdict = report.Worse
		}
	}
	return row, nil
}
