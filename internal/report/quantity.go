package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Quantity writes a value of a unit for people: 1.23ms, 4.00KiB, 2,003.
func Quantity(v float64, unit string) string {
	measured, _, _ := strings.Cut(unit, "/")
	switch {
	case v < 0:
		return "-" + Quantity(-v, unit)
	case measured == "sec" || strings.HasSuffix(measured, "-sec"):
		if v == 0 {
			return "0s"
		}
		return scaled(v*1e9, 1000, "ns", "µs", "ms", "s")
	case measured == "B" || strings.HasSuffix(measured, "-B"):
		if v < 1000 && v == math.Trunc(v) {
			return Count(int64(v)) + "B"
		}
		return scaled(v, 1024, "B", "KiB", "MiB", "GiB", "TiB")
	case v >= 1e15:
		return strconv.FormatFloat(v, 'g', 3, 64)
	case v >= 100 || v == math.Trunc(v):
		return Count(int64(math.Round(v)))
	}
	return threeDigits(v)
}

func scaled(v, step float64, suffixes ...string) string {
	for len(suffixes) > 1 && v >= 999.5 {
		v, suffixes = v/step, suffixes[1:]
	}
	return threeDigits(v) + suffixes[0]
}

func threeDigits(v float64) string {
	switch {
	case v >= 99.95:
		return fmt.Sprintf("%.0f", v)
	case v >= 9.995:
		return fmt.Sprintf("%.1f", v)
	case v >= 0.1:
		return fmt.Sprintf("%.2f", v)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

// Count writes n with commas between thousands.
func Count[N int | int64](n N) string {
	if n < 0 {
		return "-" + Count(-n)
	}
	if n < 1000 {
		return strconv.Itoa(int(n))
	}
	return fmt.Sprintf("%s,%03d", Count(n/1000), n%1000)
}

// Plural writes a count and its noun: "1 test", "31 tests", "2 fixes".
func Plural[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "x") || strings.HasSuffix(noun, "s") || strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Percent writes a share from 0 to 1.
func Percent(share float64) string {
	if math.Abs(share) < 0.0995 {
		return fmt.Sprintf("%.1f%%", share*100)
	}
	return fmt.Sprintf("%.0f%%", share*100)
}

// Change writes a ratio of new to old as a signed percentage.
func Change(ratio float64) string {
	switch {
	case math.Abs(ratio-1) < 0.0005:
		return "0.0%"
	case ratio >= 1:
		return "+" + Percent(ratio-1)
	case ratio > 0 && ratio < 0.05:
		return fmt.Sprintf("-%.1f%%", min(99.9, (1-ratio)*100))
	}
	return "-" + Percent(1-ratio)
}

// Were is Plural followed by "was" or "were".
func Were(n int, noun string) string {
	if n == 1 {
		return Plural(n, noun) + " was"
	}
	return Plural(n, noun) + " were"
}

// Some lists the first few names, and counts the rest.
func Some(names []string) string {
	const few = 5
	if len(names) <= few+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
