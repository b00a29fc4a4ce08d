package testsrc

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// An Adaptation is an old declaration that had to change to compile against the new code.
type Adaptation struct {
	Name string
	// File and Line are its place on the old side.
	File string
	Line int
	// IsTest is set for a test, fuzz target or example. Any other declaration may bear on a benchmark.
	IsTest bool
	// Gone is set if it had to be left out.
	Gone bool
	// Doubt says why it may no longer do the same work or make the same checks; "" if nothing suggests that.
	Doubt string
}

// Adaptations lists what has been taken from the change. code is the package's other files, on the new side.
func (a *Adapter) Adaptations(code Files) []Adaptation {
	var list []Adaptation
	for _, u := range a.units {
		if u.old == nil || !u.isAdapted() {
			continue
		}
		found := Adaptation{Name: u.old.name(), File: u.old.file.name, Line: u.old.line, IsTest: u.old.isTest(), Gone: u.new == nil}
		if !found.Gone {
			found.Doubt = a.doubt(u)
		} else if name := survivor(u.old, code); found.IsTest && name != "" {
			found.Doubt = "is gone, and " + name + ", which it calls, is not"
		}
		list = append(list, found)
	}
	return list
}

// survivor returns an exported function that a test calls and that the code still has. Constructors do not count.
func survivor(test *decl, code Files) string {
	files, _ := parse(code) // it has been compiled
	for _, d := range allDecls(files) {
		if d.kind != token.FUNC || !token.IsExported(d.names[0]) {
			continue
		}
		// Tests call these on other types too.
		if slices.Contains([]string{"Error", "Errorf", "Run", "String"}, d.names[0]) && d.receiver != "" {
			continue
		}
		if d.declaresAny(test.code) && !strings.HasPrefix(d.names[0], "New") {
			return d.name()
		}
	}
	return ""
}

func (u *unit) text() string {
	var lines []string
	u.write(func(_ origin, more ...string) { lines = append(lines, more...) })
	return strings.Join(lines, "\n")
}

// doubt looks for what a new signature does not account for. It may add an
// argument or drop one, but it has no need to put one value in another's place.
func (a *Adapter) doubt(u *unit) string {
	text := u.text()
	code := tokens(text)
	lostData := false
	for _, other := range a.units {
		switch {
		case other.old == nil && other.isAdapted() && other.new.declaresAny(code):
			text += "\n" + other.text()
		case other.old != nil && other != u && other.old.kind != token.TYPE:
			lostData = lostData || other.old.declaresAny(u.old.code) && !other.old.declaresAny(code)
		}
	}
	before, after := traitsOf(u.old.text), traitsOf(text)
	lostValue, newValue := exceeds(before.values, after.values), exceeds(after.values, before.values)
	switch {
	case lostValue != "" && newValue != "":
		return "has " + newValue + " where it had " + lostValue
	case lostData && newValue != "":
		return "takes its data from elsewhere"
	case after.repeats < before.repeats || after.cuts > before.cuts:
		return "may use less of its data"
	case after.checks < before.checks:
		return "makes fewer checks"
	case after.exits > before.exits:
		return "may leave out some of its work"
	}
	return ""
}

// exceeds returns the first value that a has more often than b, or "".
func exceeds(a, b []string) string {
	rest := slices.Clone(b)
	for _, value := range a {
		i := slices.Index(rest, value)
		if i < 0 {
			const width = 30
			return string([]rune(value)[:min(width, len([]rune(value)))])
		}
		rest = slices.Delete(rest, i, i+1)
	}
	return ""
}

// traits counts what decides how much a test does and how much it demands.
type traits struct {
	values  []string // literals, but for those in messages
	checks  int      // calls that fail the test, but for those that only pass on an error
	exits   int      // ways to skip work, or to keep it from the timer
	cuts    int      // ways to take a part of something
	repeats int      // calls that multiply data
}

var (
	failsTest  = regexp.MustCompile(`^(t|b|tb|f)\.(Error|Fatal|Fail)|^(assert|require)\.`)
	writesText = regexp.MustCompile(`^(t|b|tb|f)\.(Error|Fatal|Log)`)
	skipsWork  = regexp.MustCompile(`\.(Skip|Skipf|SkipNow|StopTimer|ResetTimer|ReportMetric|Exit|Short|Setenv|SetGCPercent)$`)
)

func traitsOf(code string) traits {
	var t traits
	syntax, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+code, parser.SkipObjectResolution)
	if err != nil {
		return t
	}
	ast.PreorderStack(syntax, nil, func(node ast.Node, stack []ast.Node) bool {
		switch node := node.(type) {
		case *ast.BasicLit:
			t.values = append(t.values, node.Value)
		case *ast.Ident:
			if node.Name == "true" || node.Name == "false" {
				t.values = append(t.values, node.Name)
			}
		case *ast.BranchStmt:
			t.exits++
		case *ast.ReturnStmt:
			if len(node.Results) == 0 && !handlesError(stack) {
				t.exits++
			}
		case *ast.SliceExpr:
			// buf[:0] only readies a buffer, and array[:] is all of it.
			if node.Low != nil || node.High != nil && types.ExprString(node.High) != "0" {
				t.cuts++
			}
		case *ast.BinaryExpr:
			if slices.Contains([]token.Token{token.QUO, token.REM, token.SHR}, node.Op) {
				t.cuts++
			}
		case *ast.CallExpr:
			return t.addCall(types.ExprString(node.Fun), stack)
		}
		return true
	})
	return t
}

// addCall reports whether the call's arguments count too.
func (t *traits) addCall(name string, stack []ast.Node) bool {
	switch {
	case strings.HasSuffix(name, ".NoError"): // a function may cease to return an error
	case failsTest.MatchString(name) && !handlesError(stack):
		t.checks++
	case skipsWork.MatchString(name):
		t.exits++
	case strings.HasSuffix(name, ".Repeat"):
		t.repeats++
	}
	return !writesText.MatchString(name)
}

// handlesError reports whether the innermost if statement on the stack tests only that there is an error.
func handlesError(stack []ast.Node) bool {
	for _, node := range slices.Backward(stack) {
		if stmt, ok := node.(*ast.IfStmt); ok {
			return types.ExprString(stmt.Cond) == "err != nil"
		}
	}
	return false
}
