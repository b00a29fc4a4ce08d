package shortlivedbuffer

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/rewrite"
)

// firstRoom is what a Buffer allocates at its first write.
const firstRoom = "64"

// alike lists what does the same with a strings.Builder as with a bytes.Buffer.
var alike = []string{
	"bytes.Buffer.Write", "bytes.Buffer.WriteString", "bytes.Buffer.WriteByte", "bytes.Buffer.WriteRune", "bytes.Buffer.Len", "bytes.Buffer.String",
	"fmt.Fprint", "fmt.Fprintf", "fmt.Fprintln", "io.WriteString",
}

// asBuilder makes a Buffer a strings.Builder, whose memory becomes the string
// and so is not thrown away. It returns nil unless the Buffer only makes a string.
func asBuilder(p rewrite.Pass, v *types.Var, stmt ast.Stmt) *rule.Draft {
	d := p.Draft(stmt, "make %s a strings.Builder, which hands over its text without a copy", v.Name())
	makesString, grows := false, false
	for _, id := range p.Flow.Uses(v) {
		use := p.Flow.Parent(id)
		if rule.Is[*ast.SelectorExpr](use) || rule.Is[*ast.UnaryExpr](use) {
			use = p.Flow.Parent(use)
		}
		call, name := p.Call(use)
		switch {
		case name == "bytes.Buffer.Bytes" && isString(p, p.Flow.Parent(call)):
			d.Replace(p.Flow.Parent(call), id.Name+".String()")
			makesString = true
			continue
		case name == "bytes.Buffer.Grow" && neverNegative(p, call.Args[0]): // their panics differ
			grows = true
		case !slices.Contains(alike, name) || len(call.Args) > 1 && id.Pos() >= call.Args[1].Pos():
			return nil
		}
		makesString = makesString || name == "bytes.Buffer.String"
		d.Rely(id) // other edits may call methods that only a Buffer has
	}
	if !makesString {
		return nil
	}
	text := "var " + v.Name() + " " + d.Qualify("strings", "Builder")
	if rule.Is[*types.Pointer](v.Type()) {
		text = v.Name() + " := &" + d.Qualify("strings", "Builder") + "{}"
	}
	switch room := roomOf(p, stmt); {
	case room != nil && (!p.IsExactly(room, types.Int) || rewrite.Any(room, func(id *ast.Ident) bool { return id.Name == v.Name() })):
		return nil
	case room != nil:
		text += "\n" + v.Name() + ".Grow(" + p.Text(room) + ")"
	case !grows:
		text += "\n" + v.Name() + ".Grow(" + expectedSize(p, d, v, stmt) + ")"
	}
	d.Replace(stmt, text)
	return d
}

// isString reports whether n is a conversion to the type string.
func isString(p rewrite.Pass, n ast.Node) bool {
	return p.Converted(n) != nil && p.IsExactly(n.(ast.Expr), types.String)
}

// roomOf returns the capacity that a Buffer's declaration gives it, or nil.
func roomOf(p rewrite.Pass, stmt ast.Stmt) ast.Expr {
	for call := range rule.Inside[*ast.CallExpr](stmt) {
		if p.Called(call) == "make" && len(call.Args) == 3 {
			return call.Args[2]
		}
	}
	return nil
}

// expectedSize takes a loop that writes as it walks a string to write about as much.
func expectedSize(p rewrite.Pass, d *rule.Draft, v *types.Var, stmt ast.Stmt) string {
	for _, id := range p.Flow.Uses(v) {
		loop, ok := p.OutermostLoop(id, stmt.Pos()).(*ast.RangeStmt)
		if ok && rule.Is[*ast.Ident](loop.X) && p.IsBasic(loop.X, types.IsString) && p.Settled(loop.X) && p.VisibleAt(loop.X, stmt) {
			d.Rely(loop.X)
			return d.Builtin("len") + "(" + p.Text(loop.X) + ")"
		}
	}
	return firstRoom
}
