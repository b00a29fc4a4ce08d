package compare

import (
	"fmt"
	"slices"

	"github.com/pitstop/pitstop/internal/prove"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
)

// accountForServer reports a server that failed while it was measured. Its answers
// are compared with or without -prove, so on the new side it fails the tests gate.
func (c *comparison) accountForServer(f *workload.SideFailure) error {
	if f.Side == workload.Old {
		// It is all that there is to measure.
		if failure := workload.AsFailure(f); failure != nil {
			return fmt.Errorf("on the old side, %w", failure.Problem())
		}
		return f
	}
	gate := report.Gate{Gate: prove.Tests, Status: report.Failed, Detail: f.Error()}
	if i := slices.IndexFunc(c.Report.Gates, func(g report.Gate) bool { return g.Gate == prove.Tests }); i < 0 {
		c.Report.Gates = append(c.Report.Gates, gate)
	} else if c.Report.Gates[i].Status != report.Failed {
		c.Report.Gates[i] = gate
	}
	return nil
}
