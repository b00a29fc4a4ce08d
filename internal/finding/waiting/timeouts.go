package waiting

import (
	"context"
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/evidence/goroutines"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules/notimeout"
)

// A sighting is goroutines that wait for a peer, and the user's line that could bound the wait.
type sighting struct {
	notimeout.Wait
	dumps, count, minutes int
	lastDump              *goroutines.Dump
}

// findNoTimeout names calls and servers that were seen waiting for long, and have no deadline.
func (s *search) findNoTimeout(ctx context.Context) {
	dumps := s.dumps()
	var seen []*sighting
	for _, dump := range dumps {
		for _, g := range dump.Groups {
			for _, wait := range notimeout.Waits(g, dump, s.Own) {
				i := slices.IndexFunc(seen, func(old *sighting) bool { return lineOf(old.At) == lineOf(wait.At) })
				if i < 0 {
					i, seen = len(seen), append(seen, &sighting{Wait: wait})
				}
				seen[i].add(g, dump)
			}
		}
	}
	// A wait is long if it has lasted a minute, or is in half of the dumps.
	seen = slices.DeleteFunc(seen, func(w *sighting) bool {
		isOften := w.dumps >= minSnapshots && 2*w.dumps >= len(dumps)
		return w.minutes == 0 && !isOften
	})
	var frames []profile.Frame
	for _, w := range seen {
		frames = append(frames, w.At)
	}
	pkgs := s.load(ctx, frames)
	for _, w := range seen {
		_, file := s.Locate(&w.At)
		reason, ok := w.Unbounded(pkgs, file)
		if !ok {
			continue
		}
		when := fmt.Sprintf("it was seen waiting in %d of %d snapshots", w.dumps, len(dumps))
		if w.minutes > 0 {
			when = "the longest wait is " + report.Plural(w.minutes, "minute")
		}
		f := s.finding(notimeout.Rule, w.At, s.cost(float64(w.count)/float64(w.lastDump.Total), report.UnitGoroutines, float64(w.count)),
			fmt.Sprintf("%s with no deadline, in %s", w.What(), report.Plural(w.count, "goroutine")), reason, when)
		f.Remedy = w.Remedy()
		s.add(f)
	}
}

func (w *sighting) add(g *goroutines.Group, dump *goroutines.Dump) {
	if w.lastDump != dump {
		w.lastDump, w.count = dump, 0
		w.dumps++
	}
	w.count += g.Count
	w.minutes = max(w.minutes, g.WaitMinutes)
}
