package edit

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ast/astutil"
)

// settleImports returns edited, formatted, with the wanted imports that it uses
// and without those that only old used.
func settleImports(old, edited []byte, wanted []Import) ([]byte, error) {
	fset := token.NewFileSet()
	before, err := parser.ParseFile(fset, "", old, 0)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(fset, "", edited, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	usedBefore, used := qualifiers(before), qualifiers(file)
	for _, imp := range wanted {
		if used[cmp.Or(imp.Name, likelyName(imp.Path))] {
			astutil.AddNamedImport(fset, file, imp.Name, imp.Path)
		}
	}
	for _, spec := range slices.Clone(file.Imports) {
		imported, _ := strconv.Unquote(spec.Path.Value)
		alias := ""
		if spec.Name != nil {
			alias = spec.Name.Name
		}
		if name := cmp.Or(alias, likelyName(imported)); usedBefore[name] && !used[name] {
			astutil.DeleteNamedImport(fset, file, alias, imported)
		}
	}
	var out bytes.Buffer
	if err := format.Node(&out, fset, file); err != nil {
		return nil, err
	}
	return format.Source(out.Bytes())
}

// qualifiers returns each x in an x.Name that the file itself does not declare.
func qualifiers(file *ast.File) map[string]bool {
	names := map[string]bool{}
	for n := range ast.Preorder(file) {
		if sel, ok := n.(*ast.SelectorExpr); ok {
			if id, ok := sel.X.(*ast.Ident); ok && id.Obj == nil {
				names[id.Name] = true
			}
		}
	}
	return names
}

var versionSuffix = regexp.MustCompile(`[/.]v[0-9]+$`)

func likelyName(importPath string) string {
	return path.Base(versionSuffix.ReplaceAllString(importPath, ""))
}
