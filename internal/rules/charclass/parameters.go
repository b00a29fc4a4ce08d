package charclass

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/lift"
)

// A thread is the parameters through which fixed sets come to some searches.
type thread struct {
	*rule.Pass
	all      []*search // in the package
	searches []*search
	params   []*types.Var
	sets     []set
	passed   []*ast.Ident // the places where one parameter is given to another
}

// followParameter returns nil unless the set of s is a parameter that is only ever given fixed sets.
func followParameter(p *rule.Pass, all []*search, s *search) *thread {
	t := &thread{Pass: p, all: all}
	if v := p.Var(s.set); v == nil || !t.parameter(v) {
		return nil
	}
	differs := func(other *search) bool { return (other.kind == position) != (s.kind == position) }
	if len(t.sets) == 0 || slices.ContainsFunc(t.searches, differs) {
		return nil
	}
	return t
}

// callsOf returns the calls of the function whose parameter v is, or nil if some may be out of sight.
func (t *thread) callsOf(v *types.Var) (calls []*ast.CallExpr, index int) {
	if v.Kind() != types.ParamVar || t.Reassigned(v) || !types.Identical(v.Type(), types.Typ[types.String]) {
		return nil, 0
	}
	decl, ok := t.Func(t.Def(v)).(*ast.FuncDecl)
	if !ok || !lift.CanReshape(t.Pass, decl) {
		return nil, 0
	}
	fn := t.TypesInfo.Defs[decl.Name].(*types.Func)
	calls = t.Calls(fn)
	odd := func(call *ast.CallExpr) bool { return len(call.Args) != fn.Signature().Params().Len() }
	if lift.HasOtherCallers(t.Pass, decl, len(calls)) || slices.ContainsFunc(calls, odd) {
		return nil, 0
	}
	return calls, analysis.ParamIndex(fn, v)
}

func (t *thread) parameter(v *types.Var) bool {
	if slices.Contains(t.params, v) {
		return true
	}
	calls, i := t.callsOf(v)
	t.params = append(t.params, v)
	for _, call := range calls {
		arg := ast.Unparen(call.Args[i])
		if set, fixed := fixedSet(t.Pass, arg); fixed {
			t.sets = append(t.sets, set)
		} else if from := t.Var(arg); from != nil && t.parameter(from) {
			t.passed = append(t.passed, arg.(*ast.Ident))
		} else {
			return false
		}
	}
	for _, s := range t.all {
		if t.Var(s.set) == v {
			t.searches = append(t.searches, s)
		}
	}
	// A function that is handed the parameter, and searches it too, is best changed at the same time.
	for _, id := range t.Uses(v) {
		if next := t.searchedParameter(id); next != nil && !t.parameter(next) {
			return false
		}
	}
	return len(calls) > 0
}

// searchedParameter returns the parameter that id is given to, if that is the set of a search.
func (t *thread) searchedParameter(id *ast.Ident) *types.Var {
	call, _ := t.Call(t.Parent(id))
	if call == nil || t.CalledDecl(call) == nil {
		return nil
	}
	params, i := t.Callee(call).Signature().Params(), slices.Index(call.Args, ast.Expr(id))
	if i < 0 || i >= params.Len() {
		return nil
	}
	calls, _ := t.callsOf(params.At(i))
	if calls == nil || !slices.ContainsFunc(t.all, func(s *search) bool { return t.Var(s.set) == params.At(i) }) {
		return nil
	}
	return params.At(i)
}

// union returns a set that is ASCII or plain if all of the thread's are.
func (t *thread) union() set {
	union := set{known: true}
	for _, s := range t.sets {
		union.chars, union.known = union.chars+" "+s.chars, union.known && s.known
	}
	return union
}

// needsSets reports whether anything needs the parameters as strings, once there are tables.
func (t *thread) needsSets() bool {
	var gone []ast.Node
	for _, s := range t.searches {
		if s.needsSet(t.union()) {
			return true
		}
		gone = append(gone, s.replaced())
	}
	return slices.ContainsFunc(t.params, func(v *types.Var) bool {
		sharesType := len(t.Parent(t.Def(v)).(*ast.Field).Names) > 1
		return sharesType || slices.ContainsFunc(t.Uses(v), func(id *ast.Ident) bool {
			return !slices.Contains(t.passed, id) && !analysis.WithinAny(id, gone)
		})
	})
}

// fix hands a table down in the place of each set, or after the other arguments if the set is needed too.
func (t *thread) fix() *rule.Draft {
	first := t.searches[0]
	d := t.Draft(first.node, "pass a table of the set, which is built once, and look the character up in it")
	rewrite, beside := t.Rewrite(), t.needsSets()
	typ := "*[256]" + d.Builtin("bool")
	if first.kind == position {
		typ = "*[256]" + d.Builtin("int")
	}
	tables := map[*types.Var]string{}
	for _, v := range t.params {
		field := t.Parent(t.Def(v)).(*ast.Field)
		if !beside {
			tables[v] = v.Name()
			rewrite.Set(field.Type, typ)
			continue
		}
		decl := t.Func(field).(*ast.FuncDecl)
		tables[v] = t.LocalName(decl.Body.List[0], v.Name()+"Table")
		d.InsertAfter(decl.Type.Params.List[len(decl.Type.Params.List)-1], ", "+tables[v]+" "+typ)
	}
	for _, v := range t.params {
		calls, i := t.callsOf(v)
		for _, call := range calls {
			table := tables[t.Var(call.Args[i])]
			if set, fixed := fixedSet(t.Pass, call.Args[i]); fixed {
				table = set.table(t.Pass, d, first.kind)
				if !beside {
					set.release(t.Pass, d, call.Args[i])
				}
			}
			if beside {
				d.InsertAfter(call.Args[len(call.Args)-1], ", "+table)
			} else {
				rewrite.Set(call.Args[i], table)
			}
		}
	}
	for _, s := range t.searches {
		s.lookUp(d, rewrite, tables[t.Var(s.set)], t.union())
	}
	rewrite.Apply(d)
	return d
}
