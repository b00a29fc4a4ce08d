// Package costlycomparator is the cause costly-comparator.
package costlycomparator

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "costly-comparator",
	Area:   "Work done again",
	Title:  "working out a sort key at each comparison",
	Why:    "A sort compares each element many times, about twenty in a thousand, and each comparison works out the keys of both again.",
	Remedy: "Work out each element's keys once, and sort the elements together with their keys.",
	Before: "slices.SortFunc(names, func(a, b string) int {\n\treturn strings.Compare(strings.ToLower(a), strings.ToLower(b))\n})",
	After: "type keyed struct{ item, lower string }\nrows := make([]keyed, len(names))\nfor i, name := range names {\n\trows[i] = keyed{name, strings.ToLower(name)}\n}\n" +
		"slices.SortFunc(rows, func(a, b keyed) int { return strings.Compare(a.lower, b.lower) })\nfor i := range rows {\n\tnames[i] = rows[i].item\n}",
	HoldsBack: []string{
		"The edit keeps the sort's algorithm and every comparison's answer, so equal elements end up in the same order.",
		"A key must have no effect, and depend on one element. It may be worked out in a function of the package that the comparison calls. A key function that is a parameter is for review.",
		"No edit where the comparison uses its indexes for anything but the two elements, or where Len and Swap are not the usual ones. A heap gets advice.",
		"A string or a slice that only some comparisons need, such as a tie-break, is for review: it is now held for every element.",
		"A key that may panic is for review, and stays where it is if a test for nil, a length or an empty string comes before it.",
	},
}, find)

func find(p *rule.Pass) {
	var sites []*rule.Site
	for call := range analysis.InFuncs[*ast.CallExpr](p.Package) {
		s := readSort(p, call)
		if s == nil {
			continue
		}
		root := s.readKeys()
		exprs := root.keyExprs()
		if len(exprs) == 0 {
			continue
		}
		// Several sorts may share a comparison. Its cost is one, and their edits are alternatives.
		i := slices.IndexFunc(sites, func(site *rule.Site) bool { return site.Node == exprs[0] })
		if i < 0 {
			i, sites = len(sites), append(sites, &rule.Site{Node: exprs[0], Costs: costs(p, exprs), Withheld: s.withheld, Doubtful: true})
		}
		if s.withheld == "" {
			sites[i].Fixes = append(sites[i].Fixes, s.fix(root))
		}
	}
	for _, site := range sites {
		p.Found(*site)
	}
}

func costs(p *rule.Pass, exprs []ast.Expr) (costs []rule.Cost) {
	for _, e := range exprs {
		var under []string
		for part := range analysis.Inside[ast.Expr](e) {
			if call, ok := part.(*ast.CallExpr); ok {
				under = append(under, p.ProfileNames(call)...)
			}
			if isMapLookup(p, part) {
				under = append(under, "runtime.mapaccess")
			}
		}
		costs = append(costs, p.Cost(e, under...))
	}
	return costs
}

func isMapLookup(p *rule.Pass, e ast.Expr) bool {
	index, ok := e.(*ast.IndexExpr)
	return ok && analysis.Is[*types.Map](p.Under(index.X)) && !p.Assigned(index)
}
