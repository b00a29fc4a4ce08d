package safeguards

import (
	"fmt"
	"slices"
)

// This file finds the changes to critical sections that make no data race, and are still wrong.

// splitSections finds the functions that now let go of a lock between looking at a variable and changing it.
// That is no data race, but another goroutine may get in between.
func (c *comparison) splitSections(old, new *walker) []Finding {
	var findings []Finding
	for _, f := range c.edited() {
		before, after := old.walkOf(entry{function: c.old.funcs[f.key]}).accesses, new.walkOf(entry{function: f}).accesses
		for _, a := range after {
			same := func(b access) bool { return b.variable == a.variable && b.writes }
			wasSplit := func(b access) bool { return same(b) && actsOnStaleRead(before, b) }
			if !actsOnStaleRead(after, a) || slices.ContainsFunc(before, wasSplit) {
				continue
			}
			// A cache that is new has nothing to keep.
			if slices.ContainsFunc(before, same) {
				what := fmt.Sprintf("%s now lets go of the lock between reading %s and writing it, and does not read it again", f.name, a.name)
				findings = append(findings, Finding{Kind: Concurrency, What: what, Position: a.position})
			}
		}
	}
	return findings
}

// actsOnStaleRead reports whether an access is a write under a lock, to what the function read only under an earlier one.
func actsOnStaleRead(accesses []access, write access) bool {
	if !write.writes || write.writers == 0 {
		return false
	}
	earlier := false
	for _, read := range accesses {
		if read.variable != write.variable || read.writes {
			continue
		}
		if read.section == write.section {
			return false
		}
		earlier = earlier || read.section < write.section && read.isProtected()
	}
	return earlier
}

// callbacksUnderLock finds the functions that now hold a lock while a caller's code runs, which may want that lock too.
func (c *comparison) callbacksUnderLock(old, new *walker) []Finding {
	var findings []Finding
	for _, f := range c.edited() {
		before, after := old.walkOf(entry{function: c.old.funcs[f.key]}).callbacks, new.walkOf(entry{function: f}).callbacks
		if len(before) == 0 || slices.ContainsFunc(before, access.isLocked) {
			continue
		}
		if i := slices.IndexFunc(after, access.isLocked); i >= 0 {
			findings = append(findings, Finding{Kind: Concurrency, What: f.name + " now holds a lock while it calls back", Position: after[i].position})
		}
	}
	return findings
}

func (a access) isLocked() bool { return a.held != held{} }

// tornPairs finds two variables that changed together under a lock, and that a reader can now see half changed.
func (c *comparison) tornPairs(old, new *walker) []Finding {
	var findings []Finding
	for _, f := range c.edited() {
		after := new.walkOf(entry{function: f}).accesses
		for _, pair := range pairsWritten(old.walkOf(entry{function: c.old.funcs[f.key]}).accesses) {
			first, second := indexOfLooseWrite(after, pair[0]), indexOfLooseWrite(after, pair[1])
			if first < 0 || second < 0 || !old.readsTogether(pair) {
				continue
			}
			what := fmt.Sprintf("%s no longer changes %s and %s in one step, and another function reads both", f.name, pair[0].name, pair[1].name)
			findings = append(findings, Finding{Kind: Concurrency, What: what, Position: after[first].position})
		}
	}
	return findings
}

// pairsWritten lists the variables that are written side by side under one lock.
func pairsWritten(accesses []access) (pairs [][2]variable) {
	writes := slices.DeleteFunc(slices.Clone(accesses), func(a access) bool { return !a.writes || a.writers == 0 })
	for i, a := range writes {
		for _, b := range writes[i+1:] {
			if a.variable != b.variable && a.section == b.section && a.block == b.block {
				pairs = append(pairs, [2]variable{a.variable, b.variable})
			}
		}
	}
	return pairs
}

func indexOfLooseWrite(accesses []access, v variable) int {
	return slices.IndexFunc(accesses, func(a access) bool { return a.variable == v && a.writes && !a.isLocked() })
}

// readsTogether reports whether some function reads both variables under a lock.
func (w *walker) readsTogether(pair [2]variable) bool {
	return slices.ContainsFunc(w.sorted, func(f *function) bool {
		reads := func(v variable) bool {
			return slices.ContainsFunc(w.walkOf(entry{function: f}).accesses, func(a access) bool { return a.variable == v && !a.writes && a.isLocked() })
		}
		return reads(pair[0]) && reads(pair[1])
	})
}
