package tune

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
)

// testOutline writes the start of a test that calls the function around a line.
func testOutline(v variant.Variant, at report.Place) string {
	file, fset := parseFile(v, at.File)
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && holdsLine(fset, fn, at.Line) {
			return outlineFor(fn, at)
		}
	}
	return fmt.Sprintf("func TestHotLine(t *testing.T) {\n\t// Call what runs %s, with an input like production's.\n}\n", at.FileLine())
}

func outlineFor(fn *ast.FuncDecl, at report.Place) string {
	var body strings.Builder
	fmt.Fprintf(&body, "\t// Give these values like production's, so that %s runs.\n", at.FileLine())
	callee := fn.Name.Name
	if fn.Recv != nil {
		callee = declare(&body, fn.Recv, "receiver")[0] + "." + callee
	}
	call := callee + "(" + strings.Join(declare(&body, fn.Type.Params, "arg"), ", ") + ")"
	var results []string
	for i := range fn.Type.Results.NumFields() {
		results = append(results, fmt.Sprint("got", i+1))
	}
	if len(results) == 0 {
		fmt.Fprintf(&body, "\t%s\n", call)
	} else {
		fmt.Fprintf(&body, "\t%s := %s\n\tt.Log(%[1]s) // compare with what you expect\n", strings.Join(results, ", "), call)
	}
	name := []rune(fn.Name.Name)
	return fmt.Sprintf("func Test%s%sInProduction(t *testing.T) {\n%s}\n", strings.ToUpper(string(name[:1])), string(name[1:]), body.String())
}

// declare writes a variable for each of the fields, and returns them as a call passes them.
func declare(body *strings.Builder, fields *ast.FieldList, unnamed string) (args []string) {
	for _, field := range fields.List {
		kind, spread := types.ExprString(field.Type), ""
		if element, isVariadic := strings.CutPrefix(kind, "..."); isVariadic {
			kind, spread = "[]"+element, "..."
		}
		for i := range max(len(field.Names), 1) {
			name := fmt.Sprint(unnamed, len(args)+1)
			// t is the test's.
			if i < len(field.Names) && field.Names[i].Name != "_" && field.Names[i].Name != "t" {
				name = field.Names[i].Name
			}
			fmt.Fprintf(body, "\tvar %s %s\n", name, kind)
			args = append(args, name+spread)
		}
	}
	return args
}

// statementAt returns the offset of the innermost statement that holds a line; nil if there is none.
func statementAt(v variant.Variant, at report.Place) (offsets []int) {
	file, fset := parseFile(v, at.File)
	for n := range ast.Preorder(file) {
		for _, statement := range analysis.Statements(n) {
			switch statement.(type) {
			case *ast.CaseClause, *ast.CommClause: // nothing may stand before these
				continue
			}
			if holdsLine(fset, statement, at.Line) {
				offsets = []int{fset.Position(statement.Pos()).Offset}
			}
		}
	}
	return offsets
}

// parseFile returns an empty file for one that cannot be read.
func parseFile(v variant.Variant, name string) (*ast.File, *token.FileSet) {
	fset := token.NewFileSet()
	text, _ := v.ReadFile(v.Project.Abs(name))
	file, _ := parser.ParseFile(fset, name, string(text), parser.SkipObjectResolution)
	return file, fset
}

func holdsLine(fset *token.FileSet, n ast.Node, line int) bool {
	return fset.Position(n.Pos()).Line <= line && line <= fset.Position(n.End()).Line
}
