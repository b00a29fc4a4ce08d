package report

import (
	"fmt"
)

// Excerpt quotes the part of s around the place where it first differs from other.
func Excerpt(s, other string) string {
	const before, width = 20, 60
	start := 0
	for start < min(len(s), len(other)) && s[start] == other[start] {
		start++
	}
	start = max(0, start-before)
	if len(s) <= width {
		start = 0
	}
	end := min(len(s), start+width)
	quoted := fmt.Sprintf("%q", s[start:end])
	if start > 0 {
		quoted = "..." + quoted
	}
	if end < len(s) {
		quoted += "..."
	}
	return quoted
}
