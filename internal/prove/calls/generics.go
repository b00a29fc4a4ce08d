package calls

import (
	"go/types"
	"slices"
	"strings"
)

const (
	mostInstances = 3
	// mostAttempts bounds the search for type arguments that fit.
	mostAttempts = 2000
)

// instances returns some lists of type arguments for a generic function or type, and one empty list for any other.
func (p *planner) instances(generic types.Type, params *types.TypeParamList) [][]types.Type {
	if params.Len() == 0 {
		return [][]types.Type{nil}
	}
	candidates := []types.Type{types.Typ[types.Int], types.Typ[types.String], types.Typ[types.Float64], types.Typ[types.Uint8], types.NewSlice(types.Typ[types.Byte])}
	for _, named := range p.namedTypes(p.host) {
		candidates = append(candidates, named, types.NewPointer(named))
	}
	var found [][]types.Type
	attempts := 0
	var choose func(chosen []types.Type, first int) bool
	choose = func(chosen []types.Type, first int) bool {
		if len(chosen) == params.Len() {
			args := completed(params, chosen)
			attempts++
			_, err := types.Instantiate(nil, generic, args, true)
			if err != nil || slices.ContainsFunc(found, func(known []types.Type) bool { return slices.EqualFunc(known, args, types.Identical) }) {
				return false
			}
			found = append(found, args)
			return true
		}
		for i := 0; i < len(candidates) && attempts < mostAttempts; i++ {
			if choose(append(slices.Clip(chosen), candidates[(first+i)%len(candidates)]), first) {
				return true
			}
			if coreOf(params.At(len(chosen))) != nil {
				break
			}
		}
		return false
	}
	for first := range mostInstances {
		choose(nil, first)
	}
	return found
}

// coreOf returns the one type that a constraint such as ~[]E allows, or nil.
func coreOf(param *types.TypeParam) types.Type {
	iface := param.Constraint().Underlying().(*types.Interface)
	if iface.NumEmbeddeds() != 1 {
		return nil
	}
	core := iface.EmbeddedType(0)
	if union, ok := core.(*types.Union); ok && union.Len() == 1 {
		core = union.Term(0).Type()
	}
	if _, union := core.(*types.Union); union || types.IsInterface(core) {
		return nil
	}
	return core
}

// completed replaces the arguments that follow from the others.
func completed(params *types.TypeParamList, chosen []types.Type) []types.Type {
	var substitute func(types.Type) types.Type
	substitute = func(t types.Type) types.Type {
		switch t := t.(type) {
		case *types.TypeParam:
			return chosen[t.Index()]
		case *types.Slice:
			return types.NewSlice(substitute(t.Elem()))
		case *types.Pointer:
			return types.NewPointer(substitute(t.Elem()))
		case *types.Map:
			return types.NewMap(substitute(t.Key()), substitute(t.Elem()))
		}
		return t
	}
	args := slices.Clone(chosen)
	for i := range args {
		if core := coreOf(params.At(i)); core != nil {
			args[i] = substitute(core)
		}
	}
	return args
}

// instantiate is for type arguments that are known to fit.
func instantiate(generic types.Type, args []types.Type) types.Type {
	if len(args) == 0 {
		return generic
	}
	instance, _ := types.Instantiate(nil, generic, args, false)
	return instance
}

func constraints(params *types.TypeParamList) string {
	var all []string
	for param := range params.TypeParams() {
		all = append(all, identity(param.Constraint()))
	}
	return strings.Join(all, ", ")
}
