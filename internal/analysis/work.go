package analysis

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// quickCalls take about as long as fetching their result from a variable would.
var quickCalls = strings.Fields(`HasPrefix HasSuffix TrimPrefix TrimSuffix CutPrefix CutSuffix Compare Equal EqualFold
	DecodeRune DecodeRuneInString DecodeLastRune DecodeLastRuneInString Abs Min Max Floor Ceil Sqrt IsNaN IsInf Inf NaN
	Len Cap Bytes Size New Errorf Before After Sub IsZero Unix UnixNano UTC Add Kind Type TypeOf TypeFor Elem Key In Out IsVariadic NumField IsExported`)

// Costly reports whether a call may do enough work to be worth avoiding: it
// loops, or calls a library that does. A profile has the last word.
func (p *Package) Costly(call *ast.CallExpr) bool {
	fn := p.Callee(call)
	if code := p.CodeOf(call); code != nil {
		return Cached(p, "costly", code, func() bool {
			return Has[*ast.ForStmt](code) || Has[*ast.RangeStmt](code) || Any(code, p.Costly)
		})
	}
	if fn == nil {
		return false
	}
	if !p.IsStandard(fn.Pkg()) {
		return true
	}
	perCharacter := fn.Pkg() != nil && slices.Contains([]string{"unicode", "math/bits", "cmp"}, fn.Pkg().Path())
	if strings.HasPrefix(p.Called(call), "slices.M") {
		return true // unlike those of math, its Min and Max go through many values
	}
	return !perCharacter && !slices.Contains(quickCalls, fn.Name())
}

// CodeOf returns the declaration or the literal that a call runs, or nil.
func (p *Package) CodeOf(call *ast.CallExpr) ast.Node {
	if lit, ok := p.Source(call.Fun).(*ast.FuncLit); ok {
		return lit
	}
	if decl := p.CalledDecl(call); decl != nil {
		return decl
	}
	return nil
}

// Reusable reports whether one evaluation of e can stand for many, as long as what e
// reads stays the same: it changes nothing, and nothing changes or keeps its value.
// An error among its results is left to the caller.
func (p *Package) Reusable(e ast.Expr) bool {
	if !p.Repeatable(e) && !p.onlyWalksMaps(e) {
		return false
	}
	if p.Effects(e)&Writes != 0 && Any(e, p.changesOperand) {
		return false
	}
	if _, several := p.TypeOf(e).(*types.Tuple); !several {
		// A copy of a pointer that is already there is no more shared than before.
		return p.IsPlace(Pointee(e)) || p.onlyRead(e, p.TypeOf(e), p.UsageOf(e))
	}
	targets := p.Targets(e)
	return targets != nil && !slices.ContainsFunc(targets, func(target ast.Expr) bool {
		if Blank(target) || IsError(p.TypeOf(target)) {
			return false
		}
		v := p.Var(target)
		return !IsLocal(v) || Shares(v.Type()) && !p.onlyRead(e, v.Type(), p.UsageOfVar(v))
	})
}

func (p *Package) onlyRead(e ast.Expr, t types.Type, usage Usage) bool {
	if TypeName(t) == "time.Time" && !isA[*types.Pointer](t) {
		return true // its Location never changes
	}
	if p.IsNil(e) || !Shares(t) {
		return true
	}
	return usage.ReadOnly() && !HoldsCode(t)
}

// onlyWalksMaps reports whether e can differ between runs by nothing but the order of a map
// that the package's own code goes through. Any one order is as good as the others.
func (p *Package) onlyWalksMaps(e ast.Expr) bool {
	if p.Effects(e)&^Writes != Varies {
		return false
	}
	varies := func(_ types.Object, n ast.Node) bool {
		return Any(n, func(call *ast.CallExpr) bool {
			if fn := p.Callee(call); fn != nil && p.imported(fn) != nil {
				return p.imported(fn).Effect&Varies != 0
			}
			return p.CallIs(call, Unrepeatable) && !strings.HasPrefix(p.Called(call), "maps.")
		})
	}
	return !varies(nil, e) && p.Reaches(e, "a clock", varies) == nil
}

func (p *Package) changesOperand(call *ast.CallExpr) bool {
	if name := p.Builtin(call); name != "" {
		return slices.Contains([]string{"append", "copy", "clear", "delete"}, name)
	}
	fn := p.Callee(call)
	if fn == nil {
		return p.Converted(call) == nil && !p.Quiet(call)
	}
	changes := func(i int) bool { return p.track(nil).usageInCall(call, i)&(Changed|Kept|OutOfSight) != 0 }
	if recv := fn.Signature().Recv(); recv != nil && Shares(recv.Type()) && changes(Receiver) {
		return true
	}
	for i, arg := range call.Args {
		if Shares(p.TypeOf(arg)) && changes(i) {
			return true
		}
	}
	return false
}

// ProfileNames returns the names that a profile may have for the function that a call names.
func (p *Package) ProfileNames(call *ast.CallExpr) []string {
	fn := p.Callee(call)
	if fn == nil || fn.Pkg() == nil {
		return nil
	}
	name := fn.Name()
	if recv := fn.Signature().Recv(); recv != nil {
		named := NamedOf(recv.Type())
		switch {
		case named == nil || isInterfaceMethod(fn):
			name = ""
		case pointerReceiver(fn):
			name = "(*" + named.Obj().Name() + ")." + name
		default:
			name = named.Obj().Name() + "." + name
		}
	}
	// A command has its import path only when it is built as a test.
	return slices.Compact([]string{fn.Pkg().Path() + "." + name, fn.Pkg().Name() + "." + name})
}
