package blocks

import (
	"fmt"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/gotool"
	"github.com/pitstop/pitstop/internal/project"
	"github.com/pitstop/pitstop/internal/variant"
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

func find(t testing.TB, source string) *Set {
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

func sameWords(a, b string) bool {
	return slices.Equal(slices.Sorted(strings.FieldsSeq(a)), slices.Sorted(strings.FieldsSeq(b)))
}

func FuzzProbesMoveNoLine(f *testing.F) {
	f.Add(original)
	f.Add("\ufeffpackage p // import \"p\"\r\nvar f = func() { goto end; end: }\r\nfunc g() { select { default: } }")
	f.Fuzz(func(t *testing.T, source string) {
		for _, probed := range find(t, source).Instrument(func(int) bool { return true }) {
			if _, err := parser.ParseFile(token.NewFileSet(), "", probed, 0); err != nil || strings.Count(string(probed), "\n") != strings.Count(source, "\n") {
				t.Errorf("%v in:\n%s", err, probed)
			}
		}
	})
}
