package styles

import (
	"strconv"
	"sync"
	"testing"
)

func BenchmarkIndexAsValue(b *testing.B) {
	for i := range b.N {
		place = len(strconv.Itoa(i))
	}
}

func BenchmarkWalksItsInput(b *testing.B) {
	values := Values(b.N)
	b.ResetTimer()
	for _, v := range values {
		word = Mix(v)
	}
}

func BenchmarkCountsDown(b *testing.B) {
	for left := int64(b.N); left > 0; left-- {
		word = Mix(word)
	}
}

func BenchmarkEffectKept(b *testing.B) {
	c := new(Counter)
	for i := range b.N {
		c.Add(uint64(i))
	}
	word = c.n
}

func BenchmarkTimerStopped(b *testing.B) {
	b.StopTimer()
	sorted := Sorted(1 << 16)
	b.StartTimer()
	findAll(b, sorted)
}

func BenchmarkSharesOutN(b *testing.B) {
	var wg sync.WaitGroup
	for range 2 {
		wg.Add(1)
		go func(n int) {
			defer wg.Done()
			for range n {
				Fib(3)
			}
		}(b.N / 2)
	}
	wg.Wait()
}

func BenchmarkBatches(b *testing.B) {
	values := Values(4)
	for done := 0; done < b.N; done += 1 << 21 {
		for range 1 << 21 {
			word += Sum(values)
		}
	}
}

func BenchmarkSortedThenChecked(b *testing.B) {
	for b.Loop() {
		sorted := Sorted(1 << 10)
		place = Find(sorted, 0)
	}
	b.ReportMetric(float64(place)/float64(b.N), "places/op")
}

// Making its inputs takes far longer than the loop, and must not be taken for a loop that never ends.
func BenchmarkDearInputs(b *testing.B) {
	keys := make([]uint64, b.N)
	for i := range keys {
		keys[i] = uint64(Fib(18))
	}
	b.ResetTimer()
	for i := range b.N {
		word = Mix(keys[i] + uint64(i))
	}
}

func withSeed(b *testing.B, step func(seed int)) {
	for b.Loop() {
		step(1 << 10)
	}
}

// The dear line depends on itself, so it cannot move out of the helper's loop.
func BenchmarkChained(b *testing.B) {
	withSeed(b, func(seed int) {
		sorted := []uint64{1}
		for range 2 {
			sorted = Sorted(seed + len(sorted))
		}
		place = Find(sorted, 0)
	})
}
