package replay

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/project/projecttest"
	"github.com/pitstop/pitstop/internal/build/testdir"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/replay/player"
	"github.com/pitstop/pitstop/internal/sys/confine"
	"github.com/pitstop/pitstop/internal/workload/calls/sites"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openSample returns a Replayer of many changes, which are built once and searched one by one, and the text of those changes.
func openSample(t *testing.T) (*Replayer, string) {
	if err := confine.Check(t.Context()); err != nil {
		t.Skip(err)
	}
	diff, err := os.ReadFile(filepath.Join("testdata", "sample.diff"))
	must(t, err)
	tests, err := os.ReadFile(filepath.Join("testdata", "sample_test.go.txt"))
	must(t, err)
	source := func(keep, drop string) []byte {
		kept := regexp.MustCompile(`(?m)^[`+drop+`].*\n`).ReplaceAll(diff, nil)
		return regexp.MustCompile(`(?m)^[`+keep+`]`).ReplaceAll(kept, nil)
	}
	proj := projecttest.Write(t, t.TempDir(), map[string]string{"sample.go": string(source("-", "+")), "sample_test.go": string(tests)})
	change := Change{Tested: []string{"a"}, Confined: true, Binaries: new(binaries.Cache), Rewriter: new(sites.Rewriter)}
	change.Sides = [2]variant.Variant{variant.Of(proj), variant.Of(proj).With(map[string][]byte{proj.Abs("sample.go"): source("+", "-")})}
	for side, v := range change.Sides {
		change.Copies[side] = testdir.New(v, nil)
		change.Blocks[side], err = blocks.Find(v, change.Sides[1-side], change.Tested)
		must(t, err)
		change.Graphs[side], err = codegraph.Load(t.Context(), v, change.Tested)
		must(t, err)
	}
	r := New(change)
	t.Cleanup(r.Close)
	return r, string(diff)
}

// searchOne searches from the calls of one test, with about so many trials.
func searchOne(t *testing.T, r *Replayer, test string, trials int) (summary, witness string) {
	p, rec, leave, err := r.open(t.Context(), "a", []string{test})
	must(t, err)
	defer leave()
	s := newSearch(p, rec)
	s.trials, r.spent = overtime*enoughTrials-trials, -time.Hour // only the count decides
	found, err := s.explore()
	must(t, err)
	if found == nil && s.compared > trials/20 {
		return "same", ""
	}
	if found == nil {
		return "too little was compared", ""
	}
	difference := describe(p.host, rec, found)
	return difference.Summary, difference.Test
}

func TestConcurrentTests(t *testing.T) {
	var calls []player.Call
	for test, goroutines := range map[string]string{"TestOne": "111", "TestTwo": "232", "BenchmarkLoop": "455", "BenchmarkParallel": "678"} {
		for _, id := range goroutines {
			calls = append(calls, player.Call{Test: test, Goroutine: string(id)})
		}
	}
	want := map[string]bool{"TestOne": false, "TestTwo": true, "BenchmarkLoop": false, "BenchmarkParallel": true}
	if got := concurrentTests(calls); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSample(t *testing.T) {
	r, diff := openSample(t)
	witnesses := map[string][]byte{}
	for _, want := range regexp.MustCompile(`(?m)^// want (\w+): (.*)$`).FindAllStringSubmatch(diff, -1) {
		name, trials := want[1], 20_000
		if want[2] == "same" {
			trials = 1000
		}
		summary, witness := searchOne(t, r, "Test"+name, trials)
		if !regexp.MustCompile(want[2]).MatchString(summary + witness) {
			t.Errorf("%s: got %s, want %s\n%s", name, summary, want[2], witness)
		}
		if witness != "" {
			test := strings.NewReplacer("TestWitness", "TestWitness"+name, "witness", "witness"+name).Replace(witness)
			witnesses[r.Sides[oldSide].Project.Abs(name+"_test.go")] = []byte(test)
		}
	}

	t.Run("witnesses", func(t *testing.T) {
		for side, outcome := range []string{"PASS", "FAIL"} {
			// On the new side one hangs.
			res, err := r.Sides[side].With(witnesses).Go(t.Context(), "test", "-vet=off", "-ldflags=-s -w", "-v", "-run=Witness", "-skip="+[]string{"^$", "Spin"}[side], "a")
			must(t, err)
			if got, want := strings.Count(res.Output(), "--- "+outcome+": TestWitness"), len(witnesses)-side; got != want {
				t.Errorf("%d witnesses %s, want %d:\n%s", got, outcome, want, res.Output())
			}
		}
	})

	t.Run("fresh inputs", func(t *testing.T) {
		for _, want := range regexp.MustCompile(`(?m)^// fresh (\w+): (.*)$`).FindAllStringSubmatch(diff, -1) {
			found, err := r.FreshCalls(t.Context(), map[string][]string{"a": {"Benchmark" + want[1]}})
			must(t, err)
			if len(found) != 1 {
				t.Fatalf("%s: got %+v, want one call", want[1], found)
			}
			var got []string
			for word, is := range map[string]bool{"loses": found[0].LosesGain(), "grows": found[0].HeapGrows(), "same path": found[0].SamePath} {
				if is != strings.Contains(want[2], word) {
					got = append(got, word)
				}
			}
			if len(got) > 0 {
				t.Errorf("%s is wrong about %q: %+v", want[1], got, found[0])
			}
		}
	})
}
