package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sort"
	"strings"
	"text/template"
)

const stop = "a an the of"

var (
	errUnknown = errors.New("unknown")
	letters    = map[string]string{"hi": "Hi {{.}}", "bad": "{{"}
	separator  = ","
)

func escape(s string) string {
	r := strings.NewReplacer("<", "&lt;", ">", "&gt;") // want safe
	return r.Replace(s)
}

func odd(s string) (result any) {
	defer func() { result = recover() }()
	return strings.NewReplacer("<").Replace(s) // want safe
}

func roman(c byte) int {
	values := map[byte]int{'I': 1, 'V': 5, 'X': 10} // want safe
	return values[c]
}

func isStop(word string) bool {
	stopWords := map[string]bool{} // want safe
	// One entry for each word.
	for _, w := range strings.Fields(stop) {
		stopWords[w] = true
	}
	return stopWords[word]
}

func squares() [256]int {
	var table [256]int // want safe
	for i := range table {
		table[i] = i * i
	}
	return table
}

func square(i int) int {
	table := squares() // want safe
	return table[i%len(table)]
}

func numbered() string {
	n := 0
	t := template.Must(template.New("t").Funcs(template.FuncMap{"next": func() int { n++; return n }}).Parse("{{next}}")) // want advice: state
	var out strings.Builder
	t.Execute(&out, nil)
	return out.String()
}

func cubes() []int {
	var table []int // want advice: returned
	for i := range 20 {
		table = append(table, i*i*i)
	}
	return table
}

func cube(i int) int {
	return cubes()[i] // want safe
}

func greet(name string) (string, error) {
	t, err := template.New("t").Parse("Hello {{.}}") // want safe
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = t.Execute(&out, name)
	return out.String(), err
}

// The template calls the function that builds it, which an initialiser may not.
func nest(depth int) string {
	t := template.Must(template.New("t").Funcs(template.FuncMap{"nest": nest}).Parse("({{if .}}{{nest 0}}{{end}})")) // want prove: panic
	var out strings.Builder
	t.Execute(&out, depth)
	return out.String()
}

func limit(name string) (int, error) {
	var limits map[string]int
	if err := json.Unmarshal([]byte(`{"a": 1, "b": 2}`), &limits); err != nil { // want safe
		return 0, fmt.Errorf("limits: %w", err)
	}
	return limits[name], nil
}

func asset(i int) (byte, error) {
	packed, err := base64.StdEncoding.DecodeString("H4sIAAAAAAAA/0tMSgYAwkEkNQMAAAA=")
	if err != nil {
		return 0, err
	}
	zr, err := gzip.NewReader(bytes.NewReader(packed)) // want prove
	if err != nil {
		return 0, err
	}
	defer zr.Close()
	data, err := io.ReadAll(zr)
	if err != nil {
		return 0, err
	}
	return data[i%len(data)], nil
}

func text(name string) (string, error) {
	source, ok := letters[name]
	if !ok {
		return "", errUnknown
	}
	return source, nil
}

func letter(name string, data any) (string, error) {
	source, err := text(name)
	if err != nil {
		return "", err
	}
	t, err := template.New(name).Parse(source) // want safe
	if err != nil {
		return "", err
	}
	var out bytes.Buffer
	err = t.Execute(&out, data)
	return out.String(), err
}

func custom(source string, data any) string {
	t, err := template.New("t").Parse(source) // want review: few
	if err != nil {
		return err.Error()
	}
	var out bytes.Buffer
	t.Execute(&out, data)
	return out.String()
}

func extended(extra string, data any) string {
	t := template.Must(template.New("t").Parse(`{{block "b" .}}none{{end}}`)) // want advice: changed
	var out bytes.Buffer
	if data != nil {
		t.Parse(extra) // want advice: inputs
	}
	t.Execute(&out, data)
	return out.String()
}

func tally(words []string) int {
	counts := map[string]int{"a": 1, "b": 2} // miss: each call needs its own
	for _, w := range words {
		counts[w]++
	}
	return len(counts)
}

func group(name string) []int {
	groups := map[string][]int{"a": {1}, "b": {2}} // miss: a part is returned
	return groups[name]
}

func sorted(descending bool) string {
	words := strings.Fields(stop) // miss: sorted in place
	if descending {
		sort.Sort(sort.Reverse(sort.StringSlice(words)))
	}
	return words[0]
}

func shown(show func(map[int]int) int) int {
	return show(map[int]int{1: 2, 3: 4}) // want review: changes
}

func joined() string {
	return strings.Join([]string{"a", "b"}, separator) // miss: separator changes
}

func swap(from, to string, lines []string) (out []string) {
	for _, line := range lines {
		r := strings.NewReplacer(from, to) // want safe
		out = append(out, r.Replace(line))
	}
	return out
}

func main() {
	for i, s := range []string{"hi", "bad", "the", "<a>", "hi", "bad", "b"} {
		fmt.Println(escape(s), odd(s), roman(s[0]), isStop(s), square(i), numbered(), cube(i), nest(i), tally([]string{s}), joined())
		fmt.Println(greet(s))
		fmt.Println(limit(s))
		fmt.Println(asset(i))
		fmt.Println(letter(s, i))
		fmt.Println(custom(letters[s], i), extended(`{{define "b"}}x{{end}}`, s), extended(s, nil), sorted(i%2 == 0))
		fmt.Println(shown(func(m map[int]int) int { return m[i] }), swap(s, "-", []string{"hi", s}))
		group("a")[0]++
		fmt.Println(group(s[:0] + "a"))
		separator += s
	}
}
