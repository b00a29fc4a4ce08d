package trace

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	runtimetrace "runtime/trace"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/profile"
)

func read(data []byte) (*Summary, error) {
	return Read(context.Background(), "t", bytes.NewReader(data), (*profile.Frame).OutsideStandard)
}

func saved(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func record(t *testing.T, work func()) *Summary {
	var data bytes.Buffer
	if err := runtimetrace.Start(&data); err != nil {
		t.Skip(err)
	}
	work()
	runtimetrace.Stop()
	s, err := read(data.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSavedTraces(t *testing.T) {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	zip.Write(saved(t, "go1.18.trace"))
	zip.Close()
	for _, want := range []struct {
		data            []byte
		format, warning string
		workers         int
	}{
		{saved(t, "go1.18.trace"), "1.11", "", 6},
		{packed.Bytes(), "1.11", "", 6},
		{saved(t, "cut-tail.trace"), "1.26", "the end of the trace is cut off", 7},
	} {
		s, err := read(want.data)
		if err != nil {
			t.Fatal(err)
		}
		warning, _, _ := strings.Cut(s.Warning, ";")
		if f := s.Facts; f.Format != want.format || f.GCCycles != 2 || f.GoroutinesByStart["main.worker"] != want.workers || f.TopSyncWaitFunction != "main.commit" || warning != want.warning {
			t.Errorf("format %s: got %s, %d cycles, %v, %s, warning %q", want.format, f.Format, f.GCCycles, f.GoroutinesByStart, f.TopSyncWaitFunction, s.Warning)
		}
	}
}

func TestUnusableTraces(t *testing.T) {
	for want, data := range map[string][]byte{
		"Go 1.8 format, which is too old": saved(t, "go1.8.trace"),
		"trace.Stop was not called":       saved(t, "no-stop.trace"),
		"newer than this pitstop":         []byte("go 1.99 trace\x00\x00\x00"),
		"is empty":                        nil,
		"is not an execution trace":       []byte("\xff\xfeg\x00o\x00 \x001\x00.\x002\x006\x00 \x00t\x00r\x00a\x00c\x00e\x00\x00\x00"),
	} {
		if _, err := read(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func consume(values chan int, done *sync.WaitGroup) {
	for range values {
	}
	done.Done()
}

func TestCountsWhatTheProgramDid(t *testing.T) {
	const sends = 2000
	s := record(t, func() {
		ctx, task := runtimetrace.NewTask(context.Background(), "order")
		defer task.End()
		values, done := make(chan int), new(sync.WaitGroup)
		for range 3 {
			done.Add(1)
			go consume(values, done)
		}
		for i := range sends {
			runtimetrace.WithRegion(ctx, "send", func() { values <- i })
		}
		close(values)
		done.Wait()
		for range 12 {
			os.Stat("testdata")
		}
		runtime.GC()
	})
	site := s.Sites[slices.IndexFunc(s.Sites, func(s *Site) bool { return strings.HasSuffix(s.Function, ".consume") })]
	if site.Count != 3 || site.Creator.Own.Func != "TestCountsWhatTheProgramDid.func1" {
		t.Errorf("got %d goroutines started by %s", site.Count, site.Creator.Own.Func)
	}
	handoffs, trips, spans := 0, 0, map[string]int{}
	for _, h := range s.Handoffs {
		handoffs += h.Count
	}
	for _, l := range s.Lines {
		trips += l.Trips
	}
	for _, span := range s.Facts.Spans {
		spans[span.Kind+" "+span.Name] = span.Count
	}
	// Each unbuffered send wakes one side, but the first few are not yet a long run.
	if handoffs < sends-4*bulk || handoffs > sends || trips != 12 || s.ForcedCycles != 1 || spans["task order"] != 1 || spans["region send"] != sends {
		t.Errorf("got %d hand-offs, %d trips, %d forced cycles, spans %v", handoffs, trips, s.ForcedCycles, spans)
	}
}

func TestStateDoesNotGrowWithEvents(t *testing.T) {
	kept := func(goroutines int) int {
		s := record(t, func() {
			for range goroutines {
				var wg sync.WaitGroup
				wg.Go(func() {})
				wg.Wait()
			}
		})
		if steps := len(s.Facts.Timeline.Running); steps > maxSteps {
			t.Errorf("the timeline has %d steps", steps)
		}
		return len(s.Sites) + len(s.Lines) + len(s.Handoffs) + len(s.Chains)
	}
	const runtimesOwn = 40 // a longer run may show more of the runtime's lines
	if few, many := kept(100), kept(20_000); many > few+runtimesOwn {
		t.Errorf("%d rows are kept of a short trace, and %d of a long one", few, many)
	}
}

func TestTimelineKeepsTheMeanAsItCoarsens(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		line := timeline{step: firstStep}
		var now time.Duration
		var want, got float64
		for range 500 {
			span := 1 + time.Duration(random.Int64N(1<<(10+seed)))
			line.level[runningRow] = float64(random.IntN(8))
			line.advance(now, now+span)
			now, want = now+span, want+line.level[runningRow]*span.Seconds()
		}
		facts := line.facts(now)
		for i, mean := range facts.Running {
			got += mean * min(facts.Step, now.Seconds()-float64(i)*facts.Step)
		}
		if math.Abs(got-want) > 0.01*want {
			t.Errorf("seed %d: the steps hold %g core-seconds, want %g", seed, got, want)
		}
	}
}

// checkSound reads any bytes: the result is an error, or facts that a report can hold.
func checkSound(t *testing.T, data []byte) *Summary {
	s, err := read(data)
	if err != nil {
		return nil
	}
	if _, err := json.Marshal(s.Facts); err != nil || s.Facts.SerialShare > 1 || s.Facts.Collector.Share > 1 {
		t.Fatalf("unsound facts (%v): %+v", err, s.Facts)
	}
	return s
}

func TestCutAndDamagedTraces(t *testing.T) {
	whole := saved(t, "cut-tail.trace")
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		at := headerSize + random.IntN(len(whole)-headerSize)
		if s := checkSound(t, whole[:at]); s != nil && (s.Facts.GoroutinesByStart["main.worker"] != 7 || !strings.Contains(s.Warning, "cut off")) {
			t.Errorf("cut at %d: got %v with warning %q", at, s.Facts.GoroutinesByStart, s.Warning)
		}
		damaged := slices.Clone(whole)
		damaged[at] ^= byte(1 + random.IntN(255))
		checkSound(t, damaged)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(saved(f, "cut-tail.trace"))
	f.Add(saved(f, "go1.18.trace"))
	f.Fuzz(func(t *testing.T, data []byte) { checkSound(t, data) })
}
