package flow

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// BreaksContract reports whether one of the package's own methods called name,
// such as Write or UnmarshalJSON, is seen to keep the bytes that it is handed.
// So does a Write that changes them, and a Read that counts on their being zero.
func (p *Package) BreaksContract(name string) bool {
	if breaks, known := p.breaks[name]; known {
		return breaks
	}
	p.breaks[name] = false // a method that hands the bytes on through the interface does nothing new
	fresh := *p
	fresh.params, fresh.trail = map[*types.Var]Fate{}, nil
	p.breaks[name] = slices.ContainsFunc(p.methods[name], func(fn *types.Func) bool {
		params := fn.Signature().Params()
		if p.Decl(fn) == nil || params.Len() == 0 || !isBytes(params.At(0).Type()) {
			return false
		}
		fate := fresh.track(nil).fateInBody(p.Decl(fn), fn.Signature(), 0)
		if strings.HasPrefix(name, "Read") {
			return fate&Kept != 0 || fate == 0 && len(p.Uses(params.At(0))) > 0
		}
		return fate&(Kept|Changed) != 0
	})
	return p.breaks[name]
}

// relays lists the methods to which functions of the standard library hand the bytes that they are given.
var relays = map[string][]string{
	"io.ReadFull":             {"Read"},
	"io.ReadAtLeast":          {"Read"},
	"io.CopyBuffer":           {"Read", "Write"},
	"io.Copy":                 {"Write"},
	"bytes.Buffer.WriteTo":    {"Write"},
	"bytes.Buffer.ReadFrom":   {"Read"},
	"bytes.Reader.WriteTo":    {"Write"},
	"encoding/json.Unmarshal": {"UnmarshalJSON", "UnmarshalText"},
}

// relaysToBreaker reports whether fn may hand the bytes of an operand to a method that breaks its contract.
func (p *Package) relaysToBreaker(fn *types.Func, operand ast.Expr) bool {
	t := p.info.TypeOf(operand)
	holdsBytes := t != nil && (isBytes(t) || strings.HasPrefix(TypeName(t), "bytes."))
	return holdsBytes && slices.ContainsFunc(relays[Name(fn)], p.BreaksContract)
}

func isBytes(t types.Type) bool {
	return types.Identical(t.Underlying(), types.NewSlice(types.Typ[types.Byte]))
}
