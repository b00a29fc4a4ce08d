package html_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime/trace"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pitstop/pitstop/internal/output/stacks/stackstest"
	"github.com/pitstop/pitstop/internal/output/store"
	"github.com/pitstop/pitstop/internal/report"
)

const (
	usualLimit = 1_000_000
	hugeLimit  = 5_000_000
)

// checkPage fails unless a page is small enough and says what it merged.
func checkPage(t testing.TB, page []byte, limit int, says string) {
	t.Helper()
	if len(page) >= limit {
		t.Errorf("the page has %d bytes, and the limit is %d", len(page), limit)
	}
	if !bytes.Contains(page, []byte(says)) {
		t.Errorf("the page does not say %q", says)
	}
}

func manyStacks(profiles, stacks int) *report.Report {
	r := report.New("diagnose")
	r.Sources["shop.go"] = shopSource
	for i := range profiles {
		stackstest.Attach(r, fmt.Sprint("Benchmark", i), "", stackstest.Random(uint64(i), stacks, 20_000)...)
	}
	return r
}

func manyRows(rows int) *report.Report {
	r := report.New("compare")
	for i := range rows {
		r.Comparisons = append(r.Comparisons, compared(fmt.Sprint("Case/", i), report.UnitTime, float64(i+1), 1, report.Same))
	}
	return r
}

func TestSize(t *testing.T) {
	checkPage(t, render(t, manyStacks(1, 20_000)), usualLimit, "of 20,000 stacks")
	checkPage(t, render(t, manyStacks(30, 300)), usualLimit, "first 24 of 30 profiles")
	checkPage(t, render(t, manyRows(3_000)), hugeLimit, "1,000 of 3,000 comparisons")
}

func benchmarkPage(b *testing.B, r *report.Report, says string) {
	var page []byte
	for b.Loop() {
		page = render(b, r)
	}
	checkPage(b, page, hugeLimit, says)
	b.ReportMetric(float64(len(page))/1e6, "page-MB")
}

func BenchmarkPageOf200kStacks(b *testing.B) {
	benchmarkPage(b, manyStacks(1, 200_000), "of 200,000 stacks")
}

func BenchmarkPageOf10kRows(b *testing.B) {
	benchmarkPage(b, manyRows(10_000), "1,000 of 10,000 comparisons")
}

// BenchmarkPageOf100MBTrace times only the page. Recording and reading the trace take far longer.
func BenchmarkPageOf100MBTrace(b *testing.B) {
	file := filepath.Join(b.TempDir(), "big.trace")
	recordTrace(b, file, 100<<20)
	r, err := store.Load(pitstop(b, filepath.Dir(file), "diagnose", file))
	if err != nil {
		b.Fatal(err)
	}
	benchmarkPage(b, r, "events are merged into")
}

// recordTrace traces this process while it hands garbage between goroutines, until the file has size bytes.
func recordTrace(t testing.TB, path string, size int64) {
	f, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	out := &countingFile{File: f}
	if err := trace.Start(out); err != nil {
		t.Skipf("cannot trace: %v", err)
	}
	defer trace.Stop()
	for out.written.Load() < size {
		texts := make(chan string)
		go func() {
			defer close(texts)
			for i := range 1000 {
				texts <- strings.Repeat("x", i)
			}
		}()
		for range texts {
		}
	}
}

type countingFile struct {
	*os.File
	written atomic.Int64
}

func (f *countingFile) Write(p []byte) (int, error) {
	f.written.Add(int64(len(p)))
	return f.File.Write(p)
}
