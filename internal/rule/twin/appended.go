package twin

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/piece"
)

// An appendSite is a call whose result is only appended, at once or by way of a variable:
//
//	out = append(out, encode(v)...)
//
//	part, err := encode(v)
//	if err != nil { ... }
//	out = append(out, part...)
type appendSite struct {
	at     place
	outer  *ast.CallExpr // the append
	holder *types.Var
	// owner is the appender whose result the append builds, if that gets a twin too.
	owner *appender
}

func (s *appendSite) place() place { return s.at }

func appended(p *rule.Pass, call *ast.CallExpr) *appendSite {
	s, result := &appendSite{}, ast.Expr(call)
	if v, stmt := p.Declares(call); v != nil && len(p.Uses(v)) == 1 {
		s.holder, result = v, p.Uses(v)[0]
		if !followsAtOnce(p, call, stmt, result) {
			return nil
		}
	}
	outer, name := p.Call(p.Parent(result))
	if name != "append" || !outer.Ellipsis.IsValid() {
		return nil
	}
	if ast.Unparen(outer.Args[1]) != result || !isDirect(p, call) {
		return nil
	}
	base := outer.Args[0]
	callee := appendsTo(p, call, p.TypeOf(base))
	if callee == nil {
		return nil
	}
	// The receiver is now evaluated before the slice.
	if analysis.Has[*ast.CallExpr](call.Fun) && !p.IsPlace(base) {
		return nil
	}
	dest := destinationOf(p, base)
	if slices.ContainsFunc(p.Occurrences(dest, call), func(e ast.Expr) bool { return p.Measured(p.Parent(e)) == nil }) {
		return nil // the callee would read what it overwrites
	}
	s.at, s.outer = place{p, call, callee}, outer
	return s
}

// appendsTo returns the function that call calls, if that can have a twin which appends to a slice of the given type.
func appendsTo(p *rule.Pass, call *ast.CallExpr, slice types.Type) builder {
	if types.Identical(slice, types.NewSlice(types.Typ[types.Byte])) {
		if w := writerOf(p, call, piece.Slice); w != nil {
			return w
		}
	}
	if a := appenderOf(p, call); a != nil && types.Identical(slice, firstType(p.TypeOf(call))) {
		return a
	}
	return nil
}

// followsAtOnce reports whether use is in x = append(x, use...), with only the check of an error after the call's statement.
func followsAtOnce(p *rule.Pass, call *ast.CallExpr, stmt ast.Stmt, use ast.Expr) bool {
	rest := p.After(stmt)
	check := p.ErrorCheck(call)
	if check != nil && p.Leaves(check.Body) {
		rest = rest[1:]
	}
	if len(rest) == 0 || !analysis.Within(use, rest[0]) {
		return false
	}
	_, outer, _ := p.Replaced(rest[0])
	if ret, ok := rest[0].(*ast.ReturnStmt); ok {
		outer, _ = p.Call(ret.Results[0])
	}
	if outer == nil || p.Parent(use) != outer {
		return false
	}
	return p.IsPlace(outer.Args[0]) && p.VisibleAt(outer.Args[0], stmt)
}

// destinationOf returns the slice whose array a chain fills.
func destinationOf(p *rule.Pass, chain ast.Expr) ast.Expr {
	dest := startOf(p, chain)
	if cut, ok := dest.(*ast.SliceExpr); ok {
		return ast.Unparen(cut.X)
	}
	return dest
}

func (s *appendSite) convert(f *family, d *rule.Draft) {
	p, call, base := s.at, s.at.call, s.outer.Args[0]
	s.guard(f, d)
	if s.holder == nil {
		between := ", "
		if len(call.Args) == 0 {
			between = ""
		}
		d.ReplaceRange(s.outer.Pos(), s.outer.Lparen+1, f.twinOf(p)+"(")
		d.ReplaceRange(base.End(), call.Lparen+1, between)
		d.ReplaceRange(call.Rparen, s.outer.End(), ")")
		return
	}
	f.passFirst(d, p, p.Text(base))
	stmt, last := p.Line(call), p.Line(s.outer)
	if len(p.Targets(call)) == 1 && !analysis.Is[*ast.ReturnStmt](last) && !p.Commented(last) {
		d.ReplaceRange(stmt.Pos(), call.Pos(), p.Text(base)+" = ")
		d.Delete(last)
		return
	}
	d.Replace(s.outer, s.holder.Name())
}

// guard holds the fix to account for adding to the destination while the callee runs, and not after it.
func (s *appendSite) guard(f *family, d *rule.Draft) {
	p, callee := s.at, s.at.callee.source()
	dest := destinationOf(p.Pass, s.outer.Args[0])
	if s.owner != nil || !p.IsPlace(dest) {
		if s.owner == nil && !isNew(p.Pass, dest) {
			d.Review("%s must not read the spare room of %s", callee.obj.Name(), p.Text(dest))
		}
		return
	}
	if p.MayAffect(p.call, dest) {
		d.Review("%s must not change %s, which is now read before it runs", callee.obj.Name(), p.Text(dest))
	}
	if !ownsArray(p.Pass, dest) && mayRead(p, dest, p.Under(dest).(*types.Slice).Elem()) {
		d.Review("%s must not read the spare room of %s, which now fills while it runs", callee.obj.Name(), p.Text(dest))
	}
	if p.ErrorCheck(p.call) != nil && overwrites(p.Pass, s.outer.Args[0]) {
		d.Review("when %s fails, it has now written over what %s held; check that nothing needs that", callee.obj.Name(), p.Text(dest))
	}
	d.ShiftsCapacity(dest)
	if p.LeavesPackage(dest) {
		d.Prove("%s now grows in other steps; nothing may depend on its capacity", p.Text(dest))
	}
	if p.Package == f.root.Package {
		f.destinations = append(f.destinations, dest)
	}
}

// overwrites reports whether appending to e may write over the elements of a slice that was cut short for it.
func overwrites(p *rule.Pass, e ast.Expr) bool {
	start := startOf(p, e)
	if v := p.Var(start); v != nil {
		if init, _ := p.Init(v); init != nil {
			start = startOf(p, init)
		}
	}
	cut, ok := start.(*ast.SliceExpr)
	return ok && cut.High != nil && !p.Settled(cut.X)
}

// isNew reports whether e is a slice that nothing else refers to.
func isNew(p *rule.Pass, e ast.Expr) bool {
	if from := p.Converted(e); from != nil {
		return p.IsNil(from) || p.IsBasic(from, types.IsString)
	}
	isMade := p.Called(e) == "make" || analysis.Is[*ast.CompositeLit](e)
	return p.IsNil(e) || isMade || newOnly(appenderOf(p, e)) != nil
}

// ownsArray reports whether e is a local slice that starts new and is never cut, so that nothing refers to its spare room.
func ownsArray(p *rule.Pass, e ast.Expr) bool {
	v := p.Var(e)
	if !analysis.IsLocal(v) || !p.Private(v) {
		return false
	}
	return analysis.Cached(p.Package, "owns its array", v, func() bool {
		if init, _ := p.Init(v); !p.StartsZero(v) && (init == nil || !isNew(p, startOf(p, init))) {
			return false
		}
		return !slices.ContainsFunc(p.Setters(v), func(id *ast.Ident) bool {
			value := p.AssignedValue(id)
			return value == nil || p.Var(startOf(p, value)) != v && !isNew(p, startOf(p, value))
		})
	})
}

// mayRead reports whether a call may come by the memory of dest, which holds elements of the given type.
func mayRead(p place, dest ast.Expr, elem types.Type) bool {
	if root, _ := p.Root(dest); analysis.Global(root) && p.Effects(p.call)&(analysis.ReadsGlobals|analysis.Unknown) != 0 {
		return true
	}
	operands := p.call.Args
	if p.Callee(p.call).Signature().Recv() != nil {
		operands = slices.Concat(operands, []ast.Expr{analysis.Operand(p.call, analysis.Receiver)})
	}
	return slices.ContainsFunc(operands, func(e ast.Expr) bool { return analysis.LeadsToSliceOf(p.TypeOf(e), elem) })
}
