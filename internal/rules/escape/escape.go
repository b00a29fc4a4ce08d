// Package escape is the cause escape: a short-lived value that the compiler
// moves to the heap. Only the compiler can find it, so it has no analyzer.
package escape

import (
	"cmp"
	"os"

	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/evidence/compiler"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:     "escape",
	Area:   "Allocation",
	Title:  "a local variable that moves to the heap",
	Why:    "The compiler cannot show that the variable's address is dropped when the function returns, so each call allocates it and the collector must free it.",
	Remedy: "Keep its address away from interfaces, closures and calls that the compiler cannot see into, or declare it once in a struct that outlives the calls.",
	Before: `func next(r io.Reader) (byte, error) {
	var one [1]byte
	_, err := io.ReadFull(r, one[:])
	return one[0], err
}`,
	After: `func next(r io.ByteReader) (byte, error) {
	return r.ReadByte()
}`,
	HoldsBack: []string{
		"There is never an edit: the remedy changes a signature or where the variable lives.",
		"Data that is stored, sent or given to a goroutine has to be on the heap, and is no finding, unless that happens only on the way out of a loop or on an error.",
		"What is given to fmt, to an encoder or to database/sql is left out: there is no other way to call them.",
		"A returned pointer is a finding only where the function has callers in the profiled packages, and none of them keeps it.",
	},
}

// An avoidable escape is one that a change to the code around it would remove.
type avoidable struct {
	title, remedy string
	// column and width bound the underline.
	column, width int
	under         []string // as in a rule.Cost
}

// Matches returns the escapes in pkgs that could have been avoided. One that
// another rule has matched on the same line is left to that rule, which has a fix.
func Matches(pkgs []*packages.Package, decided *compiler.Output, others []rule.Match) []rule.Match {
	type line struct {
		file   string
		number int
	}
	taken := map[line]bool{}
	for _, m := range others {
		taken[line{m.File, m.Line}] = true
	}
	code := program{analysis.NewProgram(pkgs, os.ReadFile), decided}
	var matches []rule.Match
	for _, d := range decided.Decisions {
		if d.Kind != compiler.Escape || len(d.Chain) == 0 || taken[line{d.File, d.Line}] {
			continue
		}
		pkg, node := code.At(d.File, d.Line, d.Column)
		if node == nil {
			continue
		}
		e := escape{pkg, code, d, node, d.Chain[len(d.Chain)-1]}
		found := cmp.Or(e.rarelyKept(), e.lentVariable(), e.boxedArgument(), e.closureArgument(), e.droppedResult())
		if found == nil {
			continue
		}
		taken[line{d.File, d.Line}] = true
		matches = append(matches, rule.Match{
			Rule: Rule, Pkg: d.Pkg, Func: d.Func, File: d.File, Line: d.Line, Column: found.column, EndColumn: found.column + found.width,
			Title: found.title, Why: d.Detail, Remedy: found.remedy,
			Costs:    []rule.Cost{{File: d.File, From: d.Line, To: d.Line, Under: found.under}},
			Withheld: "the remedy changes a signature or where the value lives",
		})
	}
	return matches
}
