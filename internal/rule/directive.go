package rule

import (
	"bytes"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

var directive = regexp.MustCompile(`(?:^|[\s{;,)])//\s*pitstop:ignore((?:\s.*)?)$`)

// Silenced reports whether a //pitstop:ignore for the rule id stands on a line
// of a file, counted from 1, or in the comment just above it.
func Silenced(lines [][]byte, line int, id string) bool {
	for i := line - 1; 0 <= i && i < len(lines); i-- {
		if i < line-1 && !bytes.HasPrefix(bytes.TrimSpace(lines[i]), []byte("//")) {
			break
		}
		if m := directive.FindSubmatch(lines[i]); m != nil {
			if ids := directiveIDs(string(m[1])); len(ids) == 0 || slices.Contains(ids, id) {
				return true
			}
		}
	}
	return false
}

// directiveIDs reads "[ID,...] [reason]". The reason starts at the first word
// that does not look like an id.
func directiveIDs(text string) (ids []string) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		if word = strings.Trim(word, "-:;."); !strings.Contains(word, "-") && word != "escape" && word != "finalizers" {
			break
		}
		ids = append(ids, word)
	}
	return ids
}

func (p *Pass) silenced(at token.Position, id string) bool {
	lines := analysis.Cached(p.Package, "lines", at.Filename, func() [][]byte {
		data, _ := p.ReadFile(at.Filename) // a //line comment may name a file that is not there
		return bytes.Split(data, []byte("\n"))
	})
	return Silenced(lines, at.Line, id)
}
