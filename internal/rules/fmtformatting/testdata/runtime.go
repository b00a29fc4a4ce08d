package main

import (
	"fmt"
	"math"
	"strconv"
)

func built(x float64, digits int, unit string) string {
	pattern := "%%.%df %%s"
	format := fmt.Sprintf(pattern, digits) // want safe safe
	return fmt.Sprintf(format, x, unit)    // want safe safe
}

func joined(name string, n, width int) string {
	return fmt.Sprintf("%s:%0"+strconv.Itoa(width)+"d", name, n) // want safe safe
}

func chosen(x float64, unit string) string {
	format := "%.0f %s"
	if x < 10 {
		format = "%.1f %s"
	}
	return fmt.Sprintf(format, x, unit) // want safe
}

func extended(n int, long bool) string {
	format := "%d"
	if long {
		format += " items"
	}
	return fmt.Sprintf(format, n) // want advice: not a constant
}

func changedSince(x float64, digits int) string {
	format := "%." + strconv.Itoa(digits) + "f"
	digits++
	return fmt.Sprintf(format, x) + strconv.Itoa(digits) // want advice: not a constant
}

func main() {
	for _, x := range []float64{0, 9.95, -1234.5, math.Inf(1), math.NaN()} {
		for n := range 4 {
			println := func(s string) { fmt.Println(s) } // want advice
			println(built(x, n, "kB") + joined("a", -n, n) + chosen(x, "") + extended(n, n > 1) + changedSince(x, n))
			println(built(x, -1-n, "m") + built(x, 99_999_999, "m") + joined("n", 1, -n))
		}
	}
}
