package rule

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"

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
	if p.Lookup(pos, name) != nil || p.declaredElsewhere(name) {
		name = firstFree([]string{"std" + name}, func(name string) bool { return p.Lookup(pos, name) == nil })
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
	if back, err := types.Eval(d.p.Fset, d.p.Pkg, d.at.Pos(), text); err != nil || !back.IsType() || !types.Identical(back.Type, t) {
		d.Refuse("the type %s cannot be named here", text)
	}
	return text
}

// belowFmt holds the packages that the standard library's dependency policy lets any importer of fmt use.
var belowFmt = []string{"bufio", "bytes", "cmp", "errors", "io", "math", "slices", "sort", "strconv", "strings", "sync", "unicode", "unicode/utf8"}

// mayImport keeps edits to the standard library free of import cycles.
func (p *Pass) mayImport(importPath string) bool {
	first, _, _ := strings.Cut(p.Pkg.Path(), "/")
	inModule := p.Module != nil && p.Module.Path != "" && p.Module.Path != "std"
	if inModule || strings.Contains(first, ".") || p.Pkg.Name() == "main" || first == "command-line-arguments" {
		return true
	}
	for _, file := range p.Files {
		if strings.HasSuffix(p.Fset.File(file.FileStart).Name(), "_test.go") {
			continue
		}
		for _, spec := range file.Imports {
			if has := strings.Trim(spec.Path.Value, `"`); has == importPath || has == "fmt" && slices.Contains(belowFmt, importPath) {
				return true
			}
		}
	}
	return false
}
