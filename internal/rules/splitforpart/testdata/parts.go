package main

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
)

const colon = ":"

func ranged(s, sep string) (out []string) {
	for _, part := range strings.Split(s, sep) { // want safe
		out = append(out, part)
	}
	for i, word := range strings.Fields(s) { // want safe
		if i == 1 {
			continue
		}
		defer func() { out = append(out, fmt.Sprint(i, word)) }()
	}
	for _, word := range strings.FieldsFunc(s, unicode.IsPunct) { // want safe
		out = append(out, word)
	}
	return out
}

func counted(s string) []int {
	parts := strings.Split(s, ",") // want safe
	sizes := make([]int, 0, 2*len(parts))
	for _, part := range parts {
		sizes = append(sizes, len(part))
	}
	return append(sizes, len(strings.Split(s, "aa"))) // want safe
}

func textChanges(s string) (n int) {
	parts := strings.Split(s, ",") // want safe
	s = "x,y"
	for _, part := range parts {
		n += len(part) + len(s)
	}
	return n
}

func rawParts(b []byte) (n int) {
	for _, part := range bytes.Split(b, []byte(",")) { // want safe
		n += len(part)
	}
	for _, part := range bytes.Fields(b) { // want review: change the bytes
		part[0] = 'x'
	}
	return n
}

// Appending to the first part must not overwrite the separator.
func appended(b []byte) string {
	parts := bytes.Split(b, []byte(",")) // want safe
	return string(append(parts[0], '!')) + string(b)
}

func first(s, sep string) string {
	user := strings.Split(s, "=")[0]                  // want safe
	host := strings.ToUpper(strings.Split(s, ",")[0]) // want safe
	return user + host + strings.Split(s+"x", sep)[0] // want safe
}

func pair(s string) string {
	kv := strings.Split(s, "=") // want safe
	if len(kv) != 2 || kv[0] == "" {
		return "bad"
	}
	return kv[1] + kv[0]
}

func pairWithRest(s string) string {
	if kv := strings.SplitN(s, "=", 2); len(kv) > 1 { // want safe
		return kv[1]
	}
	return ""
}

func second(s string) string {
	kv := strings.Split(s, "=") // want safe
	if len(kv) < 2 {
		return ""
	}
	return kv[1]
}

func unguarded(s string) (out string) {
	defer func() { out += fmt.Sprint(recover()) }()
	kv := strings.SplitN(s, "=", 2) // want safe
	return kv[1]
}

func columns(s string) string {
	f := strings.Split(s, ",") // want safe
	if len(f) != 3 {
		return fmt.Sprint(len(f))
	}
	return f[2] + f[0]
}

func words(s string) string {
	f := strings.Fields(s) // want safe
	if len(f) == 0 {
		return "none"
	}
	return f[0]
}

func last(s string) string {
	parts := strings.Split(s, colon)      // want safe
	overlapping := strings.Split(s, "aa") // want safe
	return parts[len(parts)-1] + overlapping[len(overlapping)-1]
}

func whole(s string) []string {
	parts := strings.Split(s, ",") // miss: the slice is the result
	return parts
}

func main() {
	for _, s := range []string{"", "=", "a", "a=b", "a=b=c", "a,b,c", ",,,", " é \xff:x. y:", "aaa"} {
		fmt.Printf("%q %q %v %v %v\n", ranged(s, ","), ranged(s, ""), counted(s), textChanges(s), rawParts([]byte(s)))
		fmt.Printf("%q\n", []any{appended([]byte(s)), first(s, ""), pair(s), pairWithRest(s), second(s), unguarded(s), columns(s), words(s), last(s), whole(s)})
	}
}

func rejoined(s string) []string {
	header := strings.Split(s, "=") // want safe
	path := strings.Split(s, ",")   // want safe
	other := strings.Split(s, "a")  // want safe
	return []string{header[0], strings.Join(header[1:], "="), strings.Join(path[:len(path)-1], ","), path[len(path)-1], strings.Join(other[1:], "b")}
}

func direct(s string) (out string) {
	defer func() { out += fmt.Sprint(recover()) }()
	out = fmt.Sprint(len(strings.Fields(s))) // want safe
	word := strings.Fields(s)[1]             // want safe
	return out + word
}

func rawPair(b []byte) string {
	kv := bytes.SplitN(b, []byte("="), 2) // want safe
	if len(kv) != 2 {
		return ""
	}
	return string(kv[1]) + string(kv[0])
}

func init() {
	for _, s := range []string{"", "=", "a=b=c,d", ",a,", " é \xff y"} {
		fmt.Printf("%q %q %q\n", rejoined(s), direct(s), rawPair([]byte(s)))
	}
}
