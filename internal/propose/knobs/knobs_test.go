package knobs

import (
	"bytes"
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/workload"
)

// An effect is the time, as new / old, and the peak memory that a setting has.
type effect struct{ ratio, peak float64 }

// A machine gives made-up samples, by a clock of its own.
type machine struct {
	effects map[string]effect // by the side's environment, or "pgo"
	now     time.Time
}

type sampler struct {
	*machine
	sides measure.Sides
}

func (sampler) Describe() measure.Description {
	return measure.Description{Name: "Work", Units: 2, OneLayout: true}
}

func (sampler) Prepare(context.Context, int) error { return nil }

func (s sampler) Sample(_ context.Context, side, _ int) (workload.Sample, error) {
	s.now = s.now.Add(100 * time.Millisecond)
	key := strings.Join(s.sides[side].RunEnv, " ")
	if slices.ContainsFunc(s.sides[side].Flags, func(flag string) bool { return strings.HasPrefix(flag, "-pgo=") }) {
		key = "pgo"
	}
	e := cmp.Or(s.effects[key], effect{1, 100 << 20})
	return workload.Sample{N: 1, Values: map[string]float64{report.UnitTime: e.ratio, report.UnitPeakMemory: e.peak}}, nil
}

func cpuProfile(t *testing.T) *profile.Profile {
	var data bytes.Buffer
	cpu := &pprof.ValueType{Type: "cpu", Unit: "nanoseconds"}
	p := &pprof.Profile{SampleType: []*pprof.ValueType{cpu}, PeriodType: cpu, Sample: []*pprof.Sample{{Value: []int64{1e6}}}}
	if err := p.Write(&data); err != nil {
		t.Fatal(err)
	}
	return &profile.Profile{Kind: profile.CPU, Data: data.Bytes()}
}

func try(t *testing.T, effects map[string]effect, total time.Duration, maxMemory int64, rules ...string) (outcomes string, found *report.Report) {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	tmp, err := scratch.New()
	if err != nil {
		t.Fatal(err)
	}
	defer tmp.Remove()
	m := &machine{effects: effects}
	found, err = Try(t.Context(), Options{
		Rules: rules, Threshold: measure.DefaultThreshold, MaxMemory: maxMemory,
		Original:   binaries.Side{Variant: variant.Of(&project.Project{Go: &gotool.Tool{Scratch: tmp}})},
		Runs:       []*record.Run{{Recording: profile.Recording{Profiles: []*profile.Profile{cpuProfile(t)}}}},
		Budget:     budget.Start(total, func() time.Time { return m.now }),
		NewSampler: func(r *measure.Runner) measure.Sampler { return sampler{m, r.Sides} },
	})
	if err != nil {
		t.Fatal(err)
	}
	var words []string
	for _, trial := range found.Trials {
		words = append(words, trial.Setting+": "+string(trial.Outcome))
	}
	return strings.Join(words, ", "), found
}

func TestEachSettingIsTriedAndJudged(t *testing.T) {
	got, found := try(t, map[string]effect{
		"GOGC=200":                   {0.9, 150 << 20},
		"GOGC=400":                   {0.8, 250 << 20},
		"GOGC=800":                   {0.6, 500 << 20},
		"GOGC=off GOMEMLIMIT=247MiB": {0.7, 280 << 20},
		"GOMAXPROCS=1":               {1.5, 100 << 20},
		"pgo":                        {0.9, 100 << 20},
	}, time.Hour, 300<<20, IDs...)
	want := "GOGC=400: no-gain, GOGC=200: no-gain, GOGC=800: withheld, GOGC=off GOMEMLIMIT=247MiB: kept, " +
		"GOMAXPROCS=2: no-gain, GOMAXPROCS=1: slower, -pgo=default.pgo: kept"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if _, err := pprof.ParseData(found.Files[profileName]); err != nil {
		t.Errorf("the profile for the guided build: %v", err)
	}
}

func TestNoLimitOnMemoryIsTriedWithoutRoomForIt(t *testing.T) {
	got, found := try(t, nil, time.Hour, 90<<20, gomemlimit)
	if got != "" || len(found.Warnings) != 1 {
		t.Errorf("got the trials %q and the warnings %q", got, found.Warnings)
	}
}

func TestASpentBudgetLeavesSettingsUntried(t *testing.T) {
	if got, _ := try(t, nil, time.Second, 0, gogc); got != "GOGC=400: inconclusive, GOGC=200: untried, GOGC=800: untried" {
		t.Errorf("got %s", got)
	}
}
