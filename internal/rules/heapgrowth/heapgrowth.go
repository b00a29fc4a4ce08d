// Package heapgrowth is the cause heap-growth.
package heapgrowth

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "heap-growth",
	Area:   "Growth over time",
	Title:  "memory that is kept and keeps growing",
	Why:    "Something still points to what this line allocates, such as a slice, map or cache that is only ever added to.",
	Remedy: "Find where the value is stored, and bound that store: keep only what is read again, or evict by size or by age.",
	Before: `s.history = append(s.history, entry)`,
	After: `s.history[s.count%len(s.history)] = entry
s.count++`,
	HoldsBack: []string{"It makes no edit: what may be forgotten is the program's choice."},
}
