package bytestringconversion

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// The functions of both packages that take a text apart, with how many of their first arguments are texts.
var (
	returnList = map[string]int{"Split": 2, "SplitN": 2, "SplitAfter": 2, "SplitAfterN": 2, "Fields": 1, "SplitSeq": 2, "FieldsSeq": 1, "Lines": 1}
	returnCut  = map[string]int{"Cut": 2, "CutPrefix": 2, "CutSuffix": 2}
)

// A family is a fix that turns []byte(s), and all the parts and local variables
// that come from it, into strings. None of them may be changed or leave the function.
type family struct {
	staying
	// members holds the expressions that become a string or a list of strings.
	members map[ast.Expr]bool
	vars    []*types.Var
	// filled holds the mentions of those variables that a member is assigned to.
	filled map[ast.Expr]bool
	// calls holds those of package bytes that take a member.
	calls []*ast.CallExpr
}

// inStrings returns the fix, or nil.
func inStrings(p *rule.Pass, root *ast.CallExpr) *rule.Draft {
	f := &family{members: map[ast.Expr]bool{}, filled: map[ast.Expr]bool{}}
	f.staying = staying{Pass: p, root: root, d: p.Draft(root, "stay in strings, with no copy; the text and its parts are only read")}
	if !p.IsSliceOf(root, types.Byte) || p.Func(root) == nil || !f.isPlain(root) {
		return nil
	}
	if !f.follow(root) || !f.retypeVariables() {
		return nil
	}
	if slices.ContainsFunc(f.calls, func(call *ast.CallExpr) bool { return !f.useStrings(call) }) {
		return nil
	}
	f.unwrap()
	return f.d
}

// follow takes e in, and reports whether what is done with it can be done with strings.
func (f *family) follow(e ast.Expr) bool {
	if f.members[e] {
		return true
	}
	f.members[e] = true
	isText := f.IsSliceOf(e, types.Byte)
	if to := f.Targets(e); to != nil {
		return len(to) == 1 && f.fill(to[0])
	}
	switch outer := f.Parent(e).(type) {
	case *ast.SliceExpr:
		if outer.High != nil && !f.endsWithin(outer) {
			f.d.Prove("%s must not reach past the length; a slice has spare room there, and a string panics", f.Text(outer))
		}
		return outer.Max == nil && f.follow(outer)
	case *ast.IndexExpr:
		return ast.Unparen(outer.X) == e && !f.Sets(outer) && (isText || f.follow(outer))
	case *ast.RangeStmt:
		return f.followRange(outer, e, isText)
	case *ast.CallExpr:
		return f.Called(outer) == "len" || isText && f.followCall(outer, f.Called(outer), e)
	}
	return false
}

func (f *family) followRange(loop *ast.RangeStmt, e ast.Expr, isText bool) bool {
	part := loop.Value
	switch {
	case isText: // a string would give runes; the compiler makes no copy here
		f.d.InsertBefore(e, "[]byte(")
		f.d.InsertAfter(e, ")")
		return true
	case analysis.Is[*types.Signature](f.Under(e)):
		part = loop.Key
	}
	return part == nil || f.fill(part)
}

func (f *family) followCall(call *ast.CallExpr, name string, e ast.Expr) bool {
	fn, inBytes := strings.CutPrefix(name, "bytes.")
	if !inBytes || textsOf(fn) == 0 {
		return f.reads(e)
	}
	if !slices.Contains(f.calls, call) {
		f.calls = append(f.calls, call)
	}
	switch {
	case ast.Unparen(call.Args[0]) != e || fn == "Equal" || returnAnswer[fn] > 0:
		return true
	case returnCut[fn] > 0:
		to := f.Targets(call)
		return len(to) > 1 && !slices.ContainsFunc(to[:len(to)-1], func(part ast.Expr) bool { return !f.fill(part) })
	}
	return f.follow(call)
}

func textsOf(fn string) int {
	if fn == "Equal" {
		return 2
	}
	return returnText[fn] + returnAnswer[fn] + returnList[fn] + returnCut[fn]
}

// fill takes in the variable that a member is assigned to.
func (f *family) fill(to ast.Expr) bool {
	id, ok := to.(*ast.Ident)
	if !ok || id.Name == "_" {
		return ok
	}
	v := f.Var(id)
	if f.filled[id] = true; slices.Contains(f.vars, v) {
		return true
	}
	if v == nil || v.Kind() != types.LocalVar || !analysis.Is[*types.Slice](v.Type()) {
		return false
	}
	if f.Captured(v) && f.Reassigned(v) {
		return false
	}
	f.vars = append(f.vars, v)
	return !slices.ContainsFunc(f.Uses(v), func(use *ast.Ident) bool { return !f.Assigned(use) && !f.follow(use) })
}

// endsWithin reports whether a slice expression plainly ends inside its operand's length.
func (f *family) endsWithin(cut *ast.SliceExpr) bool {
	end := ast.Unparen(cut.High)
	if n, ok := f.IntValue(end); ok {
		return n == 0
	}
	if less, ok := end.(*ast.BinaryExpr); ok && less.Op == token.SUB {
		if n, ok := f.IntValue(less.Y); ok && n >= 0 {
			end = less.X
		}
	}
	call, name := f.Call(f.Source(end))
	isPosition := name == "len" || strings.HasPrefix(name, "bytes.Index") || strings.HasPrefix(name, "bytes.LastIndex")
	v := f.Var(cut.X)
	if !isPosition || v == nil || f.Var(call.Args[0]) != v {
		return false
	}
	// The left side of the cut's own statement is set after it.
	home := analysis.Enclosing[ast.Stmt](f, cut)
	return !f.Reassigned(v) || analysis.Within(call, cut) ||
		f.Loop(call) == f.Loop(cut) && f.Func(call) == f.Func(cut) && analysis.Is[*ast.AssignStmt](analysis.Enclosing[ast.Stmt](f, call)) &&
			!f.HasGoto(f.Func(cut)) && !f.SetBetween(v, analysis.Enclosing[ast.Stmt](f, call).Pos(), home.Pos())
}

// retypeVariables changes the declarations, and reports whether the variables get nothing but members.
func (f *family) retypeVariables() bool {
	for _, v := range f.vars {
		def := f.Def(v)
		if def == nil || slices.ContainsFunc(f.Uses(v), func(use *ast.Ident) bool { return f.Assigned(use) && !f.filled[use] }) {
			return false
		}
		spec, _ := f.Parent(def).(*ast.ValueSpec)
		if !f.filled[def] && (spec == nil || spec.Values != nil) {
			return false
		}
		if spec == nil || spec.Type == nil {
			continue
		}
		typ := strings.TrimSuffix(f.Text(spec.Type), "[]byte")
		if len(spec.Names) > 1 || typ != "" && typ != "[]" {
			return false
		}
		f.d.Replace(spec.Type, typ+f.d.Builtin("string"))
	}
	return true
}

// useStrings changes a call of package bytes into its twin.
func (f *family) useStrings(call *ast.CallExpr) bool {
	fn := strings.TrimPrefix(f.Called(call), "bytes.")
	if len(call.Args) < textsOf(fn) || analysis.Is[*ast.ExprStmt](f.Parent(call)) {
		return false
	}
	if fn != "Equal" && !f.members[ast.Unparen(call.Args[0])] {
		return false
	}
	for _, arg := range call.Args[:textsOf(fn)] {
		if !f.members[ast.Unparen(arg)] && !f.toString(arg, call, fn) {
			return false
		}
	}
	if fn != "Equal" {
		f.d.Replace(call.Fun, f.d.QualifyAt(call, "strings", fn))
		return true
	}
	return f.compare(call, [2]string{}, [2]string{})
}

// toString makes a string of a text that is no member, such as a separator.
func (f *family) toString(arg ast.Expr, call *ast.CallExpr, fn string) bool {
	if from := f.Converted(arg); from != nil && f.IsBasic(from, types.IsString) && f.isPlain(from) && !analysis.Has[*ast.CompositeLit](from) {
		f.strip(ast.Unparen(arg).(*ast.CallExpr))
		return true
	}
	if text, ok := f.spelled(arg); ok {
		f.d.Replace(arg, strconv.Quote(text))
		return true
	}
	f.d.Replace(arg, f.d.Builtin("string")+"("+f.Text(arg)+")")
	// An iterator would read the separator later.
	return !f.IsNil(arg) && f.Quiet(call) && fn != "SplitSeq"
}

// spelled returns the text of a literal such as []byte{'\r', '\n'}.
func (f *family) spelled(e ast.Expr) (string, bool) {
	lit, ok := ast.Unparen(e).(*ast.CompositeLit)
	if !ok {
		return "", false
	}
	var text []byte
	for _, element := range lit.Elts {
		b, ok := f.IntValue(element)
		if !ok {
			return "", false
		}
		text = append(text, byte(b))
	}
	return string(text), true
}
