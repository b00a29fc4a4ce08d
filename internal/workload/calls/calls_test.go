package calls

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/project/projecttest"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

// A shop is the module in testdata, with one kind for all its sides.
type shop struct {
	t     *testing.T
	kind  *Kind
	old   variant.Variant
	cache binaries.Cache
}

func openShop(t *testing.T) *shop {
	archive, err := txtar.ParseFile("testdata/shop.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	kind, _ := NewKind(workload.Settings{Budget: time.Minute}, "")
	return &shop{t: t, kind: kind, old: variant.Of(projecttest.Write(t, t.TempDir(), files))}
}

func (s *shop) list(v variant.Variant) (*binaries.Binary, workload.Listing) {
	side := s.cache.Side(v)
	groups, _ := s.kind.Groups(s.t.Context(), side, v.Project.Named[0])
	bin, err := side.Binary(s.t.Context(), groups[0].Target)
	if err != nil {
		s.t.Fatal(err)
	}
	listing, err := groups[0].List(s.t.Context(), bin)
	if err != nil {
		s.t.Fatal(err)
	}
	return bin, listing
}

// edited returns the module with pairs of old and new text in its files.
func (s *shop) edited(pairs ...string) variant.Variant {
	files := map[string][]byte{}
	for _, name := range s.old.Project.Named[0].AllGoFiles() {
		source, _ := s.old.ReadFile(s.old.Project.Abs(name))
		files[s.old.Project.Abs(name)] = []byte(strings.NewReplacer(pairs...).Replace(string(source)))
	}
	return s.old.With(files)
}

func byRow(listing workload.Listing) map[string]workload.Workload {
	rows := map[string]workload.Workload{}
	for _, w := range listing.Workloads {
		rows[strings.TrimPrefix(w.Info().RowName, "Calls/")] = w
	}
	return rows
}

func TestShop(t *testing.T) {
	s := openShop(t)
	bin, listing := s.list(s.old)
	rows := byRow(listing)

	t.Run("what is measured", func(t *testing.T) {
		for _, want := range []string{
			"Words", "Words/largest", "SortFresh", "Drain", "cart.Add", "cart.Self", "Map", "Upper", "json.Marshal", "Till.ServeHTTP", "Greeting", "Load", "Setting", "Logged.func",
		} {
			if rows[want] == nil {
				t.Fatalf("there is no row %s among %q; left out: %v", want, workload.Names(listing.Workloads), listing.LeftOut)
			}
		}
		words, largest := rows["Words"].Info().Calls, rows["Words/largest"].Info().Calls
		got := []int{words.Count, words.Errors, words.Seen, largest.InputBytes, rows["json.Marshal"].Info().Calls.Seen}
		if want := []int{3, 1, 4, 10000, 1}; !slices.Equal(got, want) || !slices.Equal(words.Tests, []string{"TestWords"}) {
			t.Errorf("got %v from %v, want %v from TestWords", got, words.Tests, want)
		}
	})

	t.Run("what is left out", func(t *testing.T) {
		for callee, reason := range map[string]string{
			"Save": "writes to a file", "Fetch": "network", "Nap": "sleeps", "Spawn": "goroutine",
			"Note": "keeps more memory", "Cached": "vanishes", "Stamp": "same call", "Await": "blocks", "Slower": "longer each time", "any function": "sleeps",
		} {
			says := func(left report.LeftOutCalls) bool {
				return left.Func == callee && strings.Contains(left.Reason, reason)
			}
			if rows[callee] != nil || !slices.ContainsFunc(listing.LeftOut, says) {
				t.Errorf("%s is not left out with %q: %v", callee, reason, listing.LeftOut)
			}
		}
		if len(listing.Warnings) != 1 || !strings.Contains(listing.Warnings[0], "TestCrashes") {
			t.Errorf("the warnings are %q", listing.Warnings)
		}
		if _, err := os.Stat(filepath.Join(s.old.Project.Root, "saved")); err == nil {
			t.Error("a test has written into the user's tree")
		}
	})

	t.Run("fresh arguments are not counted", func(t *testing.T) {
		// Drain allocates one buffer, and its error if its reader is used up.
		out, err := rows["Drain"].Run(t.Context(), bin, workload.Run{N: 50000, Count: 2, PerOp: 1e-7})
		if err != nil {
			t.Fatal(err)
		}
		if sample := out.Samples[1]; sample.Values[report.UnitAllocs] != 1 || sample.Values[report.UnitBytes] > 8 {
			t.Errorf("an operation costs %v", sample.Values)
		}
	})

	t.Run("another side", func(t *testing.T) {
		next, again := s.list(s.edited(
			"type cart struct{ items", "type cart struct{ spare [3]int; items", // private state may change
			`NewReader("abc")`, `NewReader("abcd")`, // a test's input may not
			`if s == "" {`, `if s == "" || len(s) > 100 {`, // nor may a call give up
		))
		both := byRow(again)
		if both["cart.Add"] == nil || both["Drain"] != nil || both["Words/largest"] != nil {
			t.Errorf("it lists %q", workload.Names(again.Workloads))
		}
		if len(again.Failures) != 1 || !strings.Contains(again.Failures[0].Why, "returns an error") {
			t.Errorf("its failures are %v", again.Failures)
		}
		// tune lists only the old side, so each sample must check for itself.
		for name, sound := range map[string]bool{"cart.Add": true, "Drain": false, "Words/largest": false} {
			if out, err := rows[name].Run(t.Context(), next, workload.Run{N: 10}); (err == nil) != sound || (len(out.Samples) == 1) != sound {
				t.Errorf("%s gives %v and %v", name, out.Samples, err)
			}
		}
	})
}
