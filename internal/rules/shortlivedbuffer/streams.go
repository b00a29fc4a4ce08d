package shortlivedbuffer

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/flow"
	"github.com/pitstop/pitstop/internal/rule/rewrite"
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

// findBufio matches a bufio.Reader or Writer that lasts for one call.
func findBufio(p rewrite.Pass, call *ast.CallExpr, kind string) {
	v, stmt := p.Declares(call)
	if v == nil || p.Lease(v, stmt).Escapes() {
		return
	}
	d := p.Recycle(call, rewrite.Recycler{Stem: kind, Source: strings.ReplaceAll(pooledBufio, "KIND", kind)}, nil)
	switch stream := p.TypesInfo.TypeOf(call.Args[0]); {
	case flow.TypeName(stream) == "bufio."+kind:
		return
	case types.IsInterface(stream):
		d.Review("bufio.New%s hands back a bufio.%[1]s that it is given, and the edit wraps it; check that no caller passes one", kind)
	}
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
func findCopy(p rewrite.Pass, call *ast.CallExpr) {
	if len(call.Args) != 2 || hasMethod(p, call.Args[1], "WriteTo") || hasMethod(p, call.Args[0], "ReadFrom") {
		return
	}
	d := p.Draft(call, "copy through a buffer from a pool; readers and writers may not keep what they are handed")
	p.GuardStartUp(d, call)
	d.Replace(call.Fun, p.Helper(d, "pooledCopy", rewrite.Code(strings.ReplaceAll(pooledCopy, "ANY", p.Any(call)))))
	p.Found(rule.Site{
		Node: call, Costs: []rule.Cost{p.Cost(call, "runtime.makeslice")}, Fixes: []*rule.Draft{d}, Doubtful: true,
		Why:    "io.Copy allocates 32 kB for each copy, unless the source has WriteTo or the destination ReadFrom.",
		Remedy: "Use io.CopyBuffer with a buffer that is used again.",
	})
}

func hasMethod(p rewrite.Pass, e ast.Expr, name string) bool {
	return types.NewMethodSet(p.TypesInfo.TypeOf(e)).Lookup(nil, name) != nil
}
