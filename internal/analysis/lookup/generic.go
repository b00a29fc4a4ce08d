package lookup

import (
	"go/types"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

// Receiver returns the type that fn is a method of, or nil.
func Receiver(fn *types.Func) *types.Named {
	recv := fn.Signature().Recv()
	if recv == nil {
		return nil
	}
	t := types.Unalias(recv.Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	return t.(*types.Named).Origin()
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
