package compare

import (
	"maps"
	"testing"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

func TestOnlyRowsThatMovedDifferBetweenSides(t *testing.T) {
	rows := []report.Comparison{
		{Name: "Key", Unit: report.UnitTime, Old: 1, New: 2, Verdict: report.Inconclusive},
		{Name: "Key", Unit: report.UnitBytes, Old: 10, New: 20, Verdict: report.Worse},
		{Name: "Other", Unit: report.UnitBytes, Old: 7, New: 9, Verdict: report.Worse},
	}
	old := map[string]float64{}
	useMedians(rows, workload.Info{RowName: "Key"}, workload.Old, old)
	if want := map[string]float64{report.UnitTime: 2, report.UnitBytes: 10}; !maps.Equal(old, want) {
		t.Errorf("the old side costs %v, want %v", old, want)
	}
}
