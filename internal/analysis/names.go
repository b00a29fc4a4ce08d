package analysis

import (
	"go/types"
	"slices"
	"strings"
)

// Name returns the name of something with its package path and, for a method, its
// type: "bytes.Split", "encoding/json.Encoder.Encode". It is "" for nil.
func Name(obj types.Object) string {
	fn, isFunc := obj.(*types.Func)
	switch {
	case obj == nil, isFunc && fn == nil:
		return ""
	case isFunc && fn.Signature().Recv() != nil:
		return TypeName(fn.Signature().Recv().Type()) + "." + fn.Name()
	case obj.Pkg() == nil:
		return obj.Name()
	}
	return obj.Pkg().Path() + "." + obj.Name()
}

// NamedOf returns the named type that t is or points to, or nil.
func NamedOf(t types.Type) *types.Named {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

// TypeName returns the Name of the type that t is or points to: "bytes.Buffer". It is "" for a type with no name.
func TypeName(t types.Type) string {
	if named := NamedOf(t); named != nil {
		return Name(named.Obj())
	}
	return ""
}

// IsStandard reports whether a package is in the standard library. The user's module may lack a dot too.
func (p *Package) IsStandard(pkg *types.Package) bool {
	if pkg == nil {
		return true // that of error
	}
	first, _, _ := strings.Cut(pkg.Path(), "/")
	if isUsers(p.Module) && strings.HasPrefix(p.Module.Path+"/", first+"/") {
		return false
	}
	return pkg != p.Pkg && !strings.Contains(first, ".")
}

// HasMethod reports whether a value of type t has an exported method of that name.
func HasMethod(t types.Type, name string) bool {
	method, _, _ := types.LookupFieldOrMethod(t, false, nil, name)
	return Is[*types.Func](method)
}

// InInterface reports whether one of the package's interfaces lists a method of that name.
func (p *Package) InInterface(name string) bool {
	return Cached(p, "in an interface", name, func() bool {
		return slices.ContainsFunc(p.methods[name], func(fn *types.Func) bool { return isInterfaceMethod(fn) })
	})
}

func isInterfaceMethod(obj types.Object) bool {
	fn, ok := obj.(*types.Func)
	return ok && fn.Signature().Recv() != nil && types.IsInterface(fn.Signature().Recv().Type())
}

// Methods lists the package's methods of a name, with those of its interfaces.
func (p *Package) Methods(name string) []*types.Func { return p.methods[name] }
