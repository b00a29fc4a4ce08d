package rule

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// Home returns the pass for the package that declares obj, so that a fix can reach into it.
// It is nil for a package of another module, and under a vet driver for any other package.
func (p *Pass) Home(obj types.Object) *Pass {
	switch {
	case analysis.Name(obj) == "":
		return nil
	case obj.Pkg() == p.Pkg:
		return p
	case p.run.program == nil || p.Module == nil:
		return nil
	}
	other := p.run.program.Package(obj.Pkg())
	if other == nil || other.Module == nil || other.Module.Path != p.Module.Path {
		return nil
	}
	return p.run.pass(other, p.rule)
}

// HomeOfCall returns the Home and the declaration of the function that n calls, or two nils.
func (p *Pass) HomeOfCall(n ast.Node) (*Pass, *ast.FuncDecl) {
	call, _ := p.Call(n)
	if call == nil {
		return nil, nil
	}
	home := p.Home(p.Callee(call))
	if home == nil || home.Decl(p.Callee(call)) == nil {
		return nil, nil
	}
	return home, home.Decl(p.Callee(call))
}

// Include makes another draft, which may be of another package, a part of this one.
func (d *Draft) Include(other *Draft) {
	other.finish(analysis.Span{})
	if other.p.err != nil {
		d.p.err = other.p.err
	}
	switch {
	case other.Refused():
		d.Refuse("%s", other.refusal)
	case other.fix.Provable:
		d.Prove("%s", other.fix.Check)
	case other.fix.Grade == Review:
		d.Review("%s", other.fix.Check)
	}
	change := &d.fix.Change
	for _, e := range other.fix.Change.Edits {
		if !slices.Contains(change.Edits, e) {
			change.Edits = append(change.Edits, e)
		}
	}
	change.Imports = append(change.Imports, other.fix.Change.Imports...)
	d.fix.RuleCode = append(d.fix.RuleCode, other.fix.RuleCode...)
}

// IsInternal reports whether only the packages of its own module can import this one.
func (p *Pass) IsInternal() bool {
	return p.Pkg.Name() == "main" || strings.Contains(p.Pkg.Path()+"/", "/internal/")
}
