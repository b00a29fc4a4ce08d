package calls

import (
	"fmt"
	"go/types"
	"math"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

func (f *file) basic(v harness.Value, t types.Type, under *types.Basic) string {
	unused := 64 - 8*types.SizesFor("gc", "amd64").Sizeof(under)
	switch info := under.Info(); {
	case info&types.IsBoolean != 0:
		return strconv.FormatBool(v.Int != 0)
	case info&types.IsString != 0:
		if quoted := f.quote(v.Str); t == under || strings.Count(quoted, ".Repeat(") == 0 {
			return quoted
		}
		return f.typ(t) + "(" + f.quote(v.Str) + ")"
	case info&types.IsUnsigned != 0:
		return strconv.FormatUint(uint64(v.Int)<<unused>>unused, 10)
	case info&types.IsInteger != 0:
		return strconv.FormatInt(v.Int<<unused>>unused, 10)
	case info&types.IsComplex != 0:
		part := types.Typ[types.Float64]
		return fmt.Sprintf("%s(complex(%s, %s))", f.typ(t), f.basic(v.Elems[0], part, part), f.basic(v.Elems[1], part, part))
	}
	x := math.Float64frombits(uint64(v.Int))
	if under.Kind() == types.Float32 {
		x = float64(float32(x))
	}
	var expr string
	switch {
	case math.IsNaN(x):
		expr = "math.NaN()"
	case math.IsInf(x, 0):
		expr = fmt.Sprintf("math.Inf(%v)", math.Copysign(1, x))
	case x == 0 && math.Signbit(x):
		expr = "math.Copysign(0, -1)"
	default:
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return f.typ(t) + "(" + f.using(expr, "math") + ")"
}

// quote writes a string, with long runs of one byte left to strings.Repeat.
func (f *file) quote(s string) string {
	const longRun = 40
	var parts []string
	start := 0
	for i := 0; i < len(s); {
		run := 1
		for i+run < len(s) && s[i+run] == s[i] {
			run++
		}
		if run >= longRun {
			if start < i {
				parts = append(parts, strconv.QuoteToASCII(s[start:i]))
			}
			parts, start = append(parts, fmt.Sprintf("%s(%+q, %d)", f.using("strings.Repeat", "strings"), s[i:i+1], run)), i+run
		}
		i += run
	}
	if start < len(s) || len(parts) == 0 {
		parts = append(parts, strconv.QuoteToASCII(s[start:]))
	}
	return strings.Join(parts, " + ")
}
