package patch

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAPatchStartsAboveAllItsFiles(t *testing.T) {
	root := filepath.Join(t.TempDir(), "repo", "bench", "go")
	for _, c := range []struct{ files, want, start string }{
		{"a.go", "a.go", "."},
		{"../../util/u.go", "util/u.go", "../.."},
		{"../lib/l.go a.go", "go/a.go lib/l.go", ".."},
	} {
		old, new := Files{}, Files{}
		for _, name := range strings.Fields(c.files) {
			old[name], new[name] = []byte("old\n"), []byte("new\n")
		}
		diff, start := DiffAt(root, old, new)
		var got []string
		for line := range strings.Lines(diff) {
			if name, ok := strings.CutPrefix(line, "+++ b/"); ok {
				got = append(got, strings.TrimSpace(name))
			}
		}
		if strings.Join(got, " ") != c.want || start != c.start {
			t.Errorf("%s: got %v from %s, want %s from %s", c.files, got, start, c.want, c.start)
		}
	}
}
