package analysis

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
	// A method that hands the bytes on through the interface does nothing new, and gets Cached's false.
	return Cached(p, "breaks contract", name, func() bool {
		fresh := *p
		fresh.params, fresh.trail = map[*types.Var]Usage{}, nil
		return slices.ContainsFunc(p.methods[name], fresh.breaksContract)
	})
}

func (p *Package) breaksContract(method *types.Func) bool {
	params := method.Signature().Params()
	if p.Decl(method) == nil || params.Len() == 0 || !IsBytes(params.At(0).Type()) {
		return false
	}
	usage := p.track(nil).usageInBody(p.Decl(method), method.Signature(), 0)
	if !strings.HasPrefix(method.Name(), "Read") {
		return usage&(Kept|Changed) != 0
	}
	// A Read that looks at the bytes and sets none counts on their being zero.
	return usage&Kept != 0 || usage == 0 && len(p.Uses(params.At(0))) > 0
}

// relaysToBreaker reports whether fn may hand the bytes of an operand to a method that breaks its contract.
func (p *Package) relaysToBreaker(fn *types.Func, operand ast.Expr) bool {
	t := p.TypeOf(operand)
	holdsBytes := t != nil && (IsBytes(t) || strings.HasPrefix(TypeName(t), "bytes."))
	return holdsBytes && slices.ContainsFunc(Standard(fn).Relays, p.BreaksContract)
}

// IsBytes reports whether the underlying type of t is []byte.
func IsBytes(t types.Type) bool {
	return types.Identical(t.Underlying(), types.NewSlice(types.Typ[types.Byte]))
}
