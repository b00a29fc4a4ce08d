package proc

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// KillMarked kills the processes that have an entry in their environment, and reports whether there were
// any. An entry that only one child was given finds those of its own children that left its group.
func KillMarked(entry string) (found bool) {
	// One may start another between the look and the kill.
	const rounds = 10
	for range rounds {
		if !killMarkedOnce([]byte("\x00" + entry + "\x00")) {
			break
		}
		found = true
	}
	return found
}

func killMarkedOnce(entry []byte) (found bool) {
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		environ, _ := os.ReadFile(file) // it has ended, or is another user's
		if !bytes.Contains(append([]byte{0}, environ...), entry) {
			continue
		}
		if pid, err := strconv.Atoi(filepath.Base(filepath.Dir(file))); err == nil {
			syscall.Kill(pid, syscall.SIGKILL)
			found = true
		}
	}
	return found
}
