package reflectsort

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
)

// keys returns the order that the statements define, or nil.
func (c *comparison) keys(body []ast.Stmt) []key {
	if len(body) == 0 || c.i == nil || c.j == nil {
		return nil
	}
	switch first := body[0].(type) {
	case *ast.ReturnStmt:
		if len(first.Results) == 1 {
			return c.expression(first.Results[0])
		}
	case *ast.AssignStmt:
		if c.alias(first, body[1:]) {
			return c.keys(body[1:])
		}
	case *ast.SwitchStmt:
		if first.Init == nil && first.Tag == nil {
			return c.keys(asIfs(first, body[1:]))
		}
	case *ast.IfStmt:
		rest := body[1:]
		if block, ok := first.Else.(*ast.BlockStmt); ok {
			rest = block.List
		} else if first.Else != nil {
			rest = append([]ast.Stmt{first.Else}, rest...)
		}
		if first.Init == nil {
			return c.branch(first.Cond, first.Body.List, rest)
		}
		return c.signed(first, rest)
	}
	return nil
}

// signed reads: if n := compare(a, b); n != 0 { return n < 0 }; rest.
func (c *comparison) signed(step *ast.IfStmt, rest []ast.Stmt) []key {
	names, values := analysis.Sides(step.Init)
	cond, _ := step.Cond.(*ast.BinaryExpr)
	differs := cond != nil && cond.Op == token.NEQ
	if !differs || len(names) != 1 || len(step.Body.List) != 1 {
		return nil
	}
	ret, _ := step.Body.List[0].(*ast.ReturnStmt)
	if !c.HasValue(cond.Y, "0") || ret == nil || len(ret.Results) != 1 {
		return nil
	}
	n := c.Var(names[0])
	test, _ := ret.Results[0].(*ast.BinaryExpr)
	if test == nil || c.Var(cond.X) != n || c.Var(test.X) != n || len(c.Uses(n)) != 2 {
		return nil
	}
	first, ok := c.threeWay(values[0], test)
	if others := c.keys(rest); ok && others != nil {
		return append([]key{first}, others...)
	}
	return nil
}

// alias reads a, b := x[i], x[j], the same with addresses, and names for keys that the next statement uses.
func (c *comparison) alias(stmt *ast.AssignStmt, rest []ast.Stmt) bool {
	next := slices.IndexFunc(rest, func(s ast.Stmt) bool { return !analysis.Is[*ast.AssignStmt](s) })
	if stmt.Tok != token.DEFINE || len(stmt.Lhs) != len(stmt.Rhs) || next < 0 {
		return false
	}
	var first ast.Node = rest[next]
	if test, ok := first.(*ast.IfStmt); ok {
		first = test.Cond
	}
	for n, e := range stmt.Rhs {
		v := c.Var(stmt.Lhs[n])
		if v == nil || c.Reassigned(v) {
			return false
		}
		if c.onlyFieldsOf(v) {
			e = analysis.Pointee(e)
		}
		if _, at := c.over(e, "_"); c.isElement(e) {
			c.aliases[v] = c.indexOf(e)
		} else if at != nil && c.Mentions(first, v) {
			c.values[v] = e
		} else {
			return false
		}
	}
	return true
}

func (c *comparison) onlyFieldsOf(v *types.Var) bool {
	return !slices.ContainsFunc(c.Uses(v), func(id *ast.Ident) bool {
		sel, ok := c.Parent(id).(*ast.SelectorExpr)
		return !ok || c.TypesInfo.Selections[sel].Kind() != types.FieldVal
	})
}

// asIfs returns a switch with no tag, and what follows it, as a list of ifs. It is nil unless each case has one condition.
func asIfs(choice *ast.SwitchStmt, rest []ast.Stmt) (list []ast.Stmt) {
	for _, stmt := range choice.Body.List {
		switch clause := stmt.(*ast.CaseClause); len(clause.List) {
		case 0:
			rest = clause.Body
		case 1:
			list = append(list, &ast.IfStmt{Cond: clause.List[0], Body: &ast.BlockStmt{List: clause.Body}})
		default:
			return nil
		}
	}
	return append(list, rest...)
}

// delegated reads less(x[i], x[j]), or x[i].less(x[j]), from the body of that function.
func (c *comparison) delegated(e ast.Expr) []key {
	decl := c.CalledDecl(e)
	if decl == nil || decl.Type.TypeParams != nil {
		return nil
	}
	call, _ := c.Call(e)
	fn := c.Callee(call)
	params, args := slices.Collect(fn.Signature().Params().Variables()), call.Args
	if recv := fn.Signature().Recv(); recv != nil {
		params, args = append(params, recv), append(slices.Clone(args), analysis.Operand(call, analysis.Receiver))
	}
	if len(params) != 2 || len(args) != 2 {
		return nil
	}
	for n, v := range params {
		if c.aliases[v] != nil || !c.isElement(args[n]) || !types.Identical(v.Type(), c.TypeOf(args[n])) || c.Reassigned(v) {
			return nil
		}
		c.aliases[v] = c.indexOf(args[n])
	}
	return c.keys(decl.Body.List)
}

// branch reads: if a != b { return a < b }; rest. It also reads the mirror image with ==.
func (c *comparison) branch(cond ast.Expr, then, rest []ast.Stmt) []key {
	if keys := c.twoSteps(cond, then, rest); keys != nil {
		return keys
	}
	differs, equal, ok := c.equality(cond)
	if !ok {
		return nil
	}
	if equal {
		then, rest = rest, then
	}
	first, others := c.keys(then), c.keys(rest)
	if len(first) != 1 || others == nil || !c.sameKey(differs, first[0]) {
		return nil
	}
	return append(first, others...)
}

// equality reads a == b, a != b, and the same for times.
func (c *comparison) equality(e ast.Expr) (k key, equal, ok bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		k, ok = c.pair(e.X, e.Y)
		return k, e.Op == token.EQL, ok && (e.Op == token.EQL || e.Op == token.NEQ)
	case *ast.UnaryExpr:
		k, equal, ok = c.equality(e.X)
		return k, !equal, ok
	}
	if call, name := c.Call(e); name == "time.Time.Equal" && len(call.Args) == 1 {
		k, ok = c.pair(analysis.Operand(call, analysis.Receiver), call.Args[0])
		k.method = "Compare"
	}
	return k, true, ok
}

// twoSteps reads: if a < b { return true }; if a > b { return false }; rest.
func (c *comparison) twoSteps(cond ast.Expr, then, rest []ast.Stmt) []key {
	if len(rest) == 0 || !c.returns(then, "true") {
		return nil
	}
	second, ok := rest[0].(*ast.IfStmt)
	if !ok || second.Init != nil || second.Else != nil || !c.returns(second.Body.List, "false") {
		return nil
	}
	before, isKey := c.strict(cond)
	after, isMirror := c.strict(second.Cond)
	others := c.keys(rest[1:])
	if !isKey || !isMirror || others == nil {
		return nil
	}
	if c.sameKey(before, after) && before.descending != after.descending {
		return append([]key{before}, others...)
	}
	return nil
}

func (c *comparison) returns(body []ast.Stmt, constant string) bool {
	if len(body) != 1 {
		return false
	}
	ret, ok := body[0].(*ast.ReturnStmt)
	return ok && len(ret.Results) == 1 && c.HasValue(ret.Results[0], constant)
}

// expression reads a < b, and a < b || a == b && rest.
func (c *comparison) expression(e ast.Expr) []key {
	if keys := c.delegated(e); keys != nil {
		return keys
	}
	if k, ok := c.strict(e); ok {
		return []key{k}
	}
	if call, _ := c.Call(e); call != nil && c.IsExactly(call, types.Bool) {
		// Nothing says when two keys tie, so no key can follow this one.
		if k, ok := c.operands(call); ok {
			return []key{k}
		}
	}
	or, ok := ast.Unparen(e).(*ast.BinaryExpr)
	if !ok || or.Op != token.LOR {
		return nil
	}
	first, isKey := c.strict(or.X)
	and, ok := ast.Unparen(or.Y).(*ast.BinaryExpr)
	if !isKey || !ok || and.Op != token.LAND {
		return nil
	}
	tie, equal, ok := c.equality(and.X)
	if others := c.expression(and.Y); ok && equal && others != nil && c.sameKey(first, tie) {
		return append([]key{first}, others...)
	}
	return nil
}
