package rule

import (
	"bytes"
	"go/token"
	"regexp"
	"slices"
	"strings"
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

func (s *source) silenced(at token.Position, id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	lines, ok := s.lines[at.Filename]
	if !ok {
		data, _ := s.read(at.Filename) // a //line comment may name a file that is not there
		lines = bytes.Split(data, []byte("\n"))
		s.lines[at.Filename] = lines
	}
	return Silenced(lines, at.Line, id)
}
