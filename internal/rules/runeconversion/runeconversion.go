// Package runeconversion is the cause rune-conversion.
package runeconversion

import (
	"go/ast"
	"go/types"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "rune-conversion",
	Area:   "Allocation",
	Title:  "converting a string to runes only to read it",
	Why:    "[]rune(s) decodes the whole string twice and copies it at four bytes a character, on the heap if there are more than 32.",
	Remedy: "Work on the string: utf8.RuneCountInString counts, utf8.DecodeRuneInString and DecodeLastRuneInString read its ends, and range reads it all.",
	Before: "runes := []rune(s)\nreturn len(runes) > 0 && unicode.IsUpper(runes[0])",
	After:  "return s != \"\" && unicode.IsUpper(firstRune(s))",
	HoldsBack: []string{
		"The runes may be counted, searched, read at an end or in order (each with the one before, too), cut, turned back into a string, or have the case of the first changed.",
		"For any other use, a short string is decoded in one pass onto the stack. A slice that leaves its function gets advice.",
		"Runes that are only collected to make a string are collected as bytes.",
		"They are followed through variables, and through the parameters and results of functions that only this package calls.",
		"Invalid UTF-8 still becomes U+FFFD, and an index out of range still panics.",
		"A part that is kept is copied; sharing the string's memory instead is for review.",
	},
}, find)

var conversionWork = []string{"runtime.stringtoslicerune", "bytes.Runes"}

func find(p *rule.Pass) {
	for id := range analysis.InFuncs[*ast.Ident](p.Package) {
		if v, ok := p.TypesInfo.Defs[id].(*types.Var); ok && v.Kind() == types.LocalVar && isRunes(v.Type()) {
			findCollector(p, v)
		}
	}
	fixes := map[ast.Expr][]*rule.Draft{} // conversions that lead to the same variables share their fixes
	for call := range analysis.InFuncs[*ast.CallExpr](p.Package) {
		if converted(p, call) == nil || p.IsConstant(call.Args[0]) {
			continue
		}
		if p.Measured(p.Parent(call)) != nil && p.Converted(call) != nil {
			continue // the compiler counts len([]rune(s)) without a copy
		}
		if d := searchFix(p, call); d != nil {
			p.Found(rule.Site{Node: call, Costs: []rule.Cost{p.Cost(call, conversionWork...)}, Fixes: []*rule.Draft{d}})
			continue
		}
		f := follow(p, call)
		if f == nil {
			if d := onStack(p, call); d != nil || p.UsageOf(call) == 0 {
				p.Found(rule.Site{
					Node: call, Costs: []rule.Cost{p.Cost(call, conversionWork...)}, Fixes: []*rule.Draft{d}, Doubtful: true,
					Withheld: "the code needs the runes by their positions",
				})
			}
			continue
		}
		if fixes[call] == nil {
			drafts := f.fixes()
			for _, other := range f.conversions {
				fixes[other] = drafts
			}
		}
		costs := []rule.Cost{p.Cost(call, conversionWork...)}
		if call == f.first() {
			for _, back := range f.strings {
				costs = append(costs, p.Cost(back, "runtime.slicerunetostring"))
			}
		}
		p.Found(rule.Site{Node: call, Costs: costs, Fixes: fixes[call]})
	}
}

// converted returns s if e is []rune(s) or bytes.Runes(s), and otherwise nil.
func converted(p *rule.Pass, e ast.Expr) ast.Expr {
	if call, name := p.Call(e); name == "bytes.Runes" {
		return call.Args[0]
	}
	if from := p.Converted(e); from != nil && isRunes(p.TypeOf(e)) && p.IsBasic(from, types.IsString) {
		return from
	}
	return nil
}

func isRunes(t types.Type) bool { return types.Identical(t, types.NewSlice(types.Typ[types.Rune])) }
