package rule

import (
	"go/ast"
	"go/types"

	"github.com/pitstop/pitstop/internal/analysis"
)

// A fix is safe only if no caller can tell, in any build of the module, and memory
// stays within a small factor of what it was. These checks are for the ways
// in which an edit that gives the same values can still be seen.

// DependOn lowers the grade if a type or a constant in n may be another in another build.
// A draft does this by itself for what it underlines and replaces.
func (d *Draft) DependOn(n ast.Node) {
	if obj := d.p.ByBuild(n); obj != nil {
		d.Review("%s may differ on another system or with other build tags; check that the edit suits those builds too", obj.Name())
	}
}

// DropsCopy is for a fix after which the string e may share the memory of one that it used to copy.
func (d *Draft) DropsCopy(e ast.Expr) {
	if d.p.KeepsString(e) {
		d.Review("the result was a copy, and may now share memory with its source; check that this is not part of a much larger text, " +
			"nor made by package unsafe from bytes that change")
	}
}

// Copied returns what stands for e, a new string, given text that may share the memory of its source.
func (d *Draft) Copied(e ast.Expr, text string) string {
	if d.p.KeepsString(e) && d.p.GoAtLeast(e, "go1.18") {
		return d.QualifyAt(e, "strings", "Clone") + "(" + text + ")"
	}
	d.DropsCopy(e)
	return text
}

// ChangesCapacity is for a fix after which the slice e may have other spare room.
func (d *Draft) ChangesCapacity(e ast.Expr) {
	if d.p.LeavesPackage(e) {
		d.Review("the slice may now have other spare room; check that no other package appends to it twice, or slices past its length")
	}
}

// smallFrame is what a fix may add to any function's frame, in bytes. A call takes about as much by itself.
const smallFrame = 128

// FitsFrame reports whether the function around at can take so many more bytes of stack.
func (p *Pass) FitsFrame(at ast.Node, bytes int64) bool {
	return bytes <= smallFrame || !p.Recursive(at)
}

// GrowsFrame is for a fix that puts so many bytes on the stack of the function around at.
func (d *Draft) GrowsFrame(at ast.Node, bytes int64) {
	if !d.p.FitsFrame(at, bytes) {
		d.Review("the function calls itself, and each call now takes %d more bytes of stack; check that it never goes very deep", bytes)
	}
}

// KeepsDuring is for a fix that keeps a buffer, which grows as needed, for as long as a loop runs.
func (d *Draft) KeepsDuring(loop ast.Stmt) {
	endless := false
	switch loop := loop.(type) {
	case *ast.ForStmt:
		endless = loop.Cond == nil
	case *ast.RangeStmt:
		endless = analysis.Is[*types.Chan](d.p.Under(loop.X))
	}
	if endless {
		d.Review("the largest buffer so far now stays until the loop ends; check that one large input does no harm")
	}
}
