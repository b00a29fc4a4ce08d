package reflectlookup

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// fix gives the body another name, and makes the function keep what that returns.
func (m *memo) fix() *rule.Draft {
	decl, name := m.decl, rule.Lower(m.decl.Name.Name)
	each := "type"
	if !m.hasType {
		each = "tag"
	}
	d := m.Draft(decl, "keep the result for each %s; it depends on nothing else", each)
	m.GuardOrder(d, decl.Body)
	m.GuardEarlyUse(d, decl.Body, decl.Body)
	if m.open != "" {
		d.Review("a result is kept for each value of %s too; check that there are only a few", m.open)
	}
	hasLiteral := func(_ types.Object, n ast.Node) bool { return analysis.Has[*ast.FuncLit](n) }
	if slices.ContainsFunc(m.values, analysis.HoldsCode) && (hasLiteral(nil, decl) || m.Reaches(decl.Body, "a literal", hasLiteral) != nil) {
		d.Review("the result may hold functions, which all callers now share; check that they keep no state")
	}
	cache, uncached := m.GlobalName(name+"Cache"), m.GlobalName(name+"Uncached")
	d.Declare(decl, fmt.Sprintf("// %s holds what %s has found for each %s.\nvar %[1]s %[4]s", cache, decl.Name.Name, each, rule.Std("sync.Map")))
	header := m.TextRange(decl.Pos(), decl.Name.Pos()) + uncached + m.TextRange(decl.Name.End(), decl.Body.Pos())
	brace := analysis.Span{From: decl.Body.Lbrace, To: decl.Body.Lbrace + 1}
	d.Replace(brace, "{\n"+m.wrapper(d, cache, uncached)+"\n}\n\n"+header+"{")
	// The function may change what its own calls return.
	for _, id := range m.UsesIn(m.fn, decl.Body) {
		d.Replace(id, uncached)
	}
	return d
}

// wrapper returns the new body.
func (m *memo) wrapper(d *rule.Draft, cache, uncached string) string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	key := m.key[0].text
	if len(m.key) > 1 {
		var fields, parts []string
		for _, part := range m.key {
			field := keyField(part, len(fields))
			fields, parts = append(fields, field+" "+d.Type(part.typ)), append(parts, part.text)
		}
		key = m.freeName("key")
		add("%s := struct {\n%s\n}{%s}", key, strings.Join(fields, "\n"), strings.Join(parts, ", "))
	}
	known, ok, err := m.freeName("known"), m.freeName("ok"), m.freeName("err")
	names, stored, loaded := m.results(d, known)
	if m.fails {
		names, loaded = append(names, err), append(loaded, d.Builtin("nil"))
	}
	if len(m.values) == 0 {
		known = "_"
	}
	returned := slices.Clone(names)
	if pkg := m.cloner(); pkg != "" && !m.usage.ReadOnly() {
		loaded[0], returned[0] = d.Qualify(pkg, "Clone")+"("+loaded[0]+")", d.Qualify(pkg, "Clone")+"("+names[0]+")"
		for ret := range analysis.Inside[*ast.ReturnStmt](m.decl) {
			if pkg == "slices" && len(ret.Results) > 0 {
				d.ShiftsCapacity(ret.Results[0])
			}
		}
	} else {
		gradeSharing(d, m.usage)
	}
	add("if %s, %s := %s.Load(%s); %[2]s {\nreturn %[5]s\n}", known, ok, cache, key, strings.Join(loaded, ", "))
	add("%s := %s", strings.Join(names, ", "), m.callOf(uncached))
	if m.fails {
		add("if %s == nil {\n%s.Store(%s, %s)\n}", err, cache, key, stored)
	} else {
		add("%s.Store(%s, %s)", cache, key, stored)
	}
	add("return %s", strings.Join(returned, ", "))
	return strings.Join(lines, "\n")
}

// results returns names for the values, the one value that stands for them in the map, and how to read each back from known.
func (m *memo) results(d *rule.Draft, known string) (names []string, stored string, loaded []string) {
	if len(m.values) == 0 {
		return nil, d.Builtin("true"), nil
	}
	if len(m.values) == 1 && !types.IsInterface(m.values[0]) {
		name := m.freeName("found")
		return []string{name}, name, []string{known + ".(" + d.Type(m.values[0]) + ")"}
	}
	var fields []string
	for i, t := range m.values {
		name := m.resultName(i, names)
		names, fields = append(names, name), append(fields, name+" "+d.Type(t))
	}
	typ := m.GlobalName(rule.Lower(m.decl.Name.Name) + "Results")
	d.Declare(m.decl, "type "+typ+" struct {\n"+strings.Join(fields, "\n")+"\n}")
	for _, name := range names {
		loaded = append(loaded, known+".("+typ+")."+name)
	}
	return names, typ + "{" + strings.Join(names, ", ") + "}", loaded
}

// resultName names the ith value as the function does, or else after its type.
func (m *memo) resultName(i int, taken []string) string {
	name := "value"
	named := analysis.NamedOf(m.values[i])
	switch t := m.values[i].Underlying().(type) {
	case *types.Slice:
		name = "list"
		if elem := analysis.NamedOf(t.Elem()); elem != nil {
			name = rule.Plural(rule.Lower(elem.Obj().Name()))
		}
	case *types.Map:
		name = "table"
	case *types.Basic:
		name = cmp.Or(plainNames[t.Kind()], name)
	}
	if named != nil && named.Obj().Exported() {
		name = rule.Lower(named.Obj().Name())
	}
	if own := m.fn.Signature().Results().At(i).Name(); own != "" && own != "_" {
		name = "new" + rule.Upper(own) // the result's own name is in scope
	}
	for token.IsKeyword(name) || slices.Contains(taken, m.freeName(name)) || slices.Contains(wrapperNames, name) {
		name += "Value"
	}
	return m.freeName(name)
}

var (
	plainNames = map[types.BasicKind]string{types.Bool: "found", types.String: "text", types.Int: "number"}
	// wrapperNames are those that the new body declares or imports for itself.
	wrapperNames = []string{"key", "known", "ok", "err", "slices", "maps"}
)

// freeName returns a name for the new body, which has only the function's parameters and results to keep clear of.
func (m *memo) freeName(name string) string {
	for m.Lookup(m.decl.Body.List[0].Pos(), name) != nil {
		name += "2"
	}
	return name
}

func (m *memo) callOf(name string) string {
	var args []string
	for v := range m.fn.Signature().Params().Variables() {
		args = append(args, v.Name())
	}
	if recv := m.fn.Signature().Recv(); recv != nil {
		name = recv.Name() + "." + name
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

// keyField names the nth part of a key after its variable, if it is one.
func keyField(part keyPart, n int) string {
	if token.IsIdentifier(part.text) {
		return part.text
	}
	return fmt.Sprint("part", n+1)
}
