package evidence

import (
	"bytes"
	"compress/gzip"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

var samples = map[string]Kind{
	"gc 1 @0.012s 2%: 0.02+1.1+0.01 ms clock\n": Log,
	"goroutine 1 [running]:\n":                  Log,
	"BenchmarkA-2  100  12.5 ns/op\n":           Results,
}

// detect also checks that the reader which it is handed back has lost nothing.
func detect(t *testing.T, name string, data []byte) Kind {
	kind, r := Detect(name, bytes.NewReader(data))
	if whole, err := io.ReadAll(r); err != nil || !bytes.Equal(whole, data) {
		t.Fatalf("%d of %d bytes are left, with error %v", len(whole), len(data), err)
	}
	return kind
}

func TestContentDecidesWhateverTheNameAndPacking(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		name := []string{"", "cpu.pprof", "trace.out", "run.log"}[random.IntN(4)]
		before, after := strings.Repeat("starting\r\n", random.IntN(1000)), strings.Repeat("done\n", random.IntN(20_000))
		for line, want := range samples {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			io.WriteString(w, before+line+after)
			w.Close()
			if plain, zipped := detect(t, name, []byte(before+line+after)), detect(t, name, packed.Bytes()); plain != want || zipped != want {
				t.Fatalf("%q in %q is of kind %d, and gzipped %d", line, name, plain, zipped)
			}
		}
	}
}

func FuzzDetect(f *testing.F) {
	for line := range samples {
		f.Add("run.log", []byte(line))
	}
	f.Add("", []byte("go 1.23 trace\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, name string, data []byte) { detect(t, name, data) })
}
