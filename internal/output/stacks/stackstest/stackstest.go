// Package stackstest makes profiles for tests, from text or from a seed.
package stackstest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/report"
)

// Own is the user's package in these profiles. Its file is shop.go.
const Own = "shop"

// A Stack is frames such as "shop.Run:12", the root first, and their CPU time in milliseconds.
type Stack struct {
	Millis int64
	Frames []string
}

// At returns a stack.
func At(millis int64, frames ...string) Stack { return Stack{millis, frames} }

// Random returns n stacks that share their roots and fan out, as real ones do.
func Random(seed uint64, n, funcs int) []Stack {
	random := rand.New(rand.NewPCG(seed, 0))
	packages := []string{Own, "example.com/lib/codec", "strings", "runtime"}
	list := make([]Stack, n)
	for i := range list {
		list[i].Millis = 10 * (1 + random.Int64N(5))
		fn := 0
		for depth := range 1 + random.IntN(30) {
			fn = (fn*7 + 1 + random.IntN(1+depth)) % funcs
			list[i].Frames = append(list[i].Frames, fmt.Sprintf("%s.step%d:%d", packages[fn%len(packages)], fn, 1+random.IntN(3)))
		}
	}
	return list
}

// File returns a CPU profile as a pprof file.
func File(list ...Stack) []byte {
	p := &pprof.Profile{SampleType: []*pprof.ValueType{{Type: profile.SampleCount, Unit: "count"}, {Type: profile.CPUTime, Unit: "nanoseconds"}}}
	locations := map[string]*pprof.Location{}
	for _, stack := range list {
		sample := &pprof.Sample{Value: []int64{1, stack.Millis * 1e6}}
		for _, frame := range slices.Backward(stack.Frames) {
			if locations[frame] == nil {
				locations[frame] = addLocation(p, frame)
			}
			sample.Location = append(sample.Location, locations[frame])
		}
		p.Sample = append(p.Sample, sample)
	}
	var file bytes.Buffer
	p.Write(&file) // a Buffer takes every write
	return file.Bytes()
}

func addLocation(p *pprof.Profile, frame string) *pprof.Location {
	colon := strings.LastIndexByte(frame, ':')
	line, _ := strconv.ParseInt(frame[colon+1:], 10, 64)
	pkg, _ := profile.SplitName(frame[:colon])
	id := uint64(len(p.Location) + 1)
	fn := &pprof.Function{ID: id, Name: frame[:colon], Filename: "/src/" + pkg + "/" + path.Base(pkg) + ".go"}
	location := &pprof.Location{ID: id, Line: []pprof.Line{{Function: fn, Line: line}}}
	p.Function, p.Location = append(p.Function, fn), append(p.Location, location)
	return location
}

// Attach adds a profile to a report, as one side of a comparison or, with "", as neither.
func Attach(r *report.Report, source, side string, list ...Stack) {
	name := fmt.Sprintf("%d.pprof", len(r.Files))
	r.Files[name] = File(list...)
	r.Decoded[name], _ = profile.Parse(name, r.Files[name]) // as a command leaves it
	facts := &report.ProfileFacts{Type: "cpu", Own: []string{Own}}
	r.Evidence = append(r.Evidence, report.Evidence{Kind: "profile", Source: source, Side: side, File: name, ProfileFacts: facts})
}

// Set returns the samples of one profile, or with a base their difference from it.
func Set(t testing.TB, list, base []Stack) *stacks.Set {
	t.Helper()
	r := report.New("diagnose")
	r.Sources["shop.go"] = "package shop\n"
	Attach(r, "test", "new", list...)
	if base != nil {
		Attach(r, "test", "old", base...)
	}
	profiles, errs := stacks.Open(r, r.Evidence)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return profiles[0].Set(profile.CPUTime)
}
