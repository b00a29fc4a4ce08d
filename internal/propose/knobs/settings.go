package knobs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	pprof "github.com/google/pprof/profile"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

// profileName is the attachment that holds the profile of the PGO trial.
const profileName = "default.pgo"

// A setting is one value of one knob.
type setting struct {
	rule, text string
	// heap is about how large it lets the heap grow, in bytes.
	heap float64
	side func(context.Context) (*measure.Side, error)
}

// settings lists what to try, the likeliest gain first.
func (t *tuner) settings() []setting {
	inEnv := func(rule string, heap float64, format string, args ...any) setting {
		text := fmt.Sprintf(format, args...)
		return setting{rule, text, heap, func(context.Context) (*measure.Side, error) {
			return t.Original.WithRunEnv(strings.Fields(text)...), nil
		}}
	}
	// The heap's goal is at least 4 MiB at GOGC=100, and about half of a large peak is live.
	goal := max(4<<20, t.peak/2)
	var list []setting
	for _, percent := range []float64{400, 200, 800} {
		list = append(list, inEnv(gogc, goal*percent/100, "GOGC=%v", percent))
	}
	// The limit is soft, and leaves out the binary itself.
	if mebibytes := int((0.85*t.limit - 8<<20) / (1 << 20)); t.peak > 0 && t.limit > 1.25*t.peak && mebibytes > 4 {
		list = append(list, inEnv(gomemlimit, float64(mebibytes<<20), "GOGC=off GOMEMLIMIT=%dMiB", mebibytes))
	}
	if procs := runtime.GOMAXPROCS(0); len(t.CPUs) == 0 {
		for _, n := range slices.Compact([]int{procs / 2, 1}) {
			if n > 0 && n < procs {
				list = append(list, inEnv(gomaxprocs, goal, "GOMAXPROCS=%d", n))
			}
		}
	}
	list = append(list, setting{pgo, "-pgo=" + profileName, goal, t.guidedSide})
	return slices.DeleteFunc(list, func(s setting) bool { return !slices.Contains(t.Rules, s.rule) })
}

// guidedSide builds with the workloads' CPU profiles, which it keeps in the report.
func (t *tuner) guidedSide(ctx context.Context) (*measure.Side, error) {
	var profiles []*pprof.Profile
	for _, w := range t.Workloads {
		if cpu := w.Recording.Find(profile.CPU); cpu != nil {
			if p, err := pprof.ParseData(cpu.Data); err == nil && len(p.Sample) > 0 {
				profiles = append(profiles, p)
			}
		}
	}
	if len(profiles) == 0 {
		return nil, errors.New("the CPU profiles have no samples")
	}
	merged, err := pprof.Merge(profiles)
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	if err := merged.Write(&data); err != nil {
		return nil, err
	}
	t.Report.Files[profileName] = data.Bytes()
	path, err := t.Scratch.Write(profileName, data.Bytes())
	if err != nil {
		return nil, err
	}
	t.Progress.Step("building with the profile, which compiles every dependency again")
	side := measure.NewSide(t.Original.Variant.WithFlags("-pgo=" + path))
	for _, w := range t.chosen {
		err := measure.Sides{t.Original, side}.Build(ctx, w.Pkg, w.Program != nil)
		if broken, ok := errors.AsType[*workload.BuildError](err); ok {
			return nil, errors.New("it does not build: " + problem.Excerpt(broken.Output, 1))
		} else if err != nil {
			return nil, err
		}
	}
	return side, nil
}
