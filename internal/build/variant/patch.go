package variant

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A Patch changes or adds one file of the standard library. It adds no line
// to a file that exists, so that profiles agree with the source on disk.
type Patch struct {
	File string // below GOROOT/src
	// Old must occur once in the file. If it is empty, New is the whole of a new file.
	Old, New string
}

// After is the patch that adds code after some text.
func After(file, old, added string) Patch { return Patch{file, old, old + added} }

// WithPatches returns v with the patches, or an error if the toolchain's source is not as they expect.
func (v Variant) WithPatches(patches ...[]Patch) (Variant, error) {
	for _, p := range slices.Concat(patches...) {
		path, text := filepath.Join(v.Project.Go.GOROOT, "src", p.File), p.New
		if p.Old != "" {
			source, err := v.ReadFile(path)
			if err != nil {
				return v, err
			}
			if strings.Count(string(source), p.Old) != 1 {
				return v, fmt.Errorf("%s of %s is not as pitstop knows it", p.File, v.Project.Go.GOVERSION)
			}
			text = strings.Replace(string(source), p.Old, p.New, 1)
		}
		v = v.With(map[string][]byte{path: []byte(text)})
	}
	return v, nil
}
