package styles

import (
	"fmt"
	"math/bits"
	"testing"
)

var (
	word  uint64
	place int
)

func BenchmarkDropped(b *testing.B) {
	b.Run("kept", func(b *testing.B) {
		for i := range b.N {
			word = Mix(uint64(i))
		}
	})
	for _, shift := range []int{1, 2} {
		b.Run(fmt.Sprintf("shift=%d", shift), func(b *testing.B) {
			for i := range b.N {
				Mix(uint64(i << shift)) // bench-dead-code Dropped/shift=1 Dropped/shift=2
			}
		})
	}
}

func BenchmarkDroppedInParallel(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		for x := uint64(0); pb.Next(); x++ {
			_ = Mix(x) // bench-dead-code DroppedInParallel
		}
	})
}

func BenchmarkSumNeverRead(b *testing.B) {
	values := Values(100)
	b.ResetTimer()
	var total uint64
	for range b.N {
		total += Sum(values) // bench-dead-code SumNeverRead
	}
	_ = total
}

func BenchmarkFolded(b *testing.B) {
	for range b.N {
		word = Mix(42) // bench-dead-code Folded
	}
}

func repeat(b *testing.B, f func(int)) {
	n := b.N
	for i := 0; i < n; i++ {
		f(i)
	}
}

func BenchmarkThroughHelper(b *testing.B) {
	repeat(b, func(i int) {
		word = Sum(Values(i)) // bench-n-as-input ThroughHelper
	})
}

func BenchmarkWholeInput(b *testing.B) {
	values := Values(b.N)
	b.ResetTimer()
	for range b.N {
		word = Sum(values) // bench-n-as-input WholeInput
	}
}

func BenchmarkNAsArgument(b *testing.B) {
	place = Fib(b.N) // bench-n-as-input NAsArgument
}

func BenchmarkEarlyN(b *testing.B) {
	values := Values(b.N) // bench-n-as-input EarlyN
	for b.Loop() {
		Sum(values)
	}
}

func BenchmarkFixedCount(b *testing.B) {
	for i := range 100 { // bench-no-loop FixedCount
		word += Mix(uint64(i))
	}
}

func findAll(b *testing.B, sorted []uint64) {
	for i := range b.N {
		place = Find(sorted, sorted[i%len(sorted)])
	}
}

func BenchmarkSetUpThenHelper(b *testing.B) {
	word = Sum(Values(10))
	sorted := Sorted(1 << 19) // bench-setup-timed SetUpThenHelper
	findAll(b, sorted)
}

func BenchmarkFindAfterRebuilding(b *testing.B) {
	for b.Loop() {
		sorted := Sorted(1 << 12) // bench-setup-timed
		Find(sorted, 1)
	}
}

func BenchmarkIntrinsic(b *testing.B) {
	for i := range b.N {
		bits.OnesCount64(uint64(i)) // bench-dead-code Intrinsic
	}
}

func BenchmarkOuterN(b *testing.B) {
	b.Run("inner", func(*testing.B) {
		for range b.N { // bench-no-loop OuterN/inner
			place = Fib(10)
		}
	})
}

func BenchmarkLeavesEarly(b *testing.B) {
	for range b.N { // bench-no-loop LeavesEarly
		if place = Fib(10); place > 0 {
			break
		}
	}
}

func BenchmarkEverLonger(b *testing.B) {
	text := ""
	for range b.N {
		text += "a few more words" // bench-n-as-input EverLonger
	}
	place = len(text)
}
