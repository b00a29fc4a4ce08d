//go:build unix

// Command meter runs a program and writes its wall time, CPU time and peak
// memory to a file. pitstop embeds this source and builds it when it is needed.
//
//	meter FILE PROGRAM [ARGS]
package main

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

func main() {
	started := time.Now()
	child, err := os.StartProcess(os.Args[2], os.Args[2:], &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}})
	check(err)
	state, err := child.Wait()
	check(err)
	wall := time.Since(started)
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	var line []byte
	for _, n := range []int64{int64(state.ExitCode()), int64(wall), int64(state.UserTime() + state.SystemTime()), peak} {
		line = append(strconv.AppendInt(line, n, 10), ' ')
	}
	check(os.WriteFile(os.Args[1], line, 0o666))
}

func check(err error) {
	if err != nil {
		os.Stderr.WriteString(err.Error() + "\n")
		os.Exit(1)
	}
}
