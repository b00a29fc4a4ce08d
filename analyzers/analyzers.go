// Package analyzers offers pitstop's rules to go/analysis drivers, such as a
// multichecker or a linter of your own:
//
//	func main() { multichecker.Main(analyzers.All()...) }
//
// Nothing is measured, so they report only the places where an edit is known
// and nearly always pays. A diagnostic's Category is its rule's id, and its
// suggested fix, if it has one, keeps the behaviour for every input. All the fixes
// can be applied together; one that would collide is offered on the next run.
// The driver formats the result and removes unused imports, as multichecker does.
package analyzers

import (
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rules"
)

// All returns an analyzer for each cause that shows in source. Each is named by
// its rule's id without the hyphens: fmtformatting.
func All() []*analysis.Analyzer { return slices.Clone(all) }

var all = rule.Reporters(rules.All)
