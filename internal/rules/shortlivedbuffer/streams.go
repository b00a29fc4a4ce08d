package shortlivedbuffer

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

const pooledBufio = `var NAMEs @sync.Pool

// NAME is bufio.NewKIND, but takes a KIND from NAMEs if there is one.
func NAME(stream @io.KIND) *@bufio.KIND {
	buffered, _ := NAMEs.Get().(*@bufio.KIND)
	if buffered == nil {
		buffered = @bufio.NewKIND(nil)
	}
	buffered.Reset(stream)
	return buffered
}`

const pooledSizedBufio = `var NAMEs @sync.Pool

// NAME is bufio.NewKINDSize, but takes a KIND of that size from NAMEs if there is one.
func NAME(stream @io.KIND, size @.int) *@bufio.KIND {
	buffered, _ := NAMEs.Get().(*@bufio.KIND)
	if buffered == nil || buffered.Size() != size {
		buffered = @bufio.NewKINDSize(nil, size)
	}
	buffered.Reset(stream)
	return buffered
}`

// findScanner matches a Scanner that lasts for one call, and allocates its buffer at the first Scan.
func findScanner(p *rule.Pass, call *ast.CallExpr) {
	v, stmt := p.Declares(call)
	if v == nil || p.Reassigned(v) {
		return
	}
	lease := p.Lease(v, stmt)
	if lasts(lease) || slices.ContainsFunc(lease.Exprs, func(e ast.Expr) bool {
		method, ok := p.Parent(e).(*ast.SelectorExpr)
		return ok && method.Sel.Name == "Buffer"
	}) {
		return
	}
	d := p.Draft(stmt, "give the Scanner its first 4 kB from a pool; no token's bytes are kept afterwards")
	lease.Guard(d)
	reviewContract(p, d, call.Args[0], "Read")
	for _, e := range lease.Exprs {
		if split, name := p.Call(p.Parent(p.Parent(e))); name == "bufio.Scanner.Split" && !strings.HasPrefix(analysis.Name(p.Callee(&ast.CallExpr{Fun: split.Args[0]})), "bufio.") {
			d.Review("the split function sees memory that is now used again; check that it keeps none of it")
		}
	}
	pool := p.DeclarePool(d, stmt, v, rule.Code("@.new([4096]@.byte)"))
	space := p.LocalName(stmt, "space", "scanSpace")
	d.AddBelow(stmt, fmt.Sprintf("%s := %s.Get().(*[4096]%s)\n%s.Buffer(%[1]s[:], %[5]s)", space, pool, d.Builtin("byte"), v.Name(), d.Qualify("bufio", "MaxScanTokenSize")))
	lease.Return(d, stmt, pool+".Put("+space+")")
	var costs []rule.Cost
	for _, id := range p.Uses(v) {
		switch use := p.Parent(p.Parent(id)); {
		case p.Called(use) == "bufio.Scanner.Scan":
			costs = append(costs, p.Cost(use, "runtime.makeslice"))
		case p.Called(use) == "bufio.Scanner.Text" && p.Loop(stmt) != nil:
			// Conflict with an edit to Bytes, which could be read after the memory is given back.
			d.Replace(p.Parent(id), p.Text(p.Parent(id)))
		}
	}
	if costs == nil {
		return
	}
	p.Found(rule.Site{Node: call, Costs: costs, Fixes: []*rule.Draft{d}, Doubtful: true})
}

// findBufio matches a bufio.Reader or Writer that lasts for one call.
func findBufio(p *rule.Pass, call *ast.CallExpr, kind string) {
	v, stmt := p.Declares(call)
	if v == nil || lasts(p.Lease(v, stmt)) {
		return
	}
	stem, source := kind, pooledBufio
	if len(call.Args) == 2 {
		stem, source = "Sized"+kind, pooledSizedBufio
	}
	d := p.Recycle(call, rule.Recycler{Stem: stem, Source: strings.ReplaceAll(source, "KIND", kind)}, nil)
	switch stream := p.TypeOf(call.Args[0]); {
	case analysis.Is[*types.Tuple](stream):
		d.Refuse("the arguments are the results of another call")
	case analysis.TypeName(stream) == "bufio."+kind:
		return
	case types.IsInterface(stream):
		d.Review("bufio.New%s hands back a bufio.%[1]s that it is given, and the edit wraps it; check that no caller passes one", kind)
	}
	reviewContract(p, d, call.Args[0], map[string]string{"Reader": "Read", "Writer": "Write"}[kind])
	p.Found(rule.Site{Node: call, Costs: []rule.Cost{p.Cost(call, "bufio.New")}, Fixes: []*rule.Draft{d}, Doubtful: true})
}

const pooledCopy = `var NAMEBuffers = @sync.Pool{New: func() ANY { return @.new([32 << 10]@.byte) }}

// NAME is io.Copy with a buffer from a pool.
func NAME(dst @io.Writer, src @io.Reader) (@.int64, @.error) {
	buffer := NAMEBuffers.Get().(*[32 << 10]@.byte)
	defer NAMEBuffers.Put(buffer)
	return @io.CopyBuffer(dst, src, buffer[:])
}`

// findCopy matches an io.Copy that may have to allocate its own buffer.
func findCopy(p *rule.Pass, call *ast.CallExpr) {
	if len(call.Args) != 2 || analysis.HasMethod(p.TypeOf(call.Args[1]), "WriteTo") || analysis.HasMethod(p.TypeOf(call.Args[0]), "ReadFrom") {
		return
	}
	d := p.Draft(call, "copy through a buffer from a pool; readers and writers may not keep what they are handed")
	p.GuardStartUp(d, call)
	reviewContract(p, d, call.Args[0], "Write")
	reviewContract(p, d, call.Args[1], "Read")
	d.Replace(call.Fun, d.Helper("pooledCopy", strings.ReplaceAll(pooledCopy, "ANY", p.EmptyInterface(call))))
	p.Found(rule.Site{
		Node: call, Costs: []rule.Cost{p.Cost(call, "runtime.makeslice")}, Fixes: []*rule.Draft{d}, Doubtful: true,
		Why:    "io.Copy allocates 32 kB for each copy, unless the source has WriteTo or the destination ReadFrom.",
		Remedy: "Use io.CopyBuffer with a buffer that is used again.",
	})
}

// reviewContract lowers the grade if the stream's method may be one that could tell used memory from new.
func reviewContract(p *rule.Pass, d *rule.Draft, stream ast.Expr, method string) {
	if p.BreaksContract(method) && !p.Inert(stream) && analysis.TypeName(p.TypeOf(stream)) != "os.File" {
		d.Review("a %s method of this package keeps its bytes or counts on new ones; check that this code never calls it", method)
	}
}
