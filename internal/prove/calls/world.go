package calls

import (
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

const (
	// A value is taken for a path once this many of its texts have turned up in one, and a path is a usual one once it was asked for this often.
	enoughSightings = 3
	mostUsualPaths  = 24
	longestWait     = 25 * time.Hour
)

var (
	// fileNames are few, so that calls meet each other's files.
	fileNames = []string{"a", "a", "a", "b.txt", "dir", "dir/a", "."}
	fileData  = &shape{typ: types.Typ[types.String], plain: true}
	waits     = []time.Duration{1, time.Millisecond, 999 * time.Millisecond, time.Second, 61 * time.Second, 11 * time.Minute, time.Hour, longestWait}
)

// needs is what a target's calls have been seen to use of the world. Only then is that varied.
type needs struct {
	uses      harness.Use
	sightings map[string]int // by path
	usual     []string
}

// Note learns from what a case used.
func (g *Generator) Note(t *Target, c harness.Case, outcome harness.Outcome) {
	if outcome.Uses == 0 {
		return
	}
	if g.needs[t] == nil {
		g.needs[t] = &needs{sightings: map[string]int{}}
	}
	n := g.needs[t]
	n.uses |= outcome.Uses
	for _, path := range outcome.Paths {
		n.sightings[path]++
		if n.sightings[path] == enoughSightings && len(n.usual) < mostUsualPaths {
			n.usual = append(n.usual, path)
		}
	}
	if len(outcome.Paths) == 0 {
		return
	}
	for _, at := range g.slots(&c) {
		// A letter or two would be in a path by chance.
		if !at.isText() || len(at.Str) < 3 || g.isPath(at.names) {
			continue
		}
		if slices.ContainsFunc(outcome.Paths, func(path string) bool { return strings.Contains(path, at.Str) }) {
			key := strings.Join(at.names, " ")
			if g.pathTexts[key] == nil {
				g.pathTexts[key] = map[string]bool{}
			}
			g.pathTexts[key][at.Str] = true
		}
	}
}

// isPath reports whether values that go by these names end up in paths.
func (g *Generator) isPath(names []string) bool {
	return len(g.pathTexts) > 0 && len(names) > 0 && len(g.pathTexts[strings.Join(names, " ")]) >= enoughSightings
}

func (g *Generator) uses(t *Target, use harness.Use) bool {
	return g.needs[t] != nil && g.needs[t].uses.Has(use)
}

// setWorld lets time pass and files change between the calls of a new case.
func (g *Generator) setWorld(t *Target, c *harness.Case) {
	for i := range c.Calls {
		if g.uses(t, harness.Clock) && g.oneIn(2) {
			c.Calls[i].Wait = g.wait(c)
		}
		if !g.uses(t, harness.Files) {
			continue
		}
		// Most code wants its files to be there from the start.
		counts := []int{0, 0, 1}
		if i == 0 {
			counts = []int{0, 1, 1, 2, 4}
		}
		for range pick(g.rng, counts) {
			g.addFile(t, c, i)
		}
	}
}

// mutateWorld sometimes changes the random numbers, or what happens before one call.
func (g *Generator) mutateWorld(t *Target, c *harness.Case) {
	if g.needs[t] == nil || len(c.Calls) == 0 {
		return
	}
	i := g.rng.IntN(len(c.Calls))
	if g.uses(t, harness.Random) && g.oneIn(2) {
		c.Seed = g.rng.Uint64()
	}
	if g.uses(t, harness.Clock) && g.oneIn(3) {
		c.Calls[i].Wait = g.wait(c)
	}
	if g.uses(t, harness.Files) && len(c.Calls[i].Files) < 8 && g.oneIn(4) {
		g.addFile(t, c, i)
	}
}

// wait draws a time to let pass: a usual one, or about one that the code or the case has.
func (g *Generator) wait(c *harness.Case) time.Duration {
	d := pick(g.rng, waits)
	switch g.rng.IntN(3) {
	case 0:
		d = time.Duration(g.pool.Int(nil, true))
	case 1:
		durations := slices.DeleteFunc(g.slots(c), func(at slot) bool { return at.shape.typ.String() != "time.Duration" })
		if len(durations) > 0 {
			d = time.Duration(pick(g.rng, durations).Int + int64(g.rng.IntN(3)) - 1)
		}
	}
	if d < 0 || d > longestWait {
		return pick(g.rng, waits)
	}
	return d
}

// addFile has a file written, linked or removed before call i.
func (g *Generator) addFile(t *Target, c *harness.Case, i int) {
	name := g.fileName(t, c)
	if !filepath.IsLocal(name) {
		return
	}
	file := harness.File{Name: name, Data: harness.Value{Form: harness.Plain}, Remove: i > 0 && g.oneIn(4)}
	switch {
	case file.Remove:
	case g.oneIn(8):
		file.Link = filepath.Base(g.fileName(t, c))
	default:
		file.Data.Str = g.pool.Text(nil)
	}
	c.Calls[i].Files = append(c.Calls[i].Files, file)
}

// fileName draws a path that the case names, one inside it, or one that the code often asks for.
func (g *Generator) fileName(t *Target, c *harness.Case) string {
	usual := pick(g.rng, fileNames)
	if known := g.needs[t].usual; len(known) > 0 {
		usual = pick(g.rng, known)
	}
	named := slices.DeleteFunc(g.slots(c), func(at slot) bool { return !at.isText() || !g.isPath(at.names) })
	if len(named) == 0 || g.oneIn(4) {
		return usual
	}
	name := pick(g.rng, named).Str
	if g.oneIn(4) {
		return filepath.Join(name, filepath.Base(usual))
	}
	return name
}
