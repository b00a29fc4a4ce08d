// Package edit applies changes to Go source held in memory.
package edit

import "path/filepath"

// An Edit replaces the bytes from Start up to End of a file.
type Edit struct {
	File  string `json:"file"` // absolute
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
	// Declares names a helper that Text adds. Of the edits that add it to one folder, only the first is made.
	Declares string `json:"declares,omitempty"`
}

// identity is equal for edits of which only one is made.
func (e Edit) identity() Edit {
	if e.Declares != "" {
		return Edit{File: filepath.Dir(e.File), Declares: e.Declares}
	}
	return e
}

// An Import is one that a file must have once it is edited.
type Import struct {
	File string `json:"file"`
	Path string `json:"path"`
	Name string `json:"name,omitempty"` // empty for the package's own name
}

// A Change is one fix. It leaves import declarations to Apply, so that changes
// to one file do not collide there.
type Change struct {
	Edits   []Edit   `json:"edits"`
	Imports []Import `json:"imports,omitempty"`
}
