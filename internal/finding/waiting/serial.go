package waiting

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/evidence/trace"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules/serialwork"
)

const (
	minSerialShare = 0.4
	// A loop must run this long each time, or starting goroutines for it gains nothing worth the change.
	minLoopTime = 5 * time.Millisecond
	// minSerialSamples is for the loop itself.
	minSerialSamples = 8
	// With this much of the cost explained, the cheaper fixes come first.
	muchExplained = 0.25
)

// findSerialWork finds a loop that has the machine to itself, and whose rounds look independent.
func (s *search) findSerialWork(ctx context.Context) {
	if s.Trace == nil || s.Trace.Facts.Procs < 2 {
		return // no other core was seen to be idle
	}
	if s.variant.Project == nil || s.explained() >= muchExplained {
		return
	}
	chains, total := s.serialChains()
	var paths []serialwork.Path
	var frames []profile.Frame
	serial := 0
	for _, c := range chains {
		if path, ok := s.pathOf(c); ok {
			paths = append(paths, path)
			frames = append(frames, c.Frames...)
			serial += c.Serial
		}
	}
	if serial < minSerialSamples || float64(serial) < minSerialShare*float64(total) {
		return
	}
	whole := s.PerOp
	if whole == 0 {
		whole = min(s.Trace.Duration, time.Duration(total)*samplePeriod)
	}
	if whole < minLoopTime {
		return
	}
	for _, loop := range serialwork.Find(s.load(ctx, frames), paths) {
		share := float64(loop.Samples) / float64(total)
		eachRun := time.Duration(share * float64(whole) / loop.Runs)
		if loop.Samples >= minSerialSamples && share >= minSerialShare && eachRun >= minLoopTime {
			s.addSerialWork(loop, min(1, share))
		}
	}
}

func (s *search) addSerialWork(loop *serialwork.Loop, share float64) {
	procs := s.Trace.Facts.Procs
	f := s.finding(serialwork.Rule, loop.At, s.cpuCost(share),
		fmt.Sprintf("a loop takes %s of CPU on one core of %d, and its rounds look independent", report.Percent(share), procs),
		"no round was seen to use what another writes; that is a reading of the source, so test the change with -race")
	f.MaxSpeedup = 1 / (1 - share + share/float64(procs))
	f.Details = append(f.Details, fmt.Sprintf("sharing it among %d cores could make %s at most %.2fx as fast", procs, s.workload, f.MaxSpeedup))
	s.add(f)
}

// explained sums the shares of the workload's findings that cost CPU.
func (s *search) explained() (share float64) {
	for _, f := range s.Findings {
		if f.Workload == s.workload && (f.Unit == report.UnitTime || f.Unit == report.UnitTotalCPU) {
			share += f.ShareOrZero()
		}
	}
	return share
}

// serialChains prefers the trace's own samples, each of which is known to be serial or not.
func (s *search) serialChains() (chains []*trace.Chain, total int) {
	const nearlyAll = 0.8
	if s.Trace.Samples >= enoughSamples || s.CPU == nil || s.Trace.Facts.SerialShare < nearlyAll {
		return s.Trace.Chains, s.Trace.Samples
	}
	if counts := s.CPU.Column(profile.SampleCount); counts >= 0 {
		for _, sample := range s.CPU.Samples {
			chains = append(chains, &trace.Chain{Frames: trace.ChainOf(s.CPU.StackOf(sample), s.Own), Serial: int(sample.Values[counts])})
		}
	}
	return chains, int(s.cpuSamples())
}

// pathOf leaves out a benchmark's own frames, whose loop PerOp accounts for.
func (s *search) pathOf(c *trace.Chain) (serialwork.Path, bool) {
	path := serialwork.Path{Samples: c.Serial}
	for _, f := range c.Frames {
		if inTest(f) {
			if s.PerOp == 0 {
				return path, false
			}
			continue
		}
		_, f.File = s.Locate(&f)
		if f.File == "" {
			break
		}
		path.Frames = append(path.Frames, f)
	}
	return path, len(path.Frames) > 0
}

// load type-checks the user's packages that hold the frames, and those of theirs that they import.
func (s *search) load(ctx context.Context, frames []profile.Frame) []*packages.Package {
	var paths []string
	for _, f := range frames {
		place, file := s.Locate(&f)
		if file == "" || slices.Contains(paths, place.Pkg) {
			continue
		}
		paths = append(paths, place.Pkg)
		for _, dep := range s.variant.Project.Package(place.Pkg).Deps {
			if s.variant.Project.Package(dep) != nil && !slices.Contains(paths, dep) {
				paths = append(paths, dep)
			}
		}
	}
	if len(paths) == 0 {
		return nil
	}
	pkgs, err := s.variant.Load(ctx, false, paths...)
	if err != nil && ctx.Err() == nil {
		s.warn("The source could not be loaded, so serial-work and no-timeout were not looked for: %v", err)
	}
	return pkgs
}
