package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

func (p *printer) findings() {
	for _, f := range p.r.Findings {
		p.finding(f)
	}
}

func (p *printer) finding(f report.Finding) {
	p.section("")
	p.line("%s %s %s", p.paint(bold, f.Position()+":"), p.paint(bold, f.Message), p.paint(dim, "["+f.Cause+"]"))
	p.section("")
	if cost := f.CostLine(); cost != "" {
		p.field("cost", cost)
	}
	if cause := slices.DeleteFunc(append([]string{f.Why}, f.Details...), isEmpty); len(cause) > 0 {
		p.field("cause", cause...)
	}
	p.snippet(f)
	p.section("")
	trial := p.r.WinningTrial(f)
	if trial == nil {
		p.field("remedy", f.Remedy)
		return
	}
	p.fix(*trial)
}

func isEmpty(s string) bool { return s == "" }

func (p *printer) field(label string, texts ...string) {
	var lines []string
	for _, text := range texts {
		lines = append(lines, wrap(text, 90))
	}
	p.labelled(p.paint(dim, fmt.Sprintf("  %-6s", label)), lines...)
}

// wrap breaks long lines at spaces. Text that has line breaks of its own is left alone.
func wrap(text string, limit int) string {
	if strings.Contains(text, "\n") {
		return text
	}
	var lines []string
	for len(text) > limit {
		at := strings.LastIndexByte(text[:limit], ' ')
		if at < limit/2 {
			break
		}
		lines, text = append(lines, text[:at]), text[at+1:]
	}
	return strings.Join(append(lines, text), "\n")
}

// snippet shows the finding's line under the one before it, and underlines the cause.
func (p *printer) snippet(f report.Finding) {
	lines := p.linesOf(f.File)
	if f.Line < 1 || f.Line > len(lines) || lines[f.Line-1] == "" {
		return
	}
	first := f.Line
	if first > 1 && strings.TrimSpace(lines[first-2]) != "" {
		first--
	}
	shown := lines[first-1 : f.Line]
	margin := commonIndent(shown)
	p.section("")
	for i, line := range shown {
		p.line("%s  %s", p.paint(dim, fmt.Sprintf("%6d |", first+i)), clip(expandTabs(line[margin:])))
	}
	line := lines[f.Line-1]
	start, end := f.Column-1, min(f.EndColumn-1, len(line))
	if start < margin || end <= start {
		return
	}
	offset := width(painted(Clean(expandTabs(line[margin:start]))))
	length := min(width(painted(Clean(expandTabs(line[start:end])))), lineLimit-offset)
	if length > 0 {
		p.line("%s  %s%s", p.paint(dim, "       |"), strings.Repeat(" ", offset), p.paint(yellow, strings.Repeat("^", length)))
	}
}

// commonIndent counts the leading tabs that all the lines with text have.
func commonIndent(lines []string) int {
	margin := -1
	for _, line := range lines {
		if n := len(line) - len(strings.TrimLeft(line, "\t")); margin < 0 || n < margin {
			margin = n
		}
	}
	return max(margin, 0)
}

func expandTabs(s string) string { return strings.ReplaceAll(s, "\t", "    ") }

// lineLimit is the most characters of a source line that are shown.
const lineLimit = 200

func clip(line string) string {
	if runes := []rune(line); len(runes) > lineLimit {
		return string(runes[:lineLimit]) + "..."
	}
	return line
}
