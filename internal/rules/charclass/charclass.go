// Package charclass is the cause char-class.
package charclass

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "char-class",
	Area:   "A dear way to do it",
	Title:  "searching a set of characters for each one of the input",
	Why:    "Each test is a call and a search of the set, where a table of 256 entries answers with one load.",
	Remedy: "Build a [256]bool from the set once, and index it with the byte.",
	Before: "for strings.IndexByte(digits, s[i]) >= 0 {\n\ti++\n}",
	After:  "var digitsTable = byteTable(digits)\n\nfor digitsTable[s[i]] {\n\ti++\n}",
	HoldsBack: []string{
		"The search may be one of packages strings, bytes and slices, a loop of the same effect, or a map with characters for keys. IndexAny and Trim count too, since they build a table on every call.",
		"The set must be a constant, a package variable that never changes, or a parameter that is only given those. Any other that a loop leaves alone gets its table just above that loop.",
		"A set in an unexported field of the receiver gets its table in the same struct, for review.",
		"A function that depends only on one byte or rune, and gives a number or a truth value, gets a table of its answers for ASCII. That is for review unless it plainly returns for every character, and needs -risky if that depends on the build or the environment.",
		"A set that is not known to be ASCII keeps its search for the other runes.",
	},
}, find)

func find(p *rule.Pass) {
	searches := findSearches(p)
	threaded := map[*search]*rule.Draft{} // searches that a parameter joins share one fix
	for _, s := range searches {
		site := rule.Site{Node: s.node, Costs: []rule.Cost{s.cost()}, Doubtful: true}
		if set, fixed := fixedSet(p, s.set); fixed {
			site.Fixes = []*rule.Draft{s.useTable(set)}
		} else if threaded[s] != nil {
			site.Fixes = []*rule.Draft{threaded[s]}
		} else if t := followParameter(p, searches, s); t != nil {
			site.Fixes = []*rule.Draft{t.fix()}
			for _, other := range t.searches {
				threaded[other] = site.Fixes[0]
			}
		} else if loop := s.steadyLoop(); loop != nil {
			site.Fixes = []*rule.Draft{s.tableAbove(loop)}
		} else if s.isHeld() {
			site.Remedy = "Keep a [256]bool beside the set, built when the set is, and index it with the byte."
			site.Withheld = "the set is not shown to be one of a few fixed ones"
			site.Fixes = []*rule.Draft{s.tableBeside()}
		} else {
			continue
		}
		if s.kind.isWhole() {
			site.Title = "building a table of the same characters on every call"
			site.Why = "The function turns the set into a table each time, or searches it for each character of a short text."
		}
		p.Found(site)
	}
	var places []ast.Node
	for _, s := range searches {
		places = append(places, s.node)
	}
	for lit := range analysis.Nodes[*ast.CompositeLit](p.Package) {
		places = append(places, findMap(p, lit)...)
	}
	slices.SortFunc(places, func(a, b ast.Node) int { return cmp.Compare(a.Pos(), b.Pos()) })
	for decl := range analysis.Nodes[*ast.FuncDecl](p.Package) {
		findClassifier(p, decl, places)
	}
}
