package report

import (
	"fmt"
	"strings"
)

// A DiffLine is one line of a unified diff.
type DiffLine struct {
	// Op is "+", "-" or " " for a line of source, "file" for a file's name and "gap" between hunks.
	Op string
	// Number counts in the new file for "+", and else in the old.
	Number int
	Text   string
}

// DiffLines numbers the lines of a unified diff.
func DiffLines(unified string) []DiffLine {
	var lines []DiffLine
	var oldLine, newLine int
	for line := range strings.Lines(unified) {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case strings.HasPrefix(line, "--- a/") || line == "":
		case strings.HasPrefix(line, "+++ b/"):
			lines = append(lines, DiffLine{Op: "file", Text: strings.TrimPrefix(line, "+++ b/")})
		case line[0] == '@':
			oldRange, newRange, _ := strings.Cut(line, " +")
			fmt.Sscanf(oldRange, "@@ -%d", &oldLine)
			fmt.Sscanf(newRange, "%d", &newLine)
			if len(lines) > 0 && lines[len(lines)-1].Op != "file" {
				lines = append(lines, DiffLine{Op: "gap"})
			}
		case line[0] == '+':
			lines = append(lines, DiffLine{"+", newLine, line[1:]})
			newLine++
		case line[0] == '-':
			lines = append(lines, DiffLine{"-", oldLine, line[1:]})
			oldLine++
		case line[0] == ' ':
			lines = append(lines, DiffLine{" ", oldLine, line[1:]})
			oldLine, newLine = oldLine+1, newLine+1
		}
	}
	return lines
}
