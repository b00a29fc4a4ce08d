package benchfile

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// Format writes results as go test prints them, so that benchstat opens them.
func Format(results []Result) []byte {
	var out bytes.Buffer
	pkg := ""
	for _, r := range results {
		if r.Pkg != pkg {
			pkg = r.Pkg
			fmt.Fprintf(&out, "pkg: %s\n", pkg)
		}
		out.WriteString(prefix + strings.Join(strings.Fields(r.Name), "_"))
		if r.Procs > 1 {
			fmt.Fprintf(&out, "-%d", r.Procs)
		}
		fmt.Fprintf(&out, "\t%d", max(r.N, 1))
		for _, unit := range SortedUnits(r.Values) {
			v := r.Values[unit]
			if unit == report.UnitTime {
				v, unit = v*1e9, "ns/op"
			}
			// Twelve digits hide the rounding of the conversion, and lose nothing measured.
			v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 12, 64), 64)
			fmt.Fprintf(&out, "\t%s %s", strconv.FormatFloat(v, 'f', -1, 64), unit)
		}
		out.WriteByte('\n')
	}
	return out.Bytes()
}
