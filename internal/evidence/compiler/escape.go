package compiler

import (
	"fmt"
	"go/ast"
	"go/types"
	"path/filepath"
	"regexp"
	"strings"
)

// allocator matches the expressions that allocate by themselves. Any other that
// escapes is a value on its way into an interface.
var allocator = regexp.MustCompile(`^(make\(|new\(|&|\[\]|map\[|\(\[\]|string\(|func literal$|append$|\.\.\. argument$)| \+ `)

func escapeInWords(d Decision, at ast.Node) string {
	isVariable := d.Detail == ""
	name := d.About
	if call, ok := at.(*ast.CallExpr); ok && strings.HasPrefix(name, "~") {
		name = Tidy(types.ExprString(call))
	}
	switch {
	case name == "func literal":
		return "the closure is allocated on the heap"
	case name == "... argument":
		return "the slice of arguments is allocated on the heap"
	case name == "append":
		return "append grows its slice on the heap"
	case isVariable:
		return name + " moves to the heap"
	case allocator.MatchString(name):
		return name + " is allocated on the heap"
	}
	return name + " is copied to the heap to fit in an interface"
}

// because shortens a chain to the step that matters, which is the last.
func (s *source) because(d Decision) string {
	if len(d.Chain) == 0 {
		return ""
	}
	step := d.Chain[len(d.Chain)-1]
	where := fmt.Sprintf("line %d", step.Line)
	if step.File != d.File {
		where = fmt.Sprintf("%s:%d", filepath.Base(step.File), step.Line)
	}
	var node ast.Node
	if at, ok := s.at(step.Line, step.Column); ok && step.File == s.path {
		node = at.Node()
	}
	return " because " + s.reason(step, where, node)
}

// reason words one step. node is the source at its position, if that is at hand.
func (s *source) reason(step Step, where string, node ast.Node) string {
	switch step.Why {
	case "too large for stack", "too aligned for stack":
		return "it is " + strings.Replace(step.Why, "for stack", "for the stack", 1)
	case "non-constant size":
		return "its size is not a constant"
	}
	switch n := node.(type) {
	case *ast.GoStmt:
		return where + " hands it to a goroutine"
	case *ast.DeferStmt:
		return where + " defers a call that uses it"
	case *ast.CallExpr:
		callee := types.ExprString(n.Fun)
		if _, isLiteral := n.Fun.(*ast.FuncLit); isLiteral {
			callee = "a closure"
		}
		switch {
		case callee == "panic" || strings.HasPrefix(step.Expr, "panic("):
			return where + " panics with it"
		case callee == "append" || strings.HasPrefix(step.Expr, "append("):
			return where + " appends it to a slice"
		case step.Why == "call parameter" && s.isDynamic(n, step):
			return fmt.Sprintf("%s hands it to %s, a call through an interface or a function value that the compiler cannot see into", where, Tidy(callee))
		case step.Why == "call parameter":
			return fmt.Sprintf("%s hands it to %s, which lets it escape", where, Tidy(callee))
		case strings.HasPrefix(step.Why, "assign"):
			return fmt.Sprintf("%s, inlined at %s, stores it", Tidy(callee), where)
		}
	}
	switch expr := Tidy(step.Expr); {
	case step.Why == "return":
		return where + " returns it"
	case step.Why == "send":
		return where + " sends it on a channel"
	case step.Why == "key of map put":
		return where + " makes it the key of a map"
	case step.Why == "reference" || step.Why == "captured by a closure":
		return "a closure that escapes uses it at " + where
	case strings.HasPrefix(step.Why, "assign"):
		target, _, _ := strings.Cut(expr, " = ")
		return fmt.Sprintf("%s stores it in %s", where, target)
	default:
		return fmt.Sprintf("of %s at %s (%s)", expr, where, step.Why)
	}
}

// isDynamic reports whether the compiler did not know what a call would reach.
// It prints a known method as T.M(x), and an unknown one as it was written.
func (s *source) isDynamic(call *ast.CallExpr, step Step) bool {
	callee := types.ExprString(call.Fun)
	root := callee
	if i := strings.IndexAny(callee, ".[("); i > 0 {
		root = callee[:i]
	}
	return s.vars[root] && strings.HasPrefix(step.Expr, callee+"(")
}
