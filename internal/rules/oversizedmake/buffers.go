package oversizedmake

import (
	"go/ast"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// findScratch matches a large buffer of which only a part is returned:
//
//	buf := make([]T, most); ...; return buf[:n]   =>   return append([]T{}, buf[:n]...)
//
// The buffer then no longer escapes, so the compiler keeps it on the stack.
func (r room) findScratch() {
	const mostOnStack = 64 << 10
	v, _ := r.Declares(r.call)
	if v == nil || r.Reassigned(v) || !r.isLargeConstant() {
		return
	}
	d := r.Draft(r.call, "keep the buffer on the stack, and return a copy of the part that is used")
	parts := 0
	for _, id := range r.Uses(v) {
		part, ok := r.Parent(id).(*ast.SliceExpr)
		if ok && part.High != nil && analysis.Is[*ast.ReturnStmt](r.Parent(part)) {
			parts++
			if slices.ContainsFunc(r.LaterCalls(part), func(call *ast.CallExpr) bool { return !r.Quiet(call) }) {
				d.Refuse("a later call in the return may change %s after the copy is taken", v.Name())
			}
			d.Replace(part, d.Builtin("append")+"("+r.Text(r.call.Args[0])+"{}, "+r.Text(part)+"...)")
			d.ChangesCapacity(part)
		} else if r.mayKeep(id) {
			d.Refuse("%s goes to the heap for other code too", v.Name())
		}
	}
	if parts == 0 {
		return
	}
	n, _ := r.KnownInt(r.size)
	if !r.IsConstant(r.size) || n*r.unit > mostOnStack {
		d.Refuse("the buffer is too large for the stack, or its size is not a constant")
	}
	if parts > 1 || r.Defers(r.Func(r.call)) {
		d.Review("the result is now a copy; check that nothing changes %s after it is taken", v.Name())
	}
	d.GrowsFrame(r.call, n*r.unit)
	r.found([]*rule.Draft{d}, "runtime.makeslice")
}

// mayKeep reports whether a mention of the buffer may let it outlive its function. Its elements' own pointers do not count.
func (r room) mayKeep(id *ast.Ident) bool {
	if element, ok := r.Parent(id).(*ast.IndexExpr); ok {
		return r.takesAddress(element)
	}
	return r.UsageOf(id).Outlives() || r.UsageOf(id)&analysis.PassedToIO != 0
}

// isScannerBuffer reports whether a large make is the first argument of Scanner.Buffer.
func (r room) isScannerBuffer() bool {
	return r.Called(r.Parent(r.call)) == "bufio.Scanner.Buffer" && r.isLargeConstant()
}

// letScannerGrow passes nil for the buffer. The longest token is the larger of its capacity and the limit.
func (r room) letScannerGrow() *rule.Draft {
	d := r.Draft(r.call, "let the Scanner grow its own buffer, up to the same limit")
	size, _ := r.KnownInt(r.size)
	if limit, known := r.KnownInt(r.Parent(r.call).(*ast.CallExpr).Args[1]); !known || limit < size {
		d.Refuse("the buffer may be larger than the limit, and so be the real limit")
	}
	if r.Strands(r.call) {
		d.Refuse("a variable would be left unused")
	}
	d.Review("the Scanner now reads less at a time; check that nothing else reads from its source, or keeps its Bytes")
	d.Replace(r.call, d.Builtin("nil"))
	return d
}

// findBuffered matches a bufio.Reader or Writer with a buffer far above the usual size.
func (r room) findBuffered() {
	const usual, large = 4096, 32 << 10
	if n, known := r.KnownInt(r.size); !known || n < large {
		return
	}
	d := r.Draft(r.call, "use a buffer of the usual %d bytes", usual)
	for _, name := range []string{"Peek", "ReadSlice", "ReadLine", "Buffered", "Available", "Size"} {
		if len(r.Named(name, r.File(r.call.Pos()))) > 0 {
			d.Refuse("the file calls %s, which can tell the size of the buffer", name)
		}
	}
	d.Review("the stream is now read or written in smaller pieces; check that nothing depends on their size")
	r.resize(d, usual)
	r.found([]*rule.Draft{d}, r.Called(r.call))
}
