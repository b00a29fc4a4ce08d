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
	makesString := false
	for _, id := range p.Flow.Uses(v) {
		use := p.Flow.Parent(id)
		if rule.Is[*ast.SelectorExpr](use) || rule.Is[*ast.UnaryExpr](use) {
			use = p.Flow.Parent(use)
		}
		call, name := p.Call(use)
		if !slices.Contains(alike, name) || len(call.Args) > 1 && id.Pos() >= call.Args[1].Pos() {
			return nil
		}
		makesString = makesString || name == "bytes.Buffer.String"
		d.Rely(id) // other edits may call methods that only a Buffer has
	}
	// One that is made with room has a size that its author knows better.
	if !makesString || rewrite.Any(stmt, func(call *ast.CallExpr) bool { return p.Called(call) == "make" }) {
		return nil
	}
	text := "var " + v.Name() + " " + d.Qualify("strings", "Builder")
	if rule.Is[*types.Pointer](v.Type()) {
		text = v.Name() + " := &" + d.Qualify("strings", "Builder") + "{}"
	}
	d.Replace(stmt, text+"\n"+v.Name()+".Grow("+expectedSize(p, d, v, stmt)+")")
	return d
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
