package html

import (
	"slices"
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
	Name  string `json:"name"`
	Label string `json:"label"`
	Unit  string `json:"unit"`
	Diff  bool   `json:"diff"`
	Delta bool   `json:"delta"`
	// Measures names its costs by line: the new side's, and in a difference then the old's.
	Measures []string  `json:"measures"`
	All      *drawings `json:"all"`
	Folded   *drawings `json:"folded"`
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
	labels := distinctLabels{}
	for _, profile := range profiles {
		drawn := profileData{Label: labels.add(profile.Label())}
		for _, name := range profile.Types() {
			drawn.Types = append(drawn.Types, paint.sampleType(profile, name))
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

func (p painter) sampleType(profile *stacks.Profile, name string) sampleType {
	set := profile.Set(name)
	t := sampleType{Name: name, Label: typeName(profile.Kind(), set), Unit: set.Unit, Diff: set.Diff, Delta: set.Delta}
	t.Measures = []string{measureName(t.Label, profile.Source, profile.Side)}
	if profile.Base != nil {
		t.Measures = append(t.Measures, measureName(t.Label, profile.Base.Source, profile.Base.Side))
	} else {
		p.addSampledCosts(t.Measures[0], set)
	}
	var all *graphs
	var building sync.WaitGroup
	building.Go(func() { all = p.build(set) })
	folded := p.build(set.Folded())
	building.Wait()
	t.All, t.Folded = p.draw(all, set.Diff), p.draw(folded, set.Diff)
	return t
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

// address leaves the measure to the page's script, which chooses it as for a frame.
func (p *page) address(line *stacks.Line) string {
	if line == nil {
		return ""
	}
	return p.Link(line.Source, line.Number).Address
}
