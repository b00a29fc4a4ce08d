package seeds

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

func TestRecordsMixPlainFields(t *testing.T) {
	const source = "package p\ntype A struct{ V []string `url:\"v\"`; hidden int; T time.Time; F func(); C comparable; Huge [1 << 30]int }\nvar _ = struct{ V *int `url:\"-\"`; Own }{}"
	file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	records := Records([]*ast.File{file})
	if len(records) != 1 || !strings.Contains(records[0], "[]string `url:\"v\"`") || !strings.Contains(records[0], "*int `url:\"-\"`") {
		t.Fatalf("got %q, want one type with both tagged fields", records)
	}
	if known, err := types.Eval(token.NewFileSet(), nil, token.NoPos, records[0]); err != nil || known.Type.(*types.Struct).NumFields() != 2 {
		t.Errorf("%s: %v, want a type with two fields", records[0], err)
	}
}
