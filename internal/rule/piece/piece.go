// Package piece takes apart the expressions that make text, such as a + b and
// fmt.Sprintf, and writes them again as a concatenation, appends or writes.
package piece

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A Kind says how a piece becomes text.
type Kind int

// The kinds.
const (
	Literal Kind = iota
	String
	Bytes
	Rune
	Int
	Float
	Bool
	Quote
	Hex    // of a string, or a slice or array of bytes
	Method // the result of its own String or Error
)

// A Piece is a stretch of text.
type Piece struct {
	Kind Kind
	Expr ast.Expr // nil for a literal that was made here
	Text string   // a Literal's value, or a Method's name

	base      int  // of an Int
	notation  byte // of a Float
	precision int
	upper     bool
	width     int // negative to pad on the right
	zeros     bool
	plus      bool
	quoted    bool // a Rune, or a Method's result, as %q has it
	// widthFrom is the argument of a *. Then width only says on which side to pad.
	widthFrom ast.Expr
	// precisionFrom is the argument of a .*.
	precisionFrom ast.Expr
	// starCheck is the doubt about those arguments.
	starCheck string
	// check is what could differ from fmt's output. unprovable says that no input need show it.
	check      string
	unprovable bool
	// saved names the variable that holds Expr's value, if there is one.
	saved string
}

// A List is a text.
type List []Piece

// Split takes a string expression apart. What it cannot see into stays whole.
func Split(p *rule.Pass, e ast.Expr) List {
	e = ast.Unparen(e)
	whole := List{{Kind: String, Expr: e}}
	switch e := e.(type) {
	case *ast.BasicLit:
		text, _ := p.StringValue(e)
		return List{{Kind: Literal, Expr: e, Text: text}}
	case *ast.BinaryExpr:
		if e.Op == token.ADD && !p.IsConstant(e) {
			return Join(Split(p, e.X), Split(p, e.Y))
		}
	case *ast.CallExpr:
		if list := splitCall(p, e); list != nil {
			return list
		}
	}
	return whole
}

func splitCall(p *rule.Pass, call *ast.CallExpr) List {
	if from := p.Converted(call); from != nil && !p.IsConstant(call) {
		switch {
		case p.IsSliceOf(from, types.Byte):
			return List{{Kind: Bytes, Expr: from}}
		case fitsRune(p, from):
			return List{{Kind: Rune, Expr: from}}
		}
	}
	switch name := p.Called(call); name {
	case "strconv.Itoa":
		return List{{Kind: Int, Expr: call.Args[0], base: 10}}
	case "strconv.FormatInt", "strconv.FormatUint":
		if base, _ := p.IntValue(call.Args[len(call.Args)-1]); 2 <= base && base <= 36 && !p.IsConstant(call.Args[0]) {
			return List{{Kind: Int, Expr: call.Args[0], base: int(base)}}
		}
	case "fmt.Sprintf", "fmt.Sprint", "fmt.Sprintln":
		list, err := Printed(p, call)
		if err == nil && !slices.ContainsFunc(list, func(c Piece) bool { return c.check+c.starCheck != "" || c.unaddressable(p) }) {
			return list
		}
	}
	return nil
}

// Join puts texts end to end, merging neighbouring literals and dropping empty ones.
func Join(lists ...List) (joined List) {
	for _, c := range slices.Concat(lists...) {
		last := len(joined) - 1
		follows := c.Kind == Literal && last >= 0 && joined[last].Kind == Literal
		switch {
		case c.Kind == Literal && c.Text == "":
		case follows && len(joined[last].Text)+len(c.Text) <= longestMerge:
			joined[last] = Piece{Text: joined[last].Text + c.Text}
		default:
			joined = append(joined, c)
		}
	}
	return joined
}

// longestMerge keeps a merged literal to about one line.
const longestMerge = 80

// Operands returns the expressions that the text is made from.
func (l List) Operands() (operands []ast.Expr) {
	for _, c := range l {
		for _, star := range []ast.Expr{c.widthFrom, c.precisionFrom} {
			if star != nil {
				operands = append(operands, star)
			}
		}
		if c.Kind != Literal {
			operands = append(operands, c.Expr)
		}
	}
	return operands
}

// Bounded returns the widths and precisions that are arguments, and the text for where they are known to be in fmt's range.
func (l List) Bounded() (stars []ast.Expr, bounded List) {
	bounded = slices.Clone(l)
	for i, c := range l {
		stars, bounded[i].starCheck = append(stars, c.widthFrom, c.precisionFrom), ""
	}
	return slices.DeleteFunc(stars, func(e ast.Expr) bool { return e == nil }), bounded
}

// Converted counts the pieces that would each allocate a string of their own in a concatenation.
func (l List) Converted() (n int) {
	for _, c := range l {
		if c.width != 0 || slices.Contains([]Kind{Int, Float, Quote, Hex}, c.Kind) {
			n++
		}
	}
	return n
}

// MayBeOperand reports whether a concatenation may be one of its strings and not
// a copy, as it is when the others are empty.
func (l List) MayBeOperand(p *rule.Pass) (may bool) {
	for _, c := range l {
		text, isConstant := p.StringValue(c.Expr)
		switch {
		case c.Kind == Bytes, c.Kind == Hex, isConstant && text == "":
		case isConstant, c.width != 0, c.quoted, c.Kind != String && c.Kind != Method:
			return false // it is never empty
		case c.Kind == Method && c.neverPanics(p):
			return false // it is a time or an address
		default:
			may = true
		}
	}
	return may
}

// Size guesses the length of the text in bytes.
func (l List) Size(p *rule.Pass) (size int) {
	for _, c := range l {
		guess := 8
		if text, ok := p.StringValue(c.Expr); ok || c.Kind == Literal {
			guess = max(len(text), len(c.Text))
		} else if array, ok := p.Under(c.Expr).(*types.Array); ok {
			guess = 2 * int(array.Len())
		} else if c.Kind == Rune {
			guess = 1
		} else if c.Kind == Int && c.width != 0 {
			guess = 0
		}
		size += max(guess, c.width, -c.width)
	}
	return size
}

// OrderFree reports whether each piece may become text as soon as it is
// evaluated, where before all were evaluated first.
func (l List) OrderFree(p *rule.Pass) bool {
	operands := l.Operands()
	for _, c := range l {
		if c.readsMemory(p) && slices.ContainsFunc(operands, func(e ast.Expr) bool { return e != c.Expr && p.MayChange(e, types.Typ[types.Byte]) }) {
			return false
		}
	}
	return p.OrderFree(operands)
}

func (c Piece) readsMemory(p *rule.Pass) bool {
	switch c.Kind {
	case Method:
		return analysis.Is[*types.Slice](p.Under(c.Expr))
	case Hex, Quote:
		return !p.IsBasic(c.Expr, types.IsString)
	}
	return c.Kind == Bytes
}

// unaddressable reports whether c is an array that must be in a variable to be sliced.
func (c Piece) unaddressable(p *rule.Pass) bool {
	isArray := c.Kind == Hex && analysis.Is[*types.Array](p.Under(c.Expr))
	return isArray && c.saved == "" && !p.TypesInfo.Types[c.Expr].Addressable()
}

func fitsRune(p *rule.Pass, e ast.Expr) bool {
	basic, ok := p.Under(e).(*types.Basic)
	return ok && slices.Contains([]types.BasicKind{types.Int8, types.Int16, types.Int32, types.Uint8, types.Uint16, types.Uint32}, basic.Kind())
}
