package patch

import (
	"encoding/json"
	"errors"
	"path"
	"path/filepath"
	"slices"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

// FileName is the attachment of a run that holds its Set.
const FileName = "fixes.json"

// sourceExtensions end the names of the files that the go command compiles.
var sourceExtensions = []string{".go", ".s", ".S", ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".m"}

// IsSource reports whether a patch may hold a file: one that is compiled, or says what a module requires.
func IsSource(name string) bool {
	if base := path.Base(name); base == "go.mod" || base == "go.sum" {
		return true
	}
	return slices.Contains(sourceExtensions, path.Ext(name))
}

// A Set is what a run keeps in order to write its patch, or a part of it, later.
type Set struct {
	// Original is each file as it was read, and Patched as the patch leaves it.
	Original Files  `json:"original"`
	Patched  Files  `json:"patched"`
	Steps    []Step `json:"steps"` // of the trials that won, withheld ones too
	// Diff is the patch that the run showed.
	Diff string `json:"diff"`
}

// Encode returns the set as it is stored.
func (s *Set) Encode() []byte {
	data, _ := json.Marshal(s) // it holds nothing that cannot be encoded
	return data
}

// Decode is the inverse of Encode.
func Decode(data []byte) (*Set, error) {
	s := new(Set)
	if err := json.Unmarshal(data, s); err != nil {
		return nil, err
	}
	for path := range s.Original {
		if !IsSource(path) || filepath.IsAbs(path) {
			return nil, errors.New("it names " + path + ", which is not a source file of the project")
		}
	}
	for path := range s.Patched {
		if _, known := s.Original[path]; !known {
			return nil, errors.New("it lacks the original of " + path)
		}
	}
	return s, nil
}

// Only returns the files as the trials with the given ids alone leave them.
func (s *Set) Only(ids []string) (Files, error) {
	var steps []Step
	for _, step := range s.Steps {
		if slices.Contains(ids, step.ID) {
			steps = append(steps, step)
		}
	}
	files, err := Compose(s.Original, steps)
	if errors.Is(err, ErrDepends) {
		return nil, problem.New("%v", err).Advise("Your files are unchanged. Add the trial that it builds on to -only, or leave out the one that it competes with.")
	}
	return files, err
}
