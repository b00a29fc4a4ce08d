package html

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/report"
)

// sourceBudget bounds the bytes of source and assembly in a page, before compression.
const sourceBudget = 3 << 20

type source struct {
	Name  string     `json:"name"`
	Label string     `json:"label"`
	Text  string     `json:"text"`
	Costs []lineCost `json:"costs"`
	Notes []note     `json:"notes"`
}

// A note stands under a line. The reader can switch its layer off.
type note struct {
	Line  int    `json:"line"`
	Layer string `json:"layer"` // finding, decision or assembly
	Label string `json:"label"`
	Text  string `json:"text"`
}

// Has reports whether the page holds a file's text.
func (p *page) Has(file string) bool {
	_, has := p.sourceIndex[file]
	return has
}

func (p *page) addSources() {
	p.sourceIndex = map[string]int{}
	p.Data.Measures, p.Data.Sources = []string{}, []*source{} // the scripts take no null
	room, left := sourceBudget, map[string]bool{}
	for _, name := range p.filesByInterest() {
		text := p.Sources[name]
		if text == "" || p.Has(name) {
			continue
		}
		if len(text) > room {
			left[name] = true
			continue
		}
		room -= len(text)
		p.sourceIndex[name] = len(p.Data.Sources)
		p.Data.Sources = append(p.Data.Sources, &source{Name: name, Label: sideLabel(name, ""), Text: plainLines(text), Costs: []lineCost{}, Notes: []note{}})
	}
	if len(left) > 0 {
		p.omit("The page leaves out %s; the run's folder has them.", report.Plural(len(left), "source file"))
	}
	p.addNotes()
	p.addAssembly(room)
}

// filesByInterest lists files, some more than once, those that a reader is likeliest to open first.
func (p *page) filesByInterest() []string {
	var files []string
	for _, f := range p.Findings {
		files = append(files, f.File)
	}
	for _, h := range p.Hotspots {
		files = append(files, h.File)
	}
	return slices.Concat(files, p.NamedFiles(), slices.Sorted(maps.Keys(p.Sources)))
}

func plainLines(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}

func (p *page) addNote(file string, n note) {
	if p.Has(file) {
		s := p.Data.Sources[p.sourceIndex[file]]
		s.Notes = append(s.Notes, n)
	}
}

func (p *page) addNotes() {
	for _, f := range p.Findings {
		p.addNote(f.File, note{f.Line, "finding", f.Cause, strings.ReplaceAll(f.Message, "`", "")})
	}
	for _, s := range p.Shifts {
		file := cmp.Or(stacks.SourceKey(p.Sources, s.Side, s.File), s.File)
		p.addNote(file, note{s.Line, "finding", cmp.Or(s.Workload, "compiler"), s.Describe()})
	}
	for _, d := range p.Decisions {
		p.addNote(d.File, note{d.Line, "decision", d.Kind, d.Detail})
	}
}

func (p *page) addAssembly(room int) {
	for i, listing := range p.Listings {
		byLine := map[int][]string{}
		for _, instruction := range listing.Assembly {
			byLine[instruction.Line] = append(byLine[instruction.Line], fmt.Sprintf("%5d  %s", instruction.Offset, instruction.Text))
			room -= len(instruction.Text)
		}
		if room < 0 {
			p.omit("The page leaves out the assembly of %s; pitstop explain shows it.", report.Plural(len(p.Listings)-i, "function"))
			return
		}
		for _, line := range slices.Sorted(maps.Keys(byLine)) {
			p.addNote(listing.File, note{Line: line, Layer: "assembly", Text: strings.Join(byLine[line], "\n")})
		}
	}
}
