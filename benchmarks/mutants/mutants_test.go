package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/report"
)

const sample = `package a

func F(s string, n int) (out []byte) {
	out = make([]byte, 0, n+1)
	for i := 0; i < len(s); i++ {
		if s[i] == 'a' && n > 2 {
			continue
		}
		if n == 0 {
			s = s + "x"
		} else {
			n--
		}
	}
	return out
}
`

func check(t *testing.T, src []byte) (*editor, *ast.File) {
	t.Helper()
	e := &editor{fset: token.NewFileSet(), info: &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}, src: src, file: "a.go"}
	file, err := parser.ParseFile(e.fset, e.file, src, 0)
	if err == nil {
		_, err = new(types.Config).Check("a", e.fset, []*ast.File{file}, e.info)
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, src)
	}
	return e, file
}

func TestEditsCompileAndSpareCapacities(t *testing.T) {
	e, file := check(t, []byte(sample))
	texts := map[bool][]string{}
	for _, m := range e.editsOf(file.Decls[0].(*ast.FuncDecl)) {
		check(t, m.apply())
		texts[m.keeps] = append(texts[m.keeps], m.text)
		if !strings.Contains(string(m.apply()), "make([]byte, 0, n+1)") {
			t.Errorf("%s edits a capacity", m.text)
		}
	}
	for keeps, wanted := range map[bool][]string{
		false: {"((i) <= (len(s)))", "'b'", "n > 2", "break", "if false { n-- }", "3"},
		true:  {"i += 1", "((2) < (n))", "!(!(s[i] == 'a') || !(n > 2))"},
	} {
		for _, text := range wanted {
			if !slices.Contains(texts[keeps], text) {
				t.Errorf("%q is not among %q", text, texts[keeps])
			}
		}
	}
}

func TestOutcomesAreCounted(t *testing.T) {
	results := []result{{"new", "m", false, leftOut}}
	for _, r := range []report.Report{
		{Gates: []report.Gate{{Status: report.Failed, Witness: "func TestWitness"}}, Against: []string{"a gate failed"}},
		{Gates: []report.Gate{{Status: report.Failed}}, Against: []string{"a gate failed"}},
		{Gates: []report.Gate{{Status: report.Partial}}, Against: []string{"unproven"}},
		{Gates: []report.Gate{{Status: report.Skipped}}}, // as the first release has it, with exit status 0
		{Error: "the tests do not build"},
	} {
		results = append(results, result{"new", "m", false, outcomeOf(&r)})
	}
	var table strings.Builder
	if err := printTable(&table, results); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`new +wrong +all +5( +1 \(20%\)){5} +1\n`).MatchString(table.String()) {
		t.Errorf("got\n%s", &table)
	}
}
