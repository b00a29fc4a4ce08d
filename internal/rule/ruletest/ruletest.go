// Package ruletest tests a rule on the programs in its testdata folder.
//
// Each testdata/NAME.go is a main package of one file that prints what its
// functions give for corner inputs. A first line such as "// go 1.17" sets its
// module's go line, and it may import what pitstop requires of golang.org/x. Comments at the ends of lines say what the rule must do:
//
//	// want safe            a match with one fix, of that grade
//	// want safe review     a match with two alternatives
//	// want prove           grade review, with only doubts that the gates settle
//	// want advice: cap     a match with no fix, whose reason holds "cap"
//	// want safe; advice    two matches
//	// miss: why            no match, like any other line, but on purpose
//
// Every fix is applied. The diffs must equal testdata/NAME.golden, which -update
// rewrites, and each edited program must print what the original prints. With
// -short, the programs are not run.
//
// Each testdata/NAME.txtar is a module, for what takes several files or packages.
// It has the same comments, and must still type-check with its safe fixes.
package ruletest

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

// Update is the flag -update.
var Update = flag.Bool("update", false, "rewrite the golden files")

var (
	goLine   = regexp.MustCompile(`^// go (1\.\d+)`)
	wantLine = regexp.MustCompile(`// want (.*)`)
	env      = []string{"GOFLAGS=", "GOWORK=off", "GOTOOLCHAIN=local"}
)

// Run tests r on every program in testdata.
func Run(t *testing.T, r *rule.Rule) {
	t.Helper()
	if r.Title == "" || r.Why == "" || r.Remedy == "" {
		t.Errorf("%s lacks a title, a reason or a remedy", r.ID)
	}
	programs, _ := filepath.Glob("testdata/*.go")
	if len(programs) == 0 {
		t.Fatal("no programs in testdata")
	}
	for _, path := range programs {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".go"), func(t *testing.T) { testProgram(t, r, path) })
	}
	modules, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range modules {
		t.Run(filepath.Base(path), func(t *testing.T) { testModule(t, r, path) })
	}
}

func testProgram(t *testing.T, r *rule.Rule, path string) {
	src, err := os.ReadFile(path)
	check(t, err)
	dir := module(t, src)
	matches := Matches(t, dir, r)
	checkWants(t, path, string(src), matches)
	checkGolden(t, strings.TrimSuffix(path, ".go")+".golden", tryFixes(t, dir, src, matches))
}

func testModule(t *testing.T, r *rule.Rule, path string) {
	archive, err := txtar.ParseFile(path)
	check(t, err)
	dir := t.TempDir()
	write(t, filepath.Join(dir, "go.mod"), []byte("module example.com/m\n\ngo 1.24\n"))
	for _, file := range archive.Files {
		write(t, filepath.Join(dir, file.Name), file.Data)
	}
	matches := Matches(t, dir, r)
	var safe []edit.Change
	for _, file := range archive.Files {
		own := slices.DeleteFunc(slices.Clone(matches), func(m rule.Match) bool { return m.File != filepath.Join(dir, file.Name) })
		checkWants(t, path+"/"+file.Name, string(file.Data), own)
		for _, m := range own {
			if len(m.Fixes) > 0 && m.Fixes[0].Grade == rule.Safe {
				safe = append(safe, m.Fixes[0].Change)
			}
		}
	}
	files, err := edit.Apply(os.ReadFile, safe...)
	check(t, err)
	for name, text := range files {
		write(t, name, text)
	}
	load(t, dir, false)
}

// Agree checks that a generated program prints the same with r's fixes, and returns how many places got one.
func Agree(t *testing.T, r *rule.Rule, src string) int {
	dir := module(t, []byte(src))
	matches := slices.DeleteFunc(Matches(t, dir, r), func(m rule.Match) bool { return len(m.Fixes) == 0 })
	tryFixes(t, dir, []byte(src), matches)
	return len(matches)
}

func module(t *testing.T, src []byte) (dir string) {
	version := "1.24"
	if m := goLine.FindSubmatch(src); m != nil {
		version = string(m[1])
	}
	dir = t.TempDir()
	write(t, filepath.Join(dir, "go.mod"), []byte("module example.com/m\n\ngo "+version+"\n"))
	write(t, filepath.Join(dir, "original", "main.go"), src)
	if bytes.Contains(src, []byte(`"golang.org/x/`)) {
		borrowRequirements(t, dir)
	}
	return dir
}

// borrowRequirements gives a module pitstop's own requirements and go line, which are in the module cache already.
func borrowRequirements(t *testing.T, dir string) {
	own := strings.TrimSpace(string(run(t, ".", "go", "env", "GOMOD")))
	mod, err := os.ReadFile(own)
	check(t, err)
	sum, err := os.ReadFile(filepath.Join(filepath.Dir(own), "go.sum"))
	check(t, err)
	_, rest, _ := bytes.Cut(mod, []byte("\n"))
	write(t, filepath.Join(dir, "go.mod"), append([]byte("module example.com/m\n"), rest...))
	write(t, filepath.Join(dir, "go.sum"), sum)
}

// tryFixes runs the edited programs against the original, and returns their diffs.
func tryFixes(t *testing.T, dir string, src []byte, matches []rule.Match) string {
	var diffs strings.Builder
	var edited []string
	for i, batch := range batches(matches) {
		files, err := edit.Apply(os.ReadFile, batch...)
		check(t, err)
		for _, text := range files {
			name := fmt.Sprint("edited", i+1)
			write(t, filepath.Join(dir, name, "main.go"), text)
			diffs.WriteString(edit.Diff(name+".go", src, text))
			edited = append(edited, name)
		}
	}
	if len(edited) > 0 && !testing.Short() {
		checkSameOutput(t, dir, edited)
	}
	return diffs.String()
}

// Matches loads the module in dir, with its tests, and runs the rules on it.
func Matches(t *testing.T, dir string, rules ...*rule.Rule) []rule.Match {
	t.Helper()
	matches, err := rule.Run(load(t, dir, true), os.ReadFile, rules)
	check(t, err)
	return matches
}

func checkWants(t *testing.T, path, src string, matches []rule.Match) {
	byLine := map[int][]rule.Match{}
	for _, m := range matches {
		byLine[m.Line] = append(byLine[m.Line], m)
		if len(m.Fixes) == 0 && m.Withheld == "" {
			t.Errorf("%s:%d: no fix, and no reason why", path, m.Line)
		}
	}
	for i, line := range strings.Split(src, "\n") {
		var wants, got []string
		if m := wantLine.FindStringSubmatch(line); m != nil {
			wants = strings.Split(strings.TrimSpace(m[1]), "; ")
		}
		for _, m := range byLine[i+1] {
			got = append(got, describe(m))
		}
		if !slices.EqualFunc(got, wants, satisfies) {
			t.Errorf("%s:%d: got %q, want %q", path, i+1, got, wants)
		}
	}
}

// describe returns m in the form of a want comment, with all of its reasons.
func describe(m rule.Match) string {
	var grades []string
	reasons := m.Withheld
	for _, fix := range m.Fixes {
		grade := string(fix.Grade)
		if fix.Provable {
			grade = "prove"
		}
		grades = append(grades, grade)
		reasons += fix.Check
	}
	return cmp.Or(strings.Join(grades, " "), "advice") + ": " + reasons
}

func satisfies(got, want string) bool {
	gotGrades, reasons, _ := strings.Cut(got, ": ")
	wantGrades, part, _ := strings.Cut(want, ": ")
	return gotGrades == wantGrades && strings.Contains(reasons, part)
}

// batches puts every fix in the first batch where it has no rival and no conflict.
func batches(matches []rule.Match) [][]edit.Change {
	var all [][]edit.Change
	for _, m := range matches {
		i := 0
		for _, fix := range m.Fixes {
			for i < len(all) && slices.ContainsFunc(all[i], func(c edit.Change) bool { return edit.Conflicts(c, fix.Change) }) {
				i++
			}
			if i == len(all) {
				all = append(all, nil)
			}
			all[i] = append(all[i], fix.Change)
			i++
		}
	}
	return all
}

func checkGolden(t *testing.T, path, got string) {
	want, _ := os.ReadFile(path) // there is none where there are no fixes
	switch {
	case got == string(want):
	case *Update:
		write(t, path, []byte(got))
	default:
		t.Errorf("the edits differ from the golden file; -update accepts them:\n%s", edit.Diff(path, want, []byte(got)))
	}
}

func checkSameOutput(t *testing.T, dir string, edited []string) {
	bin := t.TempDir() + string(filepath.Separator)
	run(t, dir, "go", "build", "-ldflags=-s -w", "-o", bin, "./...")
	want := run(t, t.TempDir(), bin+"original")
	if len(want) == 0 {
		t.Fatal("the program prints nothing, so no difference could show")
	}
	for _, name := range edited {
		if diff := edit.Diff("output", want, run(t, t.TempDir(), bin+name)); diff != "" {
			t.Errorf("%s behaves differently:\n%s", name, diff)
		}
	}
}

func run(t *testing.T, dir, path string, args ...string) []byte {
	t.Helper()
	result, err := proc.Run(t.Context(), proc.Cmd{Path: path, Args: args, Dir: dir, Env: env, Timeout: 5 * time.Minute})
	check(t, err)
	if !result.OK() || result.Flooded {
		t.Fatalf("%s failed, or printed too much to compare:\n%s", filepath.Base(path), result.Stderr)
	}
	return result.Stdout
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, data, 0o666))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
