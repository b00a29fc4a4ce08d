package report

import (
	"cmp"
	"fmt"
	"strings"
)

// A DiffLine is one line of a unified diff.
type DiffLine struct {
	// Op is "+", "-" or " " for a line of source, "file" for a file's name and "gap" between hunks.
	Op string
	// Old and New number a line of source in each file; 0 in the one that lacks it.
	Old, New int
	Text     string
}

// Number counts in the new file for "+", and else in the old.
func (l DiffLine) Number() int { return cmp.Or(l.Old, l.New) }

// DiffLines numbers the lines of a unified diff.
func DiffLines(unified string) []DiffLine {
	var lines []DiffLine
	var old, new hunkRange
	var oldName string
	for line := range strings.Lines(unified) {
		line = strings.TrimRight(line, "\r\n")
		// Within a hunk, source can look like a header.
		inHunk := old.left > 0 || new.left > 0
		switch {
		case line == "":
		case !inHunk && strings.HasPrefix(line, "--- "):
			oldName = strings.TrimPrefix(line, "--- a/")
		case !inHunk && line == "+++ /dev/null":
			lines = append(lines, DiffLine{Op: "file", Text: oldName})
		case !inHunk && strings.HasPrefix(line, "+++ b/"):
			lines = append(lines, DiffLine{Op: "file", Text: strings.TrimPrefix(line, "+++ b/")})
		case line[0] == '@':
			oldRange, newRange, _ := strings.Cut(strings.TrimPrefix(line, "@@ -"), " +")
			old, new = parseRange(oldRange), parseRange(newRange)
			if len(lines) > 0 && lines[len(lines)-1].Op != "file" {
				lines = append(lines, DiffLine{Op: "gap"})
			}
		case line[0] == '+':
			lines = append(lines, DiffLine{"+", 0, new.take(), line[1:]})
		case line[0] == '-':
			lines = append(lines, DiffLine{"-", old.take(), 0, line[1:]})
		case line[0] == ' ':
			lines = append(lines, DiffLine{" ", old.take(), new.take(), line[1:]})
		}
	}
	return lines
}

// A hunkRange is the lines of one side that a hunk has yet to give.
type hunkRange struct{ next, left int }

// parseRange reads "12,3", or "12" for one line.
func parseRange(text string) hunkRange {
	r := hunkRange{left: 1}
	fmt.Sscanf(text, "%d,%d", &r.next, &r.left)
	return r
}

func (r *hunkRange) take() int {
	r.next, r.left = r.next+1, r.left-1
	return r.next - 1
}
