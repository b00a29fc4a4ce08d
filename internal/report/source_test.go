package report

import "testing"

func TestALineThatAClosureSharesCostsTheSum(t *testing.T) {
	row := func(fn, workload string, share float64) LineCost {
		return LineCost{Place: Place{Func: fn, File: "draw.go", Line: 40}, Cost: Cost{Share: &share, Unit: UnitTime, Workload: workload, Amount: share}}
	}
	r := &Report{Lines: []LineCost{row("Draw", "A", 0.5), row("Draw", "B", 0.125), row("Draw.func1", "A", 0.25), row("Draw", "A", 1)}}
	got := r.WholeLines()
	if len(got) != 2 || *got[0].Share != 0.75 || got[0].Amount != 0.75 || *got[1].Share != 0.125 || *r.Lines[0].Share != 0.5 {
		t.Errorf("got %+v", got)
	}
}
