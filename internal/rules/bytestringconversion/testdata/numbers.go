package main

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
)

func written(n int, base int) string {
	var text strings.Builder
	var buf bytes.Buffer
	var b []byte
	text.WriteString(strconv.Itoa(n))                     // want safe
	buf.WriteString(strconv.FormatUint(uint64(n), 16))    // want safe
	b = append(b, strconv.FormatInt(int64(n), 10)...)     // want safe
	b = append(b, strconv.FormatInt(int64(n), base)...)   // miss: the base may be one that panics
	size, _ := text.WriteString(strconv.Itoa(text.Len())) // miss: the result is used
	return fmt.Sprint(text.String(), buf.String(), b, size)
}

func main() {
	for _, n := range []int{0, -1, 1000, math.MinInt} {
		fmt.Println(written(n, 7))
	}
}
