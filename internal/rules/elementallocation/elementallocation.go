// Package elementallocation is the cause element-allocation.
package elementallocation

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/bound"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "element-allocation",
	Area:   "Allocation",
	Title:  "allocating the elements of a list one by one",
	Why:    "Each struct is an allocation of its own, though the loop makes them together and the list keeps them together.",
	Remedy: "Make one slice of the structs, and point into it.",
	Before: "for i, key := range keys {\n\tpairs[i] = &Pair{key, values[key]}\n}",
	After: "allPairs := make([]Pair, 0, len(keys))\nfor i, key := range keys {\n\tallPairs = append(allPairs, Pair{key, values[key]})\n" +
		"\tpairs[i] = &allPairs[len(allPairs)-1]\n}",
	HoldsBack: []string{
		"Always graded review: a pointer to one element keeps all of them in memory.",
		"No match unless the loop's header says how often it runs, and the pointer goes into a slice or a map.",
		"No edit in a package that sets finalizers or cleanups, or makes weak pointers. No match for a struct that holds a lock or takes over 512 bytes.",
	},
}, find)

// largest is the size in bytes from which clearing a struct costs about as much as allocating it.
const largest = 512

func find(p *rule.Pass) {
	for address := range analysis.InFuncs[*ast.UnaryExpr](p.Package) {
		lit, ok := address.X.(*ast.CompositeLit)
		if !ok || !analysis.IsAddress(address) || !analysis.Is[*types.Struct](p.Under(lit)) {
			continue
		}
		size := p.SizeOf(p.TypeOf(lit))
		if size == 0 || size > largest || analysis.HoldsLock(p.TypeOf(lit)) {
			continue
		}
		loop, host := p.Loop(address), p.Host(address)
		if loop == nil || host == nil || !isCollected(p, address) {
			continue
		}
		d := p.Draft(loop, "make the structs in one slice, and point into it")
		room := bound.Of(p, d, loop, []bound.Add{{Stmt: host, Count: 1}}, size)
		if d.Refused() {
			continue
		}
		share(p, d, address, room)
		p.Found(rule.Site{Node: address, Costs: []rule.Cost{p.Cost(address, "runtime.newobject")}, Fixes: []*rule.Draft{d}, Doubtful: true})
	}
}

// isCollected reports whether a pointer, or the variable that it declares, is appended or stored at an index.
func isCollected(p *rule.Pass, e ast.Expr) bool {
	if v, _ := p.Declares(e); v != nil && analysis.IsAddress(e) {
		return slices.ContainsFunc(p.Uses(v), func(id *ast.Ident) bool { return isCollected(p, id) })
	}
	targets := p.Targets(e)
	return p.Called(p.Parent(e)) == "append" || len(targets) == 1 && analysis.Is[*ast.IndexExpr](targets[0])
}

// share appends each struct to one slice. Should that outgrow its room, the earlier pointers still lead to their structs.
func share(p *rule.Pass, d *rule.Draft, address *ast.UnaryExpr, room bound.Estimate) {
	d.Review("the structs now share one allocation; check that none is kept for long after the others, and that none is given a finalizer")
	if watchesObjects(p) {
		d.Refuse("the package asks to be told when an object is collected")
	}
	typ, wanted := p.TypeOf(address.X), "items"
	if named := analysis.NamedOf(typ); named != nil {
		wanted = "all" + rule.Plural(rule.Upper(named.Obj().Name()))
	}
	name := p.LocalName(p.Loop(address), wanted)
	room.Above(fmt.Sprintf("%s := %s([]%s, 0, %s)", name, d.Builtin("make"), d.Type(typ), room.Size))
	d.Move(address)
	d.AddAbove(p.Host(address), fmt.Sprintf("%s = %s(%[1]s, %[3]s)", name, d.Builtin("append"), p.Text(address.X)))
	d.Replace(address, fmt.Sprintf("&%s[%s(%[1]s)-1]", name, d.Builtin("len")))
}

func watchesObjects(p *rule.Pass) bool {
	return analysis.Cached(p.Package, "watches objects", nil, func() bool {
		for call := range analysis.Nodes[*ast.CallExpr](p.Package) {
			switch p.Called(call) {
			case "runtime.SetFinalizer", "runtime.AddCleanup", "weak.Make":
				return true
			}
		}
		return false
	})
}
