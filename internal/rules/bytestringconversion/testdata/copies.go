package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

var digit = regexp.MustCompile(`\d`)

func id(ids map[string]int, word []byte) int {
	key := string(word) // want safe
	if id, ok := ids[key]; ok {
		return id
	}
	ids[key] = len(ids)
	return -1
}

func changedMeanwhile(ids map[string]int, word []byte) int {
	key := string(word) // want advice
	copy(word, "z")
	return ids[key]
}

func changedByCall(ids map[string]int, word []byte, use func([]byte)) int {
	key := string(word) // want advice
	use(word)
	return ids[key]
}

func alwaysKept(ids map[string]int, word []byte) {
	key := string(word) // want advice
	ids[key] = ids[key] + 1
}

func questions(b []byte, s string) []any {
	return []any{
		strings.HasPrefix(string(b), "a"),         // want safe
		strings.EqualFold(string(b), "K\xff"),     // want safe
		strings.Contains(string(b), s),            // want safe
		bytes.IndexRune([]byte(s), '\uFFFD'),      // want safe
		!bytes.Equal([]byte(s+"x"), b),            // want safe
		digit.MatchString(string(b)),              // want safe
		digit.Match([]byte(s)),                    // want safe
		strings.TrimSpace(string(b)) == "a",       // want safe
		string(bytes.ToUpper([]byte(s))),          // want review: was a copy
		[]byte(strings.ToLower(string(b))) == nil, // want advice; safe
		string(b) == s,                            // miss: the compiler makes no copy
	}
}

func tidy(lines []string) (out []byte) {
	for _, line := range lines {
		trimmed := bytes.TrimRight([]byte(line), " ") // want safe
		if len(trimmed) > 0 && trimmed[0] != '#' {
			out = append(out, trimmed...)
		}
		for i, c := range trimmed {
			out = append(out, c+byte(i))
		}
	}
	return out
}

func scribbled(s string) string {
	b := []byte(s) // want advice
	if len(b) > 0 {
		b[0] = '!'
	}
	return string(b) // miss: the copy is the result
}

func sum(r io.Reader) (total int) {
	for lines := bufio.NewScanner(r); lines.Scan(); {
		line := strings.TrimSpace(lines.Text()) // want safe
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		n, _ := strconv.Atoi(line)
		total += n
	}
	return total
}

func keptPastScan(r io.Reader) bool {
	lines := bufio.NewScanner(r)
	lines.Scan()
	first := lines.Text() // want advice
	lines.Scan()
	return first == "1"
}

func writes(b *bytes.Buffer, w io.Writer, s string, raw []byte) {
	b.Write([]byte(s))                     // want safe
	b.WriteString(string(raw))             // want safe
	defer b.WriteString(string(raw))       // want advice
	w.Write([]byte(s))                     // want review: WriteString
	io.Copy(w, bytes.NewReader([]byte(s))) // want review: specially
	clear(raw)
}

func runes(s string) (n rune) {
	for _, r := range []rune(s) { // miss: rune-conversion has those that are only read
		n += r
	}
	for i, r := range []rune(s) {
		n += r * rune(i)
	}
	return n + rune(len([]rune(s))) // miss: the compiler only counts
}

func raw(s string) []byte { return []byte(s) }

func main() {
	ids := map[string]int{}
	for _, s := range []string{"", "a", " a ", "\u212a\xff", "é1 ", "a"} {
		var b bytes.Buffer
		writes(&b, &b, s, raw(s))
		alwaysKept(ids, raw(s))
		fmt.Println(id(ids, raw(s+"?")), changedMeanwhile(ids, raw(s)), changedByCall(ids, raw(s), func(b []byte) { clear(b) }))
		fmt.Printf("%#v %q %q %q %d\n", questions(raw(s), s), tidy([]string{s, "#"}), scribbled(s), b.String(), runes(s))
	}
	fmt.Println(ids, sum(strings.NewReader("1\n# 2\n\n 3 \n")), keptPastScan(strings.NewReader("1\n2\n")))
}

func matching(lines [][]byte, word string) (n int) {
	for _, line := range lines {
		if strings.Contains(string(line), word) { // want safe
			n++
		}
	}
	return n
}

func byPosition(s string) (sum rune) {
	for i := 0; i < len([]rune(s)); i++ { // want safe
		sum += []rune(s)[i] // want safe
	}
	for i := range 2 {
		fresh := []rune(s) // want advice
		fresh[0]++
		sum += fresh[0] * rune(i)
	}
	return sum
}

func init() {
	fmt.Println(matching([][]byte{nil, []byte("a\xffb")}, "\xff"), byPosition("é\xff"))
}

func init() {
	b := []byte("a")
	overwrite := func() string { b[0] = 'q'; return "q" }
	fmt.Println(strings.TrimSpace(string(b)) == overwrite()) // want advice
}

func halves(b []byte) []string {
	text := string(b) // miss: the parts of the one copy are the result
	return []string{text[:1], text[1:]}
}
