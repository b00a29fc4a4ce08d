//go:build unix

package player

import (
	"syscall"
	"time"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// openFiles counts the low descriptors that are open. The confinement hides /proc, where they are listed.
func openFiles() int {
	open := 0
	for fd := range 4096 {
		var stat syscall.Stat_t
		if syscall.Fstat(fd, &stat) == nil {
			open++
		}
	}
	return open
}
