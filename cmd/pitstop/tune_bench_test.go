package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkTuneAgainstByHand sets the whole of "pitstop tune" on the greeter
// example against checking the patch that it kept with the go command.
func BenchmarkTuneAgainstByHand(b *testing.B) {
	dir := b.TempDir()
	run := metered(b, dir)
	timed := func(commands ...[]string) (total time.Duration) {
		for _, c := range commands {
			path, err := exec.LookPath(c[0]) // TestMain puts pitstop there
			if err != nil {
				b.Fatal(err)
			}
			wall, _ := run(path, c[1:]...)
			total += wall
		}
		return total
	}
	reset := func() {
		os.RemoveAll(dir)
		if err := os.CopyFS(dir, os.DirFS("../../examples/greeter")); err != nil {
			b.Fatal(err)
		}
	}
	stored := filepath.Join(b.TempDir(), "run")
	bench := []string{"go", "test", "-run=^$", "-bench=.", "-count=10", "."}
	tests := [][]string{{"go", "test", "-count=1", "./..."}, {"go", "test", "-count=1", "-race", "./..."}}
	reset()
	timed(append(tests, []string{"pitstop", "diagnose", "-budget=1s"})...) // warms the build cache
	var ours, theirs time.Duration
	for b.Loop() {
		reset()
		ours += timed([]string{"pitstop", "tune", "-o", stored})
		theirs += timed(bench)
		timed([]string{"pitstop", "apply", stored})
		theirs += timed(append(tests, bench)...)
	}
	b.ReportMetric(float64(ours.Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(theirs.Seconds()/float64(b.N), "by-hand-sec")
	b.ReportMetric(ours.Seconds()/theirs.Seconds(), "x-by-hand")
}
