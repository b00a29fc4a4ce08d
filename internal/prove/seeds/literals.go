// Package seeds draws strings and numbers that are likely to matter to some
// code: its literals and those of its tests, matches of its regexps, and their mutations.
package seeds

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// LongestLiteral leaves out embedded assets.
const LongestLiteral = 16 << 10

const longestSet = 12

// Key is the name under which keys of maps, headers and queries are filed.
const Key = "<key>"

// Literals are the constants in some code.
type Literals struct {
	texts  set[string]
	ints   set[int64]
	floats set[float64]
	// Constants are also filed under the fields, variables and arguments that they go with.
	namedTexts map[string][]string
	namedInts  map[string][]int64
}

// A set keeps the order in which it was filled, so that draws can be repeated.
type set[T comparable] struct {
	list []T
	has  map[T]bool
}

func (s *set[T]) add(values ...T) {
	if s.has == nil {
		s.has = map[T]bool{}
	}
	for _, v := range values {
		if !s.has[v] {
			s.list, s.has[v] = append(s.list, v), true
		}
	}
}

// Argument is the name under which the constants passed to a function are filed.
func Argument(function string, index int) string { return fmt.Sprint(function, "#", index) }

// AddText adds a string, such as the contents of a file of test data.
func (l *Literals) AddText(text string) {
	if len(text) <= LongestLiteral {
		l.texts.add(text)
	}
}

// Add collects the constants below node. Info may be nil.
func (l *Literals) Add(node ast.Node, info *types.Info) {
	if l.namedTexts == nil {
		l.namedTexts, l.namedInts = map[string][]string{}, map[string][]int64{}
	}
	ast.PreorderStack(node, nil, func(n ast.Node, stack []ast.Node) bool {
		if _, ok := n.(*ast.ImportSpec); ok {
			return false
		}
		expr, ok := n.(ast.Expr)
		if !ok || len(stack) == 0 {
			return true
		}
		if value := valueOf(expr, info); value != nil {
			l.addValue(value, namesOf(expr, stack))
		}
		if lit, ok := expr.(*ast.BasicLit); ok && lit.Kind == token.CHAR {
			if r, ok := constant.Int64Val(valueOf(lit, nil)); ok {
				l.texts.add(string(rune(r)))
			}
		}
		return true
	})
}

func (l *Literals) addValue(value constant.Value, names []string) {
	switch value.Kind() {
	case constant.String:
		text := constant.StringVal(value)
		l.AddText(text)
		// A few marks in a row are mostly a set, of which any one will do.
		if len(text) <= longestSet && !strings.ContainsFunc(text, unicode.IsLetter) {
			l.texts.add(strings.Split(text, "")...)
		}
		for _, name := range names {
			l.namedTexts[name] = append(l.namedTexts[name], text)
		}
	case constant.Int:
		n, exact := constant.Int64Val(value)
		if u, fits := constant.Uint64Val(value); !exact && fits {
			n = int64(u)
		}
		l.ints.add(n)
		for _, name := range names {
			l.namedInts[name] = append(l.namedInts[name], n)
		}
	case constant.Float:
		f, _ := constant.Float64Val(value)
		l.floats.add(f)
	}
}

// valueOf evaluates a constant. Without types it knows literals, their sums and their conversions to bytes.
func valueOf(expr ast.Expr, info *types.Info) constant.Value {
	if info != nil && info.Types[expr].Value != nil {
		return info.Types[expr].Value
	}
	switch e := expr.(type) {
	case *ast.BasicLit:
		return constant.MakeFromLiteral(e.Value, e.Kind, 0)
	case *ast.UnaryExpr:
		x := valueOf(e.X, info)
		if e.Op != token.SUB || x == nil {
			return nil
		}
		if x.Kind() == constant.Int || x.Kind() == constant.Float {
			return constant.UnaryOp(e.Op, x, 0)
		}
	case *ast.BinaryExpr:
		if y := valueOf(e.Y, info); e.Op == token.ADD && y != nil && y.Kind() == constant.String {
			if x := valueOf(e.X, info); x != nil && x.Kind() == constant.String {
				return constant.BinaryOp(x, e.Op, y)
			}
		}
	case *ast.CallExpr:
		if _, slice := e.Fun.(*ast.ArrayType); len(e.Args) == 1 && (slice || nameOf(e.Fun) == "newreader") {
			return valueOf(e.Args[0], info)
		}
	case *ast.CompositeLit:
		return bytesOf(e, info)
	}
	return nil
}

func bytesOf(lit *ast.CompositeLit, info *types.Info) constant.Value {
	if array, ok := lit.Type.(*ast.ArrayType); !ok || nameOf(array.Elt) != "byte" {
		return nil
	}
	var data []byte
	for _, elt := range lit.Elts {
		value := valueOf(elt, info)
		if value == nil || value.Kind() != constant.Int {
			return nil
		}
		n, _ := constant.Int64Val(value)
		data = append(data, byte(n))
	}
	return constant.MakeString(string(data))
}

// looksUp matches the functions, such as Header.Get and FormValue, whose argument is a key.
var looksUp = regexp.MustCompile(`^(get|has|values|.*value)$`)

// namesOf says what a constant goes with.
func namesOf(expr ast.Expr, stack []ast.Node) []string {
	switch parent := stack[len(stack)-1].(type) {
	case *ast.KeyValueExpr:
		if parent.Key == expr {
			return []string{Key}
		}
		return []string{nameOf(parent.Key)}
	case *ast.IndexExpr:
		return []string{Key}
	case *ast.BinaryExpr:
		return []string{nameOf(parent.X), nameOf(parent.Y)}
	case *ast.AssignStmt:
		return []string{nameOf(parent.Lhs[0])}
	case *ast.CaseClause:
		if s, ok := stack[len(stack)-3].(*ast.SwitchStmt); ok {
			return []string{nameOf(s.Tag), Key}
		}
	case *ast.CallExpr:
		name := nameOf(parent.Fun)
		i := slices.Index(parent.Args, expr)
		if i < 0 {
			return nil
		}
		if looksUp.MatchString(name) {
			return []string{Argument(name, i), Key}
		}
		// A call such as EqualFold(s, "yes") is a comparison too.
		if i == 1 && slices.Contains([]string{"equal", "equalfold", "compare", "hasprefix", "hassuffix"}, name) {
			return []string{Argument(name, i), nameOf(parent.Args[0])}
		}
		return []string{Argument(name, i)}
	}
	return nil
}

func nameOf(expr ast.Expr) string {
	switch e := expr.(type) {
	case *ast.Ident:
		return strings.ToLower(e.Name)
	case *ast.SelectorExpr:
		return nameOf(e.Sel)
	}
	return ""
}

// patterns returns the strings that look like regexps. Going by their looks
// finds those that reach package regexp through a table or a helper too.
func (l *Literals) patterns() []*syntax.Regexp {
	var found []*syntax.Regexp
	for _, text := range l.texts.list {
		if len(text) > 1 && len(text) < 2000 && strings.ContainsAny(text, `^$[\+*?|`) {
			if re, err := syntax.Parse(text, syntax.Perl); err == nil && re.Op != syntax.OpLiteral {
				found = append(found, re)
			}
		}
	}
	return found
}
