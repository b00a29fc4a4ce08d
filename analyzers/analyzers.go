// Package analyzers offers pitstop's rules to go/analysis drivers, such as a
// multichecker or a linter of your own:
//
//	func main() { multichecker.Main(analyzers.All()...) }
//
// Nothing is measured, so they report only the places where an edit is known
// and nearly always pays. A diagnostic's Category is its rule's id, and its
// suggested fixes are those that keep the behaviour for every input.
package analyzers

import (
	"golang.org/x/tools/go/analysis"

	"github.com/pitstop/pitstop/internal/rules"
)

// All returns an analyzer for each cause that shows in source. Each is named by
// its rule's id without the hyphens: fmtformatting.
func All() []*analysis.Analyzer {
	var all []*analysis.Analyzer
	for _, r := range rules.All {
		if r.Analyzer != nil {
			all = append(all, r.Analyzer)
		}
	}
	return all
}
