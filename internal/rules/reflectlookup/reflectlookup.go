// Package reflectlookup is the cause reflect-lookup.
package reflectlookup

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "reflect-lookup",
	Area:   "Work done again",
	Title:  "finding the same type's fields again for each value",
	Why:    "A type's fields, tags and methods never change, yet each look-up decodes their names and parses the tag again.",
	Remedy: "Work out what is needed once for each reflect.Type, and keep it in a sync.Map.",
	Before: "cols := columnsOf(v.Type())",
	After:  "cols, ok := columnsByType.Load(v.Type())\nif !ok {\n\tcols = columnsOf(v.Type())\n\tcolumnsByType.Store(v.Type(), cols)\n}",
	HoldsBack: []string{
		"A function that depends only on a type or a tag keeps its result for each one. Errors are not kept. A caller that changes or keeps a slice or a map gets a copy; a deeper result then gets no such edit.",
		"In a loop over the fields that also uses the value, what depends only on the type moves to a table for each type. That is for review where it may panic.",
		"FieldByName, FieldByNameFunc, MethodByName, Implements and VisibleFields go through a table for each type, which no name from outside can make grow.",
		"A function that also depends on a text which is not always a constant is for review, or keeps only the fields.",
		"No match in a package with a struct that embeds reflect.Type: such a value may not serve as a key.",
	},
}, find)

// lookups are the calls that cost something, and whose answers depend only on a type.
var lookups = strings.Fields(`reflect.Type.Field reflect.Type.FieldByIndex reflect.Type.FieldByName reflect.Type.FieldByNameFunc
	reflect.Type.Method reflect.Type.MethodByName reflect.Type.Implements reflect.VisibleFields reflect.StructTag.Get reflect.StructTag.Lookup
	reflect.Value.FieldByName reflect.Value.FieldByNameFunc reflect.Value.MethodByName`)

type finder struct {
	*rule.Pass
	memos map[*ast.FuncDecl]*memo
	// done holds the code whose look-ups have a match.
	done []ast.Node
}

// wrapsType reports whether the package has its own kind of reflect.Type, which may not serve as a key.
func wrapsType(p *rule.Pass) bool {
	for fields := range analysis.Nodes[*ast.StructType](p.Package) {
		for _, field := range fields.Fields.List {
			if field.Names == nil && analysis.TypeName(p.TypeOf(field.Type)) == "reflect.Type" {
				return true
			}
		}
	}
	return false
}

func find(p *rule.Pass) {
	if !slices.ContainsFunc(p.Pkg.Imports(), func(pkg *types.Package) bool { return pkg.Path() == "reflect" }) {
		return
	}
	if wrapsType(p) {
		return
	}
	f := &finder{Pass: p, memos: map[*ast.FuncDecl]*memo{}}
	var decls []*ast.FuncDecl
	for decl := range analysis.Nodes[*ast.FuncDecl](p.Package) {
		if decl.Body != nil && !p.InTest(decl) && !p.RunsOnce(decl.Body) {
			decls = append(decls, decl)
			f.memos[decl] = f.readMemo(decl)
		}
	}
	for _, decl := range decls {
		switch m := f.memos[decl]; {
		case f.servesMemo(decl):
		case m != nil:
			p.Found(f.memoSite(m))
		default:
			f.findInside(decl)
		}
	}
}

// memoSite stands on the look-up itself, where a function that serves only the memo makes it.
func (f *finder) memoSite(m *memo) rule.Site {
	site := rule.Site{Node: m.lookup, Costs: []rule.Cost{f.Cost(m.decl)}, Fixes: []*rule.Draft{m.fix()}, Doubtful: true}
	seen := map[*ast.FuncDecl]bool{m.decl: true}
	for call := m.lookup; call != nil && f.leadsToLookup(call); {
		site.Node = call
		inner := f.CalledDecl(call)
		if inner == nil || seen[inner] || !f.servesMemo(inner) {
			break
		}
		seen[inner], site.Costs, call = true, append(site.Costs, f.Cost(inner)), f.lookupIn(inner)
	}
	return site
}

// lookupIn returns the call to underline in a function, or nil. A tag is most often the dearest look-up.
func (f *finder) lookupIn(decl *ast.FuncDecl) *ast.CallExpr {
	for _, isWanted := range []func(*ast.CallExpr) bool{f.readsTag, f.isLookup, f.leadsToLookup} {
		for call := range analysis.Inside[*ast.CallExpr](decl) {
			if isWanted(call) {
				return call
			}
		}
	}
	return nil
}

// servesMemo reports whether only functions that will keep their results call decl.
func (f *finder) servesMemo(decl *ast.FuncDecl) bool {
	return analysis.Cached(f.Package, "serves a memo", decl, func() bool {
		fn := f.TypesInfo.Defs[decl.Name]
		outside := slices.DeleteFunc(slices.Clone(f.Uses(fn)), func(id *ast.Ident) bool { return analysis.Within(id, decl) })
		return len(outside) > 0 && !fn.Exported() && !slices.ContainsFunc(outside, func(id *ast.Ident) bool {
			caller := analysis.Enclosing[*ast.FuncDecl](f, id)
			return caller == nil || f.memos[caller] == nil && !f.servesMemo(caller)
		})
	})
}

func (f *finder) isLookup(call *ast.CallExpr) bool { return slices.Contains(lookups, f.Called(call)) }

func (f *finder) readsTag(call *ast.CallExpr) bool {
	return strings.HasPrefix(f.Called(call), "reflect.StructTag.")
}

// leadsToLookup reports whether a call is a look-up, or names one of the package's functions that makes one.
func (f *finder) leadsToLookup(call *ast.CallExpr) bool {
	has := func(_ types.Object, n ast.Node) bool { return analysis.Any(n, f.isLookup) }
	return f.isLookup(call) || f.CalledDecl(call) != nil && f.Reaches(call.Fun, "a look-up", has) != nil
}

// findInside matches the look-ups of a function that does more than look.
func (f *finder) findInside(decl *ast.FuncDecl) {
	// In t.Field(i).Tag.Get(key), the inner call comes first.
	calls := slices.Collect(analysis.Inside[*ast.CallExpr](decl))
	slices.SortFunc(calls, func(a, b *ast.CallExpr) int { return int(a.End() - b.End()) })
	for _, call := range calls {
		if !f.isLookup(call) || analysis.WithinAny(call, f.done) {
			continue
		}
		site := rule.Site{Node: call, Costs: []rule.Cost{f.Cost(call, "reflect.")}, Doubtful: true}
		if w := f.readWalk(call); w != nil {
			site.Costs, site.Fixes = w.costs(), []*rule.Draft{w.fix()}
			f.done = append(f.done, w.taken()...)
		} else if d := f.byTable(call); d != nil {
			site.Title, site.Fixes = "searching a type for the same names again", []*rule.Draft{d}
		} else {
			site.Withheld = "what depends only on the type cannot be told apart from the rest"
		}
		f.Found(site)
	}
}
