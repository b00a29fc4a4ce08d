package mapgrowth

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pitstop/pitstop/internal/rule/ruletest"
)

func TestRule(t *testing.T) { ruletest.Run(t, Rule) }

func TestOnlyALoopIsToldToGiveASize(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod": "module m\n\ngo 1.24\n",
		"m.go":   "package m\n\nfunc one(m map[int]int) { m[1] = 1 }\n\nfunc many(m map[int]int) {\n\tfor i := range 9 {\n\t\tm[i] = i\n\t}\n}\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	matches := ruletest.Matches(t, dir, Rule)
	if len(matches) != 2 {
		t.Fatalf("got %d matches, want 2", len(matches))
	}
	for _, m := range matches {
		if (m.Remedy == Rule.Remedy) != (m.Func == "many") {
			t.Errorf("%s is told: %s", m.Func, m.Remedy)
		}
	}
}
