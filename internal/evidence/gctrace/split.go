package gctrace

import (
	"regexp"
	"strings"
	"unicode"
)

// The runtime writes a line in some forty pieces, so the program's own log
// lines can land between any two. This file puts such a line together again.

const longestLine = 400

var (
	beginning = regexp.MustCompile(`gc \d+ @|^gc `)
	// runtimeWords matches as much of the start of a text as the runtime may have written.
	runtimeWords = regexp.MustCompile(`^(?:[\d.+/%#]|gc | @|s |: |->| ms clock, | ms cpu, | MB(?: goal| stacks| globals)?, | P| \(forced\)| \(checking for goroutine leaks\))*`)
	// logTime begins most log lines, and would be taken for more digits.
	logTime = regexp.MustCompile(`\d{4}[-/]\d\d[-/]\d\d[T ]|\d\d:\d\d:\d\d`)
)

// beginningIn returns where in a line of the log a collector's line may begin, or -1.
func beginningIn(line string) int {
	if !strings.Contains(line, "gc ") { // spares most lines the pattern
		return -1
	}
	if at := beginning.FindStringIndex(line); at != nil {
		return at[0]
	}
	return -1
}

// A splitLine is the pieces of a line that have been seen so far.
type splitLine struct{ text, origin string }

// add appends the runtime's part of a line of the log, and reports whether that ends the split line.
func (s *splitLine) add(line string) (ended bool) {
	own := line
	if at := logTime.FindStringIndex(line); at != nil {
		own = line[:at[0]]
	}
	piece := runtimeWords.FindString(own)
	// In "4200 OK" nothing tells where the runtime's digits end. In "4INFO" and "4{" it is plain.
	if rest := own[len(piece):]; rest != "" && !startsMessage(rune(rest[0])) {
		piece = strings.TrimRight(piece, "0123456789.")
		if piece != "" && !strings.HasSuffix(piece, " P") {
			piece += "?" // which no cycle has, so the line is left out
		}
	}
	s.text += piece
	return piece == line && line != "" || len(s.text) > longestLine
}

func startsMessage(r rune) bool { return unicode.IsLetter(r) || strings.ContainsRune(`{[<"`, r) }
