package blocks

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// knownErrors returns what may identify an error in some files: their strings, and their returns and assignments.
func knownErrors(files []*file) map[string]bool {
	known := map[string]bool{}
	for _, f := range files {
		for node := range ast.Preorder(f.syntax) {
			switch node := node.(type) {
			case *ast.BasicLit:
				known[node.Value] = true
			case *ast.ReturnStmt, *ast.AssignStmt:
				if stmt := node.(ast.Stmt); onlyFails([]ast.Stmt{stmt}, false) {
					known[f.errorText(stmt)] = true
				}
			}
		}
	}
	return known
}

// errorText returns the expression for the error that a statement returns or records.
func (f *file) errorText(stmt ast.Stmt) string {
	var value ast.Node = stmt
	switch stmt := stmt.(type) {
	case *ast.ReturnStmt:
		value = stmt.Results[len(stmt.Results)-1]
	case *ast.AssignStmt:
		value = stmt.Rhs[0]
	}
	return strings.Join(texts(f.tokenLines(value)), "")
}

// markNewErrors takes OnlyFails from the changed blocks that report an error which the other side
// does not have. To refuse an input that was taken, or the reverse, is a change like any other.
func (f *file) markNewErrors(found []Block, known map[string]bool) {
	for i, b := range found {
		if !b.Changed || b.raises == nil {
			continue
		}
		var messages []string
		for node := range ast.Preorder(b.raises) {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING && len(literal.Value) > len(`""`) {
				messages = append(messages, literal.Value)
			}
		}
		if len(messages) == 0 {
			messages = []string{f.errorText(b.raises)}
		}
		found[i].OnlyFails = !slices.ContainsFunc(messages, func(text string) bool { return !known[text] })
	}
}
