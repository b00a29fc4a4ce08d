package repeatedconstantwork_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/ruletest"
	"github.com/pitstop/pitstop/internal/rules/repeatedconstantwork"
)

const library = `package lib

import "strings"

var Pairs = []string{"<", "&lt;"}

func Escape(s string) string {
	pairs := Pairs
	return strings.NewReplacer(pairs...).Replace(s)
}

func Has(word string) bool {
	set := map[string]bool{}
	for _, p := range Pairs {
		set[p] = true
	}
	return set[word]
}
`

func TestExportedInputIsForReview(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module example.com/lib\n\ngo 1.24\n", "lib.go": library} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	matches := ruletest.Matches(t, dir, repeatedconstantwork.Rule)
	if len(matches) != 2 {
		t.Fatalf("got %d matches, want 2", len(matches))
	}
	for _, m := range matches {
		if len(m.Fixes) != 1 || m.Fixes[0].Grade != rule.Review || !strings.Contains(m.Fixes[0].Check, "Pairs") {
			t.Errorf("%s: got %+v (%s), want one fix for review that names Pairs", m.Func, m.Fixes, m.Withheld)
		}
	}
}
