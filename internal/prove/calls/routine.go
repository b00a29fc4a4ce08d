package calls

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
	"github.com/pitstop/pitstop/internal/prove/seeds"
)

// A Routine is a function, a method or an instance of a generic one.
type Routine struct {
	Name string
	// whyNot says why it cannot be called, as in "can reach os.Open".
	whyNot string

	index    int
	key      string      // in the code graph
	dynamic  string      // its name, if it is a method of an interface
	fn       *types.Func // nil for a receiver that is itself called
	typeArgs []types.Type
	// owner is set for any method, and receiver unless it is called as a method expression.
	receiver, owner types.Type
	sig             *types.Signature
	params          []*shape
	names           [][]string // what each parameter's seeds are filed under
}

// Key returns its key in the code graph. It is empty for a receiver that is itself called.
func (r *Routine) Key() string { return r.key }

func (p *planner) function(fn *types.Func, typeArgs []types.Type) *Routine {
	sig := instantiate(fn.Type(), typeArgs).(*types.Signature)
	return p.routine(&Routine{Name: fn.Name(), fn: fn, typeArgs: typeArgs, sig: sig})
}

func (p *planner) method(receiver types.Type, sel *types.Selection, typeArgs []types.Type) *Routine {
	sig := instantiate(sel.Type(), typeArgs).(*types.Signature)
	r := &Routine{Name: sel.Obj().Name(), fn: sel.Obj().(*types.Func), typeArgs: typeArgs, receiver: receiver, owner: receiver, sig: sig}
	if named := analysis.NamedOf(receiver); named != nil {
		r.Name = named.Obj().Name() + "." + r.Name
	}
	if types.IsInterface(r.fn.Signature().Recv().Type()) {
		r.dynamic = r.fn.Name()
	}
	return p.routine(r)
}

// methodExpression returns a method as a function that takes its receiver first.
func (p *planner) methodExpression(fn *types.Func) *Routine {
	sig := fn.Signature()
	params := slices.Insert(slices.Collect(sig.Params().Variables()), 0, types.NewParam(0, nil, "", types.NewPointer(analysis.NamedOf(sig.Recv().Type()))))
	return p.routine(&Routine{
		Name: fn.Name(), fn: fn, owner: params[0].Type(),
		sig: types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), sig.Results(), sig.Variadic()),
	})
}

// routine completes r, or returns the equal one that was made before.
func (p *planner) routine(r *Routine) *Routine {
	r.key = codegraph.Key(r.fn)
	id := r.spell(fullPaths) + signature(r.sig)
	if known := p.made[id]; known != nil {
		return known
	}
	p.made[id] = r
	r.whyNot = p.difference(r)
	if r.whyNot == "" {
		r.whyNot = p.hazard(r.fn)
	}
	if r.whyNot == "" {
		p.bind(r)
	}
	return r
}

// bind finds the shapes of a routine's parameters, and gives it a place in the registry.
func (p *planner) bind(r *Routine) *Routine {
	for i := range r.sig.Params().Len() {
		param := r.sig.Params().At(i)
		s := p.shape(param.Type())
		if optional := r.sig.Variadic() && i == r.sig.Params().Len()-1; !s.usable() && !optional {
			r.whyNot = "takes a " + types.TypeString(param.Type(), (*types.Package).Name) + ", which cannot be built"
			return r
		}
		names := []string{param.Name()}
		if r.fn != nil {
			names = append(names, seeds.Argument(r.fn.Name(), i))
		}
		if sig, ok := param.Type().Underlying().(*types.Signature); ok && param.Name() == "yield" && sig.Results().Len() == 1 {
			s.logged = true
		}
		r.params, r.names = append(r.params, s), append(r.names, names)
	}
	r.index, p.routines = len(p.routines), append(p.routines, r)
	return r
}

// difference says why the new side cannot be called as the old is.
func (p *planner) difference(r *Routine) string {
	if r.fn.Pkg() == nil || p.next.Packages[r.fn.Pkg().Path()] == nil {
		return ""
	}
	var after types.Object
	if r.owner == nil {
		after = p.counterpart(r.fn)
	} else if named := analysis.NamedOf(r.owner); named == nil {
		return ""
	} else if owner := p.counterpart(named.Obj()); owner != nil {
		after, _, _ = types.LookupFieldOrMethod(owner.Type(), true, owner.Pkg(), r.fn.Name())
	}
	fn, ok := after.(*types.Func)
	if !ok {
		return "is gone"
	}
	before := r.fn.Origin().Signature()
	if signature(fn.Origin().Signature()) != signature(before) || constraints(fn.Origin().Signature().TypeParams()) != constraints(before.TypeParams()) {
		return "has a new signature"
	}
	return ""
}

// counterpart returns what the new side has in place of a package-level object, or nil.
func (p *planner) counterpart(obj types.Object) types.Object {
	if obj.Pkg() == nil || p.next.Packages[obj.Pkg().Path()] == nil {
		return obj
	}
	return p.next.Packages[obj.Pkg().Path()].Types.Scope().Lookup(obj.Name())
}

func (p *planner) hazard(obj types.Object, dynamic ...string) string {
	for _, g := range p.unconfined() {
		hazard, err := g.HazardOf(p.ctx, obj, dynamic...)
		p.err = cmp.Or(p.err, err)
		if hazard != "" {
			return hazard
		}
	}
	return ""
}

func fullPaths(pkg *types.Package) string { return pkg.Path() }

// identity is the same for a type on both sides.
func identity(t types.Type) string {
	return strings.NewReplacer("interface{}", "any", "uint8", "byte", "int32", "rune").Replace(types.TypeString(t, fullPaths))
}

// signature spells a function's type without its names, as in "[]byte -> int, error".
func signature(sig *types.Signature) string {
	list := func(tuple *types.Tuple) string {
		var parts []string
		for v := range tuple.Variables() {
			parts = append(parts, identity(v.Type()))
		}
		return strings.Join(parts, ", ")
	}
	arrow := " -> "
	if sig.Variadic() {
		arrow = "... -> "
	}
	return list(sig.Params()) + arrow + list(sig.Results())
}

// isMaker reports whether a function returns a value, and perhaps whether that worked.
func isMaker(sig *types.Signature) bool {
	results := sig.Results()
	return results.Len() == 1 || results.Len() == 2 && slices.Contains([]string{"error", "bool"}, results.At(1).Type().String())
}

// spell returns the Go expression for the routine as a function.
func (r *Routine) spell(q types.Qualifier) string {
	switch {
	case r.fn == nil:
		return "nil"
	case r.owner != nil:
		return "(" + types.TypeString(r.owner, q) + ")." + r.instanceName(q)
	}
	return strings.TrimPrefix(q(r.fn.Pkg())+"."+r.instanceName(q), ".")
}

// instanceName is the name of the function or method, with its own type arguments.
func (r *Routine) instanceName(q types.Qualifier) string {
	if len(r.typeArgs) == 0 {
		return r.fn.Name()
	}
	var args []string
	for _, arg := range r.typeArgs {
		args = append(args, types.TypeString(arg, q))
	}
	return r.fn.Name() + "[" + strings.Join(args, ", ") + "]"
}
