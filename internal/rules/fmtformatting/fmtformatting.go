// Package fmtformatting is the cause fmt-formatting.
package fmtformatting

import (
	"errors"
	"go/ast"
	"go/token"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/piece"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "fmt-formatting",
	Area:   "A dear way to do it",
	Title:  "formatting through fmt",
	Why:    "fmt reads the format on every call, and takes each argument as an interface, which often puts it on the heap.",
	Remedy: "Use strconv with concatenation, or append the pieces to a buffer.",
	Before: `return fmt.Sprintf("%s@%d", d.Slug, d.Rev)`,
	After:  `return d.Slug + "@" + strconv.Itoa(d.Rev)`,
	HoldsBack: []string{
		"A format may be a constant, one of up to four that a variable chooses between, or built from constants and a width or a precision.",
		"No edit where the format wraps an error, has flags other than a width, a number's sign and zeros, a float's precision and the # of %#x, or does not fit its arguments.",
		"No edit for a type parameter, a composite value, or a type with its own Format method.",
		"An empty interface gets an edit only where it is all that Sprint or %v is given: a quick way for strings, numbers and truth values.",
		"No edit where a call among the arguments may change another of them.",
		"Calling a type's String or Error directly is graded review, since fmt turns a panic there into text, unless the method plainly cannot panic.",
		"Graded review where the result is kept and may be just one of its strings, as with %s%s: fmt always made a copy.",
		"A width or precision that is an argument, as in %-*s, is graded review. In a return, the edit leaves those that are out of range to fmt instead.",
		"Sscanf gets a quick way for plain input where its verbs are %d, %x, %f, %g and %s. Any other input still goes to fmt.",
	},
}, find)

// boxing is the runtime's work of putting a value in an interface.
const boxing = "runtime.convT"

func find(p *rule.Pass) {
	for call := range analysis.Nodes[*ast.CallExpr](p.Package) {
		name, ok := strings.CutPrefix(p.Called(call), "fmt.")
		switch lower := strings.ToLower(name); {
		case !ok || strings.Contains(name, ".") || !token.IsExported(name):
		case strings.Contains(lower, "scan"):
			findScan(p, call, name)
		case strings.Contains(lower, "print") || strings.HasPrefix(name, "Append") || name == "Errorf":
			findPrint(p, call, name)
		}
	}
}

func findPrint(p *rule.Pass, call *ast.CallExpr, name string) {
	site := rule.Site{Node: call, Costs: []rule.Cost{p.Cost(call, "fmt."+name, boxing)}}
	if name[0] == 'P' || name[0] == 'F' {
		// The write itself would cost the same without fmt.
		site.Costs = []rule.Cost{p.Cost(call, "fmt.(*pp).doPrint", "fmt.newPrinter", "fmt.(*pp).free", boxing)}
	}
	text, err := piece.Printed(p, call)
	var built ast.Expr // the format, if it is made at run time
	if errors.Is(err, piece.ErrVariableFormat) {
		at := p.Callee(call).Signature().Params().Len() - 2
		if list, ok := starred(p, call, at); ok {
			text, err, built = list, nil, call.Args[at]
			// Building it is part of the cost.
			if source := p.Source(built); p.Func(call) != nil && analysis.Within(source, p.Func(call)) {
				site.Costs = append(site.Costs, p.Cost(source, "fmt.Sprintf", "strconv.", "runtime.concatstring"))
			}
		}
	}
	switch user := p.Called(p.Parent(call)); {
	case user == "panic":
		site.Withheld = "the panic would still cost far more than its text"
	case errors.Is(err, piece.ErrVariableFormat):
		site.Withheld = err.Error()
		site.Remedy = "Choose between calls, not between formats, and use strconv in each. strconv.FormatFloat takes its precision as an argument."
		if name == "Sprintf" {
			site.Fixes, site.Doubtful = []*rule.Draft{chooseFix(p, call)}, true
		}
	case errors.Is(err, piece.ErrWraps):
		site.Withheld = err.Error()
		site.Remedy = "Where errors are this common, return a small error type that has Unwrap and makes its text only in Error."
	case err != nil:
		site.Withheld = err.Error()
		if d := anyFix(p, call, name); d != nil {
			site.Fixes, site.Doubtful = []*rule.Draft{d}, true
		}
	case !text.OrderFree(p):
		site.Withheld = "a call among the arguments may change another of them"
	case analysis.Is[*ast.DeferStmt](p.Parent(call)) || analysis.Is[*ast.GoStmt](p.Parent(call)):
		site.Withheld = "the arguments are formatted later than they are evaluated"
	default:
		f := printing{Pass: p, call: call, text: text}
		if f.guard = f.guardOfStars(built); f.guard != "" {
			_, f.text = text.Bounded()
		}
		f.offer(&site, name)
		for _, d := range site.Fixes {
			if d != nil && built != nil {
				dropFormat(p, d, built)
			}
		}
	}
	p.Found(site)
}
