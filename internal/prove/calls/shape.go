package calls

import (
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/codegraph"
)

// A shape is the ways to build a value of one type, on both sides.
type shape struct {
	typ types.Type
	// plain is set if it can be built as its underlying type says.
	plain     bool
	key, elem *shape
	fields    []field
	constants []constant.Value
	// A function's results, and for each parameter whether it prints alike in every process.
	results   []*shape
	printable string
	logged    bool

	makers  []*Routine
	recipes []*boundRecipe
	options []*shape   // what an interface can hold
	methods []*Routine // that may be called on it before it is used

	forged  bool
	stubs   *types.Interface // what it implements by calling its fields
	pending bool             // it is being worked out, and holds itself
	index   int              // in the registry's types, if it is there
}

type field struct {
	name  string
	shape *shape
}

func (s *shape) usable() bool {
	return s.pending || s.plain || len(s.makers)+len(s.recipes)+len(s.options) > 0
}

func (p *planner) register(s *shape) *shape {
	if !slices.Contains(p.types, s) {
		s.index, p.types = len(p.types), append(p.types, s)
	}
	return s
}

func (p *planner) shape(t types.Type) *shape {
	// mostShapes stops types that hold ever larger instances of themselves.
	const mostShapes = 2000
	t = types.Unalias(t)
	if known := p.shapes[identity(t)]; known != nil {
		return known
	}
	s := &shape{typ: t}
	p.shapes[identity(t)] = s
	s.pending = true // a recipe may take another value of its type
	defer func() { s.pending = false }()
	s.recipes = p.recipesFor(t)
	if identity(t) == "error" {
		p.addErrors(s)
	}
	if len(s.recipes) > 0 || !p.spellable(t) || len(p.shapes) > mostShapes {
		return s
	}
	if named, ok := t.(*types.Named); ok {
		p.namedShape(s, named)
	} else {
		p.plainShape(s)
	}
	return s
}

func (p *planner) plainShape(s *shape) {
	switch t := s.typ.Underlying().(type) {
	case *types.Basic:
		s.plain = t.Kind() != types.UnsafePointer && t.Kind() != types.Uintptr
	case *types.Map:
		s.key, s.elem = p.shape(t.Key()), p.shape(t.Elem())
		s.plain = s.key.usable() && s.elem.usable()
	case *types.Chan:
		s.elem = p.shape(t.Elem())
		s.plain = s.elem.usable() && t.Dir() == types.RecvOnly
	case interface{ Elem() types.Type }:
		s.elem = p.shape(t.Elem())
		s.plain = s.elem.usable()
	case *types.Struct:
		s.plain, s.fields = true, p.fields(s.typ, true)
	case *types.Signature:
		p.callbackShape(s, t)
	case *types.Interface:
		p.interfaceShape(s, t)
	}
}

func (p *planner) callbackShape(s *shape, sig *types.Signature) {
	s.plain = true
	for v := range sig.Results().Variables() {
		s.results = append(s.results, p.shape(v.Type()))
	}
	for v := range sig.Params().Variables() {
		if printsAlike(v.Type(), 0) {
			s.printable += "y"
		} else {
			s.printable += "n"
		}
	}
	// How often a pure function is asked is not behaviour; what is handed to a sink is.
	s.logged = len(s.results) == 0 || len(s.results) == 1 && s.results[0].typ.String() == "error"
}

// printsAlike reports whether fmt prints values of t without addresses.
func printsAlike(t types.Type, depth int) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() != types.UnsafePointer
	case *types.Slice:
		return depth < 5 && printsAlike(t.Elem(), depth+1)
	case *types.Array:
		return printsAlike(t.Elem(), depth+1)
	case *types.Map:
		return depth < 5 && printsAlike(t.Key(), depth+1) && printsAlike(t.Elem(), depth+1)
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return !printsAlike(f.Type(), depth+1) })
	}
	return false
}

func (p *planner) namedShape(s *shape, t *types.Named) {
	own := p.old.Packages[t.Obj().Pkg().Path()] != nil || !p.old.IsStandard(t.Obj().Pkg().Path())
	same := identity(p.counterpart(t.Obj()).Type().Underlying()) == identity(t.Origin().Underlying())
	if !types.IsInterface(t) && p.hazard(t.Obj()) != "" {
		return
	}
	var hasMakers bool
	switch under := t.Underlying().(type) {
	case *types.Basic:
		s.constants = constantsOf(t)
		if same {
			p.plainShape(s)
		}
	case *types.Struct:
		s.makers, hasMakers = p.makers(t, own)
		p.structShape(s, t, under, own, same, hasMakers)
	case *types.Interface:
		s.makers, _ = p.makers(t, own)
		if same {
			p.plainShape(s)
		}
	default:
		// A constructor may be there to keep an order or some other promise.
		if own {
			s.makers, _ = p.makers(t, own)
		}
		_, isFunc := under.(*types.Signature)
		promises := slices.ContainsFunc(s.makers, func(r *Routine) bool { return isFunc || strings.HasPrefix(strings.ToLower(r.Name), "new") })
		if same && !promises {
			p.plainShape(s)
		}
	}
}

func (p *planner) structShape(s *shape, t *types.Named, under *types.Struct, own, same, hasMakers bool) {
	hidden := slices.ContainsFunc(slices.Collect(under.Fields()), func(f *types.Var) bool { return !f.Exported() })
	if _, still := p.counterpart(t.Obj()).Type().Underlying().(*types.Struct); !still {
		return
	}
	// A type with private fields and a constructor may be of no use without it.
	needsMaker := hidden && hasMakers && !p.zeroIsReady(t.Obj())
	switch {
	case !own:
		s.plain = len(s.makers) == 0 && (!hidden || strings.HasPrefix(t.Obj().Pkg().Path(), "sync"))
		if s.plain {
			s.fields = p.fields(t, false)
		}
		return
	case t.Obj().Exported() && !needsMaker:
		s.plain = true
	case len(s.makers) == 0 && same && t.Obj().Pkg() == p.host:
		s.plain, s.forged = true, true
	}
	s.fields = p.fields(t, s.forged)
	if hidden && !s.forged {
		for _, r := range p.methods(t, false) {
			if r.whyNot == "" && r.sig.Params().Len() > 0 && !isRead(r) {
				s.methods = append(s.methods, r)
			}
		}
	}
}

// fields returns the fields that can be set on both sides.
func (p *planner) fields(t types.Type, private bool) []field {
	var found []field
	for _, f := range p.commonFields(t) {
		if f.Exported() || private && p.canName(f) {
			if s := p.shape(f.Type()); s.usable() {
				found = append(found, field{f.Name(), s})
			}
		}
	}
	return found
}

// commonFields returns the fields of a struct that the new side has too, with the same type.
func (p *planner) commonFields(t types.Type) []*types.Var {
	under, ok := t.Underlying().(*types.Struct)
	if !ok {
		return nil
	}
	before, after := under, under
	if named, ok := t.(*types.Named); ok {
		before = named.Origin().Underlying().(*types.Struct)
		if after, ok = p.counterpart(named.Obj()).Type().Underlying().(*types.Struct); !ok {
			return nil
		}
	}
	var found []*types.Var
	for i := range under.NumFields() {
		f := before.Field(i)
		same := func(g *types.Var) bool { return g.Name() == f.Name() && identity(g.Type()) == identity(f.Type()) }
		if f.Name() != "_" && slices.ContainsFunc(slices.Collect(after.Fields()), same) {
			found = append(found, under.Field(i))
		}
	}
	return found
}

func constantsOf(t *types.Named) []constant.Value {
	var values []constant.Value
	scope := t.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && types.Identical(c.Type(), t) {
			values = append(values, c.Val())
		}
	}
	return values
}

// spellable reports whether a file of the host package can write t, on both sides.
func (p *planner) spellable(t types.Type) bool {
	all := func(vars ...*types.Var) bool {
		return !slices.ContainsFunc(vars, func(v *types.Var) bool {
			return !p.spellable(v.Type()) || v.IsField() && !p.canName(v)
		})
	}
	switch t := t.(type) {
	case *types.Named:
		return p.visible(t.Obj()) && !slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), func(arg types.Type) bool { return !p.spellable(arg) })
	case *types.Alias:
		return p.visible(t.Obj()) && p.spellable(types.Unalias(t))
	case *types.Map:
		return p.spellable(t.Key()) && p.spellable(t.Elem())
	case interface{ Elem() types.Type }:
		return p.spellable(t.Elem())
	case *types.Struct:
		return all(slices.Collect(t.Fields())...)
	case *types.Signature:
		return all(slices.Collect(t.Params().Variables())...) && all(slices.Collect(t.Results().Variables())...)
	case *types.TypeParam:
		return false
	}
	return true
}

func (p *planner) visible(obj types.Object) bool {
	pkg := obj.Pkg()
	if pkg == nil {
		return true
	}
	if after := p.counterpart(obj); after == nil || codegraph.IsVar(after) != codegraph.IsVar(obj) {
		return false
	}
	if pkg == p.host {
		return true
	}
	if !obj.Exported() || strings.HasPrefix(pkg.Path(), "vendor/") {
		return false
	}
	parent, _, internal := strings.Cut("/"+pkg.Path()+"/", "/internal/")
	return !internal || strings.HasPrefix("/"+p.host.Path()+"/", parent+"/")
}

// canName reports whether the host can refer to a field or a method.
func (p *planner) canName(obj types.Object) bool { return obj.Exported() || obj.Pkg() == p.host }
