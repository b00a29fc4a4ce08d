package ledger

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
)

func TestInFiles(t *testing.T) {
	const code = "package p\n\nfunc F() int { return 1 }\n\nfunc G() {}\n"
	const module = "module p\n\ngo 1.21\n\nrequire (\n\texample.com/used v1.0.0\n\texample.com/tool v1.0.0\n)\n"
	root := t.TempDir()
	pkg := &gotool.Package{ImportPath: "p", Dir: root, GoFiles: []string{"p.go"}, EmbedFiles: []string{"data/table.txt"}, Deps: []string{"example.com/used/sub"}}
	v := variant.Of(&project.Project{Root: root, Own: []*gotool.Package{pkg}})
	for _, tc := range []struct{ file, text, from, to, want string }{
		{"p.go", code, "1", "2", ""},
		{"p_test.go", code, "1", "2", ""},
		{"README.md", "one", "one", "two", ""},
		{"testdata/x.go", code, "1", "2", ""},
		{"gen.go", "//go:build ignore\n\n" + code, "1", "2", ""},
		{"p_plan9.go", code, "1", "2", "F:3 this build leaves its file out"},
		{"p_plan9.go", code, "1", "1 /* one */", ""},
		{"vendor/example.com/used/u.go", code, "G()", "G(int)", "G:5 it is in a vendored"},
		{"p_amd64.s", "RET", "RET", "NOP", "p_amd64.s:1 it is not Go"},
		{"p.go", "package p\n// int f() { return 1; }\nimport \"C\"\n", "1", "2", "p.go:1 its C code"},
		{"p.go", "//go:debug panicnil=1\n" + code, "nil=1", "nil=0", "p.go:1 its //go:debug"},
		{"data/table.txt", "one", "one", "two", "table.txt:1 it is embedded"},
		{"go.mod", module, "used v1.0.0", "used v1.1.0", "example.com/used:6 this dependency was v1.0.0 and is now v1.1.0"},
		{"go.mod", module, ")\n", ")\nreplace example.com/used => ../fork\n", "example.com/used:9 this dependency was v1.0.0 and is now ../fork"},
		{"go.mod", module, "tool v1.0.0", "tool v1.1.0", ""},
		{"go.mod", module, "1.21", "1.21.5", ""},
		{"go.mod", module, "1.21", "1.22", "go:3 it was go1.21 and is now go1.22"},
	} {
		with := func(text string) variant.Variant {
			return v.With(map[string][]byte{filepath.Join(root, tc.file): []byte(text)})
		}
		gaps := InFiles(with(tc.text), with(strings.Replace(tc.text, tc.from, tc.to, 1)), []string{tc.file})
		var got string
		for _, gap := range gaps {
			got += fmt.Sprintf("%s:%d %s", gap.Func, gap.Line, gap.Why)
		}
		if !strings.HasPrefix(got, tc.want) || len(gaps) != min(len(tc.want), 1) {
			t.Errorf("%s with %q: got %q, want %q", tc.file, tc.to, got, tc.want)
		}
	}
}
