package tree

import "golang.org/x/sys/unix"

// clone makes a file that shares the source's blocks until either is written.
func clone(source, target string) bool { return unix.Clonefile(source, target, 0) == nil }
