// Package confine has the kernel restrict a child process to the files that it
// is given. The child has no network, starts no process and signals no other.
//
// The child begins as a copy of the running program, which restricts itself in
// this package's init and then becomes the wanted binary. So the restrictions
// hold from that binary's first instruction, and for all of its threads.
package confine

// Access lists what a child may touch: folders with all that is below them, or single files.
type Access struct {
	// Read need not name the child's binary, or the system's libraries and time zones.
	Read []string
	// Write may be read too. Each must exist.
	Write []string
}
