package escape

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A holder is a variable that is the memory, or one that points to it.
type holder struct {
	*rule.Pass
	v         *types.Var
	isPointer bool
}

// ownsMemory reports whether the memory ends with the variable.
func (h holder) ownsMemory() bool { return !h.isPointer || h.v.Kind() == types.LocalVar }

// keepingOf says how a function passes on what a statement keeps.
func (h holder) keepingOf(stmt ast.Stmt) keeping {
	rest := append([]ast.Stmt{stmt}, h.After(stmt)...)
	ret, ok := rest[len(rest)-1].(*ast.ReturnStmt)
	results := h.Signature(h.Func(stmt)).Results()
	if !ok || len(ret.Results) == 0 || !analysis.IsError(results.At(results.Len()-1).Type()) {
		return anyhow
	}
	// A pointer or a struct in an interface is never nil.
	err := ret.Results[len(ret.Results)-1]
	isConcrete := !h.IsNil(err) && !types.IsInterface(h.TypeOf(err))
	if h.Fails(ret) || isConcrete || h.alwaysFails(err) {
		return withError
	}
	return anyhow
}

// alwaysFails reports whether e calls one of the package's functions that only makes an error.
func (h holder) alwaysFails(e ast.Expr) bool {
	decl := h.CalledDecl(e)
	if decl == nil || h.Recursive(decl.Body) {
		return false
	}
	return !analysis.Any(decl.Body, func(ret *ast.ReturnStmt) bool { return h.keepingOf(ret) != withError })
}

// isRare reports whether stmt runs only on some of the paths from the variable's declaration.
func (h holder) isRare(stmt ast.Stmt) bool {
	def := h.Def(h.v)
	for n := ast.Node(stmt); !analysis.Within(def, n); n = h.Parent(n) {
		outer := h.Parent(n)
		isBranch := analysis.Is[*ast.CaseClause](outer) || analysis.Is[*ast.IfStmt](outer) && analysis.Is[*ast.BlockStmt](n)
		if isBranch && !analysis.Within(def, outer) {
			return true
		}
	}
	// What follows the early returns of the usual cases is rare too, if it fails.
	list, i := h.Siblings(stmt)
	leavesEarlier := slices.ContainsFunc(list[:i], func(earlier ast.Stmt) bool {
		return earlier.Pos() > def.Pos() && (analysis.Has[*ast.ReturnStmt](earlier) || analysis.Has[*ast.BranchStmt](earlier))
	})
	ret, returns := stmt.(*ast.ReturnStmt)
	if !returns {
		return leavesEarlier && (h.keepingOf(stmt) == withError || h.HasCall(stmt, "panic"))
	}
	isError := func(e ast.Expr) bool {
		return !types.IsInterface(h.TypeOf(e)) && analysis.HasMethod(h.TypeOf(e), "Error")
	}
	return leavesEarlier && (h.keepingOf(stmt) == withError || slices.ContainsFunc(ret.Results, isError))
}

// isLeftAlone reports whether the code from a statement on could not tell a copy of the memory from the memory itself.
// It may be that nothing mentions the variable again, or that nothing changes a value of its type. keeper may be nil.
func (h holder) isLeftAlone(d *rule.Draft, from, keeper ast.Stmt) bool {
	later := h.laterCode(from)
	isUsed := slices.ContainsFunc(later, func(n ast.Node) bool {
		if n == keeper {
			return len(h.UsesIn(h.v, n)) > 1
		}
		return h.Mentions(n, h.v)
	})
	isDeferred := slices.ContainsFunc(h.Uses(h.v), func(id *ast.Ident) bool { return h.runsLater(id) })
	endsHere := h.ownsMemory() && !h.isShared(later)
	if !isUsed && !isDeferred && endsHere {
		return true
	}
	keptAgain := slices.ContainsFunc(loansOf(h.Pass, h.v, h.isPointer), func(l loan) bool {
		isLater := slices.ContainsFunc(later, func(n ast.Node) bool { return analysis.Within(l.id, n) })
		return l.fate > lent && isLater && h.Line(l.id) != keeper
	})
	typ := h.v.Type()
	if h.isPointer {
		typ = typ.Underlying().(interface{ Elem() types.Type }).Elem()
	}
	if isDeferred || keptAgain || h.isShared(later) {
		return false
	}
	if !slices.ContainsFunc(later, func(n ast.Node) bool { return h.MayChange(n, typ) }) {
		return true
	}
	// Only a change through the pointer that was kept is left, which no code here is seen to make.
	d.Review("%s is copied where it is kept; check that nothing changes it through that pointer while %[1]s is still in use", h.v.Name())
	return !slices.ContainsFunc(later, func(n ast.Node) bool { return slices.ContainsFunc(h.UsesIn(h.v, n), h.mayWrite) })
}

// mayWrite reports whether a mention of the variable may change the memory.
func (h holder) mayWrite(id *ast.Ident) bool {
	if !h.isPointer && !h.Sets(id) {
		return false
	}
	return h.UsageOfMention(id)&(analysis.Changed|analysis.OutOfSight) != 0
}

// isShared reports whether the later code holds the variable's own loop, which sets it again.
func (h holder) isShared(later []ast.Node) bool {
	return slices.ContainsFunc(later, func(n ast.Node) bool { return analysis.DeclaredIn(h.v, n) })
}

// laterCode lists what may run from a statement on, for as long as the variable lasts.
func (h holder) laterCode(from ast.Stmt) []ast.Node {
	def, later := h.Def(h.v), []ast.Node{from}
	for n := ast.Node(from); ; n = h.Parent(n) {
		if list, i := h.Siblings(n); list != nil && !analysis.Is[*ast.CaseClause](n) {
			for _, stmt := range list[i+1:] {
				later = append(later, stmt)
			}
			if h.endsFunction(list[len(list)-1]) && !slices.ContainsFunc(later, analysis.Has[*ast.BranchStmt]) {
				return later
			}
		}
		outer := h.Parent(n)
		isLoop := analysis.Is[*ast.ForStmt](outer) || analysis.Is[*ast.RangeStmt](outer)
		// Each round of a range has its own variables from Go 1.22. A for clause hands its own on to the next round.
		ownsRound := analysis.Is[*ast.RangeStmt](outer) && analysis.Within(def, outer) && h.GoAtLeast(def, "go1.22")
		fallsThrough := analysis.Is[*ast.CaseClause](n) && analysis.Has[*ast.BranchStmt](n)
		if isLoop && !ownsRound || fallsThrough {
			later = append(later, outer)
		}
		if analysis.Within(def, outer) {
			return later
		}
	}
}

func (h holder) endsFunction(stmt ast.Stmt) bool {
	alone, ok := stmt.(*ast.ExprStmt)
	return analysis.Is[*ast.ReturnStmt](stmt) || ok && h.Called(alone.X) == "panic"
}
