package lookup

import (
	"go/types"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// Receiver returns the type that fn is a method of, or nil.
func Receiver(fn *types.Func) *types.Named {
	if recv := fn.Signature().Recv(); recv != nil {
		return analysis.NamedOf(recv.Type()).Origin()
	}
	return nil
}

// An Instance is a function or a method with everyday types for any type parameters, its own and its receiver's.
type Instance struct {
	Func      *types.Func
	Receiver  types.Type // less any pointer; nil for a function
	TypeArgs  []types.Type
	Signature *types.Signature
}

// InstanceOf returns fn as it can be called.
func InstanceOf(fn *types.Func) (in Instance, err error) {
	in.Func = fn
	generic := fn.Signature()
	if named := Receiver(fn); named != nil {
		if in.Receiver, _, err = Instantiate(named, named.TypeParams()); err != nil {
			return in, err
		}
		method, _, _ := types.LookupFieldOrMethod(in.Receiver, true, fn.Pkg(), fn.Name())
		generic = method.Type().(*types.Signature)
	}
	sig, args, err := Instantiate(generic, generic.TypeParams())
	in.Signature, _ = sig.(*types.Signature)
	in.TypeArgs = args
	return in, err
}

// Name writes the name with its own type arguments, as in Map[int, string].
func (in Instance) Name(qualify types.Qualifier) string {
	if len(in.TypeArgs) == 0 {
		return in.Func.Name()
	}
	names := make([]string, len(in.TypeArgs))
	for i, arg := range in.TypeArgs {
		names[i] = types.TypeString(arg, qualify)
	}
	return in.Func.Name() + "[" + strings.Join(names, ", ") + "]"
}

// Instantiate tries everyday types for the type parameters until the constraints hold.
func Instantiate(generic types.Type, params *types.TypeParamList) (types.Type, []types.Type, error) {
	if params.Len() == 0 {
		return generic, nil, nil
	}
	integer, text := types.Typ[types.Int], types.Typ[types.String]
	choices := []types.Type{integer, text, types.Typ[types.Float64], types.Typ[types.Uint64], types.NewSlice(integer), types.NewSlice(types.Typ[types.Byte]), types.NewMap(integer, integer)}
	const mostTries = 20000
	args := make([]types.Type, params.Len())
	for try := range mostTries {
		for i := range args {
			args[i], try = choices[try%len(choices)], try/len(choices)
		}
		if try > 0 {
			break
		}
		if t, err := types.Instantiate(nil, generic, args, true); err == nil {
			return t, args, nil
		}
	}
	return nil, nil, problem.New("no built-in type fits the type parameters of this function").
		Advise("Write a plain function that calls it with your types, and name that one.")
}
