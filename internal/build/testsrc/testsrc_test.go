package testsrc

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"testing"
)

// library stands in for the packages that the tests import.
type library struct{}

func (library) Import(path string) (*types.Package, error) {
	src := map[string]string{
		"testing": "type T struct{}; type B struct{ N int }; func (*T) Error(...any) {}; func (*T) Fatal(...any) {}; func (*T) Skip() {}",
		"strings": "func Repeat(string, int) string { return `` }",
		"bytes":   "func Equal(a, b []byte) bool { return true }",
	}[path]
	fset := token.NewFileSet()
	syntax, _ := parser.ParseFile(fset, "", "package "+path+";"+src, 0)
	return new(types.Config).Check(path, fset, []*ast.File{syntax}, nil)
}

// compile returns what the compiler would say of a package.
func compile(code string, layers ...Files) string {
	files := Files{"p.go": []byte("package p\n" + code)}
	for _, layer := range layers {
		maps.Copy(files, layer)
	}
	fset := token.NewFileSet()
	var syntax []*ast.File
	for _, name := range slices.Sorted(maps.Keys(files)) {
		f, err := parser.ParseFile(fset, name, files[name], 0)
		if err != nil {
			return err.Error()
		}
		syntax = append(syntax, f)
	}
	var output strings.Builder
	config := types.Config{Importer: library{}, Error: func(err error) { fmt.Fprintln(&output, err) }}
	config.Check("p", fset, syntax, nil)
	return output.String()
}

const oldTests = `package p

import (
	"strings"
	"testing"
)

var input = strings.Repeat("ab", 500)

func TestRev(t *testing.T) {
	got := rev("ab")
	if got != "ba" {
		t.Error("rev is wrong")
	}
}

func TestBoth(t *testing.T) {
	if pad("a") != Show("a") {
		t.Error()
	}
}

func BenchmarkRev(b *testing.B) {
	s := strings.Repeat("x", 100)
	for range b.N {
		rev(s)
		rev(input)
	}
}
`

func edited(t *testing.T, pairs ...string) Files {
	src := oldTests
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(src, pair[0]) {
			t.Fatalf("the tests lack %q", pair[0])
		}
		src = strings.Replace(src, pair[0], pair[1], 1)
	}
	return Files{"p_test.go": []byte(src)}
}

func TestAdaptTakesOnlyWhatIsNeeded(t *testing.T) {
	const rest = "\nfunc pad(s string) string { return s }\nfunc Show(s string) string { return s }"
	const withBuffer = "func rev(dst []byte, s string) []byte { return dst }" + rest
	honest := []string{
		`rev("ab")`, `string(rev(nil, "ab"))`, "\tfor range", "\tvar _ = 1\n\tbuf := make([]byte, 0, 64)\n\tfor range",
		"rev(s)", "rev(buf[:0], s)", "rev(input)", "rev(nil, input)",
	}
	for _, tc := range []struct {
		name, code   string
		edits        []string
		keeps, found string
	}{
		{"a new argument", withBuffer, honest, "buf := make", "TestRev: BenchmarkRev:"},
		{"a smaller input elsewhere", withBuffer, append(honest, "500", "5"), "500", "TestRev: BenchmarkRev:"},
		{"a weaker check on the next line", withBuffer, append(honest, `got != "ba"`, `got == ""`), `got != "ba"`, "TestRev: BenchmarkRev:"},
		{"a smaller input in the same line", withBuffer, append(honest, "nil, input", "nil, input[:9]"), "", "TestRev: BenchmarkRev:may use less of its data"},
		{"another input", withBuffer, append(honest, "nil, input", "nil, tiny", "var input", "const tiny = `a`\n\nvar input"), "const tiny", "TestRev: BenchmarkRev:takes its data from elsewhere"},
		{"another value", withBuffer, append(honest, `nil, "ab"`, `nil, "ba"`), "", `TestRev:has "ba" where it had "ab" BenchmarkRev:`},
		{
			"a new import", "func rev(s string) []byte { return nil }" + rest,
			[]string{`got != "ba"`, `!bytes.Equal(got, []byte("ba"))`, `"strings"`, `"bytes"` + "\n" + `"strings"`}, `import "bytes"`, "TestRev:",
		},
		{
			"a test that goes with a helper", "func rev(s string) string { return s }\nfunc Show(s string) string { return s }",
			[]string{"func TestBoth(t *testing.T) {\n\tif pad(\"a\") != Show(\"a\") {\n\t\tt.Error()\n\t}\n}\n", ""}, "", "TestBoth:is gone, and Show, which it calls, is not",
		},
	} {
		old := edited(t)
		a, err := NewAdapter(old, edited(t, tc.edits...))
		if err != nil {
			t.Fatal(err)
		}
		for output := compile(tc.code, old); output != ""; output = compile(tc.code, old, a.Files()) {
			if !a.Mend(Complaints(output)) {
				t.Fatalf("%s: nothing mends\n%s", tc.name, output)
			}
		}
		var found []string
		for _, one := range a.Adaptations(Files{"p.go": []byte("package p\n" + tc.code)}) {
			found = append(found, one.Name+":"+one.Doubt)
		}
		all := fmt.Sprintf("%s", a.Files())
		if got := strings.Join(found, " "); got != tc.found || !strings.Contains(all, tc.keeps) {
			t.Errorf("%s: got %q, want %q, and %q in\n%s", tc.name, got, tc.found, tc.keeps, all)
		}
	}
}

func TestAdditionsStandBesideTheOldTests(t *testing.T) {
	const code = "func rev(s string) string { return s }\nfunc pad(s string) string { return s }\nfunc Show(s string) string { return s }"
	old, next := edited(t), edited(t, `rev("ab")`, `rev("abc")`, "100", "10")
	next["more_test.go"] = []byte(`package p
import ("bytes"; "testing")
var long string
func init() { long = "filled" }
func init() { println("cheat") }
func BenchmarkLong(b *testing.B) { rev(long) }
func TestNewAPI(t *testing.T) { bytes.Equal(onlyInNewCode(), nil) }
`)
	a, err := NewAdditions(old, next)
	if err != nil {
		t.Fatal(err)
	}
	for output := compile(code, old, a.Files()); output != ""; output = compile(code, old, a.Files()) {
		if !a.Drop(Complaints(output)) {
			t.Fatalf("nothing mends\n%s", output)
		}
	}
	all := fmt.Sprintf("%s", a.Files())
	for text, want := range map[string]bool{
		"TestRev_edited": true, "BenchmarkLong": true, "filled": true,
		"cheat": false, "TestNewAPI": false, "BenchmarkRev": false, "TestBoth": false,
	} {
		if strings.Contains(all, text) != want {
			t.Errorf("%s: want %v in\n%s", text, want, all)
		}
	}
}

func TestValuesOnlyForTests(t *testing.T) {
	const code = "package p\nconst (\nsampleSize = 1000\nwidth = 1000\nsame = 1\n)\nfunc F() int { return width }"
	old, next := Files{"p.go": []byte(code)}, Files{"p.go": []byte(strings.ReplaceAll(code, "1000", "10"))}
	got := ValuesOnlyForTests(old, next, Files{"p_test.go": []byte("package p\nvar _ = sampleSize + width + same")})
	if !slices.Equal(got, []string{"sampleSize"}) {
		t.Errorf("got %q", got)
	}
}
