package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"html/template"
	"math"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"
)

const defaults = `{"a":1,"b":2}`

func limit(key string) int {
	var limits map[string]int
	json.Unmarshal([]byte(defaults), &limits) // want safe
	return limits[key]
}

type rate struct {
	Code  string
	Cents int
}

var ratesJSON = []byte(`[{"Code":"x","Cents":3},{"Code":"y","Cents":4}]`)

func loadRates() ([]rate, error) {
	var rates []rate
	if err := json.Unmarshal(ratesJSON, &rates); err != nil { // want advice: returned
		return nil, fmt.Errorf("rates: %w", err)
	}
	return rates, nil
}

type till struct{ count int }

func (t *till) price(code string) (int, error) {
	t.count++
	rates, err := loadRates() // want safe
	if err != nil {
		return 0, err
	}
	for _, r := range rates {
		if r.Code == code {
			return r.Cents, nil
		}
	}
	return 0, nil
}

const stopList = "a an the of and or"

func keywords(text string) (kept []string) {
	words := strings.Fields(text)
	stop := make(map[string]struct{}) // want safe
	for _, word := range strings.Fields(stopList) {
		stop[word] = struct{}{}
	}
	for _, word := range words {
		if _, skip := stop[word]; !skip {
			kept = append(kept, word)
		}
	}
	return kept
}

// apart has other work between the declaration and the loop that fills it.
func apart(text string) (n int) {
	vowels := map[rune]bool{}
	lower := strings.ToLower(text)
	for _, r := range "aeiou" { // miss: other work stands between
		vowels[r] = true
	}
	for _, r := range lower {
		if vowels[r] {
			n++
		}
	}
	return n
}

var reserved = []string{"if", "for", "func"}

func reservedSet() map[string]bool {
	set := make(map[string]bool, len(reserved)) // want advice: returned
	for _, word := range reserved {
		set[word] = true
	}
	return set
}

func isReserved[T ~string](word T) bool {
	return reservedSet()[string(word)] // want safe
}

var units = map[string]int{"k": 1000, "m": 1000000}

// unitNames ranges over a map, but sorts what it finds.
func unitIndex(name string) int {
	var names []string // want review: order
	for unit := range units {
		names = append(names, unit)
	}
	sort.Strings(names)
	return slices.Index(names, name)
}

func unitName(n int) string {
	byValue := map[int]string{} // want review: order
	for unit, value := range units {
		byValue[value] = unit
	}
	return byValue[n]
}

func gamma(pixels []byte) {
	table := make([]byte, 256) // want safe
	for i := range table {
		table[i] = byte(255 * math.Pow(float64(i)/255, 2.2))
	}
	for i, p := range pixels {
		pixels[i] = table[p]
	}
}

const page = `<b>{{upper .}}</b>`

func render(name string) string {
	funcs := template.FuncMap{"upper": strings.ToUpper}
	t := template.Must(template.New("page").Funcs(funcs).Parse(page)) // want safe
	var out bytes.Buffer
	t.Execute(&out, name)
	return out.String()
}

func renderTwice(name string) (string, error) {
	t := template.New("page").Funcs(template.FuncMap{"upper": func(s string) string { return s + s }})
	t, err := t.Parse(page) // want advice: inputs
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = t.Execute(&out, name)
	return out.String(), err
}

type check struct {
	name    string
	pattern *regexp.Regexp
}

func classify(line string) string {
	checks := []check{{"number", regexp.MustCompile(`^\d+$`)}, {"word", regexp.MustCompile(`^\w+$`)}} // miss: regexp-compile has it
	for _, c := range checks {
		if c.pattern.MatchString(line) {
			return c.name
		}
	}
	return ""
}

var secrets = []string{`key=\w+`, `token=\w+`}

func compiled() (all []*regexp.Regexp) {
	for _, pattern := range secrets {
		all = append(all, regexp.MustCompile(pattern))
	}
	return all
}

func redact(line string) string {
	for _, re := range compiled() { // want safe
		line = re.ReplaceAllString(line, "***")
	}
	return line
}

func roman(n int) (text string) {
	values := []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}                      // want safe
	symbols := []string{"M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"} // want safe
	for i, v := range values {
		for ; n >= v; n -= v {
			text += symbols[i]
		}
	}
	return text
}

func aliases(name string) string {
	table := map[string][]string{"go": {"golang"}, "js": {"node", "ecmascript"}} // want safe
	return strings.Join(table[name], ",")
}

func checksum(data []byte) uint32 {
	h := crc32.New(crc32.MakeTable(crc32.Koopman)) // want safe
	h.Write(data)
	return h.Sum32()
}

func signed(text string) string {
	key, err := base64.StdEncoding.DecodeString("c2VjcmV0") // want safe
	if err != nil {
		panic(err)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(string(key)+text)))
}

func slug(title string) string {
	pairs := []string{"ä", "ae", "ö", "oe", " ", "-"}
	clean := func(s string) string { return strings.NewReplacer(pairs...).Replace(s) } // want safe
	return clean(strings.Map(unicode.ToLower, title))
}

func isPrime(n int) bool {
	const limit = 1000
	composite := make([]bool, limit) // want safe
	for i := 2; i < limit; i++ {
		for j := 2 * i; j < limit; j += i {
			composite[j] = true
		}
	}
	return !composite[n]
}

const ports = "http=80\nssh=22"

func port(name string) int {
	byName := map[string]int{} // want safe
	for _, line := range strings.Split(ports, "\n") {
		service, number, ok := strings.Cut(line, "=")
		if !ok {
			continue
		}
		n, _ := strconv.Atoi(number)
		byName[service] = n
	}
	return byName[name]
}

// demonstrate is the whole work of a program, which happens to have no input.
func demonstrate() {
	sum := sha256.Sum256(nil) // miss: it is not built again
	for range 10 {
		sum = sha256.Sum256(sum[:])
	}
	fmt.Println(sum)
}

var modes = map[string]func(){"demo": demonstrate}

func main() {
	modes["demo"]()
	for _, word := range []string{"a", "x", "if", "m", "12", "js", "ssh", "the Öl key=1"} {
		pixels := []byte(word)
		gamma(pixels)
		fmt.Println(limit(word), keywords(word), apart(word), isReserved(word), unitIndex(word), unitName(1000), pixels, render(word), classify(word))
		fmt.Println(redact(word), roman(1990+len(word)), aliases(word), checksum(pixels), signed(word), slug(word), isPrime(len(word)), port(word))
		fmt.Println(new(till).price(word))
		fmt.Println(renderTwice(word))
	}
}
