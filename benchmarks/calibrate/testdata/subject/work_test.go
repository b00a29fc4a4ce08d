package subject

import "testing"

func BenchmarkLoop(b *testing.B) {
	data := make([]byte, 256)
	for b.Loop() {
		Checksum(data)
	}
}

func BenchmarkAllocating(b *testing.B) {
	for b.Loop() {
		Index()
	}
}

func BenchmarkLiveHeap(b *testing.B) {
	s := NewStore()
	for b.Loop() {
		s.Update()
	}
}

func BenchmarkParallel(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		scores := make([]int, 32)
		for pb.Next() {
			Rank(scores)
		}
	})
}
