package compare

import (
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/sides"
	"github.com/pitstop/pitstop/internal/report"
)

// withholdDoubtfulGains takes the verdict from each row that is better or the same, where the sides
// may not have run the same benchmark. With -prove, the tests gate says that, and -allow can accept it.
func (c *comparison) withholdDoubtfulGains() {
	if c.Prove || c.change.sides[sides.New].Prebuilt != nil {
		return
	}
	both := c.change.Variants
	for _, doubt := range slices.Concat(c.change.Doubts, sides.CodeDoubts(both[sides.Old], both[sides.New], c.change.Files)) {
		if doubt.OnlyTests {
			continue
		}
		c.Report.Warn("The sides may not do the same work: %s.", doubt.Text)
		for i, row := range c.Report.Comparisons {
			if bearsOn(doubt, row) && row.Verdict != report.Worse {
				c.Report.Comparisons[i].Verdict, c.Report.Comparisons[i].Note = report.Inconclusive, "the sides may not do the same work"
			}
		}
	}
}

func bearsOn(doubt sides.Doubt, row report.Comparison) bool {
	if doubt.Pkg != "" && doubt.Pkg != row.Pkg {
		return false
	}
	function, _, _ := strings.Cut(row.Name, "/")
	return doubt.Benchmark == "" || doubt.Benchmark == "Benchmark"+function
}
