// Package iomultiplier is the cause io-multiplier.
package iomultiplier

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "io-multiplier",
	Area:   "I/O",
	Title:  "many trips to the disk or the network for one request",
	Why:    "Each trip has a fixed cost in system calls and waiting, and their number grows with the data.",
	Remedy: "Fetch the items in one trip, or keep them in memory and refresh them when they change.",
	Before: `for _, id := range ids {
	row := db.QueryRow("SELECT name FROM item WHERE id = $1", id)
	names = append(names, scan(row))
}`,
	After:     `rows, err := db.Query("SELECT name FROM item WHERE id = ANY($1)", ids)`,
	HoldsBack: []string{"It makes no edit: how stale the data may be is the program's choice."},
}
