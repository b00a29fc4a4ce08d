package lift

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

// A Value is something that a function used to work out, and is now given.
type Value struct {
	// Formula has the function's parameters as its inputs.
	Formula Formula
	// Exprs are the places that worked it out.
	Exprs []ast.Expr
	// PassedOn says that the function hands it to another that it calls.
	PassedOn bool
	// Lazy makes the parameter a function that gives the value.
	Lazy   bool
	Wanted string // a name for it

	// Names are those of the new parameters, one for each result. Reshape sets them.
	Names []string
}

// A Mode says what becomes of the callers that an edit leaves alone.
type Mode int

// The modes.
const (
	InPlace Mode = iota // there are none
	Wrapped             // the old function works the values out, and calls the new one
	Copied              // the old function stays as it is
)

// A Function is one that takes new parameters, and loses those that it no longer needs.
type Function struct {
	// Body holds the changes to its statements.
	Body *rule.Rewrite
	// Gone lists the code that it no longer runs.
	Gone []ast.Node

	p       *rule.Pass
	decl    *ast.FuncDecl
	mode    Mode
	name    string
	values  []*Value
	removed map[*types.Var]bool
}

// CanReshape reports whether a function is of a kind that Reshape handles.
func CanReshape(p *rule.Pass, decl *ast.FuncDecl) bool {
	sig := p.Signature(decl)
	generic := sig.TypeParams().Len()+sig.RecvTypeParams().Len() > 0
	unnamed := func(v *types.Var) bool { return v != nil && (v.Name() == "" || v.Name() == "_") }
	if generic || sig.Variadic() || unnamed(sig.Recv()) {
		return false
	}
	return len(decl.Body.List) > 0 && !slices.ContainsFunc(slices.Collect(sig.Params().Variables()), unnamed)
}

// HasOtherCallers reports whether anything but the given calls may need decl to keep its signature.
func HasOtherCallers(p *rule.Pass, decl *ast.FuncDecl, calls int) bool {
	fn := p.TypesInfo.Defs[decl.Name]
	// An interface in any package may list an exported method.
	implements := decl.Recv != nil && (fn.Exported() || p.InInterface(fn.Name()))
	return implements || p.MentionedElsewhere(fn) || len(p.Uses(fn)) > calls
}

// Reshape starts to give decl its values as parameters. dropped lists the arguments that its own calls will lose.
func Reshape(p *rule.Pass, d *rule.Draft, decl *ast.FuncDecl, mode Mode, values []*Value, dropped []ast.Node) *Function {
	f := &Function{Body: p.Rewrite(), p: p, decl: decl, mode: mode, name: decl.Name.Name, values: values, removed: map[*types.Var]bool{}}
	for _, value := range values {
		for _, e := range value.Exprs {
			dropped = append(dropped, e)
		}
	}
	dropped = f.Body.Prune(d, decl, dropped)
	f.Gone = dropped
	for _, stmt := range decl.Body.List {
		if assign, ok := stmt.(*ast.AssignStmt); ok && f.takeOver(assign, dropped) {
			f.Body.Delete(stmt)
		}
	}
	for _, value := range values {
		f.give(value)
		for _, v := range value.Formula.Inputs() {
			needed := slices.ContainsFunc(p.Uses(v), func(id *ast.Ident) bool { return !analysis.WithinAny(id, dropped) })
			f.removed[v] = f.removed[v] || !needed
		}
	}
	if mode != InPlace {
		f.name = p.GlobalName(rule.Lower(f.name)+"With", rule.Lower(f.name)+"With"+rule.Upper(values[0].Wanted))
	}
	return f
}

// takeOver makes parameters of the variables that a statement sets, if all that it does is give them values that now come in.
func (f *Function) takeOver(stmt *ast.AssignStmt, dropped []ast.Node) bool {
	p := f.p
	var values []*Value
	var results []types.Type
	for _, e := range stmt.Rhs {
		i := slices.IndexFunc(f.values, func(v *Value) bool { return len(v.Exprs) == 1 && v.Exprs[0] == ast.Unparen(e) })
		if i < 0 || f.values[i].Lazy || f.values[i].PassedOn {
			return false
		}
		values, results = append(values, f.values[i]), append(results, f.values[i].Formula.Results()...)
	}
	var names []string
	for i, target := range stmt.Lhs {
		if analysis.Blank(target) {
			names = append(names, "_")
			continue
		}
		v := p.Var(target)
		if v == nil || !types.Identical(v.Type(), results[i]) || !f.startsAt(v, target, dropped) {
			return false
		}
		names = append(names, v.Name())
	}
	if stmt.Tok != token.DEFINE && stmt.Tok != token.ASSIGN {
		return false
	}
	for _, target := range stmt.Lhs {
		f.removed[p.Var(target)] = true
	}
	for _, value := range values {
		n := len(value.Formula.Results())
		value.Names, value.Exprs, names = names[:n], nil, names[n:]
	}
	return true
}

// startsAt reports whether v could have the value that it gets at target from the start of the function.
func (f *Function) startsAt(v *types.Var, target ast.Expr, dropped []ast.Node) bool {
	p := f.p
	if p.Def(v) == target {
		return p.Lookup(f.decl.Body.List[0].Pos(), v.Name()) == nil
	}
	isInput := slices.ContainsFunc(f.values, func(value *Value) bool { return slices.Contains(value.Formula.Inputs(), v) })
	earlier := p.UsesIn(v, analysis.Span{From: f.decl.Body.Pos(), To: p.Parent(target).End()})
	return isInput && v.Kind() == types.ParamVar && !slices.ContainsFunc(earlier, func(id *ast.Ident) bool {
		return id != target && !analysis.WithinAny(id, dropped)
	})
}

// give names the parameters of a value, and reads them where it was worked out.
func (f *Function) give(value *Value) {
	count := len(value.Formula.Results())
	if value.Lazy {
		count = 1
	}
	for len(value.Names) < count {
		value.Names = append(value.Names, f.p.LocalName(f.decl.Body.List[0], value.Wanted))
	}
	for _, e := range value.Exprs {
		if value.Lazy {
			f.Body.Set(e, value.Names[0]+"()")
		} else {
			f.Body.Set(e, strings.Join(value.Names, ", "))
		}
	}
}

// Dropped lists the arguments that a call of the function loses.
func (f *Function) Dropped(call *ast.CallExpr) (dropped []ast.Node) {
	for i, arg := range call.Args {
		if f.removed[f.p.Signature(f.decl).Params().At(i)] {
			dropped = append(dropped, arg)
		}
	}
	return dropped
}

// Call makes a call pass the values, which are written as given.
func (f *Function) Call(rewrite *rule.Rewrite, call *ast.CallExpr, values []string) {
	rewrite.SetLater(call, func() string {
		var args []string
		for _, arg := range call.Args {
			if !slices.Contains(f.Dropped(call), ast.Node(arg)) {
				args = append(args, rewrite.Text(arg))
			}
		}
		fun := f.name
		if f.decl.Recv != nil {
			fun = rewrite.Text(analysis.Operand(call, analysis.Receiver)) + "." + fun
		}
		return fun + "(" + strings.Join(append(args, values...), ", ") + ")"
	})
}

// Finish writes the function, once the calls in its Body have been changed.
func (f *Function) Finish(d *rule.Draft) {
	p, decl := f.p, f.decl
	defer d.Move(d.Move(decl))
	params, kept := f.params(d)
	if f.mode == InPlace {
		d.Replace(decl.Type.Params, params)
		f.Body.Apply(d)
		return
	}
	header := fmt.Sprintf("\n\n// %s is %s for a caller that has worked out %s.\n%s%[1]s%[5]s%[6]s",
		f.name, decl.Name.Name, f.values[0].Formula.summary(len(f.values)),
		p.TextRange(decl.Pos(), decl.Name.Pos()), params, p.TextRange(decl.Type.Params.End(), decl.Body.Pos()))
	d.Replace(decl.Type.Params, p.Text(decl.Type.Params)) // so that this conflicts with a fix that changes them
	if f.mode == Copied {
		d.InsertAfter(decl, header+f.Body.Text(decl.Body))
		return
	}
	d.MovesFrames(decl.Body)
	d.Replace(analysis.Span{From: decl.Body.Lbrace, To: decl.Body.Lbrace + 1}, "{\n"+f.forward(d, kept)+"\n}"+header+"{")
	f.Body.Apply(d)
}

// summary names f, which is the first of so many values, for a comment.
func (f Formula) summary(values int) string {
	const longest = 60
	if text := f.String(); values == 1 && len(text) <= longest && !strings.Contains(text, "\n") {
		return text
	}
	return "what it needs"
}

// params returns the new list of parameters, and the names of the old ones that stay.
func (f *Function) params(d *rule.Draft) (list string, kept []string) {
	var fields []string
	for _, field := range f.decl.Type.Params.List {
		var names []string
		for _, name := range field.Names {
			if !f.removed[f.p.Var(name)] {
				names = append(names, name.Name)
			}
		}
		if len(names) > 0 {
			fields, kept = append(fields, strings.Join(names, ", ")+" "+f.p.Text(field.Type)), append(kept, names...)
		}
	}
	lastType := ""
	for _, value := range f.values {
		for i, name := range value.Names {
			typ := d.Type(value.Formula.Results()[i])
			if value.Lazy {
				typ = value.Formula.FuncType(d)
			}
			// Neighbours of one type share it: a, b string.
			if typ == lastType {
				fields[len(fields)-1] = strings.TrimSuffix(fields[len(fields)-1], " "+typ)
			}
			fields, lastType = append(fields, name+" "+typ), typ
		}
	}
	return "(" + strings.Join(fields, ", ") + ")", kept
}

// forward returns the statement with which the old function calls the new one.
func (f *Function) forward(d *rule.Draft, args []string) string {
	for _, value := range f.values {
		text := value.Formula.Write(f.p, d, f.decl.Body.List[0])
		if value.Lazy {
			text = value.Formula.FuncType(d) + " { return " + text + " }"
		}
		args = append(args, text)
	}
	call := f.name + "(" + strings.Join(args, ", ") + ")"
	if recv := f.p.Signature(f.decl).Recv(); recv != nil {
		call = recv.Name() + "." + call
	}
	if f.decl.Type.Results == nil {
		return call
	}
	return "return " + call
}

// FuncType returns the type of a function that gives f's values.
func (f Formula) FuncType(d *rule.Draft) string {
	var results []string
	for _, t := range f.Results() {
		results = append(results, d.Type(t))
	}
	if len(results) == 1 {
		return "func() " + results[0]
	}
	return "func() (" + strings.Join(results, ", ") + ")"
}
