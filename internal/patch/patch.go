// Package patch combines fixes into one change to the user's files, keeps it
// with a run, and writes it. Paths are relative to the project's root.
package patch

import (
	"bytes"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/pitstop/pitstop/internal/patch/edit"
)

// Files holds source by path. A nil text stands for a file that is not there.
type Files map[string][]byte

// A Step is one trial's edit, with the text that it was made for. That text
// may hold steps of earlier rounds. Steps of one round share it.
type Step struct {
	ID      string        `json:"id"`
	Round   int           `json:"round"`
	Base    Files         `json:"base"`
	Changes []edit.Change `json:"changes"`
	// Files holds whole new texts, which are not formatted. Such a step has no Changes, and a round of its own.
	Files Files `json:"files,omitempty"`
}

// EditsOf returns what the step does to the base of one file.
func (s Step) EditsOf(path string) (edits []edit.Edit) {
	if text, isWhole := s.Files[path]; isWhole {
		for _, d := range udiff.Lines(string(s.Base[path]), string(text)) {
			edits = append(edits, edit.Edit{File: path, Start: d.Start, End: d.End, Text: d.New})
		}
	}
	for _, c := range s.Changes {
		edits = append(edits, c.Edits...)
	}
	return slices.DeleteFunc(edits, func(e edit.Edit) bool { return e.File != path })
}

// ErrDepends matches the error for a step that edits lines which another step wrote or changed.
var ErrDepends = errors.New("it edits the same lines as another fix")

// Compose returns the new text of every file that the steps touch, which may be any of a run's steps.
func Compose(original Files, steps []Step) (Files, error) {
	steps = slices.SortedStableFunc(slices.Values(steps), func(a, b Step) int { return a.Round - b.Round })
	edited := Files{}
	read := func(path string) ([]byte, error) {
		if text, ok := edited[path]; ok {
			return text, nil
		}
		if text, ok := original[path]; ok {
			return text, nil
		}
		return nil, fmt.Errorf("the original of %s is missing", path)
	}
	var changes []edit.Change
	for i, step := range steps {
		for path, text := range step.Files {
			now, err := read(path)
			if err == nil {
				edited[path], err = merge(step.Base[path], now, text)
			}
			if err != nil {
				return nil, fmt.Errorf("trial %s: %w", step.ID, err)
			}
		}
		for _, c := range step.Changes {
			moved, err := rebase(c, step.Base, read)
			if err != nil {
				return nil, fmt.Errorf("trial %s: %w", step.ID, err)
			}
			changes = append(changes, moved)
		}
		if i+1 < len(steps) && steps[i+1].Round == step.Round {
			continue
		}
		files, err := edit.Apply(read, changes...)
		if errors.Is(err, edit.ErrConflict) {
			err = ErrDepends
		}
		if err != nil {
			return nil, fmt.Errorf("trial %s: %w", step.ID, err)
		}
		maps.Copy(edited, files)
		changes = nil
	}
	// One step may have added a file that a later one deleted.
	maps.DeleteFunc(edited, func(path string, text []byte) bool { return text == nil && original[path] == nil })
	return edited, nil
}

// merge makes the change from base to text in now, which is base with other steps or without them.
func merge(base, now, text []byte) ([]byte, error) {
	if Same(base, now) {
		return text, nil
	}
	if base == nil || now == nil || text == nil {
		return nil, ErrDepends
	}
	ours, theirs := udiff.Lines(string(base), string(text)), udiff.Lines(string(base), string(now))
	for _, a := range ours {
		// Lines that only touch count too, as they do for git.
		if slices.ContainsFunc(theirs, func(b udiff.Edit) bool { return a.Start <= b.End && b.Start <= a.End }) {
			return nil, ErrDepends
		}
	}
	return udiff.ApplyBytes(base, slices.Concat(ours, theirs))
}

// Same reports whether two texts are equal. An empty file differs from none.
func Same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

// rebase moves a change from the text that it was made for to the text that read gives.
func rebase(c edit.Change, base Files, read func(string) ([]byte, error)) (edit.Change, error) {
	moved := edit.Change{Imports: slices.Clone(c.Imports)}
	differences := map[string][]udiff.Edit{}
	for _, e := range c.Edits {
		if _, known := differences[e.File]; !known {
			now, err := read(e.File)
			if err != nil {
				return moved, err
			}
			differences[e.File] = udiff.Lines(string(base[e.File]), string(now))
			if len(differences[e.File]) > 0 {
				// The edit may use an import that another step brought.
				moved.Imports = append(moved.Imports, importsOf(e.File, base[e.File])...)
			}
		}
		shift := 0
		for _, d := range differences[e.File] {
			if e.Start < d.End && d.Start < e.End {
				return moved, ErrDepends
			}
			if d.End <= e.Start {
				shift += len(d.New) - (d.End - d.Start)
			}
		}
		e.Start, e.End = e.Start+shift, e.End+shift
		moved.Edits = append(moved.Edits, e)
	}
	return moved, nil
}

func importsOf(path string, src []byte) []edit.Import {
	file, err := parser.ParseFile(token.NewFileSet(), "", src, parser.ImportsOnly)
	if err != nil {
		return nil
	}
	var imports []edit.Import
	for _, spec := range file.Imports {
		imp := edit.Import{File: path}
		imp.Path, _ = strconv.Unquote(spec.Path.Value)
		if spec.Name != nil {
			imp.Name = spec.Name.Name
		}
		imports = append(imports, imp)
	}
	return imports
}

// Paths lists the files in order.
func (f Files) Paths() []string { return slices.Sorted(maps.Keys(f)) }

// Diff returns one unified diff from old to each of the new files.
func Diff(old, new Files) string {
	var diff strings.Builder
	for _, path := range new.Paths() {
		diff.WriteString(edit.Diff(path, old[path], new[path]))
	}
	return diff.String()
}

// OriginalLine maps a line of an edited text, from 1, to the original. exact is
// false for a line that an edit wrote: it maps to the first line that was replaced.
func OriginalLine(original, edited []byte, line int) (mapped int, exact bool) {
	shift := 0 // lines of edited, less lines of original, so far
	for _, d := range udiff.Lines(string(original), string(edited)) {
		first := 1 + strings.Count(string(original[:d.Start]), "\n")
		added, removed := strings.Count(d.New, "\n"), strings.Count(string(original[d.Start:d.End]), "\n")
		if line < first+shift {
			break
		}
		if line < first+shift+added {
			return first + min(line-first-shift, max(removed-1, 0)), false
		}
		shift += added - removed
	}
	return line - shift, true
}
