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
)

// findBuilders reports local strings.Builders and bytes.Buffers that a loop fills from nothing.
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
	p := r.Pass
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
			return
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
		return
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
	r.found(site, v)
}
