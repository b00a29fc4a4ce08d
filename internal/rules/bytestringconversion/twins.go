package bytestringconversion

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// The functions that packages strings and bytes both have, with the same meaning
// for invalid UTF-8 too. Each maps to how many of its first arguments are texts.
var (
	returnText = map[string]int{
		"TrimSpace": 1, "Trim": 1, "TrimLeft": 1, "TrimRight": 1, "TrimPrefix": 2, "TrimSuffix": 2,
		"ToLower": 1, "ToUpper": 1, "Replace": 3, "ReplaceAll": 3,
	}
	returnAnswer = map[string]int{
		"Compare": 2, "Contains": 2, "Count": 2, "EqualFold": 2, "HasPrefix": 2, "HasSuffix": 2, "Index": 2, "LastIndex": 2,
		"ContainsAny": 1, "ContainsRune": 1, "IndexAny": 1, "IndexByte": 1, "IndexRune": 1, "LastIndexByte": 1,
	}
)

// twin changes a call that takes e into its twin in the other package, if it has one.
func (s *staying) twin(call *ast.CallExpr, e ast.Expr, returnsText bool) bool {
	name := s.Called(call)
	pkg, fn, _ := strings.Cut(name, ".")
	texts := returnAnswer[fn]
	if returnsText {
		texts = returnText[fn]
	}
	if name == "bytes.Equal" && !returnsText {
		return s.equal(call, e)
	}
	if pkg != "strings" && pkg != "bytes" {
		return false
	}
	if texts == 0 || texts > len(call.Args) || !s.translatable(call.Args[:texts], e, fn) {
		return false
	}
	if !s.othersQuiet(call, e) {
		return false
	}
	if s.inBytes && returnsText && !s.paysInBytes(call, fn) {
		return false
	}
	s.d.Replace(call.Fun, s.d.QualifyAt(call, s.twinPackage(), fn))
	s.translate(call.Args[:texts], e)
	return true
}

// paysInBytes: in package bytes, a mapping always copies, so it pays only where bytes are wanted.
func (s *staying) paysInBytes(call *ast.CallExpr, fn string) bool {
	back, _ := s.Parent(call).(ast.Expr)
	wanted := s.Converted(back) != nil && s.IsSliceOf(back, types.Byte)
	return strings.HasPrefix(fn, "Trim") || strings.HasPrefix(fn, "To") && wanted
}

// translatable reports whether e is among the texts, and the others come cheaply
// in the other type. What is looked for is taken to be shorter than the text.
func (s *staying) translatable(texts []ast.Expr, e ast.Expr, fn string) bool {
	others := slices.DeleteFunc(slices.Clone(texts), func(arg ast.Expr) bool { return ast.Unparen(arg) == e })
	searched := ast.Unparen(texts[0]) == e && fn != "Compare" && fn != "EqualFold"
	return len(others) < len(texts) && !slices.ContainsFunc(others, func(arg ast.Expr) bool {
		if s.convertedFromTwin(arg) || s.inBytes && s.IsConstant(arg) {
			return false
		}
		return !searched || !s.Quiet(arg) || s.IsNil(arg)
	})
}

func (s *staying) convertedFromTwin(e ast.Expr) bool {
	from := s.Converted(e)
	switch {
	case from == nil:
		return false
	case s.inBytes:
		return s.IsSliceOf(from, types.Byte)
	}
	return s.IsExactly(from, types.String)
}

func (s *staying) translate(texts []ast.Expr, e ast.Expr) {
	for _, arg := range texts {
		switch {
		case ast.Unparen(arg) == e:
		case s.convertedFromTwin(arg):
			s.strip(ast.Unparen(arg).(*ast.CallExpr))
		case s.inBytes:
			s.d.Replace(arg, "[]byte("+s.Text(arg)+")")
		default:
			s.d.Replace(arg, s.d.Builtin("string")+"("+s.Text(arg)+")")
		}
	}
}

// equal: bytes.Equal([]byte(s), b) becomes s == string(b), which copies neither.
func (s *staying) equal(call *ast.CallExpr, e ast.Expr) bool {
	if len(call.Args) != 2 {
		return false
	}
	var before, after [2]string
	for i, arg := range call.Args {
		if ast.Unparen(arg) != e && s.convertedFromTwin(arg) {
			s.strip(ast.Unparen(arg).(*ast.CallExpr))
		} else if ast.Unparen(arg) != e {
			before[i], after[i] = s.d.Builtin("string")+"(", ")"
		}
		if s.IsNil(arg) || analysis.Has[*ast.CompositeLit](arg) && before[i] == "" {
			return false
		}
	}
	return s.compare(call, before, after)
}

// compare turns a call of bytes.Equal into an operator, with the given text around each operand.
func (s *staying) compare(call *ast.CallExpr, before, after [2]string) bool {
	outer := s.Parent(call)
	unused := analysis.Is[ast.Stmt](outer) && !analysis.Is[*ast.IfStmt](outer) && !analysis.Is[*ast.ReturnStmt](outer)
	steady := s.Quiet(call) && !s.Overtaken(call, call.Args...) && !s.changesLater(call)
	if unused || !steady {
		return false
	}
	start, operator := call.Pos(), " == "
	if not, ok := outer.(*ast.UnaryExpr); ok && not.X == call {
		start, operator, outer = not.Pos(), " != ", s.Parent(not)
	}
	if binary, ok := outer.(*ast.BinaryExpr); ok && binary.Op.Precedence() > token.LAND.Precedence() || analysis.Is[*ast.UnaryExpr](outer) {
		before[0], after[1] = "("+before[0], after[1]+")"
	}
	s.d.ReplaceRange(start, call.Args[0].Pos(), before[0])
	s.d.ReplaceRange(call.Args[0].End(), call.Args[1].Pos(), after[0]+operator+before[1])
	s.d.ReplaceRange(call.Args[1].End(), call.End(), after[1])
	return true
}

// renamed pairs what takes bytes with what takes a string.
var renamed = [][2]string{
	{"unicode/utf8.Valid", "ValidString"}, {"unicode/utf8.RuneCount", "RuneCountInString"},
	{"unicode/utf8.DecodeRune", "DecodeRuneInString"}, {"unicode/utf8.DecodeLastRune", "DecodeLastRuneInString"},
	{"regexp.Regexp.Match", "MatchString"}, {"regexp.Regexp.FindIndex", "FindStringIndex"},
	{"strings.Builder.Write", "WriteString"}, {"bytes.Buffer.Write", "WriteString"}, {"bufio.Writer.Write", "WriteString"},
}

// method handles the functions and methods whose twin has another name.
func (s *staying) method(call *ast.CallExpr) bool {
	sel, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(call.Args) != 1 {
		return false
	}
	name := s.Called(call)
	owner := strings.TrimSuffix(name, sel.Sel.Name)
	if s.TypesInfo.Selections[sel] != nil && analysis.TypeName(s.TypeOf(sel.X))+"." != owner && name != "io.Writer.Write" && name != "net/http.ResponseWriter.Write" {
		return false // a type that embeds the owner may have a twin of its own
	}
	for _, pair := range renamed {
		if s.inBytes && name == owner+pair[1] && strings.HasPrefix(pair[0], owner) {
			s.d.Replace(sel.Sel, strings.TrimPrefix(pair[0], owner))
			if maker := s.Called(s.uncut(s.Converted(s.root))); owner == "bytes.Buffer." && strings.HasPrefix(maker, owner) {
				s.d.Review("the bytes must not lie in the buffer that they are written to")
			}
			return true
		}
		if !s.inBytes && name == pair[0] {
			s.d.Replace(sel.Sel, pair[1])
			return true
		}
	}
	return !s.inBytes && s.unseenTwin(call, sel, name)
}

// uncut follows e back through variables and slice expressions.
func (s *staying) uncut(e ast.Expr) ast.Expr {
	e = s.Source(e)
	if cut, ok := e.(*ast.SliceExpr); ok {
		return s.uncut(cut.X)
	}
	return e
}

// unseenTwin handles the twins whose effect depends on code that cannot be seen.
func (s *staying) unseenTwin(call *ast.CallExpr, sel *ast.SelectorExpr, name string) bool {
	switch name {
	case "bytes.NewReader":
		if s.PassedAs(call) != "io.Reader" {
			return false
		}
		user, _ := s.Call(s.Parent(call))
		s.d.Replace(sel, s.d.QualifyAt(call, "strings", "NewReader"))
		s.d.Review("%s must not treat a *bytes.Reader specially", s.Text(user.Fun))
		return true
	case "io.Writer.Write", "net/http.ResponseWriter.Write":
		if analysis.TypeName(s.TypeOf(sel.X))+".Write" != name {
			return false
		}
		s.d.ReplaceRange(call.Pos(), call.Args[0].Pos(), s.d.QualifyAt(call, "io", "WriteString")+"("+s.Text(sel.X)+", ")
		s.d.Review("if %s has a WriteString method, it must do what its Write does; a type that embeds a buffer and overrides only Write does not", s.Text(sel.X))
		return true
	}
	return false
}
