package shortlivedbuffer

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/bound"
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
func asBuilder(p *rule.Pass, v *types.Var, stmt ast.Stmt) *rule.Draft {
	d := p.Draft(stmt, "make %s a strings.Builder, which hands over its text without a copy", v.Name())
	makesString, grows := false, false
	for _, id := range p.Uses(v) {
		call, name := p.User(id)
		switch {
		case name == "bytes.Buffer.Bytes" && isString(p, p.Parent(call)):
			d.Replace(p.Parent(call), id.Name+".String()")
			makesString = true
			continue
		case name == "bytes.Buffer.Grow" && neverNegative(p, call.Args[0]): // their panics differ
			grows = true
			reviewRoom(p, d, call.Args[0])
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
	if analysis.Is[*types.Pointer](v.Type()) {
		text = v.Name() + " := &" + d.Qualify("strings", "Builder") + "{}"
	}
	switch room := roomOf(p, stmt); {
	case room != nil && (!p.IsExactly(room, types.Int) || p.HasName(room, v.Name())):
		return nil
	case room != nil:
		reviewRoom(p, d, room)
		text += "\n" + v.Name() + ".Grow(" + p.Text(room) + ")"
	case !grows:
		text += "\n" + v.Name() + ".Grow(" + expectedSize(p, d, v, stmt) + ")"
	}
	d.Replace(stmt, text)
	return d
}

// isString reports whether n is a conversion to the type string.
func isString(p *rule.Pass, n ast.Node) bool {
	return p.Converted(n) != nil && p.IsExactly(n.(ast.Expr), types.String)
}

// roomOf returns the capacity that a Buffer's declaration gives it, or nil.
func roomOf(p *rule.Pass, stmt ast.Stmt) ast.Expr {
	for call := range analysis.Inside[*ast.CallExpr](stmt) {
		if p.Called(call) == "make" && len(call.Args) == 3 {
			return call.Args[2]
		}
	}
	return nil
}

// expectedSize takes a loop that writes in each step through a string to write about as much.
func expectedSize(p *rule.Pass, d *rule.Draft, v *types.Var, stmt ast.Stmt) string {
	var writes []bound.Add
	for _, id := range p.Uses(v) {
		writes = append(writes, bound.Add{Stmt: analysis.Enclosing[ast.Stmt](p, id), Count: 1})
	}
	for _, write := range writes {
		loop, ok := p.OutermostLoop(write.Stmt, stmt.Pos()).(*ast.RangeStmt)
		if !ok || !analysis.Is[*ast.Ident](loop.X) || !p.IsBasic(loop.X, types.IsString) {
			continue
		}
		if p.Settled(loop.X) && p.VisibleAt(loop.X, stmt) && bound.Always(p, loop, writes) {
			d.Rely(loop.X)
			return d.Builtin("len") + "(" + p.Text(loop.X) + ")"
		}
	}
	return firstRoom
}

// reviewRoom lowers the grade if a string would hold on to much room. That of a Buffer was left behind.
func reviewRoom(p *rule.Pass, d *rule.Draft, room ast.Expr) {
	const little = 256
	if n, known := p.KnownInt(room); !known || n > little {
		d.Review("the string now keeps all of the room, %s bytes; check that it fills most of that", p.Text(room))
	}
}
