package analysis

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// An Effect is the set of things that running some code may do, besides
// computing values, allocating and panicking.
type Effect uint8

// The effects.
const (
	Writes       Effect = 1 << iota // sets memory that it did not make
	ReadsGlobals                    // depends on a package variable that is not Fixed
	Varies                          // may differ between runs: the clock, the order of a map
	Locks                           // uses a mutex or an atomic operation
	Unknown                         // I/O, channels, goroutines, or code that cannot be seen into
	ReadsStack                      // may look at who called its callers; never without Unknown
)

// Pure reports whether running n can be left out or repeated unnoticed, as
// long as it does not panic. Its value may depend on variables.
func (p *Package) Pure(n ast.Node) bool { return p.Effects(n)&^ReadsGlobals == 0 }

// Computes reports whether n only reads and writes memory.
func (p *Package) Computes(n ast.Node) bool { return p.Effects(n)&(Locks|Unknown) == 0 }

// Repeatable reports whether what n computes, and all that it changes, is
// settled by the local variables that it mentions.
func (p *Package) Repeatable(n ast.Node) bool { return p.Effects(n)&^Writes == 0 }

// Constant reports whether e gives an equal value every time, and does nothing else.
func (p *Package) Constant(e ast.Expr) bool {
	return p.IsConstant(e) || p.Repeatable(e) && !slices.ContainsFunc(p.Free(e), func(v *types.Var) bool { return !p.ConstantVar(v) })
}

// ConstantVar reports whether a local variable only ever holds a Constant value.
func (p *Package) ConstantVar(v *types.Var) bool {
	return Cached(p, "constant", v, func() bool {
		init, _ := p.Init(v)
		return init != nil && p.Fixed(v) && p.Constant(init)
	})
}

// Effects says what running n may do.
func (p *Package) Effects(n ast.Node) Effect {
	return cachedIfLarge(p, "effects", n, nil, func() Effect {
		w := effectWalk{Package: p, scope: n, seen: map[*ast.FuncLit]bool{}}
		w.walk(n)
		return w.effect
	})
}

// EffectsOf says what calling one of the package's functions may do.
func (p *Package) EffectsOf(fn *types.Func) Effect {
	effect := Cached(p, "effects", fn, func() *Effect {
		if decl := p.Decl(fn); decl != nil {
			return new(p.Effects(decl))
		}
		return nil
	})
	if effect == nil { // it has no body, or is one of several functions that call each other
		return Unknown | ReadsStack
	}
	return *effect
}

type effectWalk struct {
	*Package
	scope  ast.Node // variables declared here are the code's own
	seen   map[*ast.FuncLit]bool
	effect Effect
}

func (w *effectWalk) walk(root ast.Node) {
	if e, ok := root.(ast.Expr); ok && w.Assigned(e) {
		w.write(e, 0)
	}
	ast.Inspect(root, func(n ast.Node) bool {
		for _, place := range assignedBy(n) {
			w.write(place, 0)
		}
		switch n := n.(type) {
		case *ast.FuncLit:
			return n == root // others count where they are called
		case *ast.Ident:
			if v, ok := w.TypesInfo.Uses[n].(*types.Var); ok && Global(v) && !w.Fixed(v) {
				w.effect |= ReadsGlobals
			}
		case *ast.GoStmt, *ast.SendStmt, *ast.SelectStmt:
			w.effect |= Unknown
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				w.effect |= Unknown
			}
		case *ast.RangeStmt:
			w.ranged(n)
		case *ast.CallExpr:
			w.call(n)
		}
		return true
	})
}

func (w *effectWalk) ranged(loop *ast.RangeStmt) {
	switch w.TypeOf(loop.X).Underlying().(type) {
	case *types.Basic, *types.Slice, *types.Array, *types.Pointer:
	case *types.Map:
		w.effect |= Varies
	default:
		if !w.libraryValue(loop.X) || !w.Inert(loop.X) {
			w.effect |= Unknown
		}
	}
}

// write notes a write to a place, or through the given number of pointers from it.
func (w *effectWalk) write(place ast.Expr, through int) {
	if id, ok := place.(*ast.Ident); ok && (id.Name == "_" || w.TypesInfo.ObjectOf(id) == nil) {
		return
	}
	v, hops := w.Root(place)
	hops += through
	own := v != nil && DeclaredIn(v, w.scope)
	// One pointer away, the memory is still the code's own if the code made it.
	made := own && hops == 1 && w.ownsTarget(v)
	if !made && (!own || hops > 0) {
		w.effect |= Writes
	}
}

// writeThrough notes a write to what e refers to.
func (w *effectWalk) writeThrough(e ast.Expr) {
	switch x := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if _, literal := x.X.(*ast.CompositeLit); !literal {
			w.write(x.X, 0)
		}
	case *ast.SliceExpr:
		w.writeThrough(x.X)
	default:
		switch typ := w.TypeOf(e); {
		case w.fresh(e, nil):
		case isA[*types.Struct](typ) || isA[*types.Array](typ):
			w.write(e, 0)
		default:
			w.write(e, 1)
		}
	}
}

// ownsTarget reports whether v only ever refers to memory that its function made.
func (p *Package) ownsTarget(v *types.Var) bool {
	return Cached(p, "owns its target", v, func() bool {
		init, _ := p.Init(v)
		switch {
		case isA[*types.Struct](v.Type()), isA[*types.Array](v.Type()):
			return false // its fields may refer to anything
		case init == nil && !Is[*ast.ValueSpec](p.Parent(p.Def(v))):
			return false // a parameter, or an element of a range
		case init != nil && !p.fresh(init, v):
			return false
		}
		return !slices.ContainsFunc(p.Setters(v), func(id *ast.Ident) bool {
			value := p.AssignedValue(id)
			return value == nil || !p.fresh(value, v)
		})
	})
}

// fresh reports whether e refers to new memory, or to that of self.
func (p *Package) fresh(e ast.Expr, self *types.Var) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.CompositeLit:
		return true
	case *ast.UnaryExpr:
		_, literal := e.X.(*ast.CompositeLit)
		return literal
	case *ast.SliceExpr:
		return p.fresh(e.X, self)
	case *ast.CallExpr:
		switch name := p.Builtin(e); {
		case name == "append":
			return p.fresh(e.Args[0], self)
		case p.TypesInfo.Types[e.Fun].IsType():
			return !Shares(p.TypeOf(e.Args[0]))
		case name == "":
			fn := p.Callee(e)
			return p.libraryValue(e) && fn.Signature().Recv() == nil &&
				!slices.ContainsFunc(e.Args, func(arg ast.Expr) bool { return Shares(p.TypeOf(arg)) && !p.fresh(arg, self) })
		default:
			return name == "make" || name == "new"
		}
	}
	return self != nil && p.Var(e) == self
}

func (w *effectWalk) call(call *ast.CallExpr) {
	switch name := w.Builtin(call); name {
	case "":
		if !w.TypesInfo.Types[call.Fun].IsType() {
			w.invoke(call.Fun, call)
		}
	case "append", "copy", "clear", "delete":
		w.writeThrough(call.Args[0])
	case "close", "print", "println", "recover":
		w.effect |= Unknown
	}
}

// invoke notes a call of fun. The call is nil where a library makes it.
func (w *effectWalk) invoke(fun ast.Expr, call *ast.CallExpr) {
	source := w.Source(fun)
	if lit, ok := source.(*ast.FuncLit); ok {
		if !w.seen[lit] {
			w.seen[lit] = true
			w.walk(lit)
		}
		return
	}
	fn := w.Callee(&ast.CallExpr{Fun: source})
	switch decl := w.Decl(fn); {
	case decl != nil && decl == w.scope:
	case decl != nil:
		w.effect |= w.EffectsOf(fn)
	case fn != nil && w.imported(fn) != nil:
		w.effect |= w.imported(fn).Effect
	case fn == nil || !w.IsStandard(fn.Pkg()), Standard(fn).Is(SeesCallers):
		w.effect |= Unknown | ReadsStack
	case call == nil || source != ast.Unparen(fun):
		// Its operands are out of sight, so it must be one that only reads them.
		if facts := Standard(fn); !facts.Is(OnlyReads) || facts.Operands != nil || fn.Signature().Recv() != nil {
			w.effect |= Unknown
		}
	default:
		w.library(fn, call)
	}
}

func (w *effectWalk) library(fn *types.Func, call *ast.CallExpr) {
	switch facts := Standard(fn); {
	case facts.Is(Synchronizes):
		w.effect |= Locks | Writes
		return
	case !facts.Is(Computes):
		w.effect |= Unknown
	case facts.Is(Unrepeatable):
		w.effect |= Varies
	}
	if fn.Signature().Recv() != nil {
		// A method that computes in a package that does not, as those of time.Time, calls no others.
		w.handed(fn, call, Receiver, packageOf(fn).Is(Computes))
	}
	for i := range call.Args {
		w.handed(fn, call, i, takesInterface(fn, i))
	}
}

// handed notes what a library may do to an operand, and through its methods if it calls them.
func (w *effectWalk) handed(fn *types.Func, call *ast.CallExpr, i int, callsMethods bool) {
	operand := Operand(call, i)
	typ := w.TypeOf(operand)
	switch {
	case isA[*types.Signature](typ) && !w.libraryValue(operand):
		w.invoke(operand, nil)
		return
	case IsError(typ) && Name(fn) == "fmt.Errorf":
		return // an Error method is taken only to format
	case callsMethods && !w.Inert(operand):
		w.effect |= Unknown
	}
	usage, known := Standard(fn).Usage(i)
	reachable := Shares(typ) || i == Receiver && pointerReceiver(fn)
	if reachable && (!known || usage&(Changed|OutOfSight) != 0) {
		w.writeThrough(operand)
	}
}

// Inert reports whether the methods of e's value only compute: it is plain
// data, or was built by the standard library from such, as a gzip.Reader of a string.
func (p *Package) Inert(e ast.Expr) bool {
	if e == nil {
		return false
	}
	if plain(p.TypeOf(e), Wraps) {
		return true
	}
	if v := p.Var(e); v != nil && v.Pkg() != p.Pkg && packageOf(v).Is(Computes) {
		return true
	}
	if !p.libraryValue(e) {
		return false
	}
	call := p.Source(e).(*ast.CallExpr)
	fn := p.Callee(call)
	if !Standard(fn).Is(Computes) {
		return false
	}
	for i, arg := range call.Args {
		typ := p.TypeOf(arg)
		if (takesInterface(fn, i) || isA[*types.Tuple](typ)) && !p.Inert(arg) {
			return false
		}
		if isA[*types.Signature](typ) {
			if callback := p.Callee(&ast.CallExpr{Fun: arg}); callback == nil || !packageOf(callback).Is(Computes) {
				return false
			}
		}
	}
	return fn.Signature().Recv() == nil || p.Inert(Operand(call, Receiver))
}
