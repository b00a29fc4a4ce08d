// Package twin writes the twin of a function that builds its result in new memory,
// for callers that only copy the result. The twin builds it where it is wanted:
//
//	out = append(out, encode(ev)...)   =>   out = appendEvent(out, ev)
//	sb.WriteString(render(n))          =>   writeNode(&sb, n)
//
// The function becomes the twin if nothing else needs it, and otherwise calls the twin.
package twin

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A Match is one function, with the fix for its callers in a package and for the functions that it builds on.
type Match struct {
	// Node is where the function allocates or, if it is in another package, its first call.
	Node  ast.Node
	Name  string
	Costs []rule.Cost
	Fix   *rule.Draft
	// Grown holds the variables in which the results are built. The first is the function's own, or nil.
	Grown []*types.Var
	// Destinations holds the package's slices that now grow in smaller steps.
	Destinations []ast.Expr
}

// A builder is a function that can have a twin.
type builder interface {
	source() *function
	// inner lists its calls that can add straight to what it builds.
	inner() []site
	// rewrite turns its declaration into the twin's.
	rewrite(f *family, d *rule.Draft)
}

// A site is a call that can use the twin.
type site interface {
	place() place
	convert(f *family, d *rule.Draft)
}

// A place is where a site stands, and what it calls.
type place struct {
	*rule.Pass
	call   *ast.CallExpr
	callee builder
}

// Find returns the matches for the calls in a package.
func Find(p *rule.Pass) (matches []Match) {
	var callees []builder
	sites := map[builder][]site{}
	for call := range analysis.InFuncs[*ast.CallExpr](p.Package) {
		if s := siteOf(p, call); s != nil && !p.RunsOnce(call) {
			callee := s.place().callee
			if sites[callee] == nil {
				callees = append(callees, callee)
			}
			sites[callee] = append(sites[callee], s)
		}
	}
	// Callers come first, so that a helper is converted along with the function that builds on it.
	builtOn := map[builder]bool{}
	for _, b := range callees {
		for _, s := range b.inner() {
			builtOn[s.place().callee] = builtOn[s.place().callee] || s.place().callee != b
		}
	}
	done := map[*ast.CallExpr]bool{}
	for _, helpers := range []bool{false, true} {
		for _, b := range callees {
			pending := slices.ContainsFunc(sites[b], func(s site) bool { return !done[s.place().call] })
			if builtOn[b] != helpers || !pending {
				continue
			}
			f := gather(p, sites[b])
			match := f.match()
			matches = append(matches, match)
			for _, s := range f.sites {
				done[s.place().call] = done[s.place().call] || !match.Fix.Refused()
			}
		}
	}
	return matches
}

func siteOf(p *rule.Pass, call *ast.CallExpr) site {
	if !isDirect(p, call) {
		return nil
	}
	if s := writtenOut(p, call); s != nil {
		return s
	}
	if s := appended(p, call); s != nil {
		return s
	}
	if s := lent(p, call); s != nil {
		return s
	}
	return nil
}

// isDirect reports whether call runs a function of the module at once, and one more argument can go first.
func isDirect(p *rule.Pass, call *ast.CallExpr) bool {
	if _, decl := p.HomeOfCall(call); decl == nil {
		return false
	}
	if analysis.Is[*ast.GoStmt](p.Parent(call)) || analysis.Is[*ast.DeferStmt](p.Parent(call)) {
		return false
	}
	if len(call.Args) == 1 && analysis.Is[*types.Tuple](p.TypeOf(call.Args[0])) {
		return false
	}
	sel, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	method := p.TypesInfo.Selections[sel]
	return method == nil || method.Kind() == types.MethodVal
}

// mostMembers keeps a patch small enough to read.
const mostMembers = 8

// A family is the functions that one fix gives twins, and the calls that it converts.
type family struct {
	root    *rule.Pass
	members []builder
	sites   []site
	// drafts holds the part of the fix in each package.
	drafts       map[*analysis.Package]*rule.Draft
	destinations []ast.Expr
}

// gather adds to some calls of one function those in it that build on others.
func gather(p *rule.Pass, sites []site) *family {
	f := &family{root: p, members: []builder{sites[0].place().callee}, sites: slices.Clone(sites)}
	for i := 0; i < len(f.members); i++ {
		for _, s := range f.members[i].inner() {
			callee := s.place().callee
			if !slices.Contains(f.members, callee) {
				if len(f.members) == mostMembers {
					continue
				}
				f.members = append(f.members, callee)
			}
			// What the function itself says of a call in it has the last word.
			f.sites = slices.DeleteFunc(f.sites, func(other site) bool { return other.place().call == s.place().call })
			f.sites = append(f.sites, s)
		}
	}
	return f
}

// converts reports whether a call is one that will use a twin.
func (f *family) converts(call *ast.CallExpr) bool {
	return slices.ContainsFunc(f.sites, func(s site) bool { return s.place().call == call })
}

// draft returns the part of the fix in a package, with names resolved just before at.
func (f *family) draft(p *rule.Pass, at ast.Node) *rule.Draft {
	if f.drafts[p.Package] == nil {
		f.drafts[p.Package] = p.Draft(at, "")
	}
	f.drafts[p.Package].Move(at)
	return f.drafts[p.Package]
}

func (f *family) match() Match {
	first, own := f.members[0].source(), f.sites[0].place()
	m := Match{Node: first.allocations[0], Name: first.obj.Name()}
	if first.Package != f.root.Package {
		m.Node = f.firstCall()
	}
	f.drafts = map[*analysis.Package]*rule.Draft{}
	m.Fix = f.draft(f.root, m.Node)
	m.Fix.Summarize("have %s build its result where it is wanted; the same elements arrive in the same order", own.callee.source().obj.Name())
	for _, s := range f.sites {
		s.convert(f, f.draft(s.place().Pass, s.place().call))
	}
	included := map[*analysis.Package]bool{f.root.Package: true}
	for _, b := range f.members {
		fn := b.source()
		b.rewrite(f, f.draft(fn.Pass, fn.decl))
		m.Grown = append(m.Grown, fn.built)
		for _, n := range fn.allocations {
			m.Costs = append(m.Costs, fn.Cost(n, allocators...))
		}
	}
	for _, b := range f.members {
		if home := b.source().Package; !included[home] {
			included[home] = true
			m.Fix.Include(f.drafts[home])
		}
	}
	m.Destinations = f.destinations
	return m
}

// firstCall returns the first converted call in the package that the match is for.
func (f *family) firstCall() ast.Node {
	i := slices.IndexFunc(f.sites, func(s site) bool { return s.place().Package == f.root.Package })
	return f.sites[i].place().call
}

// allocators are the functions in which a result gets its memory.
var allocators = []string{
	"runtime.growslice", "runtime.makeslice", "runtime.newobject", "runtime.stringtoslice", "runtime.slicebytetostring", "runtime.concatstring",
	"strings.(*Builder).grow", "strings.(*Builder).Grow", "bytes.growSlice", "bytes.(*Buffer).grow", "bytes.(*Buffer).String",
}
