package codes

import "testing"

func TestValid(t *testing.T) {
	if !Valid("AB12") || Valid("AB1") {
		t.Error("Valid is wrong")
	}
}

func BenchmarkValid(b *testing.B) {
	for b.Loop() {
		Valid("AB12")
	}
}
