// Package oversizedmake is the cause oversized-make.
package oversizedmake

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "oversized-make",
	Area:   "Allocation",
	Title:  "making room for the most that could be needed",
	Why:    "All of the room is allocated, cleared and later collected, however little of it is used.",
	Remedy: "Start with room for the usual case, and let it grow for the rare large one.",
	Before: "list := make([]Mailbox, 0, maxRecipients)",
	After:  "list := make([]Mailbox, 0, 8)",
	HoldsBack: []string{
		"The room is a large constant, a limit, the length of a text for something larger than a byte, or the length of what a filter goes through. Only a trial shows how much of it is used, so two smaller sizes are offered.",
		"No edit where the code reads the capacity, slices past the length, or takes the address of an element, since growing now moves them.",
		"Graded review where another variable, a field or another package may share the slice.",
		"A buffer with a constant length, of which a part is returned, stays on the stack, and that part is copied.",
	},
}, find)

// What counts as large.
const (
	manyBytes    = 512
	manyElements = 32
)

// A room is a size that some code asks for.
type room struct {
	*rule.Pass
	call *ast.CallExpr
	size ast.Expr
	unit int64 // bytes for each element
}

func find(p *rule.Pass) {
	for call := range analysis.InFuncs[*ast.CallExpr](p.Package) {
		if len(call.Args) == 0 || p.RunsOnce(call) || p.Pools(call) {
			continue
		}
		r := room{Pass: p, call: call, size: call.Args[len(call.Args)-1], unit: 1}
		switch p.Called(call) {
		case "make":
			r.findMake()
		case "strings.Builder.Grow", "bytes.Buffer.Grow":
			if r.isLargeConstant() {
				r.found(r.smaller(r.gradeGrow), "strings.(*Builder).Grow", "bytes.(*Buffer).Grow")
			}
		case "slices.Grow":
			r.findGrow()
		case "bufio.NewReaderSize", "bufio.NewWriterSize":
			r.findBuffered()
		}
	}
}

func (r room) findMake() {
	switch t := r.Under(r.call).(type) {
	case *types.Map:
		r.unit = r.SizeOf(t.Key()) + r.SizeOf(t.Elem())
		if len(r.call.Args) == 2 && r.isGuess() {
			r.found(r.smaller(func(*rule.Draft) {}), "runtime.makemap")
		}
	case *types.Slice:
		r.unit = r.SizeOf(t.Elem())
		switch {
		case r.unit == 0:
		case r.isScannerBuffer():
			r.found([]*rule.Draft{r.letScannerGrow()}, "runtime.makeslice")
		case len(r.call.Args) == 2:
			r.findScratch()
		case r.startsNearlyEmpty() && r.isGuess():
			r.found(r.smaller(r.gradeSlice), "runtime.makeslice")
		}
	}
}

func (r room) findGrow() {
	slice, ok := r.Under(r.call).(*types.Slice)
	if !ok {
		return
	}
	r.unit = r.SizeOf(slice.Elem())
	if !r.isLargeConstant() {
		return
	}
	r.found(r.smaller(func(d *rule.Draft) {
		r.gradeSlice(d)
		d.Review("the slice may now stay in the array that it had; check that nothing else uses that array's spare room")
	}), "slices.Grow")
}

func (r room) startsNearlyEmpty() bool {
	n, known := r.IntValue(r.call.Args[1])
	return known && n <= 1
}

func (r room) found(fixes []*rule.Draft, under ...string) {
	// On the stack, the line's own instructions clear the room.
	cost := r.Cost(r.call, under...)
	cost.Own = true
	site := rule.Site{Node: r.call, Costs: []rule.Cost{cost}, Fixes: fixes, Doubtful: true}
	if n, known := r.KnownInt(r.size); known && r.unit > 1 {
		site.Title = fmt.Sprintf("making room for %d elements on every call", n)
	} else if known {
		site.Title = fmt.Sprintf("making room for %d bytes on every call", n)
	}
	r.Found(site)
}

// smaller returns the edits that start with room for a few elements, and for a few more.
func (r room) smaller(grade func(*rule.Draft)) (fixes []*rule.Draft) {
	sizes := []int64{8, 32}
	if r.unit == 1 {
		sizes = []int64{128, 1024}
	}
	n, known := r.KnownInt(r.size)
	for _, size := range sizes {
		if known && size*4 > n {
			continue
		}
		d := r.Draft(r.call, "start with room for %d; it still grows as far as it must", size)
		r.resize(d, size)
		grade(d)
		fixes = append(fixes, d)
	}
	return fixes
}

func (r room) resize(d *rule.Draft, size int64) {
	_, known := r.KnownInt(r.size)
	switch {
	case r.IsConstant(r.size):
		d.Replace(r.size, fmt.Sprint(size))
	case known && r.Var(r.size) != nil && r.Strands(r.size):
		d.Replace(r.size, fmt.Sprint(size))
		r.Release(d, r.size)
	case r.GoAtLeast(r.call, "go1.21") && r.Lookup(r.call.Pos(), "min") == types.Universe.Lookup("min"):
		// This still evaluates the size, and panics if it is negative.
		d.Replace(r.size, fmt.Sprintf("min(%s, %d)", r.Text(r.size), size))
	case r.Measured(r.size) != nil && r.Settled(r.size) && !r.Strands(r.size):
		d.Replace(r.size, fmt.Sprint(size))
	default:
		d.Refuse("the size may be negative or have an effect, and min needs Go 1.21")
	}
}
