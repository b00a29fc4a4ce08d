package analysis

import (
	"go/ast"
	"go/types"
	"slices"
)

// Reads is the memory that an expression reads through pointers, slices and maps, told apart by type.
type Reads struct {
	watches []Watch
	maps    []types.Type
	opaque  bool // an interface, a function or a channel leads to more
	// through lists the variables by way of which it reads.
	through []*types.Var
}

// None reports whether the expression reads only its variables themselves.
func (r Reads) None() bool { return len(r.watches)+len(r.maps) == 0 && !r.opaque }

// Plus returns what either reads.
func (r Reads) Plus(other Reads) Reads {
	return Reads{slices.Concat(r.watches, other.watches), slices.Concat(r.maps, other.maps), r.opaque || other.opaque, slices.Concat(r.through, other.through)}
}

// ReadsOf returns what e reads. A function is taken to read all that its operands lead to.
func (p *Package) ReadsOf(e ast.Expr) (r Reads) {
	r.through = p.Free(e)
	for _, v := range p.Free(e) {
		if lit, ok := p.Source(p.Def(v)).(*ast.FuncLit); ok {
			r = r.Plus(p.readsOfClosure(lit))
		} else if isA[*types.Signature](v.Type()) {
			r.opaque = true
		} else if Has[*ast.FuncLit](e) {
			r.all(v.Type()) // its statements may read in any way
		}
	}
	for part := range Inside[ast.Expr](e) {
		if !p.TypesInfo.Types[part].IsValue() {
			continue
		}
		switch part := part.(type) {
		case *ast.SelectorExpr:
			r.selection(p.TypesInfo.Selections[part])
		case *ast.StarExpr:
			r.watches = append(r.watches, Watch{Type: p.TypeOf(part)})
		case *ast.IndexExpr:
			r.step(p.TypeOf(part.X))
		case *ast.CallExpr:
			for _, arg := range part.Args {
				if !isA[*types.Signature](p.TypeOf(arg)) && len(p.Free(arg)) > 0 {
					r.all(p.TypeOf(arg))
				}
			}
		}
	}
	return r
}

func (p *Package) readsOfClosure(lit *ast.FuncLit) (r Reads) {
	for _, v := range p.Free(lit) {
		r.all(v.Type())
		r.opaque, r.through = r.opaque || p.Reassigned(v), append(r.through, v)
	}
	return r
}

func (r *Reads) selection(sel *types.Selection) {
	switch {
	case sel == nil:
	case sel.Kind() != types.FieldVal:
		r.all(sel.Recv())
	case !sel.Indirect():
	case len(sel.Index()) == 1 && NamedOf(sel.Recv()) != nil:
		r.watches = append(r.watches, Watch{Type: NamedOf(sel.Recv()), Field: sel.Obj().Name()})
	default:
		r.all(sel.Recv())
	}
}

// step adds what a value of type t refers to directly.
func (r *Reads) step(t types.Type) {
	switch u := t.Underlying().(type) {
	case *types.Map:
		r.maps = append(r.maps, u)
	case *types.Pointer:
		r.watches = append(r.watches, Watch{Type: u.Elem()})
	case *types.Slice:
		r.watches = append(r.watches, Watch{Type: u.Elem()})
	case *types.Interface, *types.Signature, *types.Chan:
		r.opaque = true
	}
}

// all adds everything that a value of type t leads to.
func (r *Reads) all(t types.Type) {
	hasPart(t, map[types.Type]bool{}, func(part types.Type) (found, goOn bool) {
		if name := TypeName(part); name == "time.Time" && !isA[*types.Pointer](part) || !Shares(part) {
			return false, false
		}
		// Writes to these are taken to disturb nothing else, and so are not looked for.
		if name := TypeName(part); name == "strings.Builder" || name == "bytes.Buffer" || name == "bufio.Writer" {
			r.opaque = true
		}
		r.step(part)
		return false, true
	})
}

// ReadsOfReceiver returns all that the receiver of a call leads to.
func (p *Package) ReadsOfReceiver(call *ast.CallExpr) (r Reads) {
	r.all(p.TypeOf(Operand(call, Receiver)))
	return r
}
