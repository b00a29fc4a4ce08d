package web

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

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
