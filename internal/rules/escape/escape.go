// Package escape is the cause escape: a short-lived value that the compiler
// moves to the heap. The source shows those that have an edit, and the compiler the rest.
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
var Rule = rule.New(rule.Rule{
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
		"An address that is needed only on a rare path, in the function or in one that it calls, gets a copy there. Not if the value may change afterwards, or if a caller, or another module, may want its own pointer back.",
		"A call through an interface gets a helper for the concrete types that are in sight. That is for review where other types would now allocate more often.",
		"A variable of a loop's body is declared once, above the loop. That is for review if unknown code, other than a Read or Write method, gets its address.",
		"A method's scratch array becomes a field of its receiver. That is for review, since calls on one receiver may overlap.",
		"Other escapes get advice: the remedy changes a signature.",
		"Data that is stored, sent or given to a goroutine has to be on the heap, and is no finding, unless that happens only on the way out of a loop or on an error.",
		"What is given to fmt, to an encoder or to database/sql is left out: there is no other way to call them.",
		"A returned pointer is a finding only where the function has callers in the profiled packages, and none of them keeps it.",
	},
}, find)

// An avoidable escape is one that a change to the code around it would remove.
type avoidable struct {
	title, remedy string
	// column and width bound the underline.
	column, width int
	under         []string // as in a rule.Cost
}

// Matches returns the escapes in pkgs that could have been avoided. One on a
// line that has a match already is left to that match, which has a fix.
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
