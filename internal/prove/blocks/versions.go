package blocks

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strings"
)

// A Named is a declaration's name, as in "T.M", and its line.
type Named struct {
	Name string
	Line int
}

// Differences returns the declarations that differ between two versions of a file, apart from comments
// and layout. Either may be nil. It needs no types, so it serves for files that a build leaves out.
func Differences(before, after []byte) []Named {
	oldTexts, lines := declarationTexts(before)
	newTexts, newLines := declarationTexts(after)
	maps.Copy(lines, newLines)
	var found []Named
	for name, line := range lines {
		if oldTexts[name] != newTexts[name] {
			found = append(found, Named{name, line})
		}
	}
	slices.SortFunc(found, func(a, b Named) int { return cmp.Or(a.Line-b.Line, strings.Compare(a.Name, b.Name)) })
	return found
}

// Imports is the name under which Differences reports a file's imports. A file that does not parse is all under that name.
const Imports = "import"

func declarationTexts(src []byte) (byName map[string]string, lines map[string]int) {
	byName, lines = map[string]string{}, map[string]int{}
	if src == nil {
		return byName, lines
	}
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "", src, parser.SkipObjectResolution)
	if err != nil {
		return map[string]string{Imports: string(src)}, map[string]int{Imports: 1}
	}
	f := &file{"", src, syntax, fset.File(syntax.Package)}
	add := func(name string, node ast.Node) {
		byName[name] += strings.Join(texts(f.tokenLines(node)), "")
		lines[name] = cmp.Or(lines[name], f.line(node.Pos()))
	}
	for _, decl := range syntax.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok {
			add(declName(decl), decl)
			continue
		}
		for _, spec := range group.Specs {
			switch spec := spec.(type) {
			case *ast.ImportSpec:
				add(Imports, spec)
			case *ast.TypeSpec:
				add(spec.Name.Name, spec)
			case *ast.ValueSpec:
				add(spec.Names[0].Name, spec)
			}
		}
	}
	return byName, lines
}
