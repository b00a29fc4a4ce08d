package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/trace"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

// BenchmarkTrace reads large traces with pitstop and with go tool trace, which
// needs about 7 GB of memory for the smaller one. The larger needs 1 GB of disk.
//
//	go test ./cmd/pitstop -run '^$' -bench Trace -benchtime 1x
func BenchmarkTrace(b *testing.B) {
	b.Run("100MB", func(b *testing.B) {
		file := recordTrace(b, 100e6)
		b.Run("pitstop", func(b *testing.B) { measureCommand(b, "pitstop", "diagnose", "-o", "run", file) })
		b.Run("go-tool-trace", func(b *testing.B) {
			tool, err := exec.Command("go", "tool", "-n", "trace").Output() // which builds it
			if err != nil {
				b.Fatal(err)
			}
			measureCommand(b, strings.TrimSpace(string(tool)), "-pprof=sched", file)
		})
	})
	b.Run("1GB", func(b *testing.B) {
		file := recordTrace(b, 1e9)
		b.Run("pitstop", func(b *testing.B) { measureCommand(b, "pitstop", "diagnose", "-o", "run", file) })
	})
}

func measureCommand(b *testing.B, name string, args ...string) {
	dir := b.TempDir()
	for b.Loop() {
		cmd := exec.Command(name, args...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
		b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-sec/op")
		b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1000, "peak-MB")
	}
}

type countedFile struct {
	file *os.File
	size atomic.Int64
}

func (f *countedFile) Write(p []byte) (int, error) {
	f.size.Add(int64(len(p)))
	return f.file.Write(p)
}

// recordTrace traces short goroutines that pass values over a channel, until the trace has the given size.
func recordTrace(b *testing.B, size int64) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "trace.out"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	counted := &countedFile{file: file}
	if err := trace.Start(counted); err != nil {
		b.Fatal(err)
	}
	defer trace.Stop()
	for counted.size.Load() < size {
		values := make(chan int)
		var workers sync.WaitGroup
		for range 4 {
			workers.Go(func() {
				for range values {
				}
			})
		}
		for i := range 200 {
			values <- i
		}
		close(values)
		workers.Wait()
	}
	return file.Name()
}
