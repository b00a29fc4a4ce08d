package profile

import (
	"bytes"
	"compress/gzip"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
)

// wholeFiles lists a folder, and fails unless each file in it was written to its end.
func wholeFiles(t *testing.T, dir string) []string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err == nil && !(bytes.HasPrefix(data, []byte("go 1.")) && len(data) > 100) {
			var r io.Reader
			if r, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
				_, err = io.Copy(io.Discard, r)
			}
		}
		if err != nil {
			t.Errorf("%s: %v", entry.Name(), err)
		}
	}
	return names
}

func TestCodeAndEnvironmentChooseTheFiles(t *testing.T) {
	for _, c := range []struct {
		kinds     Kind
		env, want string
	}{
		{CPU | Heap, "", "cpu.pprof heap.pprof"},
		{CPU, "Mutex, trace", "mutex.pprof trace.out"},
		{0, "all", "allocs.pprof block.pprof cpu.pprof goroutine.pprof heap.pprof mutex.pprof trace.out"},
		{0, "", ""},
		{All, "off", ""},
	} {
		t.Setenv(EnvKinds, c.env)
		dir := t.TempDir()
		var log bytes.Buffer
		s := Start(c.kinds, Dir(dir), Log(&log))
		if err := s.Stop(); err != nil || s.Stop() != nil {
			t.Error(err)
		}
		if got := strings.Join(wholeFiles(t, dir), " "); got != c.want || (log.Len() == 0) != (c.want == "") {
			t.Errorf("%v with %q wrote %q, want %q; it said %q", c.kinds, c.env, got, c.want, &log)
		}
		if runtime.SetMutexProfileFraction(-1) != 0 {
			t.Error("the mutex profiler was left on")
		}
	}
}

func TestTheFolderIsMadeAndSurvivesAChangeOfDirectory(t *testing.T) {
	home := t.TempDir()
	t.Chdir(home)
	t.Setenv(EnvDir, filepath.Join("a", "b"))
	s := Start(Heap, Dir("overridden"), Log(io.Discard))
	t.Chdir(t.TempDir())
	if err := s.Stop(); err != nil || len(wholeFiles(t, filepath.Join(home, s.Dir()))) != 1 {
		t.Errorf("no heap profile in %s: %v", s.Dir(), err)
	}
}

func TestWhatCannotStartIsReportedAndTheRestRuns(t *testing.T) {
	expect := func(s *Session, complaint string, files ...string) {
		t.Helper()
		if err := s.Stop(); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("got %v, want %q", err, complaint)
		}
		if s.Dir() == "" && files != nil || s.Dir() != "" && !slices.Equal(wholeFiles(t, s.Dir()), files) {
			t.Errorf("%q does not hold just %v", s.Dir(), files)
		}
	}
	start := func(k Kind) *Session { return Start(k, Dir(t.TempDir()), Log(io.Discard)) }

	first := start(Heap)
	expect(start(CPU), "already started")
	first.Stop()
	expect(Start(CPU, Dir(filepath.Join(first.Dir(), "heap.pprof")), Log(io.Discard)), "nothing is recorded")
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	expect(start(CPU|Heap), "cpu is not recorded", "heap.pprof")
	t.Setenv(EnvKinds, "hepa,allocs")
	expect(start(0), `"hepa"`, "allocs.pprof")
}

func TestKindsSurviveAnySpelling(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for want := range All + 1 {
		names := strings.Split(want.String(), ",")
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = strings.ToUpper(names[j]), names[i] })
		list := strings.Join(names, []string{",", ", ", " ", ";"}[random.IntN(4)]) + "\r"
		if got, err := parseKinds(list); got != want || err != nil {
			t.Errorf("%q gave %v, %v", list, got, err)
		}
	}
}

func FuzzParseKinds(f *testing.F) {
	f.Add("cpu, Heap;x")
	f.Fuzz(func(t *testing.T, list string) {
		kinds, _ := parseKinds(list)
		if again, err := parseKinds(kinds.String()); again != kinds || err != nil {
			t.Errorf("%q gave %v, and that gave %v, %v", list, kinds, again, err)
		}
	})
}
