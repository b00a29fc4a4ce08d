package benchcheck

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strings"
)

// A taint is the set of ways in which a value depends on how long the benchmark runs.
type taint uint8

const (
	count taint = 1 << iota // b.N, or a number worked out from it
	sized                   // something built from such a number
	index                   // the loop's index, or what grows with it
)

// bindings holds what is known of variables so far.
type bindings struct {
	src    *source
	taints map[*types.Var]taint
	funcs  map[*types.Var]*function
	names  map[*types.Var]namePattern
}

func newBindings(s *source) *bindings {
	return &bindings{s, map[*types.Var]taint{}, map[*types.Var]*function{}, map[*types.Var]namePattern{}}
}

func (b *bindings) set(e ast.Expr, t taint) {
	if v := b.src.variable(e); v != nil {
		b.taints[v] = t
	}
}

func (b *bindings) bind(target, value ast.Expr) {
	if v := b.src.variable(target); v != nil {
		b.taints[v], b.funcs[v], b.names[v] = b.taint(value), b.function(value), b.name(value)
	}
}

func (b *bindings) bindParams(fn *function, args []ast.Expr) {
	for _, field := range fn.typ.Params.List {
		for i := 0; i < max(len(field.Names), 1) && len(args) > 0; i, args = i+1, args[1:] {
			if i < len(field.Names) {
				b.bind(field.Names[i], args[0])
			}
		}
	}
}

func (b *bindings) assign(stmt ast.Stmt, inLoop bool) {
	lhs, rhs := sides(stmt)
	assign, _ := stmt.(*ast.AssignStmt)
	for i, target := range lhs {
		switch {
		case len(rhs) == 0: // i++
			if inLoop {
				b.set(target, index)
			}
		case assign != nil && assign.Tok != token.ASSIGN && assign.Tok != token.DEFINE:
		case inLoop && b.appendsTo(target, rhs[min(i, len(rhs)-1)]):
			b.set(target, index)
		default:
			b.bind(target, rhs[min(i, len(rhs)-1)])
		}
	}
}

func (b *bindings) appendsTo(target, value ast.Expr) bool {
	call, name := b.src.Call(value)
	return name == "append" && b.src.variable(call.Args[0]) == b.src.variable(target)
}

func (b *bindings) taint(e ast.Expr) taint {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return b.taints[b.src.variable(e)]
	case *ast.SelectorExpr:
		if b.src.isN(e) {
			return count
		}
	case *ast.UnaryExpr:
		return b.taint(e.X)
	case *ast.BinaryExpr:
		x, y := b.taint(e.X), b.taint(e.Y)
		switch {
		case e.Op == token.REM:
			return y
		case e.Op == token.AND && (x == 0 || y == 0), e.Op.Precedence() <= token.EQL.Precedence():
			return 0
		}
		return x | y
	case *ast.SliceExpr:
		bounds := b.mentioned(e.Low) | b.mentioned(e.High)
		if bounds&count != 0 {
			return sized
		}
		return b.taint(e.X) | bounds
	case *ast.CallExpr:
		return b.resultTaint(e)
	}
	return 0
}

func (b *bindings) resultTaint(call *ast.CallExpr) taint {
	var t taint
	for _, arg := range call.Args {
		t |= b.taint(arg)
	}
	if t&(count|sized) == 0 {
		return t
	}
	if b.src.IsBasic(call, types.IsNumeric) && !b.src.isWork(call) {
		return t&index | count // int64(b.N), len(input)
	}
	return t&index | sized
}

// mentioned returns the taints of the operands of a condition or a bound.
func (b *bindings) mentioned(e ast.Expr) taint {
	if e == nil {
		return 0
	}
	if binary, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && binary.Op.Precedence() <= token.EQL.Precedence() {
		return b.mentioned(binary.X) | b.mentioned(binary.Y)
	}
	return b.taint(e)
}

// function returns the function that e stands for, if its source is at hand.
func (b *bindings) function(e ast.Expr) *function {
	switch e := ast.Unparen(e).(type) {
	case *ast.FuncLit:
		return &function{e.Type, e.Body}
	case *ast.CallExpr:
		// A factory: func sized(n int) func(*testing.B) { return func(b *testing.B) {...} }
		if factory := b.function(e.Fun); factory != nil && len(factory.body.List) > 0 {
			if last, ok := factory.body.List[len(factory.body.List)-1].(*ast.ReturnStmt); ok && len(last.Results) == 1 {
				if lit, ok := last.Results[0].(*ast.FuncLit); ok {
					return &function{lit.Type, lit.Body}
				}
			}
		}
		return nil
	}
	if v := b.src.variable(e); v != nil {
		return b.funcs[v]
	}
	if decl := b.src.Decl(b.src.Callee(&ast.CallExpr{Fun: e})); decl != nil {
		return &function{decl.Type, decl.Body}
	}
	return nil
}

// A namePattern is a regexp for the names that a benchmark may have.
type namePattern string

const anyName namePattern = ".*"

func literalName(name string) namePattern {
	return namePattern(regexp.QuoteMeta(strings.ReplaceAll(name, " ", "_")))
}

// below allows for the number that go test adds to a repeated name.
func (p namePattern) below(sub namePattern) namePattern { return p + "/" + sub + `(#\d+)?` }

// fit is 0 where the pattern does not match name, and higher the more of it is literal.
func (p namePattern) fit(name string) int {
	if ok, _ := regexp.MatchString("^"+string(p)+"$", name); !ok {
		return 0
	}
	return len(strings.ReplaceAll(string(p), string(anyName), ""))
}

var verb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

// name returns a pattern for the strings that e may give.
func (b *bindings) name(e ast.Expr) namePattern {
	if text, ok := b.src.StringValue(e); ok {
		return literalName(text)
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if p := b.names[b.src.variable(e)]; p != "" {
			return p
		}
	case *ast.BinaryExpr:
		return b.name(e.X) + b.name(e.Y)
	case *ast.CallExpr:
		if b.src.Called(e) != "fmt.Sprintf" {
			break
		}
		if format, ok := b.src.StringValue(e.Args[0]); ok {
			var parts []string
			for _, text := range verb.Split(format, -1) {
				parts = append(parts, string(literalName(text)))
			}
			return namePattern(strings.Join(parts, string(anyName)))
		}
	}
	return anyName
}
