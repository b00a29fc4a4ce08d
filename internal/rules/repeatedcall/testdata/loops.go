package main

import (
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"sort"
	"strconv"
	"strings"
)

func direct(lines []string, query string) (n int) {
	for _, line := range lines {
		if strings.Contains(strings.ToLower(line), strings.ToLower(query)) { // want safe
			n++
		}
	}
	return n
}

func chained(lines []string, query string) (n int) {
	for i := 0; i < len(lines); i++ {
		trimmed := strings.TrimSpace(query)
		terms := strings.Fields(trimmed) // want safe
		if slices.Contains(terms, lines[i]) {
			n++
		}
	}
	return n
}

func secondWord(s string) string { return strings.Fields(s)[1] }

// With no lines, a query of one word must not panic.
func mayPanic(lines []string, query string) (n int) {
	for _, line := range lines {
		if line == secondWord(query) { // want safe
			n++
		}
	}
	return n
}

func mayFail(lines []string, least string) (n int, err error) {
	for _, line := range lines {
		limit, err := strconv.Atoi(least) // want safe
		if err != nil {
			return n, err
		}
		if len(line) >= limit {
			n++
		}
	}
	return n, nil
}

func callback(lines []string, query string) int {
	return slices.IndexFunc(lines, func(line string) bool { return line == strings.ToUpper(query) }) // want safe
}

func predicate(query string) func(string) bool {
	return func(line string) bool { return line == strings.ToUpper(query) } // want safe
}

func sortedKeys(m map[string]int) []string {
	var keys []string
	for k := range m {
		keys = append(keys, k)
	}
	sort.Strings(keys)
	return keys
}

func overMap(lines []string, weights map[string]int) (total int) {
	for _, line := range lines {
		total += slices.Index(sortedKeys(weights), line) // want review: one order
	}
	return total
}

func mapGrows(lines []string, weights map[string]int) (total int) {
	for _, line := range lines {
		total += len(sortedKeys(weights)) // miss: the loop adds keys
		weights[line] = 1
	}
	return total
}

func printing(lines, parts []string) {
	for _, line := range lines {
		fmt.Println(line, strings.Join(parts, "+")) // want review: cannot be seen into
	}
}

func changesArgument(lines []string, query string) (all string) {
	for _, line := range lines {
		all += strings.ToUpper(query) // miss: query is set in the loop
		query = line
	}
	return all
}

func changesElement(lines, parts []string) (all string) {
	for _, line := range lines {
		all += strings.Join(parts, "") // miss: the loop sets an element
		parts[0] = line
	}
	return all
}

func changesResult(lines []string, query string) (all string) {
	for _, line := range lines {
		terms := strings.Split(query, " ") // miss: each round changes its own slice
		terms[0] += line
		all += terms[0]
	}
	return all
}

func keepsResult(lines []string, query string) (all [][]string) {
	for range lines {
		all = append(all, strings.Fields(query)) // miss: the caller could tell that they are one slice
	}
	return all
}

var calls int

func counting(s string) string {
	calls++
	return strings.ToLower(s) // want safe
}

func hasEffect(lines []string, query string) (all string) {
	for range lines {
		all += counting(query) // miss: it counts its calls
	}
	return all
}

func setLater(query string) bool {
	is := func(line string) bool { return line == strings.ToUpper(query) } // miss: query is set before the call
	query = "b"
	return is("B")
}

func mean(xs []int) (sum int) {
	for _, x := range xs {
		sum += x
	}
	return sum / max(1, len(xs))
}

func centred(xs []int) []int {
	out := make([]int, len(xs))
	for i, x := range xs {
		out[i] = x - mean(xs) // want safe
	}
	return out
}

func centredInPlace(xs []int) []int {
	for i := range xs {
		xs[i] -= mean(xs) // miss: the loop sets what the call reads
	}
	return xs
}

func throughClosure(lines []string) (all string) {
	last := ""
	get := func() string { return last }
	for _, line := range lines {
		all += strings.ToUpper(get()) // miss: the closure reads a variable that the loop sets
		last = line
	}
	return all
}

func growing(lines []string) (all string) {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(line)
		all += strings.ToUpper(b.String()) // miss: the loop writes to b
	}
	return all
}

func reading(r io.Reader, buf []byte) (all string) {
	for {
		if _, err := r.Read(buf); err != nil {
			return all
		}
		all += hex.EncodeToString(buf) // miss: Read fills buf
	}
}

func try(f func() any) (result any) {
	defer func() {
		if r := recover(); r != nil {
			result = r
		}
	}()
	return f()
}

func main() {
	for _, lines := range [][]string{nil, {"a", "B", "b c", "12"}} {
		for _, q := range []string{"", "b", " a B ", "2", "\xff"} {
			fmt.Println(direct(lines, q), chained(lines, q), try(func() any { return mayPanic(lines, q) }), callback(lines, q), predicate(q)("B"))
			fmt.Println(mayFail(lines, q))
			fmt.Println(overMap(lines, map[string]int{q: 1, "a": 2}), mapGrows(lines, map[string]int{}), changesArgument(lines, q))
			fmt.Println(changesElement(lines, []string{q}), changesResult(lines, q), keepsResult(lines, q), hasEffect(lines, q), calls, setLater(q))
			fmt.Println(centred([]int{1, len(q), 9}), centredInPlace([]int{1, len(q), 9}), throughClosure(lines))
			fmt.Println(growing(lines), reading(strings.NewReader(q), []byte{0}))
			printing(lines, []string{q, q})
		}
	}
}

func ruler(width int) (line string) {
	for range width {
		line += "-"
	}
	return line
}

func rationed(rows []string, width int) (n int) {
	for range rows {
		if width < 100 {
			n += len(ruler(width)) // want safe
		}
	}
	return n
}

func scaled(xs []int) (out []int) {
	for _, x := range xs {
		out = append(out, x/slices.Max(xs)) // want safe
	}
	return out
}

func init() { fmt.Println(rationed([]string{"a"}, 1<<40), scaled(nil), scaled([]int{2, 4})) }
