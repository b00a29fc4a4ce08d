package record

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

var filesOf = map[Mode][]string{Cost: {"cpu", "allocs"}, Waits: {"block", "mutex"}}

// shortGenerations keeps the memory that reading a trace takes small, and the user's own GODEBUG.
func shortGenerations(v variant.Variant) string {
	return strings.TrimSuffix("GODEBUG=traceadvanceperiod=100000000,"+v.Getenv("GODEBUG"), ",")
}

// collect reads what a process wrote into run. ops is the operations of its last timed run.
func (s *session) collect(run *Run, ops int64) error {
	missing := &workload.Failure{
		Name: run.Name, How: "ended without writing its profiles", Output: string(run.Result.Stderr),
		Advice: "A fatal error of the runtime, syscall.Exit, syscall.Exec or a kill ends a program before anything can be saved. Let it return from main or call os.Exit.",
	}
	if s.mode == Trace {
		if info, err := os.Stat(s.path("trace")); err != nil || info.Size() == 0 {
			return missing
		}
		run.TraceFile = s.path("trace")
		return nil
	}
	defer os.RemoveAll(s.dir)
	var samples, timed int64
	stats, _ := os.ReadFile(s.path("stats"))
	fmt.Sscan(string(stats), &samples, &timed)
	for _, name := range filesOf[s.mode] {
		p, err := s.load(name)
		if err != nil {
			return missing
		}
		covered, perOp := ops, run.PerOp[report.UnitTime]
		if name == "cpu" && samples > 0 && runtime.GOOS == "linux" {
			setPeriod(p, kernelTick(run.Result.CPU/time.Duration(samples)))
		}
		if name == "cpu" && timed > 0 && perOp > 0 {
			p.DurationNanos, covered = timed, max(1, int64(float64(timed)/1e9/perOp+0.5))
		}
		if name == "allocs" {
			p.DropFrames = `runtime\..*` // so that go tool pprof shows it as it would any other
		}
		compact, err := finish(name, p.Compact(), covered)
		if err != nil {
			return err
		}
		if s.mode == Waits {
			compact.Kind = profile.Kind(name) // an empty one does not show which it is
		}
		run.Profiles = append(run.Profiles, compact)
	}
	return nil
}

// finish turns a profile that covers some operations into the form that reports attach.
func finish(name string, p *pprof.Profile, ops int64) (*profile.Profile, error) {
	p.Comments = append(p.Comments, profile.OpsComment(ops))
	var file bytes.Buffer
	if err := p.Write(&file); err != nil {
		return nil, err
	}
	return profile.Parse(name, file.Bytes())
}

// forgetInUse clears the columns of a heap profile that say what is still held.
func forgetInUse(p *pprof.Profile) {
	for _, sample := range p.Sample {
		clear(sample.Value[2:])
	}
}

// load reads a profile, less what it held when the timer was reset and less the profiler's own work.
func (s *session) load(name string) (*pprof.Profile, error) {
	p, err := parseFile(s.path(name))
	if err != nil {
		return nil, err
	}
	if base, err := parseFile(s.path(name + ".base")); err == nil {
		base.Scale(-1)
		if p, err = pprof.Merge([]*pprof.Profile{p, base}); err != nil {
			return nil, err
		}
		forgetInUse(p) // what a benchmark holds at its end says nothing about an operation
	}
	p.Sample = slices.DeleteFunc(p.Sample, func(sample *pprof.Sample) bool {
		return slices.Min(sample.Value[:2]) <= 0 || slices.ContainsFunc(sample.Location, isOverhead)
	})
	if s.harness != "" {
		s.hideHarness(p)
	}
	return p, nil
}

// hideHarness takes the frames of pitstop's own functions out of the stacks.
func (s *session) hideHarness(p *pprof.Profile) {
	for _, loc := range p.Location {
		loc.Line = slices.DeleteFunc(loc.Line, func(line pprof.Line) bool { return strings.HasPrefix(line.Function.Name, s.harness) })
	}
	for _, sample := range p.Sample {
		sample.Location = slices.DeleteFunc(sample.Location, func(loc *pprof.Location) bool { return len(loc.Line) == 0 })
	}
}

func parseFile(path string) (*pprof.Profile, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p, err := pprof.ParseData(data)
	if err == nil && len(p.SampleType) < 2 {
		err = fmt.Errorf("%s is not one of the runtime's profiles", path)
	}
	return p, err
}

var overhead = []string{
	"runtime/pprof.pitstop", "runtime/pprof.Pitstop", "runtime/pprof.profileWriter", "runtime/pprof.init", "runtime/pprof.StartCPUProfile", "runtime.profilealloc",
	"testing.(*B).StartTimer", "testing.(*B).StopTimer", "testing.(*B).ResetTimer",
}

func isOverhead(loc *pprof.Location) bool {
	return slices.ContainsFunc(loc.Line, func(line pprof.Line) bool {
		return slices.ContainsFunc(overhead, func(prefix string) bool { return strings.HasPrefix(line.Function.Name, prefix) })
	})
}

// kernelTick turns the CPU time that went by for each sample into the
// kernel's tick, which bounds the rate whatever was asked for.
func kernelTick(observed time.Duration) time.Duration {
	for _, hz := range []time.Duration{100, 250, 300} {
		if tick := time.Second / hz; observed >= tick*9/10 {
			return tick
		}
	}
	return time.Millisecond
}

func setPeriod(p *pprof.Profile, period time.Duration) {
	p.Period = int64(period)
	for _, sample := range p.Sample {
		sample.Value[1] = sample.Value[0] * p.Period
	}
}

// merge makes the first of several runs of one workload stand for them all.
func merge(runs []*Run) error {
	merged := runs[0]
	for i, first := range merged.Profiles {
		parts := make([]*pprof.Profile, len(runs))
		var ops int64
		for n, run := range runs {
			part, err := pprof.ParseData(run.Profiles[i].Data)
			if err != nil {
				return err
			}
			if n > 0 && first.Kind == profile.Heap {
				forgetInUse(part) // it does not add up over runs
			}
			part.Comments = nil
			parts[n] = part
			ops += run.Profiles[i].Ops
		}
		whole, err := pprof.Merge(parts)
		if err != nil {
			return err
		}
		if first.Kind == profile.CPU {
			// Starting and ending are not sampled, so a short run overstates the kernel's tick.
			shortest := slices.MinFunc(parts, func(a, b *pprof.Profile) int { return cmp.Compare(a.Period, b.Period) })
			setPeriod(whole, time.Duration(shortest.Period))
		}
		if merged.Profiles[i], err = finish(first.Name, whole, ops); err != nil {
			return err
		}
	}
	for unit := range merged.PerOp {
		var total float64
		for _, run := range runs {
			total += run.PerOp[unit]
		}
		merged.PerOp[unit] = total / float64(len(runs))
	}
	return nil
}
