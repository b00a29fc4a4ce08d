package analysis

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// ImporterSeesCapacity returns the file and line at which an importer in the module may
// depend on the capacity of a slice of type t that it gets from this package, or "".
func (p *Package) ImporterSeesCapacity(t types.Type) string {
	slice, _ := t.Underlying().(*types.Slice) // nil for a type parameter, which may stand for any slice
	return Cached(p, "an importer sees a capacity", types.TypeString(t.Underlying(), nil), func() string {
		if len(p.importers()) == 0 {
			return ""
		}
		s := &spread{names: map[scoped]bool{}, funcs: map[string][]*ast.FuncDecl{}, vars: map[string]bool{}}
		for _, id := range p.idents {
			if obj := p.TypesInfo.Defs[id]; obj != nil && obj.Exported() && gives(obj.Type(), slice) {
				s.names[scoped{name: id.Name}] = true
			}
		}
		s.run(p.importers())
		return s.firstLook(p.importers())
	})
}

// gives reports whether a value of type t is, holds or returns a slice like the given one.
// The fields of a struct answer for themselves.
func gives(t types.Type, slice *types.Slice) bool {
	if sig, ok := t.Underlying().(*types.Signature); ok {
		t = sig.Results()
	}
	isParameter := func(t types.Type) bool { return Is[*types.TypeParam](types.Unalias(t)) }
	return hasPart(t, map[types.Type]bool{}, func(part types.Type) (found, goOn bool) {
		other, ok := part.Underlying().(*types.Slice)
		if !ok {
			return isA[*types.Interface](part) && !IsError(part), !isA[*types.Struct](part)
		}
		if slice == nil || isParameter(slice.Elem()) || isParameter(other.Elem()) {
			return true, false
		}
		return types.Identical(other, slice), true
	})
}

// A spread holds the names that may stand for a slice, or for what gives it. Without
// types it goes by spelling alone, and so takes in more than it must.
type spread struct {
	names map[scoped]bool
	funcs map[string][]*ast.FuncDecl
	vars  map[string]bool // those at package level
}

// A scoped name is a variable of one declaration or, with none, a function, a field or a package variable.
type scoped struct {
	in   ast.Decl
	name string
}

func (s *spread) run(files []importer) {
	var decls []ast.Decl
	for _, file := range files {
		decls = append(decls, file.Decls...)
	}
	for _, decl := range decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			s.funcs[fn.Name.Name] = append(s.funcs[fn.Name.Name], fn)
			continue
		}
		for spec := range Inside[*ast.ValueSpec](decl) {
			for _, id := range spec.Names {
				s.vars[id.Name] = true
			}
		}
	}
	for known := 0; known < len(s.names); {
		known = len(s.names)
		for _, decl := range decls {
			for n := range ast.Preorder(decl) {
				s.step(decl, n)
			}
		}
	}
}

// step passes the slice on through one node.
func (s *spread) step(in ast.Decl, n ast.Node) {
	holds := func(e ast.Expr) bool { return s.holds(in, e) }
	switch n := n.(type) {
	case *ast.AssignStmt, *ast.ValueSpec:
		left, right := Sides(n)
		for i, place := range left {
			if len(right) > 0 && holds(right[min(i, len(right)-1)]) {
				s.add(in, place)
			}
		}
	case *ast.KeyValueExpr:
		if holds(n.Value) {
			s.names[scoped{name: lastName(n.Key)}] = true
		}
	case *ast.RangeStmt:
		if holds(n.X) {
			s.add(in, n.Value)
		}
	case *ast.ReturnStmt:
		if fn, ok := in.(*ast.FuncDecl); ok && slices.ContainsFunc(n.Results, holds) {
			s.names[scoped{name: fn.Name.Name}] = true
		}
	case *ast.CallExpr:
		if !slices.ContainsFunc(n.Args, holds) {
			return
		}
		for _, fn := range s.funcs[lastName(n.Fun)] {
			for _, param := range fn.Type.Params.List {
				for _, id := range param.Names {
					s.names[scoped{fn, id.Name}] = true
				}
			}
		}
	}
}

func (s *spread) add(in ast.Decl, place ast.Expr) {
	for Is[*ast.IndexExpr](place) {
		place = place.(*ast.IndexExpr).X
	}
	if id, ok := place.(*ast.Ident); !ok || s.vars[id.Name] {
		in = nil
	}
	s.names[scoped{in, lastName(place)}] = true
}

// holds reports whether e may be the slice.
func (s *spread) holds(in ast.Decl, e ast.Expr) bool {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && lastName(call.Fun) == "append" && len(call.Args) > 0 {
		return s.holds(in, call.Args[0])
	}
	name := lastName(e)
	return name != "" && (s.names[scoped{in, name}] || s.names[scoped{name: name}])
}

// lastName returns the name by which e gets its value: f for x.f(y)[1:], or "".
func lastName(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.CallExpr:
		return lastName(e.Fun)
	case *ast.IndexExpr:
		return lastName(e.X)
	case *ast.SliceExpr:
		return lastName(e.X)
	case *ast.StarExpr:
		return lastName(e.X)
	case *ast.TypeAssertExpr:
		return lastName(e.X)
	}
	return ""
}

// firstLook returns the first place that depends on the slice's capacity, or "".
func (s *spread) firstLook(files []importer) string {
	for _, file := range files {
		for _, decl := range file.Decls {
			replaced := map[ast.Node]bool{} // the appends in x = append(x, ...)
			for n := range ast.Preorder(decl) {
				if left, right := Sides(n); len(left) == 1 && len(right) == 1 {
					call, ok := right[0].(*ast.CallExpr)
					replaced[right[0]] = ok && len(call.Args) > 0 && lastName(call.Args[0]) == lastName(left[0])
				}
				if !replaced[n] && s.looks(decl, n) {
					return fmt.Sprintf("%s:%d", file.path, file.fset.Position(n.Pos()).Line)
				}
			}
		}
	}
	return ""
}

// looks reports whether n reads the capacity, may slice past the length, or appends to what stays in use.
func (s *spread) looks(in ast.Decl, n ast.Node) bool {
	switch n := n.(type) {
	case *ast.CallExpr:
		switch lastName(n.Fun) {
		case "cap":
			return len(n.Args) == 1 && s.holds(in, n.Args[0])
		case "append":
			return len(n.Args) > 0 && !Is[*ast.CallExpr](n.Args[0]) && s.holds(in, n.Args[0])
		}
	case *ast.SliceExpr:
		return n.High != nil && s.holds(in, n.X) && !endsWithinLength(n.High)
	}
	return false
}

// endsWithinLength recognises 0, len(x), len(x)-n, len(x)/n, and the least of several with one of those.
func endsWithinLength(high ast.Expr) bool {
	switch e := ast.Unparen(high).(type) {
	case *ast.BasicLit:
		return e.Value == "0"
	case *ast.BinaryExpr:
		return (e.Op == token.SUB || e.Op == token.QUO) && endsWithinLength(e.X)
	case *ast.CallExpr:
		return lastName(e.Fun) == "len" || lastName(e.Fun) == "min" && slices.ContainsFunc(e.Args, endsWithinLength)
	}
	return false
}
