package lockcontention

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
)

// LockLine returns the line of a file that took the lock released at the given
// line, or that line itself if the source does not tell. A deferred Unlock runs
// at a return or at the function's end.
func LockLine(src []byte, unlock int) int {
	fset := token.NewFileSet()
	file, _ := parser.ParseFile(fset, "", src, parser.SkipObjectResolution)
	lineOf := func(pos token.Pos) int { return fset.Position(pos).Line }
	for _, decl := range file.Decls {
		if lineOf(decl.Pos()) > unlock || lineOf(decl.End()) < unlock {
			continue
		}
		taken := map[string]int{} // the latest line, by the mutex as it is written
		released := ""
		deferred := map[ast.Node]bool{}
		for n := range ast.Preorder(decl) {
			if d, ok := n.(*ast.DeferStmt); ok {
				deferred[d.Call] = true
			}
			mutex, method := methodCall(n)
			switch at := lineOf(n.Pos()); {
			case at > unlock:
			case method == "Lock" || method == "RLock":
				taken[mutex] = at
			case (method == "Unlock" || method == "RUnlock") && (at == unlock || deferred[n]):
				released = mutex
			}
		}
		if at, ok := taken[released]; ok {
			return at
		}
	}
	return unlock
}

func methodCall(n ast.Node) (receiver, method string) {
	if call, ok := n.(*ast.CallExpr); ok && len(call.Args) == 0 {
		if sel, ok := call.Fun.(*ast.SelectorExpr); ok {
			return types.ExprString(sel.X), sel.Sel.Name
		}
	}
	return "", ""
}
