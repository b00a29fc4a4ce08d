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
