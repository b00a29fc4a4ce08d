package text

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A colour is the parameter of a terminal's escape code.
type colour string

const (
	bold   colour = "1"
	dim    colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

// painted is text that is already clean, and may hold our own escape codes.
type painted string

// A printer collects lines. Whatever is not painted is cleaned on the way in.
type printer struct {
	r       *report.Report
	style   Style
	linesOf func(file string) []string
	out     strings.Builder
	gap     bool // a blank line is due before the next line
}

// Clean makes control characters visible, so that a name or a program's output cannot drive the terminal.
func Clean(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' && r != 'µ' }) {
		return s
	}
	var b strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func (p *printer) paint(c colour, s string) painted {
	if !p.style.Color || s == "" {
		return painted(Clean(s))
	}
	return painted("\x1b[" + string(c) + "m" + Clean(s) + "\x1b[0m")
}

// sprintf is fmt.Sprintf that cleans every argument that is text and not painted.
func sprintf(format string, args ...any) painted {
	cleaned := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case painted, int, int64, float64:
			cleaned[i] = arg
		default:
			cleaned[i] = Clean(fmt.Sprint(arg))
		}
	}
	return painted(fmt.Sprintf(format, cleaned...))
}

// line prints one line.
func (p *printer) line(format string, args ...any) {
	if p.gap && p.out.Len() > 0 {
		p.out.WriteByte('\n')
	}
	p.gap = false
	p.out.WriteString(strings.TrimRight(string(sprintf(format, args...)), " "))
	p.out.WriteByte('\n')
}

// section starts a new block, under a title if one is given.
func (p *printer) section(title string) {
	p.gap = true
	if title != "" {
		p.line("%s", p.paint(bold, title))
	}
}

// labelled prints texts to the right of a label, their later lines under the first.
func (p *printer) labelled(label painted, texts ...string) {
	for line := range strings.SplitSeq(strings.Join(texts, "\n"), "\n") {
		p.line("%s %s", label, line)
		label = painted(strings.Repeat(" ", width(label)))
	}
}

// table prints indented rows of strings or painted text in columns. Each byte
// of align, l or r, says which side a column is flush with.
func (p *printer) table(align string, rows [][]any) {
	cells := make([][]painted, len(rows))
	widths := make([]int, len(align))
	for i, row := range rows {
		for j, cell := range row {
			text := cellText(cell)
			cells[i] = append(cells[i], text)
			widths[j] = max(widths[j], width(text))
		}
	}
	for _, row := range cells {
		line := make([]byte, 0, 128)
		for j, cell := range row {
			padding := strings.Repeat(" ", widths[j]-width(cell))
			line = append(line, "  "...)
			if align[j] == 'r' {
				line = append(append(line, padding...), cell...)
			} else {
				line = append(append(line, cell...), padding...)
			}
		}
		p.line("%s", painted(line))
	}
}

// cellText is sprintf("%v", cell), and quick enough for tables of many thousand rows.
func cellText(cell any) painted {
	switch cell := cell.(type) {
	case painted:
		return cell
	case string:
		return painted(Clean(cell))
	}
	return sprintf("%v", cell)
}

// heading makes a table's first row.
func (p *printer) heading(titles ...string) []any {
	row := make([]any, len(titles))
	for i, title := range titles {
		row[i] = p.paint(dim, title)
	}
	return row
}

// width counts the characters that show.
func width(s painted) int {
	n := 0
	for {
		shown, rest, found := strings.Cut(string(s), "\x1b[")
		n += utf8.RuneCountInString(shown)
		if !found {
			return n
		}
		_, rest, _ = strings.Cut(rest, "m")
		s = painted(rest)
	}
}

// command spells a pitstop command that finds this run.
func (p *printer) command(verb string) string {
	words := []string{"pitstop", verb}
	if p.style.Dir != "" {
		words = append(words, "-C", problem.Quote(p.style.Dir))
	}
	if p.style.RunArg != "" {
		words = append(words, problem.Quote(p.style.RunArg))
	}
	return strings.Join(words, " ")
}

func (p *printer) flush(w io.Writer) error {
	_, err := io.WriteString(w, p.out.String())
	return err
}
