package rule

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// A sharedDecl is declared by every fix that needs it, with identical edits, so
// that it appears once however many of them are applied.
type sharedDecl struct {
	name string
	// below is the declaration of the first fix that asked for a helper.
	below ast.Decl
}

type sharedKey struct {
	name string
	in   ast.Node // a function or a file; nil for the package
}

func (p *Pass) share(key sharedKey, choose func() sharedDecl) sharedDecl {
	shared := p.src.names.shared
	if _, ok := shared[key]; !ok {
		shared[key] = choose()
	}
	return shared[key]
}

// Scratch returns the name of a variable of the given type at the top of the
// function. It must hold nothing from one statement to the next.
func (d *Draft) Scratch(wanted, typ string) string {
	body := analysis.Body(d.p.Func(d.at))
	first := body.List[0]
	name := d.p.share(sharedKey{wanted, body}, func() sharedDecl { return sharedDecl{name: d.p.LocalName(first, wanted)} }).name
	d.once(sharedKey{wanted, body}, func() { d.AddAbove(first, "var "+name+" "+typ) })
	return name
}

// Helper returns the name of a function that it adds below the declaration that uses it,
// once for all the fixes that are made. In the template, which is as Code takes it, NAME stands for
// that name. Fixes share the function only if they give the same name and template.
func (d *Draft) Helper(wanted, template string) string {
	p, home := d.p, d.p.File(d.at.Pos())
	source := func(d *Draft, at ast.Node, name string) string {
		return restoreVerbatim.Replace(d.Expand(at, strings.ReplaceAll(Code(template), "NAME", name)))
	}
	fn, _ := p.Lookup(d.at.Pos(), wanted).(*types.Func)
	if decl := p.Decl(fn); decl != nil && (p.File(fn.Pos()) == home || p.InEveryBuild(fn.Pos())) {
		_, text, _ := strings.Cut(source(p.Draft(decl, ""), decl, wanted), "\nfunc ")
		if slices.Equal(strings.Fields("func "+text), strings.Fields(p.Text(decl))) {
			if analysis.Within(d.at, decl) {
				d.Refuse("this is the slow way of %s itself", wanted)
			}
			return wanted // an earlier run of pitstop added it
		}
	}
	key := sharedKey{name: wanted + "\n" + template}
	if !p.InEveryBuild(home.Package) || p.offLimits(home.Package) != "" {
		key.in = home
	}
	below := p.Top(d.at)
	helper := p.share(key, func() sharedDecl { return sharedDecl{p.GlobalName(wanted), below} })
	if p.run.program == nil {
		below = helper.below // a vet driver merges only edits that are identical
	}
	d.once(key, func() {
		pos, edits := p.endOfLine(below), len(d.fix.Change.Edits)
		d.ReplaceRange(pos, pos, "\n\n"+d.RuleCode(source(d, p.File(pos).Name, helper.name))+"\n")
		if len(d.fix.Change.Edits) > edits {
			d.fix.Change.Edits[edits].Declares = helper.name
		}
	})
	return helper.name
}

// Verbatim returns text as it must stand in the template of a Helper to come out unchanged.
func Verbatim(text string) string { return hideVerbatim.Replace(text) }

var (
	hideVerbatim    = strings.NewReplacer("@", "\uE001", "NAME", "\uE002")
	restoreVerbatim = strings.NewReplacer("\uE001", "@", "\uE002", "NAME")
)

func (d *Draft) once(key sharedKey, do func()) {
	if !d.done[key] {
		d.done[key] = true
		do()
	}
}
