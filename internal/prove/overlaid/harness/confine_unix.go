//go:build unix

package harness

import "syscall"

// forbidOpening backs up the static check of what may be called unconfined: with no
// descriptors to be had, no file or socket opens and no process starts.
func forbidOpening() {
	syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{})
}
