//go:build !darwin

package tree

// clone is not needed on Linux, where io.Copy shares blocks if the file system can.
func clone(source, target string) bool { return false }
