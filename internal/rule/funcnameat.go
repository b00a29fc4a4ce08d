package rule

import "golang.org/x/tools/go/ast/inspector"

// FuncNameAt is Pass.FuncName for source that was only parsed.
func FuncNameAt(c inspector.Cursor) string {
	p := Pass{Root: c.Inspector().Root()}
	return p.funcName(enclosingFunc(c))
}
