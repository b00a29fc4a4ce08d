package rule

import (
	"go/ast"
	"go/types"
	"path"
	"slices"

	"github.com/pitstop/pitstop/internal/patch/edit"
)

// Qualify returns how to write a member of a standard package here, such as
// "strconv.Itoa", and records the import if the file lacks it.
func (d *Draft) Qualify(importPath, member string) string {
	return d.QualifyAt(d.at, importPath, member)
}

// QualifyAt is Qualify for text that goes just before another node of the same file.
func (d *Draft) QualifyAt(at ast.Node, importPath, member string) string {
	p, pos := d.p, at.Pos()
	if p.Pkg.Path() == importPath {
		d.Refuse("this is the package that the edit would call")
		return member
	}
	if name, ok := d.importedAs(at, importPath); ok {
		return name + "." + member
	}
	if !p.mayImport(importPath) {
		d.Refuse("this part of the standard library may not import %s", importPath)
	}
	imp := edit.Import{File: p.Fset.File(pos).Name(), Path: importPath}
	name := path.Base(importPath)
	for p.Lookup(pos, name) != nil || p.DeclaredInFolder(name) {
		name = "std" + name
		imp.Name = name
	}
	if !slices.Contains(d.fix.Change.Imports, imp) {
		d.fix.Change.Imports = append(d.fix.Change.Imports, imp)
	}
	return name + "." + member
}

// importedAs returns the name under which a package is in scope at a node.
func (d *Draft) importedAs(at ast.Node, importPath string) (string, bool) {
	for _, spec := range d.p.File(at.Pos()).Imports {
		obj := d.p.TypesInfo.PkgNameOf(spec)
		if obj != nil && obj.Imported().Path() == importPath && d.p.Lookup(at.Pos(), obj.Name()) == obj {
			return obj.Name(), true
		}
	}
	return "", false
}

// Builtin returns name, such as "len" or "string", and refuses the fix if the code redefines it.
func (d *Draft) Builtin(name string) string {
	if d.p.Lookup(d.at.Pos(), name) != types.Universe.Lookup(name) {
		d.Refuse("the code redefines %s", name)
	}
	return name
}

// Type returns how to write t here, and refuses the fix if that cannot be done.
func (d *Draft) Type(t types.Type) string {
	text := types.TypeString(t, func(pkg *types.Package) string {
		if pkg == d.p.Pkg {
			return ""
		}
		name, _ := d.importedAs(d.at, pkg.Path())
		return name
	})
	// Reading the text back catches hidden, unexported and unimported names alike.
	if back, err := d.p.Eval(d.at.Pos(), text); err != nil || !back.IsType() || !types.Identical(back.Type, t) {
		d.Refuse("the type %s cannot be named here", text)
	}
	return text
}

// As returns e's text, converted to a predeclared type unless it has it already.
func (d *Draft) As(e ast.Expr, kind types.BasicKind) string {
	d.DependOn(e)
	if d.p.IsExactly(e, kind) {
		return d.p.Text(e)
	}
	return d.Builtin(types.Typ[kind].Name()) + "(" + d.p.Text(ast.Unparen(e)) + ")"
}
