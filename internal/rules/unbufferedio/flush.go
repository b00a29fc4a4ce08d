package unbufferedio

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// flushEarly flushes before whatever leaves the region, or could tell that bytes are held back.
func (r *region) flushEarly() {
	for _, u := range r.uses {
		switch {
		case !analysis.Within(u.node, r.span) || u.only(writes) || u.harmless():
		case analysis.Is[*ast.ReturnStmt](r.Line(u.node)) && r.Func(u.node) == r.fn:
			r.flushBefore(u.node, r.flush(u.node))
		default:
			r.flushBefore(u.node, r.name+".Flush()")
		}
	}
	last := r.stmts[len(r.stmts)-1]
	for _, stmt := range r.stmts {
		for n := range ast.Preorder(stmt) {
			switch n := n.(type) {
			case *ast.CallExpr:
				t, implied := implicit(r.Pass, n)
				writesStdout := implied && t.dir == writes || r.namesStdout(n)
				prints := r.standard() == "" && r.mayBeStdout() && writesStdout
				panics := !r.deferred && r.Called(n) == "panic"
				if prints || r.EndsProgram(n) || panics {
					r.flushBefore(n, r.name+".Flush()")
				}
			case *ast.BranchStmt:
				if target := r.BranchTarget(n); target != nil && !analysis.Within(target, r.span) {
					r.flushBefore(n, r.flush(n))
				}
			case *ast.ReturnStmt:
				if n != last && r.Func(n) == r.fn {
					r.flushAtReturn(n)
				}
			}
		}
	}
}

func (r *region) namesStdout(call *ast.CallExpr) bool {
	return slices.ContainsFunc(append([]ast.Expr{analysis.Operand(call, analysis.Receiver)}, call.Args...), func(e ast.Expr) bool {
		return r.Var(e) != nil && analysis.Name(r.Var(e)) == "os.Stdout"
	})
}

func (r *region) flushAtReturn(ret *ast.ReturnStmt) {
	succeeds := len(ret.Results) == 0 || r.IsNil(ret.Results[len(ret.Results)-1])
	if r.checked && succeeds && r.returnsError() {
		r.flushBefore(ret, r.flush(ret))
	} else if !r.deferred {
		r.flushBefore(ret, r.name+".Flush()")
	}
}

func (r *region) flushBefore(n ast.Node, text string) {
	stmt := r.Line(n)
	mixed := slices.ContainsFunc(r.buffered, func(u use) bool {
		return analysis.Within(u.node, stmt) && (analysis.Body(stmt) != nil || u.node.Pos() < n.End())
	})
	if mixed || analysis.Is[*ast.DeferStmt](stmt) || analysis.Is[*ast.CaseClause](stmt) {
		r.d.Refuse("there is no place for a flush at line %d", r.Fset.Position(n.Pos()).Line)
	}
	if !r.flushed[stmt] {
		r.flushed[stmt] = true
		r.d.InsertBefore(stmt, text+"\n")
	}
}

func (r *region) flushLast() {
	last := r.stmts[len(r.stmts)-1]
	ret, returns := last.(*ast.ReturnStmt)
	endsBody := r.Parent(last) == analysis.Body(r.fn) && len(r.After(last)) == 0
	mustTerminate := endsBody && r.Signature(r.fn).Results().Len() > 0
	switch {
	case !returns && (r.Terminates(last) || mustTerminate):
	case !returns:
		r.d.AddBelow(last, r.flush(last))
	case len(ret.Results) == 1 && analysis.IsError(r.TypeOf(ret.Results[0])) && r.returnsError():
		r.d.ReplaceRange(ret.Pos(), ret.Results[0].Pos(), "if err := ")
		r.d.InsertAfter(ret, "; err != nil {\nreturn err\n}\nreturn "+r.name+".Flush()")
		if !r.deferred {
			r.d.Refuse("the writes are part of a return statement in a loop")
		}
	case r.checked || !r.deferred:
		r.d.Refuse("the writes are part of a return statement, which has no place for the flush's error")
	}
}

func (r *region) returnsError() bool {
	results := r.Signature(r.fn).Results()
	return results.Len() > 0 && analysis.IsError(results.At(results.Len()-1).Type())
}

// flush returns a flush whose error is handled as that of a write is, for the place of at.
func (r *region) flush(at ast.Node) string {
	call := r.name + ".Flush()"
	if !r.checked {
		return call
	}
	for _, u := range r.buffered {
		write, _ := u.node.(*ast.CallExpr)
		if write == nil {
			write = analysis.Enclosing[*ast.CallExpr](r, u.node)
		}
		if write == nil || r.Func(write) != r.fn {
			continue
		}
		if check := r.ErrorCheck(write); check != nil && r.standsAlone(check, at) {
			err := r.Failing(check).Name()
			return "if " + err + " := " + call + "; " + err + " != nil " + r.Text(check.Body)
		}
	}
	if !r.returnsError() {
		r.d.Refuse("there is no telling what to do with the flush's error")
		return call
	}
	var values []string
	for i := range r.Signature(r.fn).Results().Len() - 1 {
		values = append(values, rule.Zero(r.d, r.Signature(r.fn).Results().At(i).Type()))
	}
	return "if err := " + call + "; err != nil {\nreturn " + strings.Join(append(values, "err"), ", ") + "\n}"
}

// standsAlone reports whether the handling of an error means the same just before at.
func (r *region) standsAlone(check *ast.IfStmt, at ast.Node) bool {
	return !analysis.Has[*ast.BranchStmt](check.Body) && !analysis.Any(check.Body, func(ret *ast.ReturnStmt) bool { return len(ret.Results) == 0 }) &&
		!analysis.Any(check.Body, func(id *ast.Ident) bool {
			obj := r.TypesInfo.Uses[id]
			if obj == nil || obj == r.Failing(check) || analysis.DeclaredIn(obj, check.Body) {
				return false
			}
			return r.Whole(id) == ast.Expr(id) && r.Lookup(at.Pos(), id.Name) != obj
		})
}
