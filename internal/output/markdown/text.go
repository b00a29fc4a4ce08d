package markdown

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/pitstop/pitstop/internal/output/words"
)

// This file keeps a report's text from being read as markup, and each piece of it short.

const (
	// longestText bounds the bytes of a name or a sentence, and longestCode those of a block of code.
	longestText = 1000
	longestCode = 12_000
	// wordBreak is a space of no width. GitHub finds mentions, links and emoji after it has undone escapes.
	wordBreak = "&#8203;"
)

var (
	// linked matches the start of what GitHub would make a link or a picture of. Its first character is set apart from the rest.
	linked = regexp.MustCompile(`(?i)^(@|#\d|:/|:[\w+-]+:|www\.|gh-\d)`)
	// listMark matches a start that would make a list, a rule or a heading of a line.
	listMark = regexp.MustCompile(`^(\d+[.)]( |$)|[-+=]+( |$))`)
)

// escape keeps text from being read as markup, a link, a mention or the end of a table's cell.
func escape(s string) string {
	s = strings.TrimSpace(oneLine(s))
	if listMark.MatchString(s) {
		return wordBreak + escapeWithin(s)
	}
	return escapeWithin(s)
}

func escapeWithin(s string) string {
	var b strings.Builder
	for i, r := range s {
		switch {
		case b.Len() > longestText:
			return b.String() + "…"
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		case r == '&':
			b.WriteString("&amp;")
		case strings.ContainsRune("\\`*_[]|~#$", r):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
		if strings.ContainsRune("@#:wWgG", r) && linked.MatchString(s[i:]) {
			b.WriteString(wordBreak)
		}
	}
	return b.String()
}

// oneLine puts spaces in the place of line ends, and of what would steer a terminal or the direction of text.
func oneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, s)
}

// code writes a name or a line of source, in which GitHub links nothing.
func code(s string) string {
	s = strings.TrimSpace(oneLine(s))
	switch {
	case s == "":
		return ""
	case len(s) > longestText || strings.ContainsAny(s, "`|"):
		// These would end a span of code, or its cell.
		return "<code>" + escapeWithin(s) + "</code>"
	}
	return "`" + s + "`"
}

// prose writes one of pitstop's own sentences, with the code in it.
func prose(s string) string {
	var b strings.Builder
	if listMark.MatchString(strings.TrimSpace(oneLine(s))) {
		b.WriteString(wordBreak)
	}
	for _, piece := range words.Pieces(strings.TrimSpace(oneLine(s))) {
		switch {
		case b.Len() > longestText:
			return b.String() + "…"
		case piece.Code:
			// Backticks would run together with those of a piece that follows at once.
			b.WriteString("<code>" + escapeWithin(piece.Text) + "</code>")
		default:
			b.WriteString(escapeWithin(piece.Text))
		}
	}
	return b.String()
}

// fenced writes a block of code, and says so if it is cut short.
func fenced(language, text string) string {
	text = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
	if strings.TrimSpace(text) == "" {
		return ""
	}
	note := ""
	if len(text) > longestCode {
		text, note = strings.ToValidUTF8(text[:longestCode], ""), "\n\n_This is cut short; report.json has all of it._"
	}
	longestRun, run := 2, 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		longestRun = max(longestRun, run)
	}
	fence := strings.Repeat("`", longestRun+1)
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence + note
}

// quoted writes what may be a program's output: one line as a paragraph, and several as a block.
func quoted(text string) string {
	if strings.Contains(strings.TrimSpace(text), "\n") {
		return fenced("text", text)
	}
	return escape(text)
}
