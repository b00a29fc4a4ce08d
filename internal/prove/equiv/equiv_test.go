package equiv

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/calls"
	"github.com/pitstop/pitstop/internal/prove/compared"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/confine"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

const host = "example.com/sample"

var wants = regexp.MustCompile(`(?m)^// want (\w+): (.*)$`)

// A sample holds many changes, which are built once and searched one by one.
type sample struct {
	sides  [2]variant.Variant
	search *search
	// unconfined says why the samples that use files cannot be called here, or is nil.
	unconfined error
	wants      [][]string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, name string) sample {
	diff, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	source := func(keep, drop string) []byte {
		kept := regexp.MustCompile(`(?m)^[`+drop+`].*\n`).ReplaceAll(diff, nil)
		return regexp.MustCompile(`(?m)^[`+keep+`]`).ReplaceAll(kept, nil)
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module "+host+"\n\ngo 1.24\n"), 0o666))
	must(t, os.WriteFile(filepath.Join(dir, "sample.go"), source("-", "+"), 0o666))
	tmp, err := scratch.New()
	must(t, err)
	t.Cleanup(func() { tmp.Remove() })
	proj, err := (&job.Job{Report: new(report.Report), Scratch: tmp, Dir: dir}).Open(t.Context(), nil)
	must(t, err)
	old := variant.Of(proj)
	change := Change{New: old.With(map[string][]byte{proj.Abs("sample.go"): source("+", "-")}), Packages: map[string]bool{host: false}}
	change.OldBlocks, err = blocks.Find(old, change.New, []string{host})
	must(t, err)
	change.NewBlocks, err = blocks.Find(change.New, old, []string{host})
	must(t, err)
	checker := New(old, new(binaries.Cache), confine.Check)
	result, _, err := checker.begin(t.Context(), change)
	must(t, err)
	plan, err := calls.NewPlan(t.Context(), result.Graphs[0], result.Graphs[1], host, result.Changed, result.Unconfined == nil, nil)
	must(t, err)
	s, err := checker.newSearch(t.Context(), change, host, plan, result)
	must(t, err)
	return sample{[2]variant.Variant{old, change.New}, s, result.Unconfined, wants.FindAllStringSubmatch(string(diff), -1)}
}

// check searches the targets that have name in theirs, with about so many cases.
func (sample sample) check(t *testing.T, name string, cases int) *Result {
	about := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(name)) }
	s := *sample.search
	if sample.unconfined != nil && slices.ContainsFunc(slices.Collect(maps.Values(s.plan.Skipped)), about) {
		t.Skip(sample.unconfined)
	}
	// Only the count decides.
	s.mostCases, s.spent, s.spentLarge, s.wanted = cases, -time.Hour, -time.Hour, [2][]int{}
	s.hasBlocks = false
	changed := maps.Clone(s.changedKeys)
	maps.DeleteFunc(changed, func(key string, _ bool) bool { return !about(strings.TrimPrefix(key, host)) })
	s.thresholds, s.novelThresholds = thresholds(s.graphs, changed)
	if len(s.thresholds) == 0 {
		s.largeCases = enoughLargeCases
	}
	s.targets = slices.DeleteFunc(slices.Clone(s.targets), func(t *target) bool {
		return slices.ContainsFunc(t.Focus, func(r *calls.Routine) bool { return !about(r.Name) })
	})
	result := &Result{Result: compared.Result{Old: map[int]bool{}, New: map[int]bool{}, Why: map[string]string{}}}
	must(t, s.conclude(result))
	return result
}

func TestWrongChangesHaveWitnesses(t *testing.T) {
	t.Parallel()
	sample := open(t, "wrong.diff")
	files := map[string][]byte{}
	var witnessed []string
	for _, want := range sample.wants {
		t.Run(want[1], func(t *testing.T) {
			name, cases := want[1], enoughCases
			if name == "Shared" {
				cases = 500 // calls at the same time come last
			}
			result := sample.check(t, name, cases)
			found := result.Difference
			if found == nil {
				t.Fatalf("no difference was found: %+v", result)
			}
			if !regexp.MustCompile(strings.ReplaceAll(want[2], `\u`, `\\u`)).MatchString(found.Summary+found.Test) || len(found.Test) > 1500 {
				t.Errorf("want a small witness that matches %q, got %s\n%s", want[2], found.Summary, found.Test)
			}
			test := strings.NewReplacer("TestWitness", "Test"+name, "witness", "witness"+name).Replace(found.Test)
			files[sample.sides[0].Project.Abs(name+"_test.go")], witnessed = []byte(test), append(witnessed, name)
		})
	}
	var outputs [2]string
	for i, side := range sample.sides {
		// On the new side one hangs, one panics, one takes all memory, and one needs the race detector.
		res, err := side.With(files).Go(t.Context(), "test", "-vet=off", "-ldflags=-s -w", "-v", "-skip="+[]string{"^$", "Spin|Count|Shared|Runaway"}[i], host)
		must(t, err)
		outputs[i] = res.Output()
	}
	for _, name := range witnessed {
		if !strings.Contains(outputs[0], "--- PASS: Test"+name+" ") {
			t.Fatalf("the witness of %s does not pass on the old side:\n%s", name, outputs[0])
		} else if !strings.Contains("Spin Count Shared Runaway Unique", name) && !strings.Contains(outputs[1], "--- FAIL: Test"+name+" ") {
			t.Errorf("the witness of %s does not fail on the new side", name)
		}
	}
}

func TestRightChangesPass(t *testing.T) {
	t.Parallel()
	sample := open(t, "right.diff")
	for _, want := range sample.wants {
		t.Run(want[1], func(t *testing.T) {
			result := sample.check(t, want[1], 600)
			got := fmt.Sprint(result.Why)
			switch {
			case result.Difference != nil:
				got = "difference: " + result.Difference.Summary + "\n" + result.Difference.Test
			case len(result.Doubts) > 0:
				got = "doubt: " + result.Doubts[0].Summary
			case result.inputs > 0:
				got = "same"
			}
			if !regexp.MustCompile(want[2]).MatchString(got) {
				t.Errorf("got %s, want %s", got, want[2])
			}
		})
	}
}
