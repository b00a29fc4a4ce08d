package gctrace

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func read(text string) *Log {
	log := new(Log)
	for line := range strings.Lines(text) {
		log.Add(strings.TrimSuffix(line, "\n"), "")
	}
	return log
}

func TestEachLayout(t *testing.T) {
	for _, want := range []struct {
		file                      string
		cycles, forced, processes int
		peak, live, pauses        float64
	}{
		{"go1.5.log", 12, 0, 1, 38, 21, 12.089},
		{"go1.12.log", 15, 2, 1, 10, 6, 0.495},
		{"go1.26.log", 21, 3, 1, 13, 8, 1.913},
		{"restart.log", 28, 3, 2, 9, 5, 2.3},
	} {
		text, err := os.ReadFile("testdata/" + want.file)
		if err != nil {
			t.Fatal(err)
		}
		f := read(string(text)).Facts()
		if f.Cycles != want.cycles || f.Forced != want.forced || f.Processes != want.processes ||
			f.PeakHeapMB != want.peak || f.LastLiveMB != want.live || math.Abs(f.STWTotalMS-want.pauses) > 0.005 {
			t.Errorf("got %+v, want %+v", f, want)
		}
	}
}

func line(number, heap, live int, pause float64) string {
	return fmt.Sprintf("gc %d @%d.000s 12%%: %g+5+0.5 ms clock, 0.1+1/3/9+0.1 ms cpu, %d->%d->%d MB, 4 MB goal, 0 MB stacks, 0 MB globals, 2 P\n",
		number, number, pause, heap-1, heap, live)
}

func TestSaysWhatIsMissing(t *testing.T) {
	log := read(line(1, 4, 1, 1) + line(2, 4, 1, 1)[:30] + "\n" + line(3, 4, 1, 1) + line(6, 4, 1, 1))
	warnings := strings.Join(log.Warnings(), "; ")
	if f := log.Facts(); f.Cycles != 3 || f.Processes != 1 || !strings.Contains(warnings, "left out 1 gc line") || !strings.Contains(warnings, "lacks 2 gc lines") {
		t.Errorf("got %+v with warnings %q", f, warnings)
	}
	if f := read("starting gc 1 of 3\n").Facts(); f != nil {
		t.Errorf("an application's line gave %+v", f)
	}
}

func TestNewestFirst(t *testing.T) {
	if f := read(line(3, 9, 7, 1) + line(2, 6, 4, 1) + line(1, 4, 2, 1)).Facts(); f.Processes != 1 || f.LastLiveMB != 7 {
		t.Errorf("got %+v, want one process that ends with 7 MB", f)
	}
}

// The facts of generated runs come out whatever other lines stand among them.
func TestGeneratedLogs(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		var text strings.Builder
		var heaps []float64
		var pauses float64
		processes, live := 1+random.IntN(3), 0
		for range processes {
			for number := range 2 + random.IntN(1+int(seed*seed)) {
				heap, pause := 2+random.IntN(500), float64(random.IntN(80))/8
				live, heaps, pauses = random.IntN(heap), append(heaps, float64(heap)), pauses+pause+0.5
				text.WriteString([]string{"", "", "served gc 7 in 3ms\n", "an unfinished line"}[random.IntN(4)] + line(number+1, heap, live, pause))
			}
		}
		f := read(text.String()).Facts()
		if f.Cycles != len(heaps) || f.Processes != processes || f.PeakHeapMB != slices.Max(heaps) || f.LastLiveMB != float64(live) ||
			f.STWTotalMS != pauses || f.CollectorShare != 0.12 || len(f.Collections) > maxCollections {
			t.Fatalf("seed %d: got %d cycles of %d processes, peak %v, live %v, pauses %v, share %v; want %d of %d, %v, %v, %v, 0.12",
				seed, f.Cycles, f.Processes, f.PeakHeapMB, f.LastLiveMB, f.STWTotalMS, f.CollectorShare, len(heaps), processes, slices.Max(heaps), live, pauses)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add(line(1, 4, 1, 1) + line(2, 5, 2, 0.25) + line(1, 4, 1, 1))
	f.Add("gc3(1): 1+2+300+4 us, 8 -> 4 MB, 100 (200-100) objects\n")
	f.Fuzz(func(t *testing.T, text string) {
		facts := read(text).Facts()
		if _, err := json.Marshal(facts); err != nil {
			t.Fatal(err)
		}
		if facts != nil && (facts.Processes > facts.Cycles || facts.Forced > facts.Cycles || facts.CollectorShare > 1) {
			t.Fatalf("impossible facts: %+v", facts)
		}
	})
}

// The runtime writes each number and each word by itself, so a log line may land after any of them.
func TestALineSplitByOtherOutput(t *testing.T) {
	pieces := strings.Split("gc |2| @|2.000|s |12|%|: |1|+|5|+|0.5| ms clock, |0.1|+|1|/|3|/|9|+|0.1| ms cpu, |40|->|41|->|7| MB, |4| MB goal, |0| MB stacks, |0| MB globals, |2| P| (forced)|\n", "|")
	want := read(line(1, 4, 1, 1) + strings.Join(pieces, "")).Facts()
	for _, message := range []string{"2026/03/04 10:42:02 served\n", `{"msg":"served"}` + "\n", "INFO one\nINFO two\n", "10.0.0.1 - GET /\n"} {
		for i := 1; i < len(pieces); i++ {
			log := read(line(1, 4, 1, 1) + strings.Join(pieces[:i], "") + message + strings.Join(pieces[i:], ""))
			isWhole := reflect.DeepEqual(log.Facts(), want) && log.Warnings() == nil
			isReported := log.Facts().Cycles == 1 && log.Warnings() != nil
			// Digits that follow the runtime's cannot be told from them.
			if !isWhole && !(isReported && message[0] == '1') {
				t.Errorf("%q after %q: got %+v, %q", message, strings.Join(pieces[:i], ""), log.Facts(), log.Warnings())
			}
		}
	}
}
