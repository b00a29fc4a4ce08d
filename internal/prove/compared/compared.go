// Package compared holds what every way to compare old and new behaviour hands in.
package compared

// A Result is what one way to compare found.
type Result struct {
	// What says what was compared, as in "4,000 generated inputs to Parse". It is empty if nothing was.
	What string
	// Old and New hold the numbers of each side's blocks that ran in calls whose
	// outcomes were compared, and agreed. Old is nil if that side had no probes.
	Old, New map[int]bool
	// OldOnce and NewOnce hold those that only the tests' own calls ran, as what fills a cache does,
	// where later calls that were compared used the outcome.
	OldOnce, NewOnce map[int]bool
	// Difference is nil if none was found.
	Difference *Difference
	// Doubts holds what keeps a function from counting as compared, though its blocks have run.
	Doubts []Doubt
	// Texts and Numbers are inputs on which private code differs. Another way to compare may get them past its callers.
	Texts   []string
	Numbers []int64
	// Why says why a function could not be compared in this way, as in "Serve takes a net.Conn, which cannot be built".
	// Its keys are as in Block.Decl.
	Why map[string]string
}

// A Difference is something that a caller sees on one side only.
type Difference struct {
	Summary string
	// Test is a file for the package that passes on the old side and fails on the new.
	Test string
}

// A Doubt is a difference that may or may not be one that users can see.
type Doubt struct {
	Difference
	// Decl is the function, as in Block.Decl.
	Decl string
}
