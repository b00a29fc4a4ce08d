// Package usage measures what a process holds besides the time that its benchmark
// reports, and says where one side holds much more than the other.
package usage

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/variant"
)

//go:embed probe.go.txt
var probeSource []byte

// host takes the probe in. Only the standard library may add an exit hook, and nothing there imports this package.
const host = "container/ring"

// WithProbe returns v such that a target's binary leaves a Reading, when it is run with Env.
func WithProbe(v variant.Variant, target binaries.Target) variant.Variant {
	src := filepath.Join(v.Project.Go.GOROOT, "src")
	// Every test binary has this package, so none of the user's is compiled again.
	dir, name := filepath.Join(src, "testing", "internal", "testdeps"), "testdeps"
	if !target.Tests {
		dir, name = v.Project.Package(target.Pkg).Dir, "main"
	}
	return v.With(map[string][]byte{
		filepath.Join(src, host, "pitstop_usage.go"): probeSource,
		filepath.Join(dir, "pitstop_usage.go"):       fmt.Appendf(nil, "package %s\n\nimport _ %q\n", name, host),
	})
}

// Env has a binary of v write its Reading to a file.
func Env(v variant.Variant, file string) []string {
	// A collection that stops the world counts no garbage as live.
	settings := strings.TrimPrefix(v.Getenv("GODEBUG")+",gcstoptheworld=1", ",")
	return []string{"PITSTOP_USAGE=" + file, "GODEBUG=" + settings}
}

// A Reading is what one process used. Sizes are in bytes. What a system does not report is 0.
type Reading struct {
	// Held, Goroutines and Files are what was left at the end. Pools have been emptied by then.
	Held, Goroutines, Files int64
	// The peaks are the most that was seen, every 10 ms or so.
	PeakHeap, PeakStack, PeakFiles int64
	Allocated                      int64
	// Resident and Mapped also have what lies outside the heap, such as a package's arrays.
	Resident, Mapped int64
	// Busy is the CPU time used in the 100 ms after the end.
	Busy time.Duration
	// Settings is as at the end: "GOGC=100,GOMEMLIMIT=9223372036854775807,GOMAXPROCS=2".
	Settings string

	// Ops, CPU and Wall are for the caller to fill in. Ops is 0 if the whole process is one operation.
	Ops       int
	CPU, Wall time.Duration
}

// Read reads the file that Env named.
func Read(file string) (r Reading, err error) {
	line, err := os.ReadFile(file)
	if err != nil {
		return r, err
	}
	_, err = fmt.Sscan(string(line), &r.Held, &r.PeakHeap, &r.PeakStack, &r.Allocated, &r.Resident, &r.Mapped,
		&r.Goroutines, &r.Files, &r.PeakFiles, &r.Busy, &r.Settings)
	return r, err
}
