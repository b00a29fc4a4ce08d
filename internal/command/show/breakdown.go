package show

import (
	"cmp"
	"math"
	"slices"

	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/report"
)

// orders holds what each value of -sort ranks by. The usual order puts the
// user's costliest functions among the leaves where the time is finally spent.
var orders = map[string]func(report.Costs) float64{
	"":     func(c report.Costs) float64 { return max(math.Abs(c.Own), math.Abs(c.Flat)) },
	"own":  func(c report.Costs) float64 { return math.Abs(c.Own) },
	"flat": func(c report.Costs) float64 { return math.Abs(c.Flat) },
	"cum":  func(c report.Costs) float64 { return math.Abs(c.Cumulative) },
}

func costsOf(t stacks.Tally) report.Costs {
	return report.Costs{Flat: t.Flat.Net(), Cumulative: t.Cumulative.Net(), Own: t.Own.Net()}
}

// breakDown returns the first limit of the wanted functions that have a cost.
func breakDown(p pick, set *stacks.Set, wanted func(stacks.Func) bool, order string, limit int) report.Breakdown {
	total := set.Total()
	b := report.Breakdown{Source: p.Label(), Type: set.Type, Unit: set.Unit, Total: total.Value, BaseTotal: total.Base}
	if set.Delta {
		b.Total, b.BaseTotal, b.Lost = total.Weight(), 0, &total.Base
	}
	if p.Base != nil {
		b.Base = p.Base.Source
	}
	for fn, t := range set.ByFunc() {
		if costsOf(t) != (report.Costs{}) && wanted(set.Funcs[fn]) {
			b.Functions = append(b.Functions, report.FunctionCost{Name: set.Funcs[fn].Name, Costs: costsOf(t)})
		}
	}
	rank, cumulative := orders[order], orders["cum"]
	slices.SortFunc(b.Functions, func(x, y report.FunctionCost) int {
		return cmp.Or(cmp.Compare(rank(y.Costs), rank(x.Costs)), cmp.Compare(cumulative(y.Costs), cumulative(x.Costs)), cmp.Compare(x.Name, y.Name))
	})
	if len(b.Functions) > limit {
		b.Functions, b.Omitted = b.Functions[:limit], len(b.Functions)-limit
	}
	return b
}
