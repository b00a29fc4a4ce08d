package charclass

import (
	"go/ast"
	"go/types"
	"slices"
	"unicode/utf8"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A charMap is a variable such as map[byte]bool{'a': true}, which is only ever looked in.
type charMap struct {
	*rule.Pass
	lit     *ast.CompositeLit
	byRune  bool
	lookups []*ast.IndexExpr
}

// findMap reports the look-ups in a charMap, and returns those that get an edit.
func findMap(p *rule.Pass, lit *ast.CompositeLit) (edited []ast.Node) {
	v := declaredBy(p, lit)
	if v == nil || !analysis.Is[*ast.MapType](lit.Type) || p.InTest(lit) {
		return nil
	}
	key := p.Under(lit).(*types.Map).Key()
	m := charMap{Pass: p, lit: lit, byRune: types.Identical(key, types.Typ[types.Rune])}
	if !m.byRune && !types.Identical(key, types.Typ[types.Byte]) {
		return nil
	}
	// A rune may be out of an array's range, so constant-map has the maps from runes that are more than sets.
	elem := p.Under(lit).(*types.Map).Elem()
	isSet := p.SizeOf(elem) == 0 || types.Identical(elem, types.Typ[types.Bool])
	if m.byRune && analysis.Global(v) && !isSet {
		return nil
	}
	var costs []rule.Cost
	for _, id := range p.Uses(v) {
		lookup, ok := p.Parent(id).(*ast.IndexExpr)
		if !ok || p.Assigned(lookup) {
			return nil
		}
		m.lookups, costs = append(m.lookups, lookup), append(costs, p.Cost(lookup, "runtime.mapaccess"))
	}
	if len(m.lookups) == 0 {
		return nil
	}
	d := m.fix()
	if analysis.Global(v) && p.MentionedElsewhere(v) {
		d.Refuse("code out of sight may need %s to be a map", v.Name())
	}
	for i, lookup := range m.lookups {
		p.Found(rule.Site{
			Node: lookup, Costs: costs[i : i+1], Fixes: []*rule.Draft{d}, Doubtful: true,
			Title: "looking each character up in a map", Why: "A map hashes its key and probes for it, where an array of 256 entries answers with one load.",
			Remedy: "Make the map an array, and index it with the character.",
		})
		if !d.Refused() {
			edited = append(edited, lookup)
		}
	}
	return edited
}

// declaredBy returns the variable that takes its value and its type from a literal, or nil.
func declaredBy(p *rule.Pass, lit *ast.CompositeLit) *types.Var {
	spec, ok := p.Parent(lit).(*ast.ValueSpec)
	if !ok {
		v, _ := p.Declares(lit)
		return v
	}
	if len(spec.Values) != 1 || spec.Type != nil {
		return nil
	}
	return p.Var(spec.Names[0])
}

// fix makes the map an array. The literal's keys serve as its indexes.
func (m charMap) fix() *rule.Draft {
	d := m.Draft(m.lit, "make the map an array of 256 entries; it is only ever looked in")
	elem := m.lit.Type.(*ast.MapType).Value
	asksPresence := slices.ContainsFunc(m.lookups, func(e *ast.IndexExpr) bool { return analysis.Is[*types.Tuple](m.TypeOf(e)) })
	typ := m.Text(elem)
	for _, element := range m.lit.Elts {
		entry := element.(*ast.KeyValueExpr)
		if n, known := m.IntValue(entry.Key); !known || m.byRune && uint64(n) >= utf8.RuneSelf {
			d.Refuse("a key is not a constant ASCII character")
		}
		if !asksPresence || m.HasValue(entry.Value, "true") {
			continue
		}
		if m.SizeOf(m.TypeOf(elem)) > 0 {
			d.Refuse("the code asks whether a key is there, which an array does not know")
		}
		d.Replace(entry.Value, d.Builtin("true"))
		typ = d.Builtin("bool")
	}
	if size := 256 * m.SizeOf(m.TypeOf(elem)); m.Func(m.lit) == nil {
		d.KeepsForGood(size)
	} else {
		d.GrowsFrame(m.lit, size)
	}
	if m.byRune && typ != "bool" {
		d.Refuse("a rune may be out of the array's range")
	}
	d.Replace(m.lit.Type, "&[256]"+typ)
	for _, lookup := range m.lookups {
		m.rewriteLookup(d, lookup)
	}
	return d
}

func (m charMap) rewriteLookup(d *rule.Draft, lookup *ast.IndexExpr) {
	defer d.Move(d.Move(lookup))
	if m.byRune {
		d.Replace(lookup, d.Helper("inTable", helpers["inTable"])+"("+m.Text(lookup.X)+", "+m.Text(lookup.Index)+")")
	}
	targets := m.Targets(lookup)
	switch {
	case len(targets) < 2:
	case analysis.Blank(targets[0]) && !analysis.Blank(targets[1]):
		d.ReplaceRange(targets[0].Pos(), targets[1].Pos(), "")
	default:
		d.Refuse("the code asks for a value and whether it is there")
	}
}
