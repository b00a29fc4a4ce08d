package markdown

import (
	"fmt"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// Limit bounds the bytes of a document. GitHub takes 65,536 characters in
// a comment, and this leaves room for a few lines around it.
const Limit = 60_000

// A document is sections, the most important first.
type document struct{ sections []section }

// A section is items, such as the rows of a table, of which the last are left out if room is short.
type section struct {
	// summary is set for a section that is folded under it.
	summary string
	head    string
	items   []string
	// between parts the items.
	between string
}

// render writes the section in at most room bytes, if its head fits in those.
func (s section) render(room int) string {
	const ending = 120 // the count of what is left out, and the end of a fold
	var b strings.Builder
	if s.summary != "" {
		fmt.Fprintf(&b, "<details><summary>%s</summary>\n\n", s.summary)
	}
	b.WriteString(s.head)
	for i, item := range s.items {
		if b.Len()+len(item)+ending > room {
			fmt.Fprintf(&b, "\n\n_%s more did not fit here; report.json has them._", report.Count(len(s.items)-i))
			break
		}
		if i > 0 {
			b.WriteString(s.between)
		}
		b.WriteString(item)
	}
	if s.summary != "" {
		b.WriteString("\n\n</details>")
	}
	return b.String() + "\n\n"
}

// String gives each section what it needs, short of a little for each that follows.
func (d *document) String() string {
	// A report makes at most some thirty sections, so these parts are well within the limit.
	const leastRoom = 1200
	left := Limit - leastRoom*len(d.sections)
	var b strings.Builder
	for _, s := range d.sections {
		left += leastRoom
		text := s.render(left)
		left -= len(text)
		b.WriteString(text)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// blocks adds paragraphs and the like, which are already escaped. Empty ones are left out.
func (d *document) blocks(summary string, blocks ...string) {
	s := section{summary: summary, between: "\n\n"}
	for _, block := range blocks {
		if block != "" {
			s.items = append(s.items, block)
		}
	}
	d.add(s)
}

func (d *document) add(s section) {
	if len(s.items) > 0 {
		d.sections = append(d.sections, s)
	}
}

// list shows the first few of some sentences, and returns the others.
func (d *document) list(prefix string, sentences []string) (rest section) {
	const few = 5
	var items []string
	for _, sentence := range sentences {
		items = append(items, "- "+prefix+escape(sentence))
	}
	d.add(section{items: items[:min(len(items), few)], between: "\n"})
	return section{items: items[min(len(items), few):], between: "\n"}
}

// tableOf makes a table from cells that are already escaped. align has an l or an r for each column.
func tableOf[T any](align string, heading []string, items []T, cells func(T) []string) section {
	rule := strings.NewReplacer("l", "|:--", "r", "|--:").Replace(align) + "|"
	s := section{head: tableRow(heading) + "\n" + rule + "\n", between: "\n"}
	for _, item := range items {
		s.items = append(s.items, tableRow(cells(item)))
	}
	return s
}

func tableRow(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

// foldedUnder returns the section folded under a summary, which is HTML.
func (s section) foldedUnder(summary string) section {
	s.summary = summary
	return s
}
