package safeguards

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// A place says how often, and on what conditions, some code runs when its function is called.
type place struct {
	// conditions counts the tests of data that decide whether it runs. Those for an error, a length or nil do not count.
	conditions int
	inLoop     bool
	// detached is set if it runs only once, or on another goroutine.
	detached bool
}

// then returns the place of code that lies at inner in a function that is called at p.
func (p place) then(inner place) place {
	return place{p.conditions + inner.conditions, p.inLoop || inner.inLoop, p.detached || inner.detached}
}

// orElse returns the best of two places, each part by itself.
func (p place) orElse(other place) place {
	return place{min(p.conditions, other.conditions), p.inLoop || other.inLoop, p.detached && other.detached}
}

// placeOf describes a node from those around it, the outermost first.
func placeOf(info *types.Info, node ast.Node, stack []ast.Node) place {
	var p place
	path := append(slices.Clip(stack), node)
	for i, outer := range stack {
		inner := path[i+1]
		switch outer := outer.(type) {
		case *ast.ForStmt:
			p.inLoop = p.inLoop || inner != outer.Init
		case *ast.RangeStmt:
			p.inLoop = p.inLoop || inner == outer.Body
		case *ast.GoStmt:
			p.detached = true
		case *ast.CallExpr:
			name := keyOf(typeutil.Callee(info, outer))
			p.detached = p.detached || runsOnce(name) || name == "time.AfterFunc"
		case *ast.IfStmt:
			if (inner == outer.Body || inner == outer.Else) && testsData(info, outer.Cond) {
				p.conditions++
			}
		case *ast.BinaryExpr:
			shortCircuits := outer.Op == token.LAND || outer.Op == token.LOR
			if shortCircuits && inner == outer.Y && testsData(info, outer.X) {
				p.conditions++
			}
		case *ast.BlockStmt:
			for _, earlier := range outer.List[:max(slices.Index(outer.List, asStmt(inner)), 0)] {
				if returnsOnData(info, earlier) {
					p.conditions++
				}
			}
		}
	}
	return p
}

func asStmt(node ast.Node) ast.Stmt {
	stmt, _ := node.(ast.Stmt)
	return stmt
}

func runsOnce(callee string) bool {
	return callee == "(*sync.Once).Do" || strings.HasPrefix(callee, "sync.Once")
}

// testsData reports whether a condition asks more than whether something is nil, or how long it is.
func testsData(info *types.Info, cond ast.Expr) bool {
	e, ok := ast.Unparen(cond).(*ast.BinaryExpr)
	if !ok {
		return true
	}
	if e.Op == token.LAND || e.Op == token.LOR {
		return testsData(info, e.X) || testsData(info, e.Y)
	}
	if info.Types[e.Y].IsNil() || types.ExprString(e.Y) == `""` {
		return false
	}
	// A test of the size, as in len(b) > 64, chooses between two ways of doing the work.
	comparesLengths := isLength(e.Y) || e.Op == token.EQL || e.Op == token.NEQ
	return !isLength(e.X) || !comparesLengths
}

func isLength(e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	return ok && types.ExprString(call.Fun) == "len"
}

// returnsOnData reports whether a statement may leave the function with no error, for some data.
func returnsOnData(info *types.Info, stmt ast.Stmt) bool {
	return contains(stmt, func(node ast.Node) bool {
		test, ok := node.(*ast.IfStmt)
		if !ok || !testsData(info, test.Cond) {
			return false
		}
		return is[*ast.ReturnStmt](lastOf(test.Body.List)) && !fails(info, test.Body)
	})
}

func lastOf(list []ast.Stmt) ast.Node {
	if len(list) == 0 {
		return nil
	}
	return list[len(list)-1]
}

var errorType = types.Universe.Lookup("error").Type()

// fails reports whether a block ends in a panic, or by returning or recording an error.
func fails(info *types.Info, block *ast.BlockStmt) bool {
	isError := func(node ast.Node) bool {
		e, ok := node.(ast.Expr)
		if !ok || info.TypeOf(e) == nil || info.Types[e].IsNil() {
			return false
		}
		name := types.ExprString(e)
		return name == "panic" || name == "http.Error" || types.Implements(info.TypeOf(e), errorType.Underlying().(*types.Interface))
	}
	return contains(block, isError)
}
