package loop

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/propose"
	"github.com/pitstop/pitstop/internal/prove"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/workload"
)

// A fix is a made-up proposal, and what it really does.
type fix struct {
	name string
	// line is the one that it edits. Fixes of one line conflict.
	line   int
	review bool
	// outside is set if no rule proposes it. fault is then how its call breaks down.
	outside bool
	fault   string
	// expected is the gain that the profile promises on the workload "main".
	expected float64
	// ratios is new / old of each workload's time, and ratiosLater the same once the patch is confirmed.
	ratios, ratiosLater map[string]float64
	allocs              float64 // new / old; 0 for no change
	failsTests          bool
	partial             string // the gate that leaves something of it unchecked
	addedLines          int
	cannotBeChecked     bool
	doesNotBuild        bool
	invalid             string
	small               bool
}

func faster(name string, line int, ratio float64) fix {
	return fix{name: name, line: line, expected: 1 - ratio, ratios: map[string]float64{"main": ratio}}
}

type fakeWorkload struct {
	workload.Workload
	name  string
	calls *report.MeasuredCalls
	// extraTime is what each of its samples takes beyond the world's sampleTime.
	extraTime time.Duration
}

func (w *fakeWorkload) Info() workload.Info {
	return workload.Info{Name: w.name, RowName: w.name, Calls: w.calls}
}

// A world is a proposer, gates and a referee with a clock of their own. It starts no process.
type world struct {
	Config
	fixes       []fix
	main, other *fakeWorkload
	now         time.Time
	random      *rand.Rand
	noise       float64
	sampleTime  time.Duration
	gateTime    time.Duration
	confirming  bool
	// wantError is what the run must end with.
	wantError error
	// measured lists the fixes of each new side, and checked those of each run of the gates.
	measured, checked []string
}

var errNoTestRan = errors.New("no test ran")

const source = "package p\n\nvar (\n\tv0 = 0\n\tv1 = 0\n\tv2 = 0\n\tv3 = 0\n\tv4 = 0\n\tv5 = 0\n\tv6 = 0\n\tv7 = 0\n)\n"

func newWorld(fixes ...fix) *world {
	w := &world{
		fixes: fixes, main: &fakeWorkload{name: "main"}, other: &fakeWorkload{name: "other"},
		random: rand.New(rand.NewPCG(1, 2)), noise: 0.01, sampleTime: 100 * time.Millisecond, gateTime: 5 * time.Second,
	}
	w.Config = Config{Proposer: w, Gates: w, Referee: w, Goal: report.UnitTime, Threshold: measure.DefaultThreshold}
	return w.within(5 * time.Minute)
}

func (w *world) within(total time.Duration) *world {
	w.Budget = budget.Start(total, func() time.Time { return w.now })
	return w
}

func (w *world) fixesOf(c Change) []fix {
	var fixes []fix
	for _, t := range c.Trials {
		fixes = append(fixes, w.fixes[slices.IndexFunc(w.fixes, func(f fix) bool { return f.name == t.Summary })])
	}
	return fixes
}

func (w *world) namesOf(c Change) string {
	var names []string
	for _, f := range w.fixesOf(c) {
		names = append(names, f.name)
	}
	return strings.Join(names, "+")
}

func (w *world) Propose(_ context.Context, round int, base Change, _ []workload.Workload) (Survey, error) {
	w.now = w.now.Add(2 * time.Second)
	survey := Survey{OpTimes: []OpTime{{Workload: w.main}}}
	original := patch.Files{"p.go": []byte(source)}
	text := patch.Files{"p.go": []byte(cmp.Or(string(base.Files["p.go"]), source))}
	for _, f := range w.fixes {
		// A fix is not proposed once another has changed its line.
		at := bytes.Index(text["p.go"], fmt.Appendf(nil, "v%d = 0", f.line))
		if at < 0 || f.outside {
			continue
		}
		p := propose.Proposal{
			Trial:   report.Trial{Rule: "rule", File: "p.go", Line: f.line, Grade: string(rule.Safe), Summary: f.name},
			Finding: report.Finding{Place: report.Place{Line: f.line}}, Small: f.small, Reported: !f.small, Originals: original,
			Step:     patch.Step{Round: round, Base: text, Changes: []edit.Change{{Edits: []edit.Edit{{File: "p.go", Start: at + 5, End: at + 6, Text: f.name}}}}},
			Workload: w.main, Gains: map[workload.Workload]float64{w.main: f.expected}, Invalid: f.invalid,
		}
		p.Diff = fmt.Sprintf("@@ -0,0 +1,%d @@\n%s", f.addedLines, strings.Repeat("+x\n", f.addedLines))
		if f.review {
			p.Grade, p.Check = string(rule.Review), "that nothing differs"
		}
		survey.Proposals = append(survey.Proposals, p)
	}
	return survey, nil
}

func (w *world) Check(_ context.Context, c Change) ([]report.Gate, error) {
	w.now = w.now.Add(w.gateTime)
	w.checked = append(w.checked, w.namesOf(c))
	if slices.ContainsFunc(w.fixesOf(c), func(f fix) bool { return f.failsTests }) {
		return []report.Gate{failedGate(prove.Tests, "TestSum fails")}, nil
	}
	if slices.ContainsFunc(w.fixesOf(c), func(f fix) bool { return f.cannotBeChecked }) {
		return nil, errNoTestRan
	}
	gates := []report.Gate{{Gate: prove.Tests, Status: report.Passed}}
	for _, f := range w.fixesOf(c) {
		if f.partial != "" {
			gates = append(gates, report.Gate{Gate: f.partial, Status: report.Partial, Detail: f.name + " was not compared", Settle: "Add a test."})
		}
	}
	return gates, nil
}

func (w *world) Builds(context.Context, Change, workload.Workload) bool { return true }

func (w *world) Release(Change) {}

func (w *world) Reached(context.Context, *Trial) ([]workload.Workload, error) {
	return []workload.Workload{w.main, w.other}, nil
}

func (w *world) Compare(_ context.Context, old, new Change, workloads []workload.Workload, opts measure.Options) (*measure.Referee, error) {
	if slices.Contains(workloads, workload.Workload(w.main)) {
		w.measured = append(w.measured, w.namesOf(new))
	}
	w.confirming = w.confirming || !opts.Rough // only the confirmation narrows its verdicts
	var samplers []measure.Sampler
	for _, each := range workloads {
		samplers = append(samplers, &fakeSampler{w, each.Info().Name, [2][]fix{w.fixesOf(old), w.fixesOf(new)}})
	}
	opts.Rand = w.random
	return measure.NewReferee(samplers, opts), nil
}

type fakeSampler struct {
	*world
	name  string
	sides [2][]fix
}

func (s *fakeSampler) Describe() measure.Description {
	return measure.Description{Name: s.name, Units: 2, LayoutReach: 0.15}
}

func (s *fakeSampler) Prepare(context.Context, int) error {
	if slices.ContainsFunc(s.sides[workload.New], func(f fix) bool { return f.doesNotBuild }) {
		return workload.OnSide(workload.New, &binaries.BuildError{Output: "undefined: x"})
	}
	return nil
}

func (s *fakeSampler) Sample(_ context.Context, side, _ int) (workload.Sample, error) {
	s.now = s.now.Add(s.sampleTime)
	if s.name == s.other.name {
		s.now = s.now.Add(s.other.extraTime)
	}
	seconds, allocs := math.Exp(s.noise*s.random.NormFloat64()), 100.0
	for _, f := range s.sides[side] {
		ratios := f.ratios
		if s.confirming && f.ratiosLater != nil {
			ratios = f.ratiosLater
		}
		seconds *= cmp.Or(ratios[s.name], 1)
		allocs *= cmp.Or(f.allocs, 1)
	}
	return workload.Sample{N: 1, Values: map[string]float64{report.UnitTime: seconds, report.UnitAllocs: allocs}}, nil
}

// run plays the loop, and checks each fix's outcome, given as "name=outcome". A fix that is not named must not be reported.
func (w *world) run(t *testing.T, outcomes string) map[string]*Trial {
	t.Helper()
	result, err := Run(t.Context(), w.Config)
	if err != w.wantError {
		t.Fatal(err)
	}
	trials, got := map[string]*Trial{}, []string{}
	for _, trial := range result.Trials {
		trials[trial.Summary] = trial
		got = append(got, trial.Summary+"="+string(trial.Outcome))
		t.Logf("%s: %s: %s", trial.Summary, trial.Outcome, trial.Reason)
		if inPatch := bytes.Contains(result.Kept.Files["p.go"], []byte(" = "+trial.Summary+"\n")); inPatch != (trial.Outcome == report.Kept) {
			t.Errorf("%s is %s, and in the patch: %t", trial.Summary, trial.Outcome, inPatch)
		}
	}
	slices.Sort(got)
	if want := slices.Sorted(strings.FieldsSeq(outcomes)); !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	if isConfirmed := result.Confirmation != nil; isConfirmed != (len(result.Kept.Trials) > 0) {
		t.Errorf("%d fixes are kept, and confirmed: %t", len(result.Kept.Trials), isConfirmed)
	}
	return trials
}

func says(t *testing.T, trial *Trial, words string) {
	t.Helper()
	if !strings.Contains(trial.Reason, words) {
		t.Errorf("the reason of %s is %q, which lacks %q", trial.Summary, trial.Reason, words)
	}
}
