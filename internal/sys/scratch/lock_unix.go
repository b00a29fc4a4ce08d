//go:build unix

package scratch

import (
	"os"

	"golang.org/x/sys/unix"
)

// tryLock takes a lock that lasts until f is closed or the process dies.
func tryLock(f *os.File) bool {
	return unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil
}
