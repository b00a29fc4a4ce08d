// Package constantmap is the cause constant-map.
package constantmap

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "constant-map",
	Area:   "A dear way to do it",
	Title:  "looking up a few fixed keys in a map",
	Why:    "A map hashes its key and probes for it. The compiler turns a switch on constants into a few comparisons, or a jump.",
	Remedy: "Make the map a function with a switch.",
	Before: "var units = map[string]int{\"s\": 1, \"m\": 60}\n\nn, ok := units[name]",
	After: "func units(key string) (int, bool) {\n\tswitch key {\n\tcase \"s\":\n\t\treturn 1, true\n\tcase \"m\":\n\t\treturn 60, true\n\t}\n\treturn 0, false\n}\n\n" +
		"n, ok := units(name)",
	HoldsBack: []string{
		"The map must be a package variable that is only looked in, with at most 64 constant strings or integers for keys, and constants for values. char-class has those that can be an array.",
		"No edit where another package, another build or a test may name the map.",
	},
}, find)

// mostKeys keeps the switch short enough to read, and to beat a hash.
const mostKeys = 64

// A table is a package variable such as map[string]int{"s": 1}, which is only ever looked in.
type table struct {
	*rule.Pass
	v       *types.Var
	spec    *ast.ValueSpec
	lit     *ast.CompositeLit
	lookups []*ast.IndexExpr
}

func find(p *rule.Pass) {
	for spec := range analysis.Nodes[*ast.ValueSpec](p.Package) {
		t := readTable(p, spec)
		if t == nil {
			continue
		}
		d := t.fix()
		for _, lookup := range t.lookups {
			p.Found(rule.Site{Node: lookup, Costs: []rule.Cost{p.Cost(lookup, "runtime.mapaccess")}, Fixes: []*rule.Draft{d}, Doubtful: true})
		}
	}
}

func readTable(p *rule.Pass, spec *ast.ValueSpec) *table {
	if len(spec.Names) != 1 || len(spec.Values) != 1 || spec.Type != nil {
		return nil
	}
	t := &table{Pass: p, v: p.Var(spec.Names[0]), spec: spec}
	t.lit, _ = spec.Values[0].(*ast.CompositeLit)
	if t.v == nil || !analysis.Global(t.v) || p.InTest(spec) {
		return nil
	}
	if t.lit == nil || !analysis.Is[*ast.MapType](t.lit.Type) || !t.isConstant() {
		return nil
	}
	for _, id := range p.Uses(t.v) {
		lookup, ok := p.Parent(id).(*ast.IndexExpr)
		if !ok || p.Assigned(lookup) {
			return nil
		}
		t.lookups = append(t.lookups, lookup)
	}
	if len(t.lookups) == 0 {
		return nil
	}
	return t
}

func (t *table) mapType() *types.Map { return t.Under(t.lit).(*types.Map) }

// isConstant reports whether a switch can hold the entries, and an array cannot.
func (t *table) isConstant() bool {
	key, elem := t.mapType().Key(), t.mapType().Elem()
	basic, _ := key.Underlying().(*types.Basic)
	if basic == nil || basic.Info()&(types.IsString|types.IsInteger) == 0 {
		return false
	}
	isSet := t.isEmpty() || types.Identical(elem, types.Typ[types.Bool])
	if types.Identical(key, types.Typ[types.Byte]) || types.Identical(key, types.Typ[types.Rune]) && isSet {
		return false
	}
	if len(t.lit.Elts) < 2 || len(t.lit.Elts) > mostKeys {
		return false
	}
	return !slices.ContainsFunc(t.lit.Elts, func(e ast.Expr) bool {
		entry := e.(*ast.KeyValueExpr)
		isNothing := t.isEmpty() && analysis.Is[*ast.CompositeLit](entry.Value)
		return !t.IsConstant(entry.Key) || !t.IsConstant(entry.Value) && !isNothing
	})
}

// isEmpty reports whether the values are of a type such as struct{}.
func (t *table) isEmpty() bool {
	fields, ok := t.mapType().Elem().Underlying().(*types.Struct)
	return ok && fields.NumFields() == 0
}

func (t *table) asksPresence(lookup *ast.IndexExpr) bool {
	return analysis.Is[*types.Tuple](t.TypeOf(lookup))
}

func (t *table) asksValue(lookup *ast.IndexExpr) bool {
	return !t.asksPresence(lookup) || !analysis.Blank(t.Targets(lookup)[0])
}
