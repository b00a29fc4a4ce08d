package main

import (
	"bytes"
	"fmt"
	"math"
	"strings"
)

// show is a variable, so that the rule leaves the test's own printing alone.
var show = fmt.Printf

func ints(n int, u uint16) []string {
	a := fmt.Sprintf("%+d", n)                                    // want safe
	b := fmt.Sprintf("%+06d|%+6d|%-+6d|%-06d|%0d", n, n, u, n, n) // want safe
	c := fmt.Sprintf("%+v|%+06v|%+v", n, n, "s")                  // want safe
	d := fmt.Sprintf("%#x %#X", u, u)                             // want safe
	e := fmt.Sprintf("%#x", n)                                    // want advice: no exact twin
	f := fmt.Sprintf("%#06x", u)                                  // want advice: no exact twin
	g := fmt.Sprintf("%+x", n)                                    // want advice: no exact twin
	h := fmt.Sprintf("%+q", "é")                                  // want advice: no exact twin
	i := fmt.Sprintf("%06s", "é")                                 // want advice: no exact twin
	j := fmt.Sprintf("%#v", u)                                    // want advice: no exact twin
	return []string{a, b, c, d, e, f, g, h, i, j}
}

func floats(x float64, digits int) []string {
	var sb strings.Builder
	fmt.Fprintf(&sb, "%08.2f|%+.1f|%+09.1e|%.f|", x, x, x, x)      // want safe
	fmt.Fprintf(&sb, "%+8.1f|%-+8g|%07v|%+v|%+07v", x, x, x, x, x) // want safe
	a := fmt.Sprintf("%.*f", digits, x)                            // want prove: precision
	b := fmt.Sprintf("%0*.*f", digits+4, digits, float32(x))       // want prove: width
	return []string{sb.String(), a, b}
}

// A new Buffer has no spare room to make the digits in.
func fresh(n int) string {
	var buf bytes.Buffer
	fmt.Fprintf(&buf, "%d.", n) // want safe
	return buf.String()
}

func main() {
	show("%s\n", fresh(-1))
	for _, n := range []int{0, 7, -7, 255, -12345, 123456, math.MinInt64} {
		show("%q\n", ints(n, uint16(n)))
	}
	for i, x := range []float64{0, math.Copysign(0, -1), 0.5, -2.675, 1e6, 1e21, math.Inf(1), math.Inf(-1), math.NaN()} {
		show("%q\n", floats(x, i%3))
	}
}
