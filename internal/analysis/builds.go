package analysis

import (
	"go/ast"
	"go/build"
	"go/constant"
	"go/token"
	"go/types"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// A module has other builds than the one that was loaded: for other systems, with
// other tags, and with strings set by the linker. This file says what they can change.

// Value returns the value of a constant. It is nil if e is none, or may have another value in another build.
func (p *Package) Value(e ast.Expr) constant.Value {
	value := p.TypesInfo.Types[e].Value
	if value == nil || p.ByBuild(e) != nil {
		return nil
	}
	return value
}

// SetByLinker reports whether -ldflags -X can give v another value than the source does.
func (p *Package) SetByLinker(v *types.Var) bool {
	init, _ := p.Init(v)
	isString := Global(v) && types.Identical(v.Type(), types.Typ[types.String])
	return isString && (init == nil || p.IsConstant(init))
}

// linkNames holds the names that a go:linkname directive shares with other packages.
func (p *Package) linkNames() map[string]bool {
	return Cached(p, "link names", nil, func() map[string]bool {
		names := map[string]bool{}
		for _, file := range p.Files {
			for _, group := range file.Comments {
				for _, comment := range group.List {
					if rest, ok := strings.CutPrefix(comment.Text, "//go:linkname "); ok {
						names[word.FindString(rest)] = true
					}
				}
			}
		}
		return names
	})
}

// ByBuild returns the first thing named in n that DiffersByBuild, or nil.
func (p *Package) ByBuild(n ast.Node) types.Object {
	for _, id := range p.Idents(n) {
		if obj := p.TypesInfo.ObjectOf(id); p.DiffersByBuild(obj) || p.measuresWord(id) {
			return obj
		}
	}
	return nil
}

// measuresWord reports whether id is the type in a constant such as ^uint(0), whose value depends on the size of a word.
func (p *Package) measuresWord(id *ast.Ident) bool {
	if id.Name != "uint" && id.Name != "uintptr" {
		return false
	}
	not, ok := p.Parent(p.Parent(id)).(*ast.UnaryExpr)
	return ok && not.Op == token.XOR && p.TypesInfo.Types[not].Value != nil
}

// DiffersByBuild reports whether obj may have another type, another constant
// value or another way to print itself in another build.
func (p *Package) DiffersByBuild(obj types.Object) bool {
	if obj == nil || obj.Pkg() == nil || Is[*types.PkgName](obj) {
		return false
	}
	obj = origin(obj)
	return Cached(p, "differs by build", obj, func() bool {
		switch {
		case obj.Pkg() == p.Pkg && p.Def(obj) == nil:
			return p.caseDiffers(obj)
		case obj.Pkg() == p.Pkg:
			return p.declarationDiffers(obj)
		case p.imported(obj) != nil:
			return p.imported(obj).ByBuild
		case p.IsStandard(obj.Pkg()):
			return Standard(obj).Is(ByBuild)
		}
		// Of another module, only the file is known. Its functions keep their signatures.
		return !Is[*types.Func](obj) && !p.InEveryBuild(obj.Pos())
	})
}

func (p *Package) declarationDiffers(obj types.Object) bool {
	if p.redeclared(obj) || strings.HasPrefix(obj.Name(), "_C") { // cgo's names start so
		return true
	}
	switch decl := p.Parent(p.Def(obj)).(type) {
	case *ast.TypeSpec:
		return p.printsByBuild(obj) || p.typeDiffers(decl.Type)
	case *ast.FuncDecl:
		return p.ByBuild(decl.Type) != nil
	case *ast.RangeStmt:
		return p.typeDiffers(decl.X)
	case *ast.Field:
		owner := Enclosing[*ast.TypeSpec](p, decl)
		return p.typeDiffers(decl.Type) || owner != nil && p.redeclared(p.TypesInfo.Defs[owner.Name])
	case *ast.ValueSpec:
		if Is[*types.Const](obj) {
			// With iota, a constant repeats what an earlier line of its group says.
			return p.ByBuild(p.statedBy(decl)) != nil
		}
		if decl.Type != nil {
			return p.typeDiffers(decl.Type)
		}
	}
	v, ok := obj.(*types.Var)
	if !ok {
		return false
	}
	init, _ := p.Init(v)
	return p.typeDiffers(init)
}

// caseDiffers is DiffersByBuild for the variable of a type switch, which each case declares without naming it.
func (p *Package) caseDiffers(obj types.Object) bool {
	if len(p.Uses(obj)) == 0 {
		return false
	}
	for clause := Enclosing[*ast.CaseClause](p, p.Uses(obj)[0]); clause != nil; clause = Enclosing[*ast.CaseClause](p, clause) {
		if p.TypesInfo.Implicits[clause] == obj {
			return slices.ContainsFunc(clause.List, p.typeDiffers)
		}
	}
	return false
}

// statedBy returns the line of a group of constants whose expressions spec has or repeats.
func (p *Package) statedBy(spec *ast.ValueSpec) *ast.ValueSpec {
	if spec.Values != nil {
		return spec
	}
	return Cached(p, "stated by", spec, func() *ast.ValueSpec {
		previous, _ := p.Cursor(spec).PrevSibling()
		return p.statedBy(previous.Node().(*ast.ValueSpec))
	})
}

// typeDiffers is ByBuild for the parts of e that settle its type. The fields of a struct answer for themselves.
func (p *Package) typeDiffers(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case nil, *ast.StructType, *ast.InterfaceType:
		return false
	case *ast.FuncLit:
		return p.typeDiffers(e.Type)
	case *ast.CompositeLit:
		return p.typeDiffers(e.Type)
	case *ast.UnaryExpr:
		return p.typeDiffers(e.X)
	case *ast.CallExpr:
		if fn := p.Callee(e); fn != nil && fn.Signature().TypeParams() == nil {
			return p.typeDiffers(e.Fun)
		}
	}
	return p.ByBuild(e) != nil
}

// printsByBuild reports whether a type has a method that fmt calls in only some builds.
func (p *Package) printsByBuild(typ types.Object) bool {
	return slices.ContainsFunc([]string{"String", "Error", "Format"}, func(name string) bool {
		method, _, _ := types.LookupFieldOrMethod(typ.Type(), true, p.Pkg, name)
		if Is[*types.Func](method) && method.Pkg() == p.Pkg && p.File(method.Pos()) != p.File(typ.Pos()) {
			return !p.InEveryBuild(method.Pos())
		}
		return p.folder().redeclared[typ.Name()+"."+name]
	})
}

// redeclared reports whether a file for another build declares obj in its own way.
func (p *Package) redeclared(obj types.Object) bool {
	others := p.folder().redeclared
	if len(others) == 0 || !Is[*types.Func](obj) && !Global(obj) {
		return false
	}
	name := strings.TrimPrefix(Name(obj), p.Pkg.Path()+".")
	// Every file may have its own init, and a generator beside a command has its own main.
	return others[name] && !slices.Contains([]string{"_", "init", "main"}, name)
}

// InEveryBuild reports whether neither its name nor a constraint keeps the file at pos out of any build.
func (p *Package) InEveryBuild(pos token.Pos) bool {
	path := p.Fset.Position(pos).Filename
	return Cached(p, "in every build", path, func() bool {
		data, err := p.ReadFile(path)
		header, _, _ := strings.Cut("\n"+string(data), "\npackage ")
		constrained := strings.Contains(header, "go:build") || strings.Contains(header, "+build")
		return err == nil && !constrained && isNamedForAll(filepath.Base(path))
	})
}

// isNamedForAll reports whether a file's name ties it to no system, and not to the tests.
func isNamedForAll(name string) bool {
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }}
	matches, _ := nowhere.MatchFile("", name)
	return matches && !strings.HasSuffix(name, "_test.go")
}
