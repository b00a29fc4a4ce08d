package ruletest

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// A Mark is a line that ends in "// want" and more words.
type Mark struct {
	Line int
	Want string
}

// Marked loads the module in testdata, which has one file, for a rule that
// starts from measurements and has no analyzer.
func Marked(t *testing.T) (pkgs []*packages.Package, file string, marks []Mark) {
	t.Helper()
	pkgs = load(t, "testdata", false)
	file = pkgs[0].GoFiles[0]
	source, err := os.ReadFile(file)
	check(t, err)
	for i, line := range strings.Split(string(source), "\n") {
		if m := wantLine.FindStringSubmatch(line); m != nil {
			marks = append(marks, Mark{i + 1, strings.TrimSpace(m[1])})
		}
	}
	if len(marks) == 0 {
		t.Fatal("no line of ", file, " says what it wants")
	}
	return pkgs, file, marks
}

func load(t *testing.T, dir string, tests bool) []*packages.Package {
	t.Helper()
	pkgs, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax | packages.NeedModule | packages.NeedForTest, Tests: tests, Dir: dir, Env: append(os.Environ(), env...)}, "./...")
	check(t, err)
	if packages.PrintErrors(pkgs) > 0 {
		t.Fatal("the program does not compile")
	}
	return pkgs
}
