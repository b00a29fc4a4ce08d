package rule

import (
	"go/ast"
	"go/build"
	"go/types"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// A sharedDecl is declared by every fix that needs it, with identical edits, so
// that it appears once however many of them are applied.
type sharedDecl struct {
	name string
	file *ast.File
}

type sharedKey struct {
	name string
	in   ast.Node // a function or a file; nil for the package
}

func (p *Pass) share(key sharedKey, choose func() sharedDecl) sharedDecl {
	decl, ok := p.src.names.shared.Load(key)
	if !ok {
		decl, _ = p.src.names.shared.LoadOrStore(key, choose())
	}
	return decl.(sharedDecl)
}

// Scratch returns the name of a variable of the given type at the top of the
// function. It must hold nothing from one statement to the next.
func (d *Draft) Scratch(wanted, typ string) string {
	body := Body(d.p.Flow.Func(d.at))
	first := body.List[0]
	name := d.p.share(sharedKey{wanted, body}, func() sharedDecl { return sharedDecl{name: d.p.LocalName(first, wanted)} }).name
	d.once(sharedKey{wanted, body}, func() { d.AddAbove(first, "var "+name+" "+typ) })
	return name
}

// Helper returns the name of a function that it adds at the end of a file,
// unless an earlier fix already has. source gives its text under a name.
func (d *Draft) Helper(wanted string, source func(name string, qualify func(importPath, member string) string) string) string {
	p, home := d.p, d.p.File(d.at.Pos())
	if fn, ok := p.Lookup(d.at.Pos(), wanted).(*types.Func); ok && p.Flow.Decl(fn) != nil {
		decl, file := p.Flow.Decl(fn), p.File(fn.Pos())
		_, text, _ := strings.Cut(source(wanted, p.Draft(decl, "").Qualify), "\nfunc ")
		if (file == home || p.inEveryBuild(file)) && slices.Equal(strings.Fields("func "+text), strings.Fields(p.Text(decl))) {
			return wanted
		}
	}
	key := sharedKey{name: wanted}
	if !p.inEveryBuild(home) || p.offLimits(home.Package) != "" {
		key.in = home
	}
	helper := p.share(key, func() sharedDecl { return sharedDecl{p.GlobalName(wanted), home} })
	d.once(key, func() {
		qualify := func(importPath, member string) string { return d.QualifyAt(helper.file.Name, importPath, member) }
		d.ReplaceRange(helper.file.FileEnd, helper.file.FileEnd, "\n\n"+d.Stock(source(helper.name, qualify))+"\n")
	})
	return helper.name
}

func (d *Draft) once(key sharedKey, do func()) {
	if !slices.Contains(d.done, key) {
		d.done = append(d.done, key)
		do()
	}
}

func (p *Pass) inEveryBuild(file *ast.File) bool {
	header := p.TextRange(file.FileStart, file.Package)
	return !strings.Contains(header, "go:build") && !strings.Contains(header, "+build") && isNamedForAll(filepath.Base(p.Fset.File(file.FileStart).Name()))
}

// isNamedForAll reports whether a file's name ties it to no system, and not to the tests.
func isNamedForAll(name string) bool {
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }}
	matches, _ := nowhere.MatchFile("", name)
	return matches && !strings.HasSuffix(name, "_test.go")
}
