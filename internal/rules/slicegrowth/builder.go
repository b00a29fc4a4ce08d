package slicegrowth

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/bound"
	"github.com/pitstop/pitstop/internal/rule/piece"
	"github.com/pitstop/pitstop/internal/rules/shortlivedbuffer"
)

// findBuilders reports local strings.Builders and bytes.Buffers that are filled from nothing.
func findBuilders(r *results) {
	p := r.Pass
	for id := range analysis.Nodes[*ast.Ident](p.Package) {
		v, ok := p.TypesInfo.Defs[id].(*types.Var)
		if !ok || v.Kind() != types.LocalVar {
			continue
		}
		kind := analysis.TypeName(v.Type())
		init, _ := p.Init(v)
		zero := init == nil && !analysis.Is[*types.Pointer](v.Type())
		empty := zero || p.Called(init) == "new" || analysis.Is[*ast.CompositeLit](analysis.Pointee(init))
		collectsText := kind == piece.Builder || kind == "bytes.Buffer"
		if collectsText && empty && p.Declaration(id) != nil {
			findBuilder(r, v, kind)
		}
	}
}

func findBuilder(r *results, v *types.Var, kind string) {
	site := sizeBuilder(r.Pass, v, kind)
	// A Buffer gets this edit as a short-lived one.
	if kind == piece.Builder && !r.RunsOnce(r.Def(v)) {
		offerSlice(r.Pass, &site, v)
	}
	if len(site.Fixes) > 0 {
		r.found(site, v)
	}
}

// offerSlice adds the fix that builds a short text on the stack, and so allocates only the string.
func offerSlice(p *rule.Pass, site *rule.Site, v *types.Var) {
	var writes []*ast.CallExpr
	for _, id := range p.Uses(v) {
		if call, name := p.User(id); strings.HasPrefix(name, piece.Builder+".Write") {
			writes = append(writes, call)
		}
	}
	if len(writes) == 0 || len(writes) == 1 && p.OutermostLoop(writes[0], v.Pos()) == nil {
		return // it grows only once
	}
	d := shortlivedbuffer.AsSlice(p, v, p.Declaration(p.Def(v)))
	if d == nil || d.Refused() {
		return
	}
	if len(site.Fixes) == 0 {
		site.Node, site.Costs = p.Line(writes[0]), nil
		site.Remedy = "Call Grow with the expected size, or append to a slice of constant capacity, which stays on the stack."
		for _, call := range writes {
			site.Costs = append(site.Costs, p.Cost(call, growing))
		}
		if _, first := p.User(p.Uses(v)[0]); first == piece.Builder+".Grow" {
			describeCharacters(p, site, writes)
		}
	}
	site.Fixes = append(site.Fixes, d)
}

// describeCharacters is for a Builder that has its room, so that the cost is that of the calls.
func describeCharacters(p *rule.Pass, site *rule.Site, writes []*ast.CallExpr) {
	site.Title = "growing a strings.Builder a character at a time"
	site.Why = "Each write checks that the Builder was not copied, and stores its slice in memory again."
	site.Remedy = "Append to a local slice of bytes, which stays in registers, and make the string at the end."
	site.Costs = nil
	for _, call := range writes {
		site.Costs = append(site.Costs, p.Cost(call, "strings.(*Builder).Write"))
	}
}

// sizeBuilder returns a site whose fix calls Grow. It has none unless a loop fills the buffer from nothing.
func sizeBuilder(p *rule.Pass, v *types.Var, kind string) rule.Site {
	site := rule.Site{
		Title:  "growing a " + kind + " step by step",
		Why:    "Each time it runs out of room, it allocates a larger array and copies everything into it.",
		Remedy: "Call Grow with the expected size before the loop.",
		// A guess at the size pays only for some data.
		Doubtful: true,
	}
	var adds []bound.Add
	var loop ast.Stmt
	onlyStrings := true
	for _, id := range p.Uses(v) {
		stmt := analysis.Enclosing[ast.Stmt](p, id)
		call, name := p.User(id)
		method := strings.TrimPrefix(name, kind+".")
		if slices.Contains([]string{"Grow", "Cap", "Available", "Reset"}, method) || p.Assigned(id) {
			return site
		}
		size := map[string]int{"WriteByte": 1, "WriteRune": 1, "Write": 8, "WriteString": 8}[method]
		if method == "WriteString" {
			size = piece.Split(p, call.Args[0]).Size(p)
		} else if strings.HasPrefix(name, "fmt.Fprint") {
			text, _ := piece.Printed(p, call)
			size = max(text.Size(p), 8)
		}
		if size == 0 {
			onlyStrings = onlyStrings && (method == "String" || method == "Len")
			continue
		}
		adds = append(adds, bound.Add{Stmt: stmt, Count: size})
		site.Costs = append(site.Costs, p.Cost(call, growing, "bytes.growSlice"))
		if loop == nil && p.Func(id) == p.Func(p.Def(v)) {
			loop, site.Node = p.OutermostLoop(stmt, v.Pos()), stmt
		}
	}
	if loop == nil {
		return site
	}
	d := p.Draft(loop, "give %s room for the loop's text at once", v.Name())
	d.Rely(p.Def(v)) // an edit that replaces the buffer gives it room in its own way
	if kind != piece.Builder && !onlyStrings {
		d.Prove("%s.Bytes() is no longer nil if the loop writes nothing", v.Name())
	}
	for _, id := range p.Uses(v) {
		outer := p.Parent(id)
		own := analysis.Is[*ast.SelectorExpr](outer)
		if !own && !analysis.Is[*ast.UnaryExpr](outer) && !analysis.Is[*types.Pointer](v.Type()) && kind == piece.Builder {
			d.Refuse("%s is copied, and a copy of a Builder that has grown cannot be written to", v.Name())
		}
		_, user := p.User(id)
		shared := p.Func(id) != p.Func(loop) || !own && !strings.HasPrefix(user, "fmt.Fprint")
		if shared && id.Pos() < loop.Pos() && p.Effects(loop)&analysis.Locks != 0 {
			d.Refuse("the loop takes a lock that may guard %s", v.Name())
		}
	}
	if size := bound.Of(p, d, loop, adds, 1); !d.Refused() {
		size.Above(v.Name() + ".Grow(" + size.Size + ")")
	}
	site.Fixes = []*rule.Draft{d}
	return site
}
