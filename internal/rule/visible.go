package rule

import (
	"go/ast"

	"github.com/pitstop/pitstop/internal/analysis"
)

// A fix is safe only if no caller can tell, in any build of the module, and memory
// stays within a small factor of what it was. These checks are for the ways
// in which an edit that gives the same values can still be seen. Those for
// memory are in memory.go, for start-up in declare.go, and for imports in imports.go.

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
	if !d.p.KeepsString(e) {
		return text
	}
	if d.p.GoAtLeast(e, "go1.18") {
		return d.QualifyAt(e, "strings", "Clone") + "(" + text + ")"
	}
	defer d.Move(d.Move(e))
	return d.Helper("cloneString", oldClone) + "(" + text + ")"
}

const oldClone = `// NAME is strings.Clone, which needs Go 1.18.
func NAME(s @.string) @.string {
	var b @strings.Builder
	b.WriteString(s)
	return b.String()
}`

// ChangesCapacity is for a fix after which the slice e may have other spare room.
func (d *Draft) ChangesCapacity(e ast.Expr) {
	if d.p.LeavesPackage(e) {
		d.Review("the slice may now have other spare room; check that no other package appends to it twice, or slices past its length")
	}
}

// ShiftsCapacity is for a fix after which the slice e has another capacity, but no spare room
// by design: it is exactly full, or it grew in other steps. Only code that looks can tell.
func (d *Draft) ShiftsCapacity(e ast.Expr) {
	if !d.p.LeavesPackage(e) {
		return
	}
	if place := d.p.ImporterSeesCapacity(d.p.TypeOf(e)); place != "" {
		d.Review("the slice's capacity changes, and %s may depend on it", place)
	}
}

// MovesFrames is for a fix after which n runs with more or fewer calls above it.
func (d *Draft) MovesFrames(n ast.Node) {
	if d.p.Effects(n)&analysis.ReadsStack != 0 {
		d.Review("the code now runs at another depth of the stack; check that nothing that it calls counts frames, as a logger does to name its caller")
	}
}
