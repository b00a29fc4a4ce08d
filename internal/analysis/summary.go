package analysis

import (
	"go/types"
	"slices"
)

// A Summary is what other packages need to know of something that one of the user's packages exports.
type Summary struct {
	// Effect is what calling a function may do.
	Effect Effect
	// Operands says what a function does with its receiver, and then with each argument.
	// The last holds for any further ones. It is nil if that is not known.
	Operands []Usage
	// AlwaysReturns says that a call of the function ends without a panic, whatever it is given.
	AlwaysReturns bool
	// ByBuild says that its type, or its constant value, may differ in another build.
	ByBuild bool
}

// AFact makes a Summary a fact of package go/analysis.
func (*Summary) AFact() {}

func (p *Package) summarize(obj types.Object) *Summary {
	s := &Summary{Effect: Unknown | ReadsStack, ByBuild: p.DiffersByBuild(obj)}
	fn, _ := obj.(*types.Func)
	decl := p.Decl(fn)
	if decl == nil {
		return s
	}
	s.Effect, s.AlwaysReturns = p.EffectsOf(fn), p.funcReturns(fn)
	// A function in a result may have variables of its own, which its callers cannot see.
	if HoldsCode(fn.Signature().Results()) {
		s.Effect |= Unknown
	}
	s.Operands = []Usage{0}
	if fn.Signature().Recv() != nil {
		s.Operands[0] = p.track(nil).usageInBody(decl, fn.Signature(), Receiver)
	}
	for i := range fn.Signature().Params().Len() {
		s.Operands = append(s.Operands, p.track(nil).usageInBody(decl, fn.Signature(), i))
	}
	return s
}

// imported returns the summary of something in another of the user's packages, or nil.
func (p *Package) imported(obj types.Object) *Summary {
	if obj.Pkg() == nil || obj.Pkg() == p.Pkg {
		return nil
	}
	return Cached(p, "summary", obj, func() *Summary { return p.summaryOf(origin(obj)) })
}

// HoldsCode reports whether a value of type t can hold a function, or an
// implementation of an interface other than error.
func HoldsCode(t types.Type) bool {
	return hasPart(t, map[types.Type]bool{}, func(part types.Type) (found, goOn bool) {
		if IsError(part) || describesType(part) {
			return false, false
		}
		if named, ok := part.(*types.Named); ok && isA[*types.Struct](part) && Standard(named.Obj()).Is(InProcess) {
			return Standard(named.Obj()).Is(Container), false
		}
		return isA[*types.Signature](part) || isA[*types.Interface](part), true
	})
}

// hasPart reports whether test finds what it looks for in t, or in a type that a value of t leads to.
func hasPart(t types.Type, seen map[types.Type]bool, test func(types.Type) (found, goOn bool)) bool {
	t = types.Unalias(t)
	if seen[t] {
		return false
	}
	seen[t] = true
	if found, goOn := test(t); found || !goOn {
		return found
	}
	var parts []*types.Var
	switch u := t.Underlying().(type) {
	case *types.Map:
		return hasPart(u.Key(), seen, test) || hasPart(u.Elem(), seen, test)
	case interface{ Elem() types.Type }:
		return hasPart(u.Elem(), seen, test)
	case *types.Struct:
		parts = slices.Collect(u.Fields())
	case *types.Tuple:
		parts = slices.Collect(u.Variables())
	}
	return slices.ContainsFunc(parts, func(part *types.Var) bool { return hasPart(part.Type(), seen, test) })
}
