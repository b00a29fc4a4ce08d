package main

import (
	"cmp"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the folders of internal/ in the order of docs/architecture.md. Imports point down it.
var layers = []string{
	"cli", "command", "output", "propose", "prove", "measure", "finding", "rules", "rule",
	"analysis", "record", "workload", "evidence", "build", "patch", "report", "sys",
}

// kinds are the packages that only package catalog may choose among.
var kinds = []string{"workload/benchmark", "workload/calls", "workload/tests"}

func TestImportsPointDown(t *testing.T) {
	const internal = "/pitstop/internal/"
	root := filepath.Join("..", "..", "internal")
	err := filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "testdata" {
			return cmp.Or(err, filepath.SkipDir)
		}
		if filepath.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		from, _ := filepath.Rel(root, filepath.Dir(file))
		for _, spec := range parsed.Imports {
			_, to, ours := strings.Cut(strings.Trim(spec.Path.Value, `"`), internal)
			if why := forbidden(filepath.ToSlash(from), to); ours && why != "" {
				t.Errorf("%s imports %s: %s", file, to, why)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// forbidden says why one package may not import another, or is empty.
func forbidden(from, to string) string {
	upper, lower := strings.Split(from+"/", "/"), strings.Split(to+"/", "/")
	switch {
	case !slices.Contains(layers, upper[0]) || !slices.Contains(layers, lower[0]):
		return "every folder must have its place in the layers"
	case slices.Index(layers, upper[0]) > slices.Index(layers, lower[0]):
		return "imports point down"
	case slices.Contains(kinds, to) && upper[0] != "workload":
		return "nothing outside workload/ knows the kinds"
	case upper[0] != "command" || lower[0] != "command":
		return ""
	case upper[1] != lower[1] && to != "command/job":
		return "no command imports another"
	}
	return ""
}
