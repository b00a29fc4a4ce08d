package sarif

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/report"
)

func compact(t *testing.T, r *report.Report) string {
	var indented, out bytes.Buffer
	if err := Write(&indented, r); err != nil {
		t.Fatal(err)
	}
	if err := json.Compact(&out, indented.Bytes()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWrite(t *testing.T) {
	r := report.New("vet")
	if got := compact(t, r); !strings.Contains(got, `"results":[]`) {
		t.Errorf("a clean run must have an empty list of results: %s", got)
	}
	r.Rules = []report.RuleDoc{{ID: "other"}, {ID: "fmt-formatting"}}
	r.Sources["a b/c.go"] = "package c\nf(\"😀\", g())\n"
	r.Findings = []report.Finding{{
		Cause: "fmt-formatting", Place: report.Place{File: "a b/c.go", Line: 2}, Column: 11, EndColumn: 14,
		Cost: report.Cost{Share: new(0.5)}, Message: "see [x](y)",
	}}
	got := compact(t, r)
	for _, want := range []string{`"uri":"a%20b/c.go"`, `"endColumn":12,"startColumn":9,"startLine":2`, `"ruleIndex":1`, `"level":"warning"`, `see \\[x\\](y)`} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
}
