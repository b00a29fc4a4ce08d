// Package lift moves the work of an expression out of the code that repeats it:
// above a loop, or from a function to its callers.
package lift

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A Formula is an expression without effects, in a form that can be written elsewhere.
type Formula struct {
	// Reads is the memory that it reads, besides its Inputs.
	Reads analysis.Reads
	// MayPanic says that it is not known to return for every input.
	MayPanic bool

	parts    []part
	typ      types.Type
	operator bool // it needs parentheses as an operand
}

// A part is a name, or the text between two names.
type part struct {
	text     string
	obj      types.Object // what a name must mean
	selected bool         // a selector follows it
	argument bool         // it is the whole argument of a call
}

// A Region is the code that formulas are taken out of.
type Region struct {
	*rule.Pass
	Node ast.Node
	// Sure lists expressions that are known not to panic.
	Sure []ast.Expr
}

// Formula returns the formula of e. Variables that the region gives a value are
// replaced by their formulas. ok is false if e has an effect, or if that cannot be done.
func (r Region) Formula(e ast.Expr) (f Formula, ok bool) {
	const mostParts = 200 // each variable that is used twice doubles the text
	e = ast.Unparen(e)
	if !r.Reusable(e) {
		return f, false
	}
	f = Formula{Reads: r.ReadsOf(e), MayPanic: !r.AlwaysReturns(e, r.Sure...), typ: r.TypeOf(e), operator: rule.Parenthesized(e, "") != ""}
	done := e.Pos()
	for _, id := range r.Idents(e) {
		obj := r.TypesInfo.Uses[id]
		if obj == nil || obj.Parent() == nil || r.Whole(id) != id {
			continue // a field or a method
		}
		if analysis.DeclaredIn(obj, e) {
			continue
		}
		name := part{text: id.Name, obj: obj, selected: analysis.Is[*ast.SelectorExpr](r.Parent(id))}
		if call, ok := r.Parent(id).(*ast.CallExpr); ok {
			name.argument = call.Fun != id
		}
		f.parts, done = append(f.parts, part{text: r.TextRange(done, id.Pos())}), id.End()
		if !r.add(&f, id, name) || len(f.parts) > mostParts {
			return f, false
		}
	}
	f.parts = append(f.parts, part{text: r.TextRange(done, e.End())})
	// A constant takes its type from where it stands.
	if basic, isBasic := f.typ.(*types.Basic); r.IsConstant(e) && !r.IsExactly(e, types.String) {
		if !isBasic {
			return f, false
		}
		name := types.Default(basic).String()
		f.parts = slices.Concat([]part{{text: name, obj: types.Universe.Lookup(name)}, {text: "("}}, f.parts, []part{{text: ")"}})
		f.operator = false
	}
	return f, !r.IsNil(e)
}

// Applied returns the formula of a call f(x), where f is a variable. The caller answers for f's having no effect.
func (r Region) Applied(call *ast.CallExpr) (Formula, bool) {
	f, ok := r.Formula(call.Args[0])
	if !ok || call.Ellipsis.IsValid() || analysis.Is[*types.Tuple](r.TypeOf(call)) {
		return f, false
	}
	fn := r.Var(call.Fun)
	f.parts = slices.Concat([]part{{text: fn.Name(), obj: fn}, {text: "("}}, f.parts, []part{{text: ")"}})
	f.typ, f.operator, f.MayPanic = r.TypeOf(call), false, true
	return f, true
}

// add appends a name to f, or the formula of the value that the region gave it.
func (r Region) add(f *Formula, id *ast.Ident, name part) bool {
	var value ast.Expr
	if v := r.Var(id); v != nil && analysis.DeclaredIn(v, r.Node) {
		var known bool
		if value, known = r.Definition(id); !known {
			return false
		}
	}
	if value == nil {
		f.parts = append(f.parts, name)
		return true
	}
	inner, ok := r.Formula(value)
	return ok && f.put(name, inner)
}

// put appends inner in the place of a variable.
func (f *Formula) put(name part, inner Formula) bool {
	if inner.typ != nil && !types.Identical(types.Default(inner.typ), name.obj.Type()) {
		// Only a selector works alike on a value and on a pointer to it.
		named := analysis.NamedOf(inner.typ)
		if !name.selected || named == nil || named != analysis.NamedOf(name.obj.Type()) {
			return false
		}
	}
	f.Reads, f.MayPanic = f.Reads.Plus(inner.Reads), f.MayPanic || inner.MayPanic
	switch parts := slices.Clone(inner.parts); {
	case name.selected && parts[0].text == "&":
		f.parts = append(f.parts, parts[1:]...)
	case inner.operator && !name.argument:
		f.parts = slices.Concat(f.parts, []part{{text: "("}}, parts, []part{{text: ")"}})
	default:
		// A lone variable stands as the one that it replaces did.
		if len(parts) == 3 && parts[0].text+parts[2].text == "" {
			parts[1].selected, parts[1].argument = name.selected, name.argument
		}
		f.parts = append(f.parts, parts...)
	}
	return true
}

// Text returns a formula that is only text, and suits a variable of any type.
func Text(text string) Formula { return Formula{parts: []part{{text: text}}} }

// Type returns the type of f's value.
func (f Formula) Type() types.Type { return f.typ }

// Inputs lists the local variables that f reads.
func (f Formula) Inputs() (inputs []*types.Var) {
	for _, part := range f.parts {
		if v, ok := part.obj.(*types.Var); ok && !analysis.Global(v) && !slices.Contains(inputs, v) {
			inputs = append(inputs, v)
		}
	}
	return inputs
}

// With returns f with formulas in the place of some of its inputs. ok is false if one has another type.
func (f Formula) With(values map[*types.Var]Formula) (out Formula, ok bool) {
	out = f
	out.parts = nil
	for _, part := range f.parts {
		v, _ := part.obj.(*types.Var)
		if value, given := values[v]; !given {
			out.parts = append(out.parts, part)
		} else if !out.put(part, value) {
			return out, false
		}
	}
	return out, true
}

// AtCall returns f, whose inputs are parameters of the function that call names, in the terms of the caller.
func (r Region) AtCall(f Formula, call *ast.CallExpr) (Formula, bool) {
	fn := r.Callee(call)
	if fn.Signature().Variadic() || len(call.Args) != fn.Signature().Params().Len() {
		return f, false
	}
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		// A method expression, or a method of an embedded field, has its receiver elsewhere.
		if s := r.TypesInfo.Selections[sel]; s == nil || s.Kind() != types.MethodVal || len(s.Index()) > 1 {
			return f, false
		}
	}
	values := map[*types.Var]Formula{}
	for _, v := range f.Inputs() {
		operand := analysis.Operand(call, analysis.ParamIndex(fn, v))
		value, ok := r.Formula(operand)
		if !ok {
			return f, false
		}
		// A method of the value is given a copy of what the pointer leads to.
		if analysis.Is[*types.Pointer](r.Under(operand)) && !analysis.Is[*types.Pointer](v.Type().Underlying()) {
			value.Reads, value.MayPanic = value.Reads.Plus(r.ReadsOfReceiver(call)), true
		}
		values[v] = value
	}
	return f.With(values)
}

// String returns the text with the names as they were written.
func (f Formula) String() string {
	var text strings.Builder
	for _, part := range f.parts {
		text.WriteString(part.text)
	}
	return text.String()
}

// Write returns the text of f just before at, and refuses the fix if a name means something else there.
func (f Formula) Write(p *rule.Pass, d *rule.Draft, at ast.Node) string {
	var text strings.Builder
	for _, part := range f.parts {
		switch pkg, isImport := part.obj.(*types.PkgName); {
		case part.obj == nil || p.Lookup(at.Pos(), part.text) == part.obj:
		case isImport && pkg.Imported().Name() == path.Base(pkg.Imported().Path()):
			part.text = strings.TrimSuffix(d.QualifyAt(at, pkg.Imported().Path(), ""), ".")
		default:
			d.Refuse("%s means something else where the work would move to", part.text)
		}
		text.WriteString(part.text)
	}
	return text.String()
}

// Results lists the types of f's values.
func (f Formula) Results() (results []types.Type) {
	tuple, several := f.typ.(*types.Tuple)
	if !several {
		return []types.Type{types.Default(f.typ)}
	}
	for v := range tuple.Variables() {
		results = append(results, v.Type())
	}
	return results
}

// NameFor suggests a name for the value of a call, after what it works on and what it does: "queryWords".
func NameFor(p *rule.Pass, call *ast.CallExpr) string {
	action := "Key"
	if fn := p.Callee(call); fn != nil {
		action = rule.Upper(fn.Name())
	} else if v := p.Var(call.Fun); v != nil {
		action = rule.Upper(v.Name())
	}
	for _, verb := range []string{"To", "New", "Get", "Must"} {
		if rest, ok := strings.CutPrefix(action, verb); ok && rest != "" && rest == rule.Upper(rest) {
			action = rest
		}
	}
	subject := ""
	for _, arg := range slices.Backward(call.Args) {
		for _, id := range p.Idents(arg) {
			if analysis.Is[*types.Var](p.TypesInfo.Uses[id]) && len(id.Name) > 1 {
				subject = id.Name
			}
		}
	}
	// A word that it asks about tells it from others of its kind, as in containsComma.
	if len(call.Args) == 1 && subject == "" {
		if word, known := p.StringValue(call.Args[0]); known && token.IsIdentifier(word) {
			action += rule.Upper(word)
		}
	}
	if strings.EqualFold(subject, action) {
		subject = ""
	}
	return rule.Lower(subject + action)
}
