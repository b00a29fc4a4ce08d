package blocks

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
)

const original = `package p

func F(n int) (int, error) {
	if err := check(n); err != nil {
		return 0, err
	}
again:
	for range n {
		switch n {
		case 1:
			n++
			log(n)
		default:
			continue again
		}
	}
	return n, nil
}
`

func find(t testing.TB, source string) *Set { return between(t, original, source) }

func between(t testing.TB, original, source string) *Set {
	dir := filepath.FromSlash("/p")
	v := variant.Of(&project.Project{Own: []*gotool.Package{{ImportPath: "p", Dir: dir}}})
	with := func(source string) variant.Variant {
		return v.With(map[string][]byte{filepath.Join(dir, "p.go"): []byte(source)})
	}
	set, err := Find(with(source), with(original), []string{"p"})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestChangedBlocks(t *testing.T) {
	for _, tc := range []struct{ name, from, to, want string }{
		{"comments and line ends", "\n", " // said\r\n", ""},
		{"a statement", "n++", "n--", "11 "},
		{"a lost statement", "\t\t\tn++\n", "", "11 "},
		{"a condition", "check(n)", "check(-n)", "4 "},
		{"an error path", "return 0, err", "return -1, err", "5! "},
		{"a new error", "\treturn n, nil", "\tif n > 9 {\n\t\treturn 0, ErrLarge\n\t}\n\treturn n, nil", "17 18 "},
		{"a signature", "F(n int)", "F(n int8)", "3 "},
		{"a new branch", "\treturn n, nil", "\tif n > 9 {\n\t\tn = 9\n\t}\n\treturn n, nil", "17 18 "},
	} {
		got := ""
		for _, b := range find(t, strings.ReplaceAll(original, tc.from, tc.to)).Blocks {
			if b.Changed {
				got += fmt.Sprint(b.Line, map[bool]string{true: "! ", false: " "}[b.OnlyFails])
			}
		}
		if !sameWords(got, tc.want) {
			t.Errorf("%s: changed %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestBranchBehindAChangedCondition(t *testing.T) {
	const source = "package p\nfunc F(n int) int {\nif n > 9 {\nn = 9\n}\nif n < 0 {\nn = 0\n}\nreturn n\n}\n"
	set := between(t, strings.Replace(source, "n > 9", "n > 9 && n < 99", 1), source)
	set.IncludeGuarded()
	if got := linesOf(set, func(b Block) bool { return b.Changed }); got != "[3 3]" {
		t.Errorf("the changed blocks start at lines %s, want the condition and its branch", got)
	}
}

func linesOf(set *Set, wanted func(Block) bool) string {
	var lines []int
	for _, b := range set.Blocks {
		if wanted(b) {
			lines = append(lines, b.Line)
		}
	}
	return fmt.Sprint(lines)
}

func TestMovedBlocks(t *testing.T) {
	const body = "if n > 9 {\nn = 9\n}\nif n < 0 {\nn = 0\n}\nlog(n)\nreturn n\n}\n"
	const before = "package p\nfunc F(n int) int {\n" + body
	for _, tc := range []struct{ name, body, required string }{
		{"as it was", body, "[2 3]"},
		{"another statement", strings.Replace(body, "n = 0", "n = 1", 1), "[2 3 8]"},
		{"another condition", strings.Replace(body, "n < 0", "n < 1", 1), "[2 3 7 8]"},
		{"another function", "if n < 0 {\nn = 0\n}\nreturn 2 * n\n}\n", "[2 3 5 7]"},
	} {
		set := between(t, before, "package p\nfunc F(n int) int { return g(n) }\nfunc g(n int) int {\n"+tc.body)
		if got := linesOf(set, func(b Block) bool { return b.Changed && b.Excuse == "" }); !sameWords(strings.Trim(got, "[]"), strings.Trim(tc.required, "[]")) {
			t.Errorf("%s: lines %s must run, want %s", tc.name, got, tc.required)
		}
	}
}

func TestExcuses(t *testing.T) {
	const before = "package p\nfunc F(k int) int {\nreturn slow(k)\n}\n"
	const quick = "func quick(k int) (int, bool) {\nif k > 9 {\nreturn 0, false\n}\nreturn k, true\n}\n"
	const check = "if v, ok := m[k]; ok {\nreturn v\n}\n"
	for _, tc := range []struct{ name, body, excused string }{
		{"a fall-back", "if v, ok := quick(k); ok {\nreturn v\n}\nreturn slow(k)\n}\n" + quick, "[10]"},
		{"a fall-back on new code", "if v, ok := quick(k); ok {\nreturn v\n}\nreturn 0\n}\n" + quick, "[]"},
		{"another use", "if v, ok := quick(k); ok {\nreturn v\n}\nreturn slow(k)\n}\n" + quick + "func G() { v, _ := quick(1) }", "[]"},
		{"a second look", "mu.RLock()\n" + check + "mu.RUnlock()\nmu.Lock()\ndefer mu.Unlock()\n" + check + "return slow(k)\n}\n", "[11]"},
		{"a first look", "mu.Lock()\ndefer mu.Unlock()\n" + check + "return slow(k)\n}\n", "[]"},
		{"another test", "mu.RLock()\n" + check + "mu.RUnlock()\nmu.Lock()\nif k > 9 {\nreturn 0\n}\nreturn slow(k)\n}\n", "[]"},
	} {
		set := between(t, before, "package p\nfunc F(k int) int {\n"+tc.body)
		if got := linesOf(set, func(b Block) bool { return b.Excuse != "" }); got != tc.excused {
			t.Errorf("%s: lines %s need not run, want %s", tc.name, got, tc.excused)
		}
	}
}

func TestAFalseOfItsOwnHidesNothing(t *testing.T) {
	for declaration, want := range map[string]string{"": "[2]", "const false = true": "[2 4]", "var _ = func(false bool) {}": "[2 4]"} {
		set := between(t, "package p\n"+declaration, "package p\nfunc F() {\nif false {\ng()\n}\n}\n"+declaration)
		if got := linesOf(set, func(b Block) bool { return b.Changed }); got != want {
			t.Errorf("with %q, lines %s must run, want %s", declaration, got, want)
		}
	}
}

func TestProbesKeepTheTypesOfConditions(t *testing.T) {
	const source = `package p
type flag bool
const small = 1 < 2
func F[T ~int](a, b T, on flag, ch chan T, m map[string]float64) flag {
	const large = 3 > 2
	var both flag = a < b && on
	for true := false; !true && (on || <-ch >= a) && m["x"] <= 1<<70; {
		switch on {
		case a == b, small, large:
		}
	}
	return both || len(m) > 0
}`
	for _, probed := range find(t, source).Instrument() {
		text := strings.Replace(string(probed), `import pitstopProbe "container/ring"`, "var pitstopProbe struct{ Hit func(int); Test func(int, bool, bool) bool }", 1)
		if strings.Count(text, "pitstopProbe.Test(") != 7 || strings.Count(text, "<-ch") != 1 {
			t.Errorf("want 7 conditions watched, and one receive, in:\n%s", text)
		}
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "", text, 0)
		if err == nil {
			_, err = new(types.Config).Check("p", fset, []*ast.File{file}, nil)
		}
		if err != nil {
			t.Errorf("%v in:\n%s", err, text)
		}
	}
}

func TestUses(t *testing.T) {
	const source = "package p\nconst (\nA = iota\nB\nC\n)\ntype T [C]int\nvar v = 1\nfunc (T) M() {}\nfunc F(s S) int { return s.v + A }\nfunc G() int { return v }\n"
	for _, tc := range []struct{ from, to, want string }{
		{"B\nC", "C\nB", "p.T.M[C]"},
		{"v = 1", "v = 2", "p.G[v]"},
		{"v = 1", "v = 1 // one", ""},
		{"[C]int", "[C]int8", "p.T.M[T]"},
	} {
		got := ""
		for _, b := range between(t, source, strings.Replace(source, tc.from, tc.to, 1)).Blocks {
			if b.Uses != nil {
				got += fmt.Sprint(b.Decl, b.Uses)
			}
		}
		if got != tc.want {
			t.Errorf("%q: got %q, want %q", tc.to, got, tc.want)
		}
	}
}

// randomLines returns nested statements, of which no two are alike.
func randomLines(random *rand.Rand, depth int) (lines []string) {
	for range 1 + random.IntN(3) {
		n := random.Uint32()
		switch kind := random.IntN(4); {
		case depth == 0 || kind == 0:
			lines = append(lines, fmt.Sprintf("f(%d)", n))
		case kind == 1:
			lines = slices.Concat(lines, []string{fmt.Sprintf("for x < %d {", n)}, randomLines(random, depth-1), []string{"}"})
		default:
			lines = slices.Concat(lines, []string{fmt.Sprintf("if x < %d {", n)}, randomLines(random, depth-1),
				[]string{fmt.Sprintf("} else if x > %d {", n)}, randomLines(random, depth-1), []string{"}"})
		}
	}
	return lines
}

func TestEveryEditChangesABlock(t *testing.T) {
	source := func(lines []string, end string) string {
		return "package p\nfunc init() { g() }\nfunc init() {\n" + strings.Join(lines, end) + end + "}\n"
	}
	changed := func(set *Set) bool { return slices.ContainsFunc(set.Blocks, func(b Block) bool { return b.Changed }) }
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		lines := randomLines(random, 2)
		before := source(lines, "\n")
		if changed(between(t, before, source(lines, " // said\r\n\n"))) {
			t.Fatalf("seed %d: comments changed a block of\n%s", seed, before)
		}
		switch i, j := random.IntN(len(lines)), random.IntN(len(lines)); {
		case strings.HasPrefix(lines[i], "} else"):
			lines[i] = "} else {"
		case seed%3 == 0:
			lines = slices.Delete(lines, i, i+1)
		default:
			moved := lines[i]
			lines = slices.Insert(slices.Delete(lines, i, i+1), j, moved)
		}
		after := source(lines, "\n")
		if _, err := parser.ParseFile(token.NewFileSet(), "", after, 0); err == nil && after != before && !changed(between(t, before, after)) {
			t.Fatalf("seed %d: no block changed from\n%s\nto\n%s", seed, before, after)
		}
	}
}

func sameWords(a, b string) bool {
	return slices.Equal(slices.Sorted(strings.FieldsSeq(a)), slices.Sorted(strings.FieldsSeq(b)))
}

func FuzzProbesMoveNoLine(f *testing.F) {
	f.Add(original)
	f.Add("\ufeffpackage p // import \"p\"\r\nvar f = func() { goto end; end: }\r\nfunc g() { select { default: } }")
	f.Fuzz(func(t *testing.T, source string) {
		for _, probed := range find(t, source).Instrument() {
			if _, err := parser.ParseFile(token.NewFileSet(), "", probed, 0); err != nil || strings.Count(string(probed), "\n") != strings.Count(source, "\n") {
				t.Errorf("%v in:\n%s", err, probed)
			}
		}
	})
}
