// Package problem is the form of an error that the user can act on: what
// failed, the evidence, and what to do next.
package problem

import (
	"fmt"
	"regexp"
	"strings"
)

// evidenceLines bounds how much of a tool's output an error repeats.
const evidenceLines = 30

// An Error is a failure with its next step.
type Error struct {
	Cause    string // one line, lower case, no full stop
	Evidence string // the output or the candidates that show it
	Advice   string // the next step as a sentence
	Command  string // the next step as a command to paste
}

// New returns an error with the given cause.
func New(format string, args ...any) *Error {
	return &Error{Cause: fmt.Sprintf(format, args...)}
}

// Showing adds evidence, shortened if it is long.
func (e *Error) Showing(evidence string) *Error {
	e.Evidence = Excerpt(evidence, evidenceLines)
	return e
}

// Advise adds the next step as a sentence.
func (e *Error) Advise(format string, args ...any) *Error {
	e.Advice = fmt.Sprintf(format, args...)
	return e
}

// Try adds the next step as a command.
func (e *Error) Try(format string, args ...any) *Error {
	e.Command = fmt.Sprintf(format, args...)
	return e
}

// Error returns the whole message.
func (e *Error) Error() string {
	parts := []string{e.Cause}
	if e.Evidence != "" {
		parts = append(parts, indent(e.Evidence))
	}
	if e.Command != "" {
		parts = append(parts, strings.TrimSpace(e.Advice+" Try:"), indent(e.Command))
	} else if e.Advice != "" {
		parts = append(parts, e.Advice)
	}
	return strings.Join(parts, "\n\n")
}

func indent(s string) string {
	return "    " + strings.ReplaceAll(s, "\n", "\n    ")
}

// Excerpt returns at most the first n lines of s, each of a readable length,
// and says how many it left out.
func Excerpt(s string, n int) string {
	const width = 400
	lines := strings.Split(strings.Trim(s, "\r\n"), "\n")
	if len(lines) > n+1 {
		lines = append(lines[:n], fmt.Sprintf("... and %d more lines", len(lines)-n))
	}
	for i, line := range lines {
		if len(line) > width {
			lines[i] = strings.ToValidUTF8(line[:width], "") + "..."
		}
	}
	return strings.Join(lines, "\n")
}

// Quote writes a word so that a POSIX shell takes it literally.
func Quote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

var noRoom = regexp.MustCompile(`(?im)^.*(no space left on device|disk quota exceeded|file too large|not enough space on the disk).*$`)

// NoRoom returns the line of err that says a write found no room, or "". It
// goes by the text, because the write may have been the go command's.
func NoRoom(err error) string {
	if err == nil {
		return ""
	}
	return strings.TrimSpace(noRoom.FindString(err.Error()))
}

// FirstLine returns the cause of an error, without its evidence and advice.
func FirstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
