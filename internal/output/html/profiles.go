package html

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pitstop/pitstop/internal/output/callgraph"
	"github.com/pitstop/pitstop/internal/output/flame"
	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/report"
)

// These bound the page's size, whatever the profiles hold.
const (
	maxProfiles = 24
	// pageFrames is shared among all the flame graphs, none of which has more than graphFrames.
	pageFrames  = 80_000
	graphFrames = 6_000
	graphNodes  = 32
)

type profileData struct {
	Label string       `json:"label"`
	Types []sampleType `json:"types"`
}

type sampleType struct {
	Name   string    `json:"name"`
	Unit   string    `json:"unit"`
	Diff   bool      `json:"diff"`
	Delta  bool      `json:"delta"`
	All    *drawings `json:"all"`
	Folded *drawings `json:"folded"`
}

// drawings are each made from the whole profile: inverting or folding a graph
// that was already merged would give wrong widths.
type drawings struct {
	Down      tree   `json:"down"`
	Up        tree   `json:"up"`
	Graph     string `json:"graph"`
	GraphNote string `json:"graphNote"`
}

// A tree is a flame graph as columns, which compress better than objects.
type tree struct {
	Depth []int   `json:"depth"`
	Func  []int   `json:"func"`
	Value numbers `json:"value"`
	Base  numbers `json:"base"`
	File  []int   `json:"file"`
	Line  []int   `json:"line"`
	Note  string  `json:"note"`
}

// A painter makes the drawings of a page, which share one table of functions.
type painter struct {
	*page
	frames    int // for each flame graph
	funcIndex map[stacks.Func]int
}

func (p *page) addProfiles() {
	attached := stacks.Attached(p.Report)
	if len(attached) > maxProfiles {
		p.omit("The page draws the first %d of %d profiles. All are in the run's folder, and pitstop show opens any of them.", maxProfiles, len(attached))
		// The sides of a workload stay together, or no difference could be drawn.
		first := func(e report.Evidence) int {
			return slices.IndexFunc(p.Evidence, func(other report.Evidence) bool { return other.Source == e.Source })
		}
		slices.SortStableFunc(attached, func(a, b report.Evidence) int { return first(a) - first(b) })
		attached = attached[:maxProfiles]
	}
	profiles, errs := stacks.Open(p.Report, attached)
	for _, err := range errs {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		p.omit("A profile is left out: %s.", cause)
	}
	const graphsPerType = 4 // down and up, folded and not
	count := 0
	for _, profile := range profiles {
		count += graphsPerType * len(profile.Types())
	}
	paint := painter{p, min(graphFrames, pageFrames/max(count, 1)), map[stacks.Func]int{}}
	for _, profile := range profiles {
		drawn := profileData{Label: profile.Label()}
		for _, name := range profile.Types() {
			set := profile.Set(name)
			if !p.listsLinesOf(profile.Side) && !set.Diff && slices.Contains(profile.MainTypes(), name) {
				p.addSideCosts(profile.TypeLabel(name), set)
			}
			var all *graphs
			var building sync.WaitGroup
			building.Go(func() { all = paint.build(set) })
			folded := paint.build(set.Folded())
			building.Wait()
			drawn.Types = append(drawn.Types, sampleType{name, set.Unit, set.Diff, set.Delta, paint.draw(all, set.Diff), paint.draw(folded, set.Diff)})
		}
		if len(drawn.Types) == 0 {
			continue
		}
		p.Data.Profiles = append(p.Data.Profiles, drawn)
		if note := drawn.Types[0].All.Down.Note; note != "" {
			p.omit("%s: %s", drawn.Label, note)
		}
	}
}

// graphs are what drawings are made from.
type graphs struct {
	down, up *flame.Graph
	calls    *callgraph.Graph
}

// build changes nothing in the page, so several may run at once.
func (p painter) build(set *stacks.Set) *graphs {
	if set == nil {
		return nil
	}
	var down, up *flame.Graph
	var building sync.WaitGroup
	building.Go(func() { down = flame.Build(set, false, p.frames) })
	building.Go(func() { up = flame.Build(set, true, p.frames) })
	calls := callgraph.Build(set, graphNodes)
	building.Wait()
	return &graphs{down, up, calls}
}

func (p painter) draw(g *graphs, diff bool) *drawings {
	if g == nil {
		return nil
	}
	return &drawings{Down: p.tree(g.down, diff), Up: p.tree(g.up, diff), Graph: g.calls.Embedded(p.address), GraphNote: g.calls.Note()}
}

func (p painter) tree(graph *flame.Graph, diff bool) tree {
	t := tree{Note: graph.Note()}
	for _, f := range graph.Frames {
		index, known := p.funcIndex[f.Func]
		if !known {
			index = len(p.Data.Funcs)
			p.funcIndex[f.Func], p.Data.Funcs = index, append(p.Data.Funcs, f.Func)
		}
		file, line := -1, 0
		if f.Line != nil && p.Has(f.Line.Source) {
			file, line = p.sourceIndex[f.Line.Source], f.Line.Number
		}
		t.Depth, t.Func, t.Value = append(t.Depth, f.Depth), append(t.Func, index), append(t.Value, f.Value)
		t.File, t.Line = append(t.File, file), append(t.Line, line)
		if diff {
			t.Base = append(t.Base, f.Base)
		}
	}
	return t
}

func (p *page) address(line *stacks.Line) string {
	if line == nil {
		return ""
	}
	return p.Link(line.Source, line.Number).Address
}

// A link is a line of source. Its Address is empty if the page lacks the file.
type link struct{ Text, Address string }

// sideLabel words a key of the sources, with a line after the file: "a.go:12 (old)".
func sideLabel(key, line string) string {
	if side, file, _ := strings.Cut(key, ":"); side == "old" || side == "new" {
		return file + line + " (" + side + ")"
	}
	return key + line
}

// Link returns a link to a line in the source view.
func (p *page) Link(file string, line int) link {
	if file == "" || line == 0 {
		return link{Text: file}
	}
	l := link{Text: sideLabel(file, ":"+strconv.Itoa(line))}
	if p.Has(file) {
		l.Address = "#source?" + url.Values{"file": {file}, "line": {strconv.Itoa(line)}}.Encode()
	}
	return l
}
