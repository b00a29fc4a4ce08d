package testrun

import (
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/testflags"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

func TestNoTestHidesAnother(t *testing.T) {
	bin := filepath.Join(t.TempDir(), "unruly.exe")
	if out, err := exec.Command("go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", bin, "./testdata/unruly").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	result, err := Run{Binary: bin, Patience: 5 * time.Second}.Do(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]Test{
		"TestFails":              {Outcome: Failed, Message: "unruly_test.go:12: the reason"},
		"TestCrashesElsewhere":   {Outcome: Crashed, Message: "panic: in a goroutine"},
		"TestParallel":           {Outcome: Passed},
		"TestTable/fails":        {Outcome: Failed},
		"TestTable/panics_(a|b)": {Outcome: Crashed, Message: "panic: boom"},
		"TestTable/passes":       {Outcome: Passed},
		"TestExits":              {Outcome: Crashed, Message: "exit status 3"},
		"TestFloods":             {Outcome: Passed, Message: "", Flooded: true},
		"TestSkips":              {Outcome: Skipped},
		"TestHangs":              {Outcome: Hung},
		"TestLast":               {Outcome: Passed},
		Outside:                  {},
	} {
		if got := result.Tests[name]; got.Outcome != want.Outcome || got.Flooded != want.Flooded || !strings.Contains(got.Message, want.Message) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
	if result.Unfinished || result.Count(Passed) != 3 {
		t.Errorf("unfinished = %v with %d passed, want false with 3", result.Unfinished, result.Count(Passed))
	}

	result, err = Run{Binary: bin, Patience: time.Minute, Flags: testflags.Parse("", []string{"-run", "Hangs|Last|Fails", "-skip=Fails", "-timeout", "500ms"})}.Do(t.Context())
	if err != nil || len(result.Tests) != 2 || result.Tests["TestHangs"].Outcome != Hung {
		t.Errorf("with flags: %+v, %v", result, err)
	}
}

const transcript = "\x16=== RUN   TestA\nsaid\x16--- PASS: TestA (0.00s)\r\n\x16=== RUN   TestB\n\x0f    b_test.go:3: no\x0e\n\x16--- FAIL: TestB (0.00s)\npanic: x\n"

func read(text string, chunk func() int) map[string]*Test {
	l := newLog(func() {})
	for text != "" {
		n := min(len(text), chunk())
		l.Write([]byte(text[:n]))
		text = text[n:]
	}
	l.close(proc.Result{ExitCode: 2})
	return l.tests
}

func TestChunksDoNotMatter(t *testing.T) {
	want := map[string]*Test{"TestA": {Outcome: Passed, Message: "said"}, "TestB": {Places: map[string]int{"b_test.go:3": 1}, Outcome: Crashed, Message: "panic: x"}}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		if got := read(transcript, func() int { return 1 + rng.IntN(20) }); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v", got)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add(transcript)
	f.Fuzz(func(t *testing.T, text string) {
		for _, test := range read(text, func() int { return 7 }) {
			if test.Bad() {
				return
			}
		}
		t.Error("a process that failed left no failure")
	})
}
