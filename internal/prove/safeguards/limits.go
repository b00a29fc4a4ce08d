package safeguards

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
)

// smallestLimit is the least unnamed constant that counts as a limit. Generated inputs get past smaller ones.
const smallestLimit = 256

var (
	limitName = regexp.MustCompile(`(?i)max|limit|quota|budget`)
	// amountName matches what a limit applies to, as against a character or a number that is being parsed.
	amountName = regexp.MustCompile(`(?i)len|size|depth|count|total|level|nest|bytes|steps|^n$`)
)

// comparison notes each side of a test of order as a bound, and as a limit if the function fails beyond it.
//
//	if len(out) >= maxSize { return nil, ErrTooLarge }
func (s *scanner) comparison(e *ast.BinaryExpr) {
	amount, most := e.X, e.Y
	switch e.Op {
	case token.LSS, token.LEQ:
		amount, most = e.Y, e.X
	case token.GTR, token.GEQ, token.EQL:
	default:
		return
	}
	s.noteBound(e.X)
	s.noteBound(e.Y)
	test := s.enclosingTest()
	if test == nil || !s.isLimit(amount, most) {
		return
	}
	// A limit with a name may also just stop the work.
	stops := is[*ast.ReturnStmt](lastOf(test.Body.List)) && s.limitNameOf(most) != ""
	if !stops && !fails(s.info, test.Body) {
		return
	}
	s.add(limit, s.valueOf(most))
	if !s.followsGrowth() {
		s.add(earlyLimit, s.valueOf(most))
	}
}

// enclosingTest returns the if statement whose condition holds the node at hand, or nil.
func (s *scanner) enclosingTest() *ast.IfStmt {
	for _, outer := range slices.Backward(s.stack) {
		if !is[ast.Expr](outer) {
			test, _ := outer.(*ast.IfStmt)
			return test
		}
	}
	return nil
}

func (s *scanner) isLimit(amount, most ast.Expr) bool {
	value, isConstant := s.integer(most)
	isAmount := amountName.MatchString(types.ExprString(amount))
	if isConstant && s.limitNameOf(most) == "" {
		// The largest value of a type guards against overflow, which results show.
		return isAmount && value >= smallestLimit && value < 1<<31-1
	}
	return s.limitNameOf(most) != "" && (isAmount || value >= smallestLimit)
}

func (s *scanner) integer(e ast.Expr) (int64, bool) {
	if value := s.info.Types[e].Value; value != nil && value.Kind() == constant.Int {
		return constant.Int64Val(value)
	}
	return 0, false
}

// limitNameOf returns the name of a constant, field or package variable of the user's that an expression is, if it is called like a limit.
func (s *scanner) limitNameOf(e ast.Expr) string {
	object := s.objectOf(e)
	if object == nil || !limitName.MatchString(object.Name()) {
		return ""
	}
	if v, ok := object.(*types.Var); ok {
		if !v.IsField() && keyOf(v) == "" {
			return "" // a local variable
		}
		return v.Name()
	}
	// Those of the standard library, such as math.MaxInt32 and utf8.MaxRune, are facts and not choices.
	if object.Pkg() != s.f.pkg.Types && !s.isOwn(object.Pkg()) {
		return ""
	}
	return object.Name()
}

func (p *program) isOwn(pkg *types.Package) bool {
	return slices.ContainsFunc(p.sorted, func(f *function) bool { return f.pkg.Types == pkg })
}

// objectOf returns what a name or a selector stands for, through conversions; nil for another expression.
func (s *scanner) objectOf(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return s.info.Uses[e]
	case *ast.SelectorExpr:
		return s.info.Uses[e.Sel]
	case *ast.CallExpr:
		if s.info.Types[e.Fun].IsType() && len(e.Args) == 1 {
			return s.objectOf(e.Args[0])
		}
	}
	return nil
}

// valueOf is how a limit is known on both sides: a constant by its value, and a variable by its name.
func (s *scanner) valueOf(e ast.Expr) string {
	if value, ok := s.integer(e); ok {
		return strconv.FormatInt(value, 10)
	}
	return s.limitNameOf(e)
}

// noteBound records every limit that an expression may enforce, as maxSize is in n > maxSize-len(out).
func (s *scanner) noteBound(e ast.Expr) {
	var values []string
	for node := range ast.Preorder(e) {
		part, ok := node.(ast.Expr)
		if !ok {
			continue
		}
		values = append(values, s.valueOf(part))
		// x > 1023 is x >= 1024.
		if value, ok := s.integer(part); ok && value >= smallestLimit-1 {
			values = append(values, strconv.FormatInt(value-1, 10), strconv.FormatInt(value+1, 10))
		}
		values = append(values, s.copiedLimits(part)...)
	}
	for _, value := range values {
		if value == "" {
			continue
		}
		s.add(bound, value)
		if !s.followsGrowth() {
			s.add(earlyBound, value)
		}
	}
}

// copiedLimits returns the limits that a local variable was made from, as in room := maxSize - len(out).
func (s *scanner) copiedLimits(e ast.Expr) (values []string) {
	id, ok := e.(*ast.Ident)
	if !ok || len(s.stack) == 0 {
		return nil
	}
	v, ok := s.info.Uses[id].(*types.Var)
	if !ok {
		return nil
	}
	for node := range ast.Preorder(s.stack[0]) {
		assign, ok := node.(*ast.AssignStmt)
		if !ok || assign.Pos() > v.Pos() || v.Pos() >= assign.TokPos {
			continue
		}
		for part := range ast.Preorder(assign) {
			if part, ok := part.(ast.Expr); ok && s.limitNameOf(part) != "" {
				values = append(values, s.valueOf(part))
			}
		}
	}
	return values
}

func (s *scanner) noteReadLimit(e ast.Expr) {
	s.noteBound(e)
	if value, ok := s.integer(e); ok && value >= smallestLimit {
		s.add(limit, s.valueOf(e))
	}
}

// followsGrowth reports whether the node at hand is in no loop, and comes after code that takes memory without bound.
func (s *scanner) followsGrowth() bool {
	if len(s.stack) == 0 || placeOf(s.info, s.node, s.stack).inLoop {
		return false
	}
	calls := func(names ...string) func(ast.Node) bool {
		return func(node ast.Node) bool {
			call, ok := node.(*ast.CallExpr)
			if !ok || call.End() > s.node.Pos() {
				return false
			}
			object := s.objectOf(call.Fun)
			return object != nil && slices.Contains(names, object.Name())
		}
	}
	return contains(s.stack[0], func(node ast.Node) bool {
		if is[*ast.ForStmt](node) || is[*ast.RangeStmt](node) {
			return contains(node, calls("append", "Write", "WriteByte", "WriteString"))
		}
		return calls("ReadAll", "ReadFile", "ReadFrom", "Repeat")(node)
	})
}
