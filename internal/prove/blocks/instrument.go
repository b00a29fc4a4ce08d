package blocks

import (
	"fmt"
	"go/token"
	"slices"

	"github.com/pitstop/pitstop/internal/prove/overlaid"
)

// An insertion is text that goes into a file.
type insertion struct {
	at   token.Pos
	text string
}

// Instrument returns the files with a probe in each block and each hint. No line moves.
func (s *Set) Instrument() map[string][]byte {
	insertions := map[string][]insertion{}
	for id, b := range s.Blocks {
		switch {
		case !b.IsHint:
			insertions[b.File] = append(insertions[b.File], insertion{b.probeAt, fmt.Sprintf(" pitstopProbe.Hit(%d);", id)})
		case b.operand != nil:
			before, after := s.files[b.File].hintProbe(id, b.operand)
			insertions[b.File] = append(insertions[b.File], insertion{b.operand.Pos(), before}, insertion{b.operand.End(), after})
		}
	}
	files := map[string][]byte{}
	for path, list := range insertions {
		slices.SortStableFunc(list, func(a, b insertion) int { return int(a.at - b.at) })
		f := s.files[path]
		done := f.lines.Offset(f.syntax.Name.End())
		out := fmt.Appendf(nil, "%s; import pitstopProbe %q", f.src[:done], overlaid.Probe)
		for _, next := range list {
			at := f.lines.Offset(next.at)
			out, done = fmt.Appendf(out, "%s%s", f.src[done:at], next.text), at
		}
		files[path] = append(out, f.src[done:]...)
	}
	return files
}
