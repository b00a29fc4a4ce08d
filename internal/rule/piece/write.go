package piece

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A Writer makes the source of pieces for one fix.
type Writer struct {
	P *rule.Pass
	D *rule.Draft
}

// Concat returns the text as one expression of type string.
func (w Writer) Concat(l List) string {
	var parts []string
	for _, c := range l {
		parts = append(parts, w.str(c))
	}
	return cmp.Or(strings.Join(parts, " + "), `""`)
}

func (w Writer) str(c Piece) string {
	if c.width != 0 && !(c.upper && c.zeros) {
		return fmt.Sprintf("%s(%s)", w.D.Builtin("string"), w.appended(fmt.Sprintf("%s([]byte, 0, 32)", w.D.Builtin("make")), c))
	}
	if c.upper {
		c.upper = false
		return w.call("strings", "ToUpper", w.str(c))
	}
	if c.plus {
		c.plus = false
		return w.D.Helper("withSign", withSign) + "(" + w.str(c) + ")"
	}
	if c.quoted && c.Kind == Rune {
		return w.call("strconv", "QuoteRune", w.as(c, "rune"))
	}
	if c.quoted {
		c.quoted = false
		return w.call("strconv", "Quote", w.str(c))
	}
	switch c.Kind {
	case Literal:
		if c.Expr != nil {
			return w.P.Text(c.Expr)
		}
		return quote(c.Text)
	case Rune:
		return w.D.Builtin("string") + "(" + w.as(c, "rune") + ")"
	case Int:
		if c.base == 10 && w.P.IsExactly(c.Expr, types.Int) {
			return w.call("strconv", "Itoa", w.source(c))
		}
		fallthrough
	case Float, Bool:
		name, args := w.strconvArgs(c)
		return w.call("strconv", "Format"+name, args)
	case Quote:
		return w.call("strconv", "Quote", w.as(c, "string"))
	case Hex:
		return w.call("encoding/hex", "EncodeToString", w.bytes(c))
	case Method:
		return w.operand(c) + "." + c.Text + "()"
	}
	return w.as(c, "string")
}

// appended returns an expression that appends c to the []byte dst.
func (w Writer) appended(dst string, c Piece) string {
	switch {
	case c.width != 0:
		return w.padded(dst, c)
	case c.upper, c.plus:
	case c.isByte():
		return fmt.Sprintf("%s(%s, %q)", w.D.Builtin("append"), dst, c.Text[0])
	case c.Kind == Bytes, c.Kind == String:
		return fmt.Sprintf("%s(%s, %s...)", w.D.Builtin("append"), dst, w.source(c))
	case c.Kind == Int, c.Kind == Float, c.Kind == Bool:
		name, args := w.strconvArgs(c)
		return w.call("strconv", "Append"+name, dst, args)
	case c.Kind == Quote:
		return w.call("strconv", "AppendQuote", dst, w.as(c, "string"))
	case c.Kind == Hex && w.P.GoAtLeast(c.Expr, "go1.22"):
		return w.call("encoding/hex", "AppendEncode", dst, w.bytes(c))
	}
	return fmt.Sprintf("%s(%s, %s...)", w.D.Builtin("append"), dst, w.str(c))
}

func (w Writer) strconvArgs(c Piece) (name, args string) {
	switch {
	case c.Kind == Bool:
		return "Bool", w.as(c, "bool")
	case c.Kind == Float:
		precision := strconv.Itoa(c.precision)
		if c.precisionFrom != nil {
			precision = w.P.Text(c.precisionFrom)
		}
		return "Float", fmt.Sprintf("%s, %q, %s, %d", w.as(c, "float64"), c.notation, precision, 8*w.P.TypesSizes.Sizeof(w.P.Under(c.Expr)))
	case w.P.IsBasic(c.Expr, types.IsUnsigned):
		return "Uint", fmt.Sprintf("%s, %d", w.as(c, "uint64"), c.base)
	}
	return "Int", fmt.Sprintf("%s, %d", w.as(c, "int64"), c.base)
}

func (w Writer) call(importPath, name string, args ...string) string {
	return w.D.Qualify(importPath, name) + "(" + strings.Join(args, ", ") + ")"
}

// source is where every operand is written, and so where its doubts reach the fix.
func (w Writer) source(c Piece) string {
	if c.starCheck != "" {
		w.D.Prove("%s", c.starCheck)
	}
	if c.unprovable {
		w.D.Review("%s", c.check)
	} else if c.check != "" {
		w.D.Prove("%s", c.check)
	}
	return cmp.Or(c.saved, w.P.Text(c.Expr))
}

func (w Writer) operand(c Piece) string {
	if text := w.source(c); c.saved != "" {
		return text
	}
	return w.P.Operand(c.Expr)
}

// as returns the operand converted to the predeclared type of the given name.
func (w Writer) as(c Piece, name string) string {
	t := w.P.TypeOf(c.Expr)
	if types.Identical(types.Default(t), types.Universe.Lookup(name).Type()) {
		return w.source(c)
	}
	// In 1<<n, the constant would take the type of the conversion.
	shiftsConstant := analysis.Any(c.Expr, func(e *ast.BinaryExpr) bool {
		isShift := e.Op == token.SHL || e.Op == token.SHR
		return isShift && w.P.IsConstant(e.X) && !w.P.IsConstant(e)
	})
	if shiftsConstant && c.saved == "" {
		return fmt.Sprintf("%s(%s(%s))", w.D.Builtin(name), w.D.Type(t), w.source(c))
	}
	return w.D.Builtin(name) + "(" + w.source(c) + ")"
}

func (w Writer) bytes(c Piece) string {
	switch {
	case c.unaddressable(w.P):
		w.D.Refuse("the array %s is in no variable", w.P.Text(c.Expr))
	case analysis.Is[*types.Array](w.P.Under(c.Expr)):
		return w.operand(c) + "[:]"
	case w.P.IsBasic(c.Expr, types.IsString):
		return "[]byte(" + w.source(c) + ")"
	}
	return w.source(c)
}

func (c Piece) isByte() bool { return c.Kind == Literal && len(c.Text) == 1 && c.Text[0] < 0x80 }

func quote(text string) string {
	if strings.Contains(text, `"`) && strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

// AppendRune returns the name of utf8.AppendRune at a node, or of a stand-in where the module is too old for it.
func AppendRune(p *rule.Pass, d *rule.Draft, at ast.Node) string {
	if p.GoAtLeast(at, "go1.18") {
		return d.QualifyAt(at, "unicode/utf8", "AppendRune")
	}
	return d.Helper("appendRune", oldAppendRune)
}

const oldAppendRune = `// NAME is utf8.AppendRune, which needs Go 1.18.
func NAME(b []@.byte, r @.rune) []@.byte {
	if @.uint32(r) < 0x80 {
		return @.append(b, @.byte(r))
	}
	return @.append(b, @.string(r)...)
}`
