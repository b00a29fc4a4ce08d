package replay

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/prove/replay/player"
	"github.com/pitstop/pitstop/internal/report"
)

const (
	// Each of the four loops runs so many times, for about roundTime on the old side, unless all have taken timingTime.
	mostRounds, fewestRounds = 15, 3
	roundTime                = 2 * time.Millisecond
	timingTime               = 1500 * time.Millisecond
	// mostInRound bounds the calls whose arguments are built at once.
	mostInRound = 2000
	// clearGain is the ratio of times below which the new side has a gain to lose.
	clearGain = 0.85

	// Where the benchmark's inputs differ from call to call, one of them may just be an easy case. It then takes a plainGain.
	plainGain = 0.5

	// A heap grows if it does so by so many bytes in all, and for each call.
	leastGrowth, leastPerCall = 64 << 10, 8
	// Half of the calls that are weighed end after so many, or so long.
	mostWeighed, weighingTime = 60_000, 300 * time.Millisecond
)

// LosesGain reports whether the new side is clearly faster on the repeated call, and keeps under half of that, as a factor, on others.
func (f Fresh) LosesGain() bool {
	gain := clearGain
	if f.Rotates && !f.MayStore {
		gain = plainGain
	}
	return 0 < f.Repeated && f.Repeated < gain && f.Varied > math.Sqrt(f.Repeated)
}

// time times the repeated call and fresh ones on both sides. A gain is lost only if it is lost twice.
func (f *freshRun) time(s *subject) error {
	trial, err := f.loop(oldSide, s.repeated, player.Loop{Count: 3}, 0)
	if err != nil || trial.Unusable {
		return err
	}
	count := int(min(mostInRound, 3*roundTime/(trial.Elapsed+1)))
	// No variant may come twice, or a cache would have it.
	count = max(1, min(count, (s.variants-s.next)/(2*mostRounds)-1))
	for range 2 {
		if err := f.timeRounds(s, count); err != nil || !s.LosesGain() {
			return err
		}
	}
	return nil
}

// timeRounds keeps the earlier figures if there are too few variants left for new ones.
func (f *freshRun) timeRounds(s *subject, count int) error {
	var times [2][2][]time.Duration // by side: of the repeated call, and of fresh ones
	began := f.spent
	for round := 0; round < mostRounds && s.next+count < s.variants; round++ {
		if round >= fewestRounds && f.spent-began > timingTime {
			break
		}
		for turn := range 4 {
			side, isFresh := (turn+round)%2, turn/2
			story := []story{s.repeated, s.varied}[isFresh]
			reply, err := f.loop(side, story, player.Loop{Case: player.Case{Variant: s.next}, Count: count, Fresh: isFresh == 1}, 0)
			if err != nil || reply.Unusable {
				return err
			}
			times[side][isFresh] = append(times[side][isFresh], reply.Elapsed)
		}
		s.next += count + 1
	}
	if len(times[newSide][1]) == 0 {
		return nil
	}
	// A neighbour only ever adds time, so the quickest rounds are the truest.
	quick := func(side, isFresh int) float64 {
		sorted := slices.Sorted(slices.Values(times[side][isFresh]))
		return float64(sorted[len(sorted)/4] + 1)
	}
	s.Repeated, s.Varied = quick(newSide, 0)/quick(oldSide, 0), quick(newSide, 1)/quick(oldSide, 1)
	return nil
}

// weigh makes calls that never repeat, in two halves, and notes what each side holds after each.
// The old side is weighed only if the new has grown, since it matters only then.
func (f *freshRun) weigh(s *subject) error {
	story, variants := s.varied, s.variants
	if variants < 2*mostWeighed {
		wide, count, err := f.vary(s, true)
		if err != nil {
			return err
		}
		if count > variants {
			story, variants = wide, count
		}
	}
	var err error
	if s.New, err = f.usage(newSide, story, s.next, min(mostWeighed, (variants-s.next)/2)); err != nil {
		return err
	}
	const slack = 16 << 10
	if s.New.Heap < slack && s.New.Goroutines <= 0 && s.New.Files <= 0 {
		s.Old.Calls = s.New.Calls
		return nil
	}
	s.Old, err = f.usage(oldSide, story, s.next, s.New.Calls/2)
	return err
}

func (f *freshRun) usage(side int, s story, first, half int) (Usage, error) {
	l := player.Loop{Case: player.Case{Variant: first}, Count: half, Fresh: true, Weigh: true}
	reply, err := f.loop(side, s, l, weighingTime)
	if err != nil || reply.Unusable {
		return Usage{}, err
	}
	return Usage{Calls: reply.Calls, HeapHalf: reply.Half.Heap, Heap: reply.Usage.Heap, Goroutines: reply.Usage.Goroutines, Files: reply.Usage.Files}, nil
}

// HeapGrows reports whether the new side holds ever more, and far more than the old.
func (f Fresh) HeapGrows() bool {
	extra := f.New.Heap - max(f.Old.Heap, 0)
	if f.Old.Calls == 0 || extra < max(leastGrowth, leastPerCall*int64(f.New.Calls)) {
		return false
	}
	// The old side may have made fewer calls in the time.
	factor := int64(3)
	if f.OldGrows() {
		factor = 8 // an index or a tree takes several times what a list does
	}
	farMore := f.New.Heap/int64(f.New.Calls) > factor*f.Old.Heap/int64(f.Old.Calls)
	return farMore && 2*f.New.Heap > 3*f.New.HeapHalf
}

// OldGrows reports whether the old side keeps something of every call too, as a container does.
func (f Fresh) OldGrows() bool {
	return f.Old.Heap >= max(leastGrowth, leastPerCall*int64(f.Old.Calls)) && 2*f.Old.Heap > 3*f.Old.HeapHalf
}

// Growth says what the new side holds more of with each fresh input, or is empty.
func (f Fresh) Growth() string {
	const few = 16
	switch {
	case f.HeapGrows():
		return fmt.Sprintf("holds %s more, and held %s more after half of them; the old side holds %s more",
			size(f.New.Heap), size(f.New.HeapHalf), size(max(f.Old.Heap, 0)))
	case f.Old.Calls == 0 || f.SamePath:
		return "" // the benchmark itself shows what every call leaves behind, and may close it
	case f.New.Goroutines > few+3*f.Old.Goroutines:
		return fmt.Sprintf("has %s more, and the old side %d", report.Plural(f.New.Goroutines, "goroutine"), f.Old.Goroutines)
	case f.New.Files > few+3*f.Old.Files:
		return fmt.Sprintf("has %s more, and the old side %d", report.Plural(f.New.Files, "open file"), f.Old.Files)
	}
	return ""
}

func size(bytes int64) string { return report.Quantity(float64(bytes), report.UnitBytes) }
