package reflectlookup

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// readKey reports whether the function uses its parameters only as parts of a key.
func (m *memo) readKey() bool {
	sig := m.fn.Signature()
	for _, v := range append(slices.Collect(sig.Params().Variables()), sig.Recv()) {
		if v == nil || len(m.Uses(v)) == 0 {
			continue
		}
		switch basic, _ := v.Type().Underlying().(*types.Basic); {
		case v.Type().String() == "reflect.Type":
			m.key, m.hasType = append(m.key, keyPart{v.Name(), v.Type()}), true
		case basic != nil && m.isTag(m.Def(v), 0):
			m.key, m.hasTag = append(m.key, keyPart{v.Name(), v.Type()}), true
		case basic != nil:
			// A name that comes from the data could make the table grow without end.
			if basic.Kind() != types.Bool && !m.alwaysSetting(v) {
				return false
			}
			m.key = append(m.key, keyPart{v.Name(), v.Type()})
		case m.Reassigned(v) || slices.ContainsFunc(m.Uses(v), func(id *ast.Ident) bool { return !m.readPart(id) }):
			return false
		}
	}
	return m.hasType || m.hasTag
}

// isTag reports whether e is always a field's tag or a key's value in one. A program has only so many.
func (m *memo) isTag(e ast.Expr, depth int) bool {
	const mostCallers = 2
	source := m.Source(e)
	if from := m.Converted(source); from != nil {
		source = from
	}
	if field, ok := source.(*ast.SelectorExpr); ok && field.Sel.Name == "Tag" {
		return analysis.TypeName(m.TypeOf(field.X)) == "reflect.StructField"
	}
	if strings.HasPrefix(m.Called(source), "reflect.StructTag.") {
		return true
	}
	v := m.Var(source)
	if v == nil || v.Kind() != types.ParamVar || depth > mostCallers {
		return false
	}
	fn, _ := m.Owner(m.Def(v)).(*types.Func)
	if fn == nil || fn.Exported() || !m.OnlyCalled(fn) {
		return false
	}
	i := analysis.ParamIndex(fn, v)
	return i >= 0 && len(m.Calls(fn)) > 0 && !slices.ContainsFunc(m.Calls(fn), func(call *ast.CallExpr) bool {
		return !m.InTest(call) && (i >= len(call.Args) || !m.isTag(call.Args[i], depth+1))
	})
}

// alwaysSetting reports whether a text or a number is only ever given constants, or passed on by the function to itself.
func (m *memo) alwaysSetting(v *types.Var) bool {
	if v.Kind() != types.ParamVar || m.IsBasic(m.Def(v), types.IsFloat|types.IsComplex) || m.fn.Exported() {
		return false
	}
	i := analysis.ParamIndex(m.fn, v)
	return m.OnlyCalled(m.fn) && !slices.ContainsFunc(m.Calls(m.fn), func(call *ast.CallExpr) bool {
		if i >= len(call.Args) {
			return true
		}
		if m.isSetting(call.Args[i]) {
			m.open = v.Name()
			return false
		}
		return !m.IsConstant(call.Args[i]) && !analysis.Within(call, m.decl)
	})
}

// isSetting reports whether e is a field of a method's receiver, such as an encoder's name for its tags.
func (m *memo) isSetting(e ast.Expr) bool {
	root, _ := m.Root(e)
	return root != nil && root.Kind() == types.RecvVar && !analysis.Has[*ast.IndexExpr](e) && m.IsBasic(e, types.IsString|types.IsBoolean)
}

// readPart reads a mention of a value that only asks for its type, or for a setting.
func (m *memo) readPart(id *ast.Ident) bool {
	var part keyPart
	switch call, name := m.User(id); name {
	case "reflect.Value.Type", "reflect.TypeOf":
		part, m.hasType = keyPart{m.Text(call), m.TypeOf(call)}, true
		// The key is now made first, and Type panics for the zero Value.
		if name == "reflect.Value.Type" && !m.RunsFirst(m.Uses(m.Var(id))[0]) {
			return false
		}
	case "reflect.Value.NumField":
		return slices.ContainsFunc(m.Uses(m.Var(id)), func(other *ast.Ident) bool {
			_, name := m.User(other)
			return name == "reflect.Value.Type"
		})
	default:
		field, isField := m.Parent(id).(*ast.SelectorExpr)
		if isField && m.TypeOf(id).String() == "reflect.StructField" {
			if !types.Comparable(m.TypeOf(field)) {
				return false
			}
			part, m.hasTag = keyPart{m.Text(field), m.TypeOf(field)}, true
			break
		}
		var e ast.Expr = id
		for analysis.Is[*ast.SelectorExpr](m.Parent(e)) {
			e = m.Parent(e).(ast.Expr)
		}
		if e == id || !m.isSetting(e) || m.Sets(e) {
			return false
		}
		part, m.open = keyPart{m.Text(e), m.TypeOf(e)}, m.Text(e)
	}
	if !slices.ContainsFunc(m.key, func(other keyPart) bool { return other.text == part.text }) {
		m.key = append(m.key, part)
	}
	return true
}
