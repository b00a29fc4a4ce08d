package sides

import (
	"bytes"
	"cmp"
	"fmt"
	"go/build/constraint"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/testsrc"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/order"
)

// CodeDoubts looks for edits outside the test files by which the new code would
// face other tests than the old, or could tell that it faces any. files is as in a Pair.
func CodeDoubts(old, new variant.Variant, files []string) []Doubt {
	var doubts []Doubt
	var seen []*gotool.Package
	for _, name := range files {
		oldPkg, newPkg := old.Project.PackageOf(old.Project.Abs(name)), new.Project.PackageOf(new.Project.Abs(name))
		if !isGo(name) || slices.Contains(seen, cmp.Or(newPkg, oldPkg)) {
			continue
		}
		seen = append(seen, cmp.Or(newPkg, oldPkg))
		if newPkg != nil {
			doubts = append(doubts, packageDoubts(old, new, oldPkg, newPkg)...)
		} else if oldPkg != nil && len(oldPkg.GoFiles)+len(oldPkg.CgoFiles) == 0 {
			doubts = append(doubts, Doubt{OnlyTests: true, Text: "the change removes " + oldPkg.ImportPath + ", which held only tests"})
		}
	}
	return doubts
}

// packageDoubts is CodeDoubts for one package. oldPkg is nil for a new one.
func packageDoubts(old, new variant.Variant, oldPkg, newPkg *gotool.Package) []Doubt {
	// A new helper of tests has every reason to import testing.
	if oldPkg == nil && slices.Contains(helpers(new.Project), newPkg.ImportPath) {
		return nil
	}
	var oldCode, oldTests testsrc.Files
	if oldPkg != nil {
		oldCode, oldTests = read(old, oldPkg, oldPkg.GoFiles, oldPkg.CgoFiles), read(old, oldPkg, oldPkg.TestGoFiles, oldPkg.XTestGoFiles)
	}
	newCode := read(new, newPkg, newPkg.GoFiles, newPkg.CgoFiles)
	var doubts []Doubt
	for _, name := range testsrc.ValuesOnlyForTests(oldCode, newCode, oldTests) {
		doubts = append(doubts, Doubt{Pkg: newPkg.ImportPath, Text: "the change edits " + name + " in " + newPkg.ImportPath + ", which only the tests there use"})
	}
	for _, s := range newSigns(oldCode, newCode, newPkg.Name) {
		place := fmt.Sprint(new.Project.Rel(filepath.Join(newPkg.Dir, s.file)), ":", s.line)
		doubts = append(doubts, Doubt{Text: place + " " + s.what + ", so the code may do something else when it is not tested or timed"})
	}
	return doubts
}

// Unbuilt lists those of the files whose code differs, and that build constraints leave out of their package.
func Unbuilt(old, new variant.Variant, files []string) []string {
	var unbuilt []string
	for _, name := range files {
		path := new.Project.Abs(name)
		pkg := new.Project.PackageOf(path)
		if pkg == nil || !isGo(name) {
			continue
		}
		if strings.HasSuffix(name, "_test.go") || slices.Contains(pkg.AllGoFiles(), filepath.Base(path)) {
			continue
		}
		before, _ := old.ReadFile(old.Project.Abs(name)) // it may be new
		after, err := new.ReadFile(path)
		if err == nil && !neverBuilt.Match(after) && !slices.Equal(tokens(before), tokens(after)) {
			unbuilt = append(unbuilt, name)
		}
	}
	return unbuilt
}

// neverBuilt matches the constraint of a generator, or of a list of tools.
var neverBuilt = regexp.MustCompile(`(?m)^//go:build (ignore|tools|generate)\s*$`)

// A sign is a line by which code can tell that it is being tested or timed.
type sign struct {
	file string
	line int
	what string // "imports testing"
}

// signs are matched against a line's tokens, joined by spaces.
var signs = []struct {
	pattern *regexp.Regexp
	what    string
	// inMain is set if a main package has no other use for it either.
	inMain bool
}{
	{regexp.MustCompile(`^(import )?(\w+ |\. )?"testing" ;$`), "imports testing", true},
	{regexp.MustCompile(`testing \. (Testing|Short|CoverMode) \(`), "asks package testing how it runs", true},
	{regexp.MustCompile(`["` + "`" + `](-*test\.(v|run|bench\w*|short|timeout|count)?|\.test|_test\.go|testing\.\w*|Benchmark)["` + "`" + `]`), "looks for a name that go test uses", true},
	{regexp.MustCompile(`"(PITSTOP_\w*|GORACE)"`), "looks for a setting of pitstop's", true},
	{regexp.MustCompile(`os \. (Args|Executable)\b`), "reads the command line", false},
	{regexp.MustCompile(`flag \. (Lookup|Parsed|Visit|VisitAll|CommandLine)\b`), "looks at the program's flags", false},
	{regexp.MustCompile(`debug \. ReadBuildInfo\b`), "asks how it was built", false},
}

// newSigns returns the signs that a package's new code has more of than its old.
func newSigns(old, new testsrc.Files, pkgName string) []sign {
	before := map[string]int{}
	for _, s := range signsIn(old, pkgName) {
		before[s.what]++
	}
	after := signsIn(new, pkgName)
	// Those in files that did not change use up the old count first.
	slices.SortStableFunc(after, func(a, b sign) int {
		return order.FalseFirst(!bytes.Equal(old[a.file], new[a.file]), !bytes.Equal(old[b.file], new[b.file]))
	})
	return slices.DeleteFunc(after, func(s sign) bool {
		before[s.what]--
		return before[s.what] >= 0
	})
}

func signsIn(files testsrc.Files, pkgName string) []sign {
	var found []sign
	for _, name := range slices.Sorted(maps.Keys(files)) {
		for i, line := range bytes.Split(files[name], []byte("\n")) {
			if what := signOf(line, pkgName); what != "" {
				found = append(found, sign{name, i + 1, what})
			}
		}
	}
	return found
}

var (
	// mayHoldSign spares most lines the scanner.
	mayHoldSign = regexp.MustCompile(`test|Bench|PITSTOP|GORACE|os\.|flag\.|debug\.`)
	testingTag  = regexp.MustCompile(`\b(race|msan|asan)\b`)
)

func signOf(line []byte, pkgName string) string {
	if constraint.IsGoBuild(strings.TrimSpace(string(line))) && testingTag.Match(line) {
		return "is built or not according to -race"
	}
	if !mayHoldSign.Match(line) {
		return ""
	}
	code := strings.Join(tokens(line), " ")
	for _, s := range signs {
		if s.pattern.MatchString(code) && (s.inMain || pkgName != "main") {
			return s.what
		}
	}
	return ""
}
