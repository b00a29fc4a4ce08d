package edit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rogpeppe/go-internal/diff"
)

// ErrConflict is the error of edits that overlap.
var ErrConflict = errors.New("edits overlap")

// Apply returns the new text of every file that the changes touch. An edit that
// two changes share is made once, and insertions at one offset keep their order.
// Imports are added and removed to suit. The changed lines are formatted, and
// every other byte of a file stays as it was.
func Apply(read func(path string) ([]byte, error), changes ...Change) (map[string][]byte, error) {
	edits, imports := map[string][]Edit{}, map[string][]Import{}
	seen := map[Edit]bool{}
	for _, c := range changes {
		for _, e := range c.Edits {
			if !seen[e.identity()] {
				edits[e.File] = append(edits[e.File], e)
			}
		}
		for _, e := range c.Edits {
			seen[e.identity()] = true
		}
		for _, imp := range c.Imports {
			imports[imp.File] = append(imports[imp.File], imp)
		}
	}
	files := map[string][]byte{}
	for path := range edits {
		old, err := read(path)
		if err != nil {
			return nil, err
		}
		if files[path], err = applyToFile(old, edits[path], imports[path]); err != nil {
			return nil, fmt.Errorf("editing %s: %w", path, err)
		}
	}
	return files, nil
}

func applyToFile(old []byte, edits []Edit, imports []Import) ([]byte, error) {
	edited, err := splice(old, edits)
	if err != nil {
		return nil, err
	}
	formatted, err := settleImports(plain(old), plain(edited), imports)
	if err != nil {
		return nil, err
	}
	return keepLayout(old, formatted)
}

func splice(src []byte, edits []Edit) ([]byte, error) {
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var out []byte
	done := 0
	for _, e := range edits {
		switch {
		case e.Start < 0 || e.End < e.Start || e.End > len(src):
			return nil, fmt.Errorf("bytes %d to %d are not in the file", e.Start, e.End)
		case e.Start < done:
			return nil, ErrConflict
		}
		out = append(append(out, src[done:e.Start]...), e.Text...)
		done = e.End
	}
	return append(out, src[done:]...), nil
}

// Conflicts reports whether applying both changes would give ErrConflict.
func Conflicts(a, b Change) bool {
	for _, x := range a.Edits {
		for _, y := range b.Edits {
			overlap := x.Start < y.End && y.Start < x.End
			// The same edit twice is made once.
			if overlap && x.File == y.File && x != y {
				return true
			}
		}
	}
	return false
}

// Diff returns a unified diff that git apply accepts, or "" if the texts are
// equal. relPath has forward slashes. A nil text stands for a file that is not there.
func Diff(relPath string, old, new []byte) string {
	from, to := "a/"+relPath, "b/"+relPath
	if old == nil {
		from = "/dev/null"
	}
	if new == nil {
		to = "/dev/null"
	}
	// The first line repeats the names in a form that git takes for a header of its own.
	_, patch, _ := bytes.Cut(diff.Diff(from, old, to, new), []byte("\n"))
	return string(patch)
}
