package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/workload"
)

// BenchmarkLargeProfile sets the whole of "pitstop diagnose", its stored page
// included, against "go tool pprof -top" on a profile of 200,000 stacks.
func BenchmarkLargeProfile(b *testing.B) {
	dir := b.TempDir()
	file := filepath.Join(dir, "cpu.pprof")
	writeLargeProfile(b, file)
	// Naming the tool's binary keeps the go command's own time and memory out.
	tool, err := exec.Command("go", "tool", "-n", "pprof").Output()
	if err != nil {
		b.Fatal(err)
	}
	pitstop, err := exec.LookPath("pitstop") // TestMain puts this binary there
	if err != nil {
		b.Fatal(err)
	}
	run := metered(b, dir)
	var ours, theirs time.Duration
	var ourPeak, theirPeak int64
	for b.Loop() {
		wall, peak := run(pitstop, "diagnose", "-o", filepath.Join(dir, "run"), file)
		ours, ourPeak = ours+wall, max(ourPeak, peak)
		wall, peak = run(strings.TrimSpace(string(tool)), "-top", file)
		theirs, theirPeak = theirs+wall, max(theirPeak, peak)
	}
	b.ReportMetric(float64(ours.Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(theirs.Seconds()/float64(b.N), "pprof-sec")
	b.ReportMetric(theirs.Seconds()/ours.Seconds(), "x-faster")
	if theirPeak > 0 {
		b.ReportMetric(float64(ourPeak)/1e6, "peak-MB")
		b.ReportMetric(float64(ourPeak)/float64(theirPeak), "x-memory")
	}
}

// metered returns a function that runs a command in dir, and gives its time and peak memory.
func metered(b *testing.B, dir string) func(path string, args ...string) (time.Duration, int64) {
	tmp, err := scratch.New()
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { tmp.Remove() })
	tool, err := gotool.Find(b.Context(), dir, nil, tmp)
	if err != nil {
		b.Fatal(err)
	}
	meter, err := workload.NewMeter(b.Context(), tool)
	if err != nil {
		b.Fatal(err)
	}
	return func(path string, args ...string) (time.Duration, int64) {
		res, peak, err := meter.Run(b.Context(), proc.Cmd{Path: path, Args: args, Dir: dir, Timeout: 5 * time.Minute})
		if err != nil || !res.OK() {
			b.Fatalf("%s: %v\n%s", path, err, res.Output())
		}
		return res.Wall, peak
	}
}

// writeLargeProfile writes random walks, 10 to 30 calls long, through a call
// graph of 5,000 functions, of which a fifth are the user's.
func writeLargeProfile(b *testing.B, path string) {
	const stacks, functions, callsEach, period = 200_000, 5_000, 4, 10_000_000
	random := rand.New(rand.NewPCG(1, 2))
	p := &pprof.Profile{
		SampleType: []*pprof.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}},
		PeriodType: &pprof.ValueType{Type: "cpu", Unit: "nanoseconds"}, Period: period,
	}
	var callees []int // by location
	for i := range functions {
		pkg, dir := fmt.Sprint("example.com/lib/p", i%50), fmt.Sprint("/go/pkg/mod/example.com/lib@v1.0.0/p", i%50)
		if i%5 == 0 {
			pkg, dir = fmt.Sprint("example.com/app/p", i%50), fmt.Sprint("/src/app/p", i%50)
		}
		fn := &pprof.Function{ID: uint64(i + 1), Name: fmt.Sprint(pkg, ".F", i), Filename: dir + "/file.go", StartLine: int64(10 * i)}
		p.Function = append(p.Function, fn)
		for call := range int64(callsEach) {
			p.Location = append(p.Location, &pprof.Location{ID: uint64(len(p.Location) + 1), Line: []pprof.Line{{Function: fn, Line: fn.StartLine + call + 1}}})
			callees = append(callees, random.IntN(functions))
		}
	}
	for range stacks {
		count := 1 + random.Int64N(5)
		s := &pprof.Sample{Value: []int64{count, count * period}, Location: make([]*pprof.Location, 10+random.IntN(21))}
		for depth, fn := len(s.Location)-1, 0; depth >= 0; depth-- {
			at := fn*callsEach + random.IntN(callsEach)
			s.Location[depth], fn = p.Location[at], callees[at]
		}
		p.Sample = append(p.Sample, s)
	}
	f, err := os.Create(path)
	if err == nil {
		defer f.Close()
		err = p.Write(f)
	}
	if err != nil {
		b.Fatal(err)
	}
}
