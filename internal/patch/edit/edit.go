// Package edit applies changes to Go source held in memory.
package edit

// An Edit replaces the bytes from Start up to End of a file.
type Edit struct {
	File  string `json:"file"` // absolute
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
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
