//go:build !linux

package proc

// KillMarked does nothing here. Windows ends all of a child's processes with its job, and macOS those of its group.
func KillMarked(entry string) (found bool) { return false }
