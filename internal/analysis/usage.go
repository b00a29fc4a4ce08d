package analysis

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A Usage is the set of things that may happen to the memory that a value
// refers to, however deeply. The zero Usage means that it is only read, and
// only while its function runs.
type Usage uint8

// The usages.
const (
	Changed    Usage = 1 << iota // written to
	Returned                     // part of a result of its function
	Kept                         // stored, sent or given to a goroutine, and then out of sight
	OutOfSight                   // handed to code that the package cannot see into
	PassedToIO                   // handed to an unknown Read or Write method, which must not keep it
	Compared                     // its address is compared with another, or used as a key
)

// Outlives reports whether the memory may be in use after its function returns.
func (u Usage) Outlives() bool { return u&(Returned|Kept|OutOfSight) != 0 }

// ReadOnly reports whether one copy could serve every call of its function.
func (u Usage) ReadOnly() bool { return u&^PassedToIO == 0 }

// UsageOf says what becomes of the value of e, from the place where e stands.
func (p *Package) UsageOf(e ast.Expr) Usage {
	t := p.track(p.Func(e))
	t.value(e)
	return t.usage
}

// UsageOfVar says what becomes of a variable and of all that it refers to.
// Assigning to the variable counts as a change.
func (p *Package) UsageOfVar(v *types.Var) Usage {
	return Cached(p, "usage", v, func() Usage {
		t := p.track(p.Func(p.Def(v)))
		t.variable(v, true)
		return t.usage
	})
}

// UsageOfMention is like UsageOfVar for one mention of a variable.
func (p *Package) UsageOfMention(id *ast.Ident) Usage {
	t := p.track(p.Func(id))
	t.place(id)
	return t.usage
}

// A tracker follows some memory to everything that comes to refer to it.
type tracker struct {
	*Package
	home  ast.Node // the function whose results count as Returned
	seen  map[any]bool
	usage Usage
}

func (p *Package) track(home ast.Node) *tracker {
	return &tracker{Package: p, home: home, seen: map[any]bool{}}
}

// first reports whether this is the first visit to a variable or function.
func (t *tracker) first(key any) bool {
	seen := t.seen[key]
	t.seen[key] = true
	return !seen
}

// variable follows v, which is the memory itself if owned, and otherwise refers to it.
func (t *tracker) variable(v *types.Var, owned bool) {
	if !t.first(v) {
		return
	}
	if v.Kind() == types.ResultVar {
		t.returned(t.Func(t.Def(v)))
	}
	for _, id := range t.Uses(v) {
		if owned {
			t.place(id)
		} else {
			t.value(id)
		}
		if !Global(v) {
			t.captured(id, v)
		}
	}
}

// captured follows the closures through which id reaches v.
func (t *tracker) captured(id *ast.Ident, v *types.Var) {
	for lit := Enclosing[*ast.FuncLit](t, id); lit != nil && !DeclaredIn(v, lit); lit = Enclosing[*ast.FuncLit](t, lit) {
		if t.first(lit) {
			// The closure's own body says what it changes.
			changed := t.usage & Changed
			t.value(lit)
			t.usage = t.usage&^Changed | changed
		}
	}
}

func (t *tracker) returned(fn ast.Node) {
	decl, _ := fn.(*ast.FuncDecl)
	switch {
	case fn == t.home:
		t.usage |= Returned
	case decl == nil, decl.Recv != nil, t.visible(t.TypesInfo.Defs[decl.Name]), t.InOtherBuilds(t.TypesInfo.Defs[decl.Name]):
		t.usage |= Kept
	case t.first(decl):
		for _, id := range t.Uses(t.TypesInfo.Defs[decl.Name]) {
			if call := t.CallOf(id); call != nil {
				t.value(call)
			} else {
				t.usage |= Kept
			}
		}
	}
}

// place follows an expression that denotes a part of the memory itself.
func (t *tracker) place(e ast.Expr) {
	t.note(e)
	if t.Assigned(e) {
		t.usage |= Changed
		return
	}
	isArray := isA[*types.Array](t.TypeOf(e))
	switch outer := t.Parent(e).(type) {
	case *ast.UnaryExpr:
		if outer.Op == token.AND {
			t.value(outer)
			return
		}
	case *ast.SliceExpr:
		if isArray && ast.Unparen(outer.X) == e {
			t.value(outer)
			return
		}
	case *ast.IndexExpr:
		if isArray && ast.Unparen(outer.X) == e {
			t.place(outer)
			return
		}
	case *ast.SelectorExpr:
		if sel := t.TypesInfo.Selections[outer]; sel != nil && sel.Kind() == types.FieldVal {
			t.place(outer)
			return
		} else if sel != nil && pointerReceiver(sel.Obj().(*types.Func)) {
			t.method(outer)
			return
		}
	}
	t.value(e)
}

// value follows an expression whose value may refer to the memory.
func (t *tracker) value(e ast.Expr) {
	if !Shares(t.TypeOf(e)) || t.Assigned(e) {
		return
	}
	t.note(e)
	switch outer := t.Parent(e).(type) {
	case *ast.AssignStmt, *ast.ValueSpec:
		for _, target := range t.Targets(e) {
			t.store(target, e)
		}
	case *ast.CallExpr:
		t.call(outer, e)
	case *ast.SelectorExpr:
		t.selected(outer)
	case *ast.IndexExpr:
		t.indexed(outer, e)
	case *ast.StarExpr:
		t.place(outer)
	case *ast.SliceExpr, *ast.CompositeLit, *ast.UnaryExpr:
		t.value(outer.(ast.Expr))
	case *ast.KeyValueExpr:
		t.value(t.parent(outer).(ast.Expr))
	case *ast.TypeAssertExpr:
		if outer.Type == nil {
			t.usage |= OutOfSight
		}
		t.value(outer)
	case *ast.RangeStmt:
		for _, target := range []ast.Expr{outer.Key, outer.Value} {
			if target != nil {
				t.store(target, e)
			}
		}
	case *ast.ReturnStmt:
		t.returned(t.Func(outer))
	case *ast.BinaryExpr:
		if !t.IsNil(outer.X) && !t.IsNil(outer.Y) {
			t.usage |= Compared
		}
	case *ast.SwitchStmt, *ast.CaseClause:
		t.usage |= Compared
	case *ast.ExprStmt, *ast.DeferStmt, *ast.GoStmt:
	default:
		t.usage |= Kept
	}
}

func (t *tracker) selected(e *ast.SelectorExpr) {
	switch sel := t.TypesInfo.Selections[e]; {
	case sel == nil:
	case sel.Kind() != types.FieldVal:
		t.method(e)
	case sel.Indirect():
		t.place(e)
	default:
		t.value(e)
	}
}

func (t *tracker) indexed(outer *ast.IndexExpr, e ast.Expr) {
	switch {
	case ast.Unparen(outer.X) != e && t.Assigned(outer):
		t.usage |= Kept
	case ast.Unparen(outer.X) != e:
		t.usage |= Compared
	case isA[*types.Array](t.TypeOf(e)):
		t.value(outer)
	default:
		t.place(outer)
	}
}

// store follows the value of from into the place that it is assigned to.
func (t *tracker) store(target, from ast.Expr) {
	if id, ok := target.(*ast.Ident); ok && id.Name == "_" {
		return
	}
	typ := t.TypeOf(target)
	if !Shares(typ) || IsError(typ) && t.standardCall(from) {
		return
	}
	if v, hops := t.Root(target); v != nil && hops == 0 && !Global(v) {
		captured := t.home != nil && !DeclaredIn(v, t.home) && Within(target, t.home)
		if captured || t.leavesRegion(target, v) {
			t.usage |= Kept // in a variable of the code around
		}
		// Pointers to the variable lead to the memory too.
		t.variable(v, t.addressed(v))
		return
	}
	t.usage |= Kept
}

// addressed reports whether a pointer to v may exist.
func (t *tracker) addressed(v *types.Var) bool {
	return Cached(t.Package, "addressed", v, func() bool {
		return slices.ContainsFunc(t.Setters(v), func(id *ast.Ident) bool { return !t.assignsPart(id) })
	})
}
