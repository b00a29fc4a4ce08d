package safeguards

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A tally is what a function has of one guard, in itself and in all that it leads to.
type tally struct {
	// count is that of the sites, each as often as its function is mentioned.
	count int
	best  place
	first site
	// near is set if at most one unchanged function lies on the way to one of them.
	near bool
}

type tallies map[guard]tally

// A route is the best way from one function to another.
type route struct {
	place
	unchanged int // the functions on the way that are the same on both sides
}

// tallies finds the guards that a function leads to.
func (c *comparison) tallies(root *function) tallies {
	routes, order := map[*function]route{root: {}}, []*function{root}
	for queue := []*function{root}; len(queue) > 0; queue = queue[1:] {
		from := routes[queue[0]]
		for _, r := range queue[0].refs {
			next := route{from.then(r.place), from.unchanged}
			if c.isSame(r.to.key) {
				next.unchanged++
			}
			known, seen := routes[r.to]
			if seen {
				next = route{known.orElse(next.place), min(known.unchanged, next.unchanged)}
			} else {
				order = append(order, r.to)
			}
			if !seen || next != known {
				routes[r.to], queue = next, append(queue, r.to)
			}
		}
	}
	mentions := map[*function]int{}
	for _, f := range order {
		for _, r := range f.refs {
			mentions[r.to]++
		}
	}
	found := tallies{}
	for _, f := range order {
		for _, s := range f.sites {
			found.add(s, routes[f], max(mentions[f], 1))
		}
	}
	return found
}

func (found tallies) add(s site, way route, times int) {
	at := way.then(s.place)
	if s.eachCall && at.detached {
		return
	}
	t, seen := found[s.guard]
	if !seen {
		t = tally{best: at, first: s}
	}
	t.count, t.best, t.near = t.count+times, t.best.orElse(at), t.near || way.unchanged <= 1
	found[s.guard] = t
}

func (found tallies) has(f *family, detail string) bool { return found[guard{f, detail}].count > 0 }

// sorted lists the guards in the order of their lines.
func (found tallies) sorted() []guard {
	return slices.SortedFunc(maps.Keys(found), func(a, b guard) int {
		return cmp.Or(cmp.Compare(found[a].first.position.Line, found[b].first.position.Line), cmp.Compare(a.lost+a.detail, b.lost+b.detail))
	})
}

// keeps reports whether a function's new guards do what one of its old ones did. With strict, there must be as many.
func keeps(old, new tallies, g guard, strict bool) bool {
	was, now := old[g], new[g]
	switch g.family {
	case limit, earlyLimit:
		return keepsLimit(old, new, g, strict)
	case closing, alwaysClosing:
		// There may be nothing to close any more, or a helper that takes any closer.
		anyMore := new[guard{g.family, anyCloser}].count > old[guard{g.family, anyCloser}].count
		if !new.has(holding, g.detail) && !strict || anyMore {
			return true
		}
	case flushing:
		if !new.has(buffering, "") && !strict {
			return true // it writes directly
		}
	case throttle:
		if !new.has(oneForEach, "") {
			return true // a few workers, or none, are a limit too
		}
	case checkedError:
		ignored := guard{ignoredError, g.detail}
		if new[ignored].count == 0 || now.count >= was.count {
			return true
		}
		return now.count > 0 && new[ignored].count <= old[ignored].count
	}
	switch {
	case now.count == 0:
		return was.count == 0
	case (g.counted || strict) && now.count < was.count:
		return false
	case g.always && now.best.conditions > was.best.conditions:
		return false
	}
	return !g.eachRound || now.best.inLoop || !was.best.inLoop
}

func keepsLimit(old, new tallies, g guard, strict bool) bool {
	evidence := guard{bound, g.detail}
	if g.family == earlyLimit {
		// One that is gone altogether is reported as that.
		if !new.has(bound, g.detail) {
			return true
		}
		evidence.family = earlyBound
	}
	return new[evidence].count > 0 && (!strict || new[evidence].count >= old[evidence].count)
}

// lostGuards compares the guards of each function that changed.
func (c *comparison) lostGuards() []Finding {
	var findings []Finding
	for _, f := range c.edited() {
		old, new := c.tallies(c.old.funcs[f.key]), c.tallies(f)
		for _, g := range old.sorted() {
			matters := g.lost != "" && (g.far || old[g].near)
			if g.family == wakingAll && !c.new.has(guard{sleeping, ""}) {
				continue // nothing waits on a sync.Cond any more
			}
			if !matters || keeps(old, new, g, false) {
				continue
			}
			if !c.callersKeep(f, g, map[*function]bool{}) {
				what := f.name + " " + strings.Replace(g.lost, "%s", g.detail, 1)
				findings = append(findings, Finding{Kind: g.kind, What: what, Position: old[g].first.position, OnOldSide: true})
			}
		}
		findings = append(findings, newRisks(f, old, new)...)
	}
	return findings
}

// callersKeep reports whether a guard that f has lost has moved up, to all that can call it.
func (c *comparison) callersKeep(f *function, g guard, seen map[*function]bool) bool {
	if seen[f] {
		return true
	}
	seen[f] = true
	if f.isEntry || f.escapes {
		return false
	}
	// A method may be called through an interface. Any other function without callers is dead.
	if len(f.callers) == 0 {
		return !f.isMethod
	}
	for _, caller := range f.callers {
		new := c.tallies(caller)
		kept := new[g].count > 0
		if before := c.old.funcs[caller.key]; before != nil {
			kept = keeps(c.tallies(before), new, g, true)
		}
		if !kept && !c.callersKeep(caller, g, seen) {
			return false
		}
	}
	return true
}

// newRisks finds what a function has gained that undoes a safeguard, or that leaves work for later.
func newRisks(f *function, old, new tallies) []Finding {
	var findings []Finding
	for _, g := range new.sorted() {
		isNew := old[g].count == 0 || g.family == background && !leavesWork(g, old)
		if !isNew || !new[g].near {
			continue
		}
		found := Finding{Position: new[g].first.position}
		isOfHash := g.family == quickHash || g.family == numberKey
		switch {
		case g.family == weakRandom && old.has(secureRandom, ""):
			found.What = "now takes random numbers from math/rand, where it used crypto/rand"
		case isOfHash && new.trustsHash() && !old.trustsHash():
			found.What = "now takes two values with one checksum for the same"
		case g.family == oneForEach && old.has(several, "") && !new.hasAny(throttle):
			found.What = "now starts a goroutine for each item, where it had a few workers"
		case g.family == wrapping:
			found.What = "now marks what it has seen with " + g.detail + ", which wraps round after at most 65,536 calls"
		case g.family == unverified:
			found.What = "now sets InsecureSkipVerify"
		case g == guard{ignoredError, "Flush"} && !new.has(checkedError, "Flush") && old.checksWrites():
			found.What = "now writes through a buffer, and does not check the error of Flush"
		case g.family == background && leavesWork(g, new):
			found.Kind, found.What = Resource, "now leaves work to "+g.detail+", which may run after it has returned"
		default:
			continue
		}
		found.What = f.name + " " + found.What
		findings = append(findings, found)
	}
	return findings
}

func (found tallies) checksWrites() bool {
	return slices.ContainsFunc(found.sorted(), func(g guard) bool {
		return g.family == checkedError && (strings.HasPrefix(g.detail, "Write") || strings.HasPrefix(g.detail, "Fprint"))
	})
}

// leavesWork reports whether nothing waits for what a function starts.
func leavesWork(g guard, found tallies) bool {
	if g.detail != goroutine {
		return true
	}
	// A wait inside the goroutine is not one for it.
	wait := found[guard{waiting, ""}]
	return wait.count == 0 || wait.best.detached
}
