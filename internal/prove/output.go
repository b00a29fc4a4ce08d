package prove

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/pitstop/pitstop/internal/report"
)

// selfTiming matches a program's report of its own running time. Rounded, that
// can be the same in every old run, and it is the one thing that is meant to change.
var selfTiming = regexp.MustCompile(`(?i)\b(took|elapsed|(?:done|finished|completed) in)\b([^\d\n]{0,12})[\d.hm]*\d ?(?:ns|µs|us|ms|s|seconds)\b`)

// compareText says how now differs from what the olds agree on, and whether they vary.
func compareText(olds []string, now string) (difference string, varied bool) {
	if slices.Contains(olds, now) {
		return "", false
	}
	split := func(text string) []string { return strings.Split(selfTiming.ReplaceAllString(text, "$1$2..."), "\n") }
	var runs [][]string
	for _, old := range olds {
		runs = append(runs, split(old))
	}
	first, lines := runs[0], split(now)
	all := func(agrees func(run []string) bool) bool {
		return !slices.ContainsFunc(runs, func(run []string) bool { return !agrees(run) })
	}
	sorted := slices.Sorted(slices.Values(first))
	switch {
	case all(func(run []string) bool { return slices.Equal(run, first) }):
		return compareLines(runs, lines), false
	case all(func(run []string) bool { return slices.Equal(slices.Sorted(slices.Values(run)), sorted) }):
		if len(lines) != len(first) {
			return compareLines(runs, lines), true
		}
		return missingLine(runs, lines), true
	case all(func(run []string) bool { return len(run) == len(first) }):
		return compareLines(runs, lines), true
	}
	return missingLine(runs, lines), true
}

// compareLines compares with runs of one length, line by line. Where a line
// varies, its steady words are compared.
func compareLines(runs [][]string, lines []string) string {
	first := runs[0]
	for i := range min(len(first), len(lines)) {
		var versions []string
		for _, run := range runs {
			versions = append(versions, run[i])
		}
		if !fits(slices.Compact(versions), lines[i]) {
			return fmt.Sprintf("differs at line %d: %s is now %s", i+1, report.Excerpt(first[i], lines[i]), report.Excerpt(lines[i], first[i]))
		}
	}
	if len(first) != len(lines) {
		return fmt.Sprintf("had %d line breaks and now has %d", len(first)-1, len(lines)-1)
	}
	return ""
}

func fits(versions []string, line string) bool {
	if len(versions) == 1 {
		return line == versions[0]
	}
	steady := wordsOf(versions[0])
	for _, version := range versions[1:] {
		words := wordsOf(version)
		if len(words) != len(steady) {
			return true
		}
		for i := range steady {
			if words[i] != steady[i] {
				steady[i] = ""
			}
		}
	}
	return slices.EqualFunc(steady, wordsOf(line), func(want, got string) bool { return want == "" || want == got })
}

// wordsOf also splits the fields of JSON and CSV, where one timestamp must not hide the whole line.
func wordsOf(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;|"`, r) })
}

// missingLine looks for a line that every run has more often than lines has it.
func missingLine(runs [][]string, lines []string) string {
	count := func(lines []string) map[string]int {
		counts := map[string]int{}
		for _, line := range lines {
			counts[line]++
		}
		return counts
	}
	steady, now := count(runs[0]), count(lines)
	for _, run := range runs[1:] {
		counts := count(run)
		for line, n := range steady {
			steady[line] = min(n, counts[line])
		}
	}
	for _, line := range runs[0] {
		if now[line] < steady[line] {
			return "lacks the line " + report.Excerpt(line, "")
		}
	}
	return ""
}
