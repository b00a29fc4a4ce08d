package shortlivedbuffer

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// findBuffer matches a bytes.Buffer that starts empty and ends with its block.
func findBuffer(p *rule.Pass, v *types.Var, stmt ast.Stmt) {
	init, _ := p.Init(v)
	uses := p.Uses(v)
	pointer := analysis.Is[*types.Pointer](v.Type())
	isNil := init == nil && pointer
	hasContent := init != nil && !startsEmpty(p, init)
	if isNil || hasContent || len(uses) == 0 {
		return
	}
	lease := p.Lease(v, stmt)
	if lasts(lease) {
		return
	}
	d := p.Draft(stmt, "use one Buffer again and again; nothing refers to its bytes afterwards")
	lease.Guard(d)
	reviewLeftovers(p, d, lease)
	if slices.ContainsFunc(uses, func(id *ast.Ident) bool {
		if pointer {
			return p.Sets(id)
		}
		outer := p.Parent(id)
		return !analysis.Is[*ast.SelectorExpr](outer) && !analysis.Is[*ast.UnaryExpr](outer)
	}) {
		d.Refuse("%s is copied or assigned to", v.Name())
	}
	if init != nil && p.Strands(init) {
		d.Refuse("a variable is there only to size the Buffer")
	}
	buffer := d.Qualify("bytes", "Buffer")
	if loop := p.OutermostLoop(stmt, token.NoPos); loop != nil {
		name := raise(p, d, v, loop)
		buffer = d.QualifyAt(loop, "bytes", "Buffer")
		fresh := buffer + "{}"
		if pointer {
			fresh = d.Builtin("new") + "(" + buffer + ")"
			d.AddAbove(loop, name+" := "+fresh)
		} else {
			d.AddAbove(loop, "var "+name+" "+buffer)
		}
		dropIfLarge(lease, d, loop, fmt.Sprintf("if %s.Cap() > %s {\n%[1]s = %[3]s\n}", name, rule.MostKept(1), fresh))
		d.Replace(stmt, name+".Reset()")
	} else {
		pool := p.DeclarePool(d, stmt, v, rule.Code("@.new(@bytes.Buffer)"))
		d.Replace(stmt, borrowGrowing(d, v.Name(), pool, buffer, v.Name()+".Cap()", 1)+v.Name()+".Reset()")
		for _, id := range uses {
			if address, ok := p.Parent(id).(*ast.UnaryExpr); ok && !pointer {
				d.ReplaceRange(address.Pos(), address.X.Pos(), "")
			}
		}
	}

	own := asBuilder(p, v, stmt)
	if own == nil {
		own = AsSlice(p, v, stmt)
	}
	// The memory is allocated where the Buffer grows, unless it is made with room.
	site := rule.Site{Node: p.Line(uses[0]), Fixes: []*rule.Draft{own, d}, Doubtful: true}
	site.Costs = []rule.Cost{p.Cost(analysis.Span{From: uses[0].Pos(), To: p.LastMention(stmt, lease.Exprs).End()}, "bytes.(*Buffer).grow")}
	site.Costs[0].Except = otherOwners(p, stmt)
	if p.HasCall(stmt, "make") {
		site.Node, site.Costs = init, append(site.Costs, p.Cost(init, "runtime.makeslice"))
	} else {
		site.Why = "The Buffer " + v.Name() + " is new on every call, so it allocates its memory here, and again each time that it grows."
	}
	p.Found(site)
}

// otherOwners names, as a profile does, the package's other functions that grow a Buffer of their own.
func otherOwners(p *rule.Pass, stmt ast.Stmt) []string {
	return analysis.Cached(p.Package, "other owners of Buffers", nil, func() map[ast.Decl][]string {
		var names []string
		from, to := map[ast.Decl]int{}, map[ast.Decl]int{}
		for id := range analysis.Nodes[*ast.Ident](p.Package) {
			v, ok := p.TypesInfo.Defs[id].(*types.Var)
			if !ok || v.Kind() != types.LocalVar || analysis.TypeName(v.Type()) != "bytes.Buffer" {
				continue
			}
			if to[p.Top(id)] == 0 {
				from[p.Top(id)] = len(names)
			}
			names = append(names, p.Pkg.Path()+"."+p.FuncName(id), "main."+p.FuncName(id))
			to[p.Top(id)] = len(names)
		}
		// In the list written twice, the names of all but one function are a slice, which needs no copy.
		twice, others := slices.Concat(names, names), map[ast.Decl][]string{}
		for decl := range to {
			others[decl] = slices.Clip(twice[to[decl] : len(names)+from[decl]])
		}
		return others
	})[p.Top(stmt)]
}

// startsEmpty reports whether e makes an empty Buffer and does nothing else.
func startsEmpty(p *rule.Pass, e ast.Expr) bool {
	switch call, name := p.Call(e); name {
	case "new":
		return p.TypesInfo.Types[call.Args[0]].IsType()
	case "bytes.NewBufferString":
		return p.HasValue(call.Args[0], `""`)
	case "bytes.NewBuffer":
		if room, name := p.Call(call.Args[0]); name == "make" && len(room.Args) == 3 {
			harmless := neverNegative(p, room.Args[2]) && p.Quiet(room) && !p.MayPanic(room.Args[2])
			return harmless && p.HasValue(room.Args[1], "0")
		}
		return p.IsNil(call.Args[0]) || p.IsEmptyMake(call.Args[0])
	}
	return analysis.Is[*ast.CompositeLit](analysis.Pointee(e))
}

// reviewLeftovers lowers the grade if the code could tell a used Buffer from a new one.
func reviewLeftovers(p *rule.Pass, d *rule.Draft, lease *rule.Lease) {
	for _, e := range lease.Exprs {
		sel, ok := p.Parent(e).(*ast.SelectorExpr)
		if !ok {
			continue
		}
		switch call := p.CallOf(sel.Sel); sel.Sel.Name {
		case "Cap", "Available":
			d.Prove("the Buffer now has room from the start; check the use of %s", sel.Sel.Name)
		case "Bytes", "Next", "AvailableBuffer":
			if call == nil || !consumed(p, call) {
				d.Prove("the result of %s is now empty where it was nil, and later writes may overwrite it; check that neither matters", sel.Sel.Name)
			}
		}
	}
}

// consumed reports whether only the bytes of e matter, and only on the spot.
func consumed(p *rule.Pass, e ast.Expr) bool {
	call, name := p.Call(p.Parent(e))
	switch {
	case call == nil:
		return analysis.Is[*ast.IndexExpr](p.Parent(e))
	case p.Converted(call) != nil:
		return p.IsBasic(call, types.IsString)
	case name == "append":
		return ast.Unparen(call.Args[0]) != e && call.Ellipsis.IsValid()
	case name == "len", name == "copy", name == "os.WriteFile", name == "encoding/json.Unmarshal", strings.HasSuffix(name, ".Write"):
		return true
	case strings.HasPrefix(name, "bytes.Trim") || strings.HasPrefix(name, "strconv.Append"):
		return consumed(p, call)
	}
	digests := slices.ContainsFunc([]string{"bytes.", "hash/", "crypto/", "encoding/hex.", "encoding/base64.", "encoding/binary.", "unicode/utf8."},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	return digests && !analysis.Shares(p.TypeOf(call))
}
