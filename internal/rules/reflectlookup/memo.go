package reflectlookup

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/lift"
)

// A memo is a function whose results depend only on a type, and perhaps on a few settings.
type memo struct {
	*rule.Pass
	decl   *ast.FuncDecl
	fn     *types.Func
	lookup *ast.CallExpr // the one to underline
	// key is all that the results depend on.
	key     []keyPart
	hasType bool
	hasTag  bool
	// open names a part of the key that may have any number of values.
	open string
	// values are the results, less an error at the end.
	values []types.Type
	fails  bool
	usage  analysis.Usage
}

type keyPart struct {
	text string
	typ  types.Type
}

// readMemo returns nil unless decl's results can be kept.
func (f *finder) readMemo(decl *ast.FuncDecl) *memo {
	m := &memo{Pass: f.Pass, decl: decl, fn: f.TypesInfo.Defs[decl.Name].(*types.Func)}
	if f.Decl(m.fn) == nil || decl.Type.Results == nil || !lift.CanReshape(f.Pass, decl) {
		return nil
	}
	if !m.readKey() || !f.Repeatable(decl) {
		return nil
	}
	m.lookup = f.lookupIn(decl)
	for call := range analysis.Inside[*ast.CallExpr](decl) {
		if m.lookup == nil && m.hasTag && f.Costly(call) {
			m.lookup = call // it parses the tag
		}
	}
	if m.lookup == nil {
		return nil
	}
	for v := range m.fn.Signature().Results().Variables() {
		m.values = append(m.values, v.Type())
	}
	if m.fails = analysis.IsError(m.values[len(m.values)-1]); m.fails {
		m.values = m.values[:len(m.values)-1]
	}
	if slices.ContainsFunc(m.values, analysis.Shares) {
		m.usage = m.usageInCallers(m.fn, map[*types.Func]bool{})
	}
	if m.usage&(analysis.Changed|analysis.Returned) != 0 && m.cloner() == "" {
		return nil
	}
	return m
}

// usageInCallers says what becomes of fn's results. Returned means that code out of sight gets them.
func (m *memo) usageInCallers(fn *types.Func, seen map[*types.Func]bool) (usage analysis.Usage) {
	decl := m.Decl(fn)
	exported := fn.Exported() || m.InOtherBuilds(fn) || !m.OnlyCalled(fn)
	if decl == nil || exported || decl.Recv != nil && m.InInterface(fn.Name()) {
		return analysis.Returned
	}
	seen[fn] = true
	for _, call := range m.Calls(fn) {
		if analysis.Within(call, m.decl) || m.InTest(call) {
			continue
		}
		own := m.usageOfResults(call)
		usage |= own &^ analysis.Returned
		if caller, ok := m.Owner(call).(*types.Func); own&analysis.Returned != 0 && ok && !seen[caller] {
			usage |= m.usageInCallers(caller, seen)
		}
	}
	return usage
}

// usageOfResults is UsageOf, less what becomes of an error.
func (m *memo) usageOfResults(call *ast.CallExpr) (usage analysis.Usage) {
	targets := m.Targets(call)
	if len(targets) < 2 {
		return m.UsageOf(call)
	}
	for _, target := range targets {
		switch v := m.Var(target); {
		case analysis.Blank(target) || analysis.IsError(m.TypeOf(target)) || !analysis.Shares(m.TypeOf(target)):
		case v == nil || analysis.Global(v):
			usage |= analysis.Kept
		case v.Kind() == types.ResultVar:
			usage |= analysis.Returned
			fallthrough
		default:
			for _, id := range m.Uses(v) {
				usage |= m.UsageOf(id)
			}
		}
	}
	return usage
}

// cloner returns the package whose Clone makes a full copy of the result, or "".
func (m *memo) cloner() string {
	if len(m.values) != 1 || !m.GoAtLeast(m.decl, "go1.21") {
		return ""
	}
	switch t := m.values[0].Underlying().(type) {
	case *types.Slice:
		if !analysis.Shares(t.Elem()) {
			return "slices"
		}
	case *types.Map:
		if !analysis.Shares(t.Key()) && !analysis.Shares(t.Elem()) {
			return "maps"
		}
	}
	return ""
}
