// Package safeguards finds, in the source of a change, what no comparison of results
// can show: a lock, a Sync, a Close or a limit that is gone, and a runtime setting
// that is new. One that has only moved, to a caller or a helper, is not gone.
package safeguards

import (
	"cmp"
	"go/token"
	"slices"

	"golang.org/x/tools/go/packages"
)

// A Kind says what a safeguard is for.
type Kind int

// The kinds.
const (
	Effect      Kind = iota // it keeps data safe or bounds the work, as Sync and a limit do
	Concurrency             // a lock or an atomic operation
	Resource                // it gives something back, or leaves no work behind
	Setting                 // the runtime's, for the whole process
)

// A Finding is one safeguard that the change drops, or one setting that it makes.
type Finding struct {
	Kind Kind
	// What is a clause: "(*Journal).Append no longer calls Sync".
	What string
	// Position is on the old side if OnOldSide is set, and otherwise on the new.
	Position  token.Position
	OnOldSide bool
	// InMain is set if that is in a main package, which may choose for the whole process.
	InMain bool
}

// Compare takes the changed packages and the user's packages that they import, with syntax and types.
func Compare(old, new []*packages.Package) []Finding {
	c := &comparison{old: read(old), new: read(new)}
	findings := slices.Concat(c.lostGuards(), c.newSettings(), c.unprotectedState())
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Position.Filename, b.Position.Filename), cmp.Compare(a.Position.Line, b.Position.Line))
	})
	// Several functions may lead to one line.
	return slices.CompactFunc(findings, func(a, b Finding) bool {
		return a.Position.Filename == b.Position.Filename && a.Position.Line == b.Position.Line && a.Kind == b.Kind
	})
}

type comparison struct{ old, new *program }

// isSame reports whether both sides have a function, with the same code and the same constants in its guards.
func (c *comparison) isSame(key string) bool {
	old, new := c.old.funcs[key], c.new.funcs[key]
	if old == nil || new == nil {
		return false
	}
	return old.text == new.text && slices.EqualFunc(old.sites, new.sites, func(a, b site) bool { return a.guard == b.guard })
}

// edited returns the new side's functions that the old has with other code. A new one counts for those that call it.
func (c *comparison) edited() []*function {
	return slices.DeleteFunc(slices.Clone(c.new.sorted), func(f *function) bool { return c.isSame(f.key) || c.old.funcs[f.key] == nil })
}

// newSettings finds the runtime's settings that only one side makes, wherever it does so.
func (c *comparison) newSettings() []Finding {
	var findings []Finding
	for _, side := range []*program{c.new, c.old} {
		other, verb := c.old, " now calls "
		if side == c.old {
			other, verb = c.new, " no longer calls "
		}
		// A setting with another value is reported once, where it is now.
		if len(findings) > 0 {
			break
		}
		for _, f := range side.sorted {
			for _, s := range f.sites {
				if s.family == setting && !other.has(s.guard) && !c.isSame(f.key) {
					findings = append(findings, Finding{Setting, f.name + verb + s.detail, s.position, side == c.old, f.pkg.Name == "main"})
				}
			}
		}
	}
	return findings
}
