package safeguards

import (
	"fmt"
	"slices"
)

// unprotectedState finds the variables that a function now uses without the lock or the atomic operation that
// guarded them. So a lock may move, become finer, or give way to atomics, and a value that no longer changes needs none.
func (c *comparison) unprotectedState() []Finding {
	old, new := &walker{c.old, map[entry]*walk{}}, &walker{c.new, map[entry]*walk{}}
	known, guarded, guardedOwners := map[variable]bool{}, map[variable]bool{}, map[string]bool{}
	for _, a := range old.reach(c.old.roots()...) {
		known[a.variable] = true
		if a.writes && a.isProtected() {
			guarded[a.variable], guardedOwners[a.owner] = true, true
		}
	}
	findings := c.callbacksUnderLock(old, new)
	if len(guarded) == 0 {
		return findings
	}
	changes := map[variable]bool{}
	for _, a := range new.reach(c.new.roots()...) {
		changes[a.variable] = changes[a.variable] || a.writes
	}
	findings = slices.Concat(findings, c.splitSections(old, new), c.tornPairs(old, new))
	for _, f := range c.affectedRoots() {
		before := old.reach(c.old.funcs[f.key])
		tookCare := slices.ContainsFunc(before, func(a access) bool { return guarded[a.variable] && a.isProtected() })
		reported := map[variable]bool{}
		for _, a := range new.reach(f) {
			if a.isProtected() || !changes[a.variable] || reported[a.variable] {
				continue
			}
			// A new field of a type that guards its others needs the same care.
			isNewState := !known[a.variable] && tookCare && (guardedOwners[a.owner] || !a.isField)
			if (guarded[a.variable] || isNewState) && !wasAsCareless(before, a) {
				reported[a.variable] = true
				findings = append(findings, Finding{Kind: Concurrency, What: a.describe(), Position: a.position})
			}
		}
	}
	return findings
}

// wasAsCareless reports whether the old side used the same variable with no more protection.
func wasAsCareless(before []access, now access) bool {
	return slices.ContainsFunc(before, func(a access) bool {
		return a.variable == now.variable && !a.isProtected() && (a.writes || !now.writes)
	})
}

func (a access) describe() string {
	switch {
	case a.inTwoSteps:
		return fmt.Sprintf("%s now loads and stores %s in two steps, with no lock", a.in.name, a.name)
	case a.writes && a.readers > 0:
		return fmt.Sprintf("%s now writes %s under a lock that is only for reading", a.in.name, a.name)
	case a.writes:
		return fmt.Sprintf("%s now writes %s with no lock or atomic operation", a.in.name, a.name)
	}
	return fmt.Sprintf("%s now reads %s with no lock or atomic operation", a.in.name, a.name)
}

// isRoot reports whether a function may be called with no lock held, once the program has started.
func (f *function) isRoot() bool {
	if f.atStart {
		return false
	}
	return f.isEntry || f.escapes || len(f.callers) == 0
}

func (p *program) roots() []*function {
	return slices.DeleteFunc(slices.Clone(p.sorted), func(f *function) bool { return !f.isRoot() })
}

// affectedRoots returns the new side's roots that the old side has too, and that lead to a changed function.
func (c *comparison) affectedRoots() []*function {
	affected := map[*function]bool{}
	var mark func(*function)
	mark = func(f *function) {
		if !affected[f] {
			affected[f] = true
			for _, caller := range f.callers {
				mark(caller)
			}
		}
	}
	for _, f := range c.new.sorted {
		if !c.isSame(f.key) {
			mark(f)
		}
	}
	return slices.DeleteFunc(c.new.roots(), func(f *function) bool { return !affected[f] || c.old.funcs[f.key] == nil })
}
