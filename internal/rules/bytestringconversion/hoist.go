package bytestringconversion

import (
	"go/ast"
	"go/types"

	"github.com/pitstop/pitstop/internal/rule"
)

// A hoister moves conversions out of loops. Equal ones in a loop share a variable.
type hoister struct {
	*rule.Pass
	names map[hoisted]string
}

type hoisted struct {
	loop ast.Stmt
	text string
}

// hoist converts once, before the largest loop in which the text stays the same.
// It returns nil if there is none, or if the copy is more than read.
func (h hoister) hoist(call *ast.CallExpr) *rule.Draft {
	from := h.Converted(call)
	if from == nil || h.MayPanic(from) || h.Func(call) == nil || !h.UsageOf(call).ReadOnly() {
		return nil
	}
	var top ast.Stmt
	for loop := h.Loop(call); loop != nil && h.InList(loop); loop = h.Loop(loop) {
		if !h.VisibleAt(call, loop) || !h.Unchanged(from, loop.Pos(), loop.End()) {
			break
		}
		// Bytes can change without an assignment to their slice.
		if !h.IsBasic(from, types.IsString) && h.MayChange(loop, types.Typ[types.Byte]) {
			break
		}
		top = loop
	}
	if top == nil {
		return nil
	}
	key := hoisted{top, h.Text(call)}
	if h.names[key] == "" {
		kind := "Text"
		if h.IsSliceOf(call, types.Byte) {
			kind = "Bytes"
		} else if h.IsSliceOf(call, types.Rune) {
			kind = "Runes"
		}
		base := "same"
		if root, _ := h.Root(from); root != nil {
			base = root.Name()
		}
		h.names[key] = h.LocalName(top, base+kind)
	}
	d := h.Draft(top, "convert once, before the loop; the text does not change there, and the copy is only read")
	d.AddAbove(top, h.names[key]+" := "+key.text)
	d.Replace(call, h.names[key])
	return d
}
