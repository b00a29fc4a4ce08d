package subject

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func BenchmarkLoop(b *testing.B) {
	data := make([]byte, 256)
	for b.Loop() {
		Checksum(data)
	}
}

type discard struct{ header http.Header }

func (d discard) Header() http.Header       { return d.header }
func (discard) Write(p []byte) (int, error) { return len(p), nil }
func (discard) WriteHeader(int)             {}

func BenchmarkHandler(b *testing.B) {
	w, r := discard{http.Header{}}, httptest.NewRequest("GET", "/?name=gopher", nil)
	for b.Loop() {
		Greet(w, r)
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
