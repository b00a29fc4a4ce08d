package html

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// A link leads to another view. Its Address is empty if the page lacks what it names.
type link struct {
	Text    string `json:"text"`
	Address string `json:"address,omitempty"`
}

// sideLabel words a key of the sources, with a line after the file: "a.go:12 (old)".
func sideLabel(key, line string) string {
	if side, file, _ := strings.Cut(key, ":"); side == "old" || side == "new" {
		return file + line + " (" + side + ")"
	}
	return key + line
}

// Link returns a link to a line in the source view.
func (p *page) Link(file string, line int) link { return p.measuredLink(file, line, "") }

// CostLink is Link to the view of the workload and the unit that a cost is of.
func (p *page) CostLink(file string, line int, c report.Cost) link {
	if c.Share == nil {
		return p.Link(file, line)
	}
	return p.measuredLink(file, line, p.measureOf(c))
}

func (p *page) measuredLink(file string, line int, measure string) link {
	if file == "" || line == 0 {
		return link{Text: file}
	}
	l := link{Text: sideLabel(file, ":"+strconv.Itoa(line))}
	if !p.Has(file) {
		return l
	}
	params := url.Values{"file": {file}, "line": {strconv.Itoa(line)}}
	if measure != "" {
		params.Set("measure", measure)
	}
	l.Address = "#source?" + params.Encode()
	return l
}

// panelLink returns a link to the i-th panel of a view.
func (p *page) panelLink(text, view string, i int) link {
	return link{text, "#" + view + "?" + url.Values{"panel": {p.Data.Panels[view][i].Label}}.Encode()}
}

// distinctLabels counts the labels of a menu. An address names a choice by its label, so no two may be equal.
type distinctLabels map[string]int

func (seen distinctLabels) add(label string) string {
	seen[label]++
	if n := seen[label]; n > 1 {
		return fmt.Sprintf("%s (%d)", label, n)
	}
	return label
}
