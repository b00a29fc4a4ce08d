package safeguards

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"

	"github.com/pitstop/pitstop/internal/build/project/projecttest"
	"github.com/pitstop/pitstop/internal/build/variant"
)

var imports = strings.Fields("bufio bytes container/list context crypto/pbkdf2 crypto/rand crypto/sha256 crypto/subtle errors fmt hash/crc32 io maps net/http os runtime runtime/debug strings sync sync/atomic time")

// source returns one side of a case, whose lines start with - on the old side only and with + on the new.
func source(text string, leaveOut byte) []byte {
	var code strings.Builder
	for line := range strings.Lines(text) {
		if line[0] != leaveOut {
			code.WriteString(strings.TrimLeft(line, "+-"))
		}
	}
	head := "package p\n"
	for _, name := range imports {
		if regexp.MustCompile(`\b` + path.Base(name) + `\.`).MatchString(code.String()) {
			head += fmt.Sprintf("import %q\n", name)
		}
	}
	return []byte(head + code.String())
}

// TestCompare reads cases whose name is "what it is: what is found", or only the first if nothing is.
func TestCompare(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/cases.txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	goMod := []byte("module m\ngo 1.24\n")
	files := map[string][]byte{"old/go.mod": goMod, "new/go.mod": goMod}
	for i, c := range archive.Files {
		files[fmt.Sprintf("old/%d/p.go", i)], files[fmt.Sprintf("new/%d/p.go", i)] = source(string(c.Data), '+'), source(string(c.Data), '-')
	}
	var sides [2]map[string]*packages.Package
	for name, data := range files {
		if err := variant.WriteFile(path.Join(dir, name), data); err != nil {
			t.Fatal(err)
		}
	}
	for i, side := range []string{"old", "new"} {
		pkgs, err := variant.Of(projecttest.Open(t, path.Join(dir, side))).Load(t.Context(), false, "./...")
		if err != nil {
			t.Fatal(err)
		}
		sides[i] = map[string]*packages.Package{}
		for _, pkg := range pkgs {
			sides[i][pkg.PkgPath] = pkg
		}
	}
	for i, c := range archive.Files {
		name, want, _ := strings.Cut(c.Name, ": ")
		pkg := fmt.Sprint("m/", i)
		var got []string
		for _, f := range Compare([]*packages.Package{sides[0][pkg]}, []*packages.Package{sides[1][pkg]}) {
			got = append(got, f.What)
		}
		if all := strings.Join(got, "; "); !strings.Contains(all, want) || want == "" && all != "" {
			t.Errorf("%s: got %q, want %q", name, all, want)
		}
	}
}
