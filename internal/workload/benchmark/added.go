package benchmark

import (
	"github.com/pitstop/pitstop/internal/build/testdir"
	"github.com/pitstop/pitstop/internal/workload"
)

// An Added is a benchmark that pitstop has added to a test binary, and that runs after some of its tests.
type Added struct {
	Info workload.Info
	Dirs *testdir.Dirs
	// Procs is the value of -cpu, or 0 to leave GOMAXPROCS to the environment.
	Procs int
	// Args choose the tests, and Env what the benchmark does.
	Args, Env []string
	// Stretch is its wall time over its timed work, if it stops the timer in its loop; otherwise 0.
	Stretch float64
	// Writes is set if the tests write into their folder.
	Writes bool
}

// Workload returns it as one that is run and calibrated like any benchmark.
func (a Added) Workload() workload.Workload {
	b := &benchmark{info: a.Info, dirs: a.Dirs, procs: a.Procs, args: a.Args, env: a.Env, stretch: a.Stretch, writes: a.Writes, ranAlone: true}
	b.listed = b.alone()
	return b
}

// testsWrite reports whether each run needs its folder as it was: a test that uses up a file must not fail the second time.
func (b *benchmark) testsWrite() bool { return b.writes && b.args != nil }
