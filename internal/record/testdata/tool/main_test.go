package main

import "testing"

func BenchmarkReset(b *testing.B) {
	prepare()
	b.ResetTimer()
	for range b.N {
		work()
	}
}

func BenchmarkStop(b *testing.B) {
	for range b.N {
		b.StopTimer()
		prepare()
		b.StartTimer()
		work()
	}
}

func BenchmarkLoop(b *testing.B) {
	prepare()
	for b.Loop() {
		work()
	}
	prepare()
}

// A pattern for one of these also matches the one before or after it.
func BenchmarkNames(b *testing.B) {
	for _, name := range []string{"a", "a/other", "b/other", "b"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if len(name) == 1 {
					work()
				} else {
					prepare()
				}
			}
		})
	}
}
