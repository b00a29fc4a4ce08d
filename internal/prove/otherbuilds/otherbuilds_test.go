package otherbuilds

import (
	"slices"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/build/project/projecttest"
	"github.com/pitstop/pitstop/internal/build/variant"
)

func TestCheck(t *testing.T) {
	const plain = "package a\n\nfunc Wide(n id) uint64 { return uint64(n) }\n\nfunc helper() int { return 1 }\n"
	p := projecttest.Write(t, t.TempDir(), map[string]string{
		"a.go":       plain,
		"id.go":      "//go:build !plan9\n\npackage a\n\ntype id = uint64\n",
		"a_plan9.go": "package a\n\nimport \"example.com/absent\"\n\ntype id = uint32\n\nvar _ = absent.X\n\nvar _ int = \"broken already\"\n",
		"slow.go":    "//go:build slow && !fast\n\npackage a\n\nimport \"unicode/utf8\"\n\nvar _ = utf8.RuneLen(rune(helper()))\n",
		"gen.go":     "//go:build ignore\n\npackage main\n",
	})
	old := variant.Of(p)
	var checker Checker
	for _, test := range []struct{ name, from, to, broken, message string }{
		{"harmless", "return 1", "\nreturn 2", "", ""},
		{"a type that differs", "uint64(n)", "n", "plan9/amd64", "a.go:3:"},
		{"a function that a tag uses", "helper()", "other()", "-tags slow", "undefined: helper"},
	} {
		t.Run(test.name, func(t *testing.T) {
			edited := old.With(map[string][]byte{p.Abs("a.go"): []byte(strings.Replace(plain, test.from, test.to, 1))})
			result, err := checker.Check(t.Context(), old, edited, p.Named)
			if err != nil {
				t.Fatal(err)
			}
			if result.Broken != test.broken || !strings.Contains(result.Error, test.message) {
				t.Errorf("got %+v, want %q broken with %q", result, test.broken, test.message)
			}
			if want := []string{"plan9/amd64", "-tags slow"}; test.broken == "" && !slices.Equal(result.Builds, want) {
				t.Errorf("checked %q, want %q", result.Builds, want)
			}
		})
	}
}

func TestSystemTypes(t *testing.T) {
	const source = "//go:build unix\n\npackage a\n\nimport \"syscall\"\n\nfunc Links(s *syscall.Stat_t) uint64 { return uint64(s.Nlink) }\n"
	p := projecttest.Write(t, t.TempDir(), map[string]string{"a.go": source})
	if len(p.Named) == 0 || len(p.Named[0].GoFiles) == 0 {
		t.Skip("the package is for Unix")
	}
	old := variant.Of(p)
	edited := old.With(map[string][]byte{p.Abs("a.go"): []byte(strings.Replace(source, "uint64(s.Nlink)", "s.Nlink", 1))})
	result, err := new(Checker).Check(t.Context(), old, edited, p.Named)
	if err != nil || result.Broken == "" || !strings.Contains(result.Error, "s.Nlink") {
		t.Errorf("got %+v, %v; want a platform on which Nlink is no uint64", result, err)
	}
}
