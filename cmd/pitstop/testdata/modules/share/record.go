package main

import (
	"io"
	"os"
	"runtime/pprof"
	"runtime/trace"
)

// record traces a run if $TRACE names a file. The traces here were made so, and then gzipped:
//
//	GOMAXPROCS=2 TRACE=handoff.trace go run -trimpath . pool 3000 1
//	GOMAXPROCS=2 TRACE=serial.trace go run -trimpath . alone 300 1000000
//	GOMAXPROCS=2 TRACE=sound.trace go run -trimpath . pool 300 1000000
//	go test -trimpath -cpu 2 -trace queue.trace
func record() (stop func()) {
	file, err := os.Create(os.Getenv("TRACE"))
	if err != nil {
		return func() {}
	}
	pprof.StartCPUProfile(io.Discard)
	trace.Start(file)
	return trace.Stop
}
