package calls

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
)

const (
	mostMakers  = 6
	mostOptions = 24
)

var (
	libraryMaker = regexp.MustCompile(`^(New.*|Parse.*|Compile|From.*|ValueOf|TypeOf)$`)
	readyZero    = regexp.MustCompile(`(?i)\bzero[\s-]+(value|\w+\s+is)`)

	// anything is what goes into an empty interface, beside the package's own types.
	anything = []string{
		"string", "int", "bool", "float64", "[]any", "map[string]any", "int64", "uint8", "uint64", "float32", "[]byte", "[]string", "[]int",
		"map[string]string", "map[any]any", "*string", "*int", "*float64", "*bool", "*any", "*[]string", "*[]int", "*[2]int", "*map[string]any",
		"struct{ Name string; Count int; Tags []string; Extra map[string]any }",
		"*struct{ Name string; Count int; Tags []string; Extra map[string]any }",
	}
)

// makers returns the functions that return a t, and whether there are any, callable or not.
func (p *planner) makers(t *types.Named, own bool) (fit []*Routine, exist bool) {
	returnsIt := func(sig *types.Signature) bool {
		mentionsIt := func(v *types.Var) bool {
			named := analysis.NamedOf(v.Type())
			return named != nil && named.Obj() == t.Obj()
		}
		return isMaker(sig) && mentionsIt(sig.Results().At(0)) && !slices.ContainsFunc(slices.Collect(sig.Params().Variables()), mentionsIt)
	}
	consider := func(r *Routine) {
		exist = true
		if r.whyNot == "" && types.Identical(analysis.NamedOf(r.sig.Results().At(0).Type()), t) {
			fit = append(fit, r)
		}
	}
	typeArgs := slices.Collect(t.TypeArgs().Types())
	scope := t.Obj().Pkg().Scope()
	// Exported names sort first. A type that has exported makers is left to them.
	for _, name := range scope.Names() {
		fn, ok := scope.Lookup(name).(*types.Func)
		if !ok || !returnsIt(fn.Signature()) || len(fit) == mostMakers {
			continue
		}
		// Of a library's functions, only those that are named like constructors are trusted.
		if !own && !libraryMaker.MatchString(name) {
			continue
		}
		hasPublicMaker := t.Obj().Exported() && len(fit) > 0
		if !fn.Exported() && (fn.Pkg() != p.host || hasPublicMaker) {
			break
		}
		if fn.Signature().TypeParams().Len() == 0 {
			consider(p.function(fn, nil))
		} else if fn.Signature().TypeParams().Len() == len(typeArgs) {
			if _, err := types.Instantiate(nil, fn.Type(), typeArgs, true); err == nil {
				consider(p.function(fn, typeArgs))
			}
		}
	}
	if exist || !own {
		return fit, exist
	}
	for _, owner := range p.namedTypes(t.Obj().Pkg()) {
		if owner == t {
			continue
		}
		for fn := range owner.Methods() {
			if fn.Signature().TypeParams().Len() > 0 {
				continue // it would need type arguments
			}
			if fn.Exported() && returnsIt(fn.Signature()) && len(fit) < mostMakers {
				consider(p.methodExpression(fn))
			}
		}
	}
	return fit, exist
}

// namedTypes returns the types of a package that the host can write, less interfaces and generic ones.
func (p *planner) namedTypes(pkg *types.Package) []*types.Named {
	var found []*types.Named
	for _, name := range pkg.Scope().Names() {
		if named := definedType(pkg.Scope().Lookup(name)); named != nil && named.TypeParams() == nil && p.visible(named.Obj()) {
			found = append(found, named)
		}
	}
	return found
}

// definedType returns the type that obj declares, or nil if it is an alias, an interface or no type.
func definedType(obj types.Object) *types.Named {
	name, ok := obj.(*types.TypeName)
	if !ok || name.IsAlias() || types.IsInterface(name.Type()) {
		return nil
	}
	named, _ := name.Type().(*types.Named)
	return named
}

// zeroIsReady reports whether a type's documentation speaks of its zero value.
func (p *planner) zeroIsReady(name *types.TypeName) bool {
	pkg := p.old.Packages[name.Pkg().Path()]
	if pkg == nil {
		return false
	}
	for _, file := range pkg.Syntax {
		for _, decl := range file.Decls {
			if gen, ok := decl.(*ast.GenDecl); ok && gen.Pos() <= name.Pos() && name.Pos() < gen.End() {
				return readyZero.MatchString(gen.Doc.Text()) && !strings.Contains(gen.Doc.Text(), " not ")
			}
		}
	}
	return false
}

func (p *planner) interfaceShape(s *shape, iface *types.Interface) {
	if iface.Empty() {
		p.offerAnything(s)
		return
	}
	p.offerImplementations(s, p.host)
	if named, ok := s.typ.(*types.Named); ok && named.Obj().Pkg() != p.host {
		p.offerImplementations(s, named.Obj().Pkg())
	}
	if len(s.options)+len(s.makers) == 0 {
		p.addStub(s, iface)
	}
}

// offer lets an interface hold a type.
func (p *planner) offer(s *shape, t types.Type) {
	option := p.shape(t)
	// No caller of a public interface could make up private fields.
	forged := option.forged || option.elem != nil && option.elem.forged
	if forged && isPublic(s.typ) {
		return
	}
	if option.usable() && !slices.Contains(s.options, option) {
		s.options = append(s.options, p.register(option))
	}
}

func (p *planner) offerAnything(s *shape) {
	for _, source := range anything {
		p.offer(s, evaluate(source))
	}
	for _, source := range p.records {
		p.offer(s, evaluate(source))
		p.offer(s, evaluate("*"+source))
	}
	for _, t := range p.soughtTypes() {
		p.offer(s, t)
	}
	for _, named := range p.namedTypes(p.host) {
		if _, basic := named.Underlying().(*types.Basic); basic && named.Obj().Exported() && p.hazard(named.Obj(), codegraph.EveryMethod) == "" {
			p.offer(s, named)
		}
	}
	for _, r := range recipes {
		if r.is == anyValue {
			s.recipes = append(s.recipes, p.bindRecipe(r))
		}
	}
}

func (p *planner) offerImplementations(s *shape, home *types.Package) {
	iface := s.typ.Underlying().(*types.Interface)
	for _, named := range p.namedTypes(home) {
		for _, t := range []types.Type{named, types.NewPointer(named)} {
			if len(s.options) < mostOptions && types.Implements(t, iface) && p.hazard(named.Obj(), methodNames(iface)...) == "" {
				p.offer(s, t)
				break
			}
		}
	}
}

// addErrors lets an error be one of the host's exported types, or a variable that the changed code mentions.
func (p *planner) addErrors(s *shape) {
	p.offerImplementations(s, p.host)
	s.options = slices.DeleteFunc(s.options, func(option *shape) bool { return !analysis.NamedOf(option.typ).Obj().Exported() })
	for _, v := range p.soughtErrors() {
		home := v.Pkg().Path()
		s.recipes = append(s.recipes, p.bindRecipe(simple("error", "", path.Base(home)+"."+v.Name(), home)))
	}
}

func isPublic(t types.Type) bool {
	named, ok := t.(*types.Named)
	return !ok || named.Obj().Exported()
}

// evaluate returns the type that is written with predeclared names alone.
func evaluate(source string) types.Type {
	tv, err := types.Eval(token.NewFileSet(), nil, token.NoPos, source)
	if err != nil {
		panic(err)
	}
	return tv.Type
}

// addStub implements an interface with a struct that has a function for each method.
func (p *planner) addStub(s *shape, iface *types.Interface) {
	named, ok := s.typ.(*types.Named)
	name := "witnessStub"
	if ok {
		name = "witness" + named.Obj().Name()
	}
	for slices.ContainsFunc(p.stubs, func(stub *shape) bool { return stub.typ.(*types.Named).Obj().Name() == name }) {
		name += "_"
	}
	stub := &shape{plain: true, stubs: iface}
	var vars []*types.Var
	for method := range iface.Methods() {
		sig := method.Signature()
		sig = types.NewSignatureType(nil, nil, nil, sig.Params(), sig.Results(), sig.Variadic())
		if !p.canName(method) || !p.spellable(sig) {
			return
		}
		vars = append(vars, types.NewField(0, p.host, "On"+method.Name(), sig, false))
		stub.fields = append(stub.fields, field{"On" + method.Name(), p.shape(sig)})
	}
	stub.typ = types.NewNamed(types.NewTypeName(0, p.host, name, nil), types.NewStruct(vars, nil), nil)
	s.options, p.stubs = append(s.options, p.register(stub)), append(p.stubs, stub)
}
