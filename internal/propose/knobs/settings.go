package knobs

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	pprof "github.com/google/pprof/profile"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/evidence/profile"
)

// profileName is the attachment that holds the profile of the PGO trial.
const profileName = "default.pgo"

// A setting is one value of one knob.
type setting struct {
	rule, text string
	// heap is about how large it lets the heap grow, in bytes.
	heap float64
	side func() (binaries.Side, error)
}

// settings lists what to try, the likeliest gain first.
func (t *tuner) settings() []setting {
	inEnv := func(rule string, heap float64, format string, args ...any) setting {
		text := fmt.Sprintf(format, args...)
		return setting{rule, text, heap, func() (binaries.Side, error) {
			side := t.Original
			side.RunEnv = slices.Concat(side.RunEnv, strings.Fields(text))
			return side, nil
		}}
	}
	// The heap's goal is at least 4 MiB at GOGC=100, and about half of a large peak is live.
	goal := max(4<<20, t.peak/2)
	var list []setting
	for _, percent := range []float64{400, 200, 800} {
		list = append(list, inEnv(gogc, goal*percent/100, "GOGC=%v", percent))
	}
	// The limit is soft, and leaves out the binary itself.
	mebibytes := int((0.85*t.limit - 8<<20) / (1 << 20))
	if t.limit > 1.25*t.peak && mebibytes > 4 {
		list = append(list, inEnv(gomemlimit, float64(mebibytes<<20), "GOGC=off GOMEMLIMIT=%dMiB", mebibytes))
	}
	if procs := runtime.GOMAXPROCS(0); !t.ProcsAreSet {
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
func (t *tuner) guidedSide() (binaries.Side, error) {
	side := t.Original
	var profiles []*pprof.Profile
	for _, run := range t.Runs {
		if cpu := run.Find(profile.CPU); cpu != nil {
			if p, err := pprof.ParseData(cpu.Data); err == nil && len(p.Sample) > 0 {
				profiles = append(profiles, p)
			}
		}
	}
	if len(profiles) == 0 {
		return side, errors.New("the CPU profiles have no samples")
	}
	merged, err := pprof.Merge(profiles)
	if err != nil {
		return side, err
	}
	var data bytes.Buffer
	if err := merged.Write(&data); err != nil {
		return side, err
	}
	t.found.Files[profileName] = data.Bytes()
	path, err := side.Project.Go.Scratch.Write(profileName, data.Bytes())
	side.Variant = side.WithFlags("-pgo=" + path)
	return side, err
}
