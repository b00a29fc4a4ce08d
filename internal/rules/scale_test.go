package rules

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/rule"
)

// shapes are packages that grow with n. In each, # stands for a number, and
// PREVIOUS for the one before. In head, EACH stands for n times before.
var shapes = map[string]struct{ head, before, each, tail string }{
	"functions":    {each: "\n// F# has a match of most rules.\nfunc F#" + signature + " {\n" + statements + "}\n"},
	"files":        {each: "\nfunc F#" + signature + " {\n" + statements + "}\n"},
	"longFunction": {head: "func F" + signature + " {\n", each: "{\n" + statements + "}\n", tail: "}\n"},
	"longBlock": {
		head: "func F(words []string, w io.Writer) (all []string, text string) {\n",
		each: `var list# []int
			seen# := map[string]int{}
			for i, word := range words {
				list# = append(list#, len(word))
				all = append(all, word)
				seen#[word] = i // a comment
				text += fmt.Sprintf("%d:%d", i, #)
			}
			buf# := make([]byte, len(list#)+len(seen#))
			w.Write(buf#)
			key# := string(buf#)
			func() { text += strings.Split(key#, ",")[0] }()
		`,
		tail: "return all, text\n}\n",
	},
	"longLoop": {
		head: "func F(words []string, w io.Writer, f *os.File, data []byte, items []big) {\nvar s struct{ all []string; text string }\nEACH\nfor i, word := range words {\n",
		each: `list# = append(list#, word)
			seen#[word] = i
			text# += word
			s.all = append(s.all, fmt.Sprintf("%d:%d", i, #))
			s.text += string(data)
			fmt.Fprintf(w, "%d", #)
			fmt.Fprintln(f, slices.Contains(words, word+"#"), regexp.MustCompile(word).MatchString("#"))
			var buf# bytes.Buffer
			buf#.Write([]byte(word))
			item# := items[i]
			_ = item#.n
		`,
		before: "var list# []string; var text# string; seen# := map[string]int{}\n",
		tail:   "}\n}\n",
	},
	"chain": {
		head: "type T struct{ text string; list []int }\nfunc F0(t *T, w io.Writer, items []big) {}\n",
		each: `func F#(t *T, w io.Writer, items []big) {
				for _, item := range items {
					FPREVIOUS(t, w, items)
					t.text += "x"
					t.list = append(t.list, item.n)
					if !slices.Contains(t.list, item.n) {
						fmt.Fprintln(w, regexp.MustCompile("a#").MatchString(t.text))
					}
				}
			}
		`,
	},
	"variables": {
		head: "var shared = regexp.MustCompile(`^a`)\n",
		each: `type kind# int
			var name# = fmt.Sprint(kind#(1), check#("a"))
			var table# = map[string]func() int{"a": func() int { return # }}
			func (kind#) String() string { return strings.NewReplacer("a", "#").Replace("abc") }
			func check#(s string) bool { return shared.MatchString(s) && regexp.MustCompile("b+#").MatchString(s) }
			func init() { table#["b"] = nil }
		`,
	},
}

const preamble = `package m

import ("bytes"; "compress/gzip"; "crypto/sha256"; "encoding/binary"; "fmt"; "io"; "os"; "regexp"; "slices"; "sort"; "strings"; "sync")

var _ = []any{bytes.Equal, gzip.NewWriter, sha256.New, binary.Read, fmt.Sprint, io.Copy, os.Open, regexp.Match, slices.Max[[]int], sort.Ints, strings.Cut, sync.OnceFunc}
`

const signature = "(words []string, items []big, r io.Reader, f *os.File, sink func(...any))"

const statements = `
	var list []string
	out, index := "", map[string]int{}
	for i, word := range words {
		list = append(list, fmt.Sprintf("%s-%d", word, #)) // a comment
		out += strings.Split(word, ",")[0]
		index[word] = i
		if slices.Contains(words, string([]byte(out))) {
			fmt.Fprintln(f, word)
		}
	}
	for _, item := range items {
		defer sink(item.n)
	}
	sort.Slice(list, func(i, j int) bool { return list[i] < list[j] })
	var buf bytes.Buffer
	zw := gzip.NewWriter(&buf)
	binary.Write(zw, binary.BigEndian, uint32(#))
	data, _ := io.ReadAll(r)
	var wg sync.WaitGroup
	for i := range items {
		wg.Add(1)
		go func() { defer wg.Done(); items[i].n++ }()
	}
	wg.Wait()
	sink(list, index, buf.String(), sha256.Sum256(data), regexp.MustCompile("^a#").MatchString(out), strings.NewReplacer("a", "b").Replace(out))
`

// grow type-checks a shape of size n in memory.
func grow(tb testing.TB, imports types.Importer, shape string, n int) (*packages.Package, func(string) ([]byte, error)) {
	s, dir := shapes[shape], tb.TempDir()
	var before strings.Builder
	for i := 1; i <= n; i++ {
		before.WriteString(strings.ReplaceAll(s.before, "#", strconv.Itoa(i)))
	}
	texts := [][]byte{[]byte(preamble + "type big struct{ n int; rest [600]byte }\n" + strings.Replace(s.head, "EACH", before.String(), 1))}
	for i := 1; i <= n; i++ {
		if shape == "files" {
			texts = append(texts, []byte(preamble))
		}
		last := &texts[len(texts)-1]
		*last = append(*last, strings.NewReplacer("#", strconv.Itoa(i), "PREVIOUS", strconv.Itoa(i-1)).Replace(s.each)...)
	}
	texts[0] = append(texts[0], s.tail...)
	pkg := &packages.Package{Fset: token.NewFileSet(), TypesSizes: types.SizesFor("gc", "amd64"), TypesInfo: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{}, Scopes: map[ast.Node]*types.Scope{},
	}}
	byName := map[string][]byte{}
	for i, text := range texts {
		name := filepath.Join(dir, fmt.Sprint("f", i, ".go"))
		file, err := parser.ParseFile(pkg.Fset, name, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			tb.Fatal(err)
		}
		byName[name], pkg.GoFiles, pkg.Syntax = text, append(pkg.GoFiles, name), append(pkg.Syntax, file)
	}
	var err error
	if pkg.Types, err = (&types.Config{Importer: imports}).Check("example.com/m", pkg.Fset, pkg.Syntax, pkg.TypesInfo); err != nil {
		tb.Fatal(err)
	}
	return pkg, func(name string) ([]byte, error) { return byName[name], nil }
}

// BenchmarkScale shows that the rules take time in proportion to the source:
// ns/unit must be about the same for both sizes of a shape.
func BenchmarkScale(b *testing.B) {
	imports := importer.Default()
	for _, shape := range slices.Sorted(maps.Keys(shapes)) {
		for _, n := range []int{100, 1000} {
			b.Run(fmt.Sprint(shape, "/", n), func(b *testing.B) {
				pkg, read := grow(b, imports, shape, n)
				for b.Loop() {
					if matches, err := rule.Run([]*packages.Package{pkg}, read, All); err != nil || len(matches) < n {
						b.Fatalf("got %d matches, %v", len(matches), err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/unit")
			})
		}
	}
}
