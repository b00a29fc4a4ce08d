package piece

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// ErrVariableFormat is Printed's error for a format that is chosen or made at run time.
var ErrVariableFormat = errors.New("the format is not a constant")

// ErrWraps is Printed's error for a format with %w.
var ErrWraps = errors.New("only fmt makes an error that wraps another with %w")

// Printed returns the text that a call of one of fmt's printing functions makes.
// The error says why only fmt can make it.
func Printed(p *rule.Pass, call *ast.CallExpr) (List, error) {
	fn := p.Callee(call)
	args := call.Args
	if call.Ellipsis.IsValid() || len(args) == 1 && analysis.Is[*types.Tuple](p.TypeOf(args[0])) {
		return nil, errors.New("the arguments are not written out one by one")
	}
	fixed := fn.Signature().Params().Len() - 1
	if !strings.HasSuffix(fn.Name(), "f") {
		return spaced(p, args[fixed:], strings.HasSuffix(fn.Name(), "ln"))
	}
	format, ok := p.StringValue(args[fixed-1])
	if !ok {
		return nil, ErrVariableFormat
	}
	return Formatted(p, format, args[fixed:])
}

func spaced(p *rule.Pass, args []ast.Expr, line bool) (List, error) {
	var list List
	for i, arg := range args {
		besideString := p.IsBasic(arg, types.IsString) || i > 0 && p.IsBasic(args[i-1], types.IsString)
		if i > 0 && (line || !besideString) {
			list = append(list, Piece{Text: " "})
		}
		operand, err := operand(p, verb{letter: 'v', precision: -1}, arg)
		if err != nil {
			return nil, err
		}
		list = append(list, operand...)
	}
	if line {
		list = append(list, Piece{Text: "\n"})
	}
	return Join(list), nil
}

// Formatted returns the text that fmt makes of a format and its arguments.
func Formatted(p *rule.Pass, format string, args []ast.Expr) (List, error) {
	var list List
	for {
		i := strings.IndexByte(format, '%')
		if i < 0 {
			break
		}
		if strings.HasPrefix(format[i:], "%%") {
			list, format = append(list, Piece{Text: format[:i+1]}), format[i+2:]
			continue
		}
		v, rest, ok := cutVerb(format[i:])
		if !ok {
			return nil, errors.New("the format has flags that only fmt implements")
		}
		if v.letter == 'w' {
			return nil, ErrWraps
		}
		var stars [2]ast.Expr
		for i, starred := range []bool{v.starWidth, v.starPrecision} {
			if !starred || len(args) == 0 {
				continue
			}
			if stars[i], args = args[0], args[1:]; !p.IsExactly(stars[i], types.Int) || !p.Quiet(stars[i]) {
				return nil, errors.New("a width or precision is not a plain int")
			}
		}
		if len(args) == 0 {
			return nil, errors.New("the format has more verbs than arguments")
		}
		operand, err := operand(p, v, args[0])
		if err != nil {
			return nil, err
		}
		for i, what := range []string{"width", "precision"} {
			if stars[i] != nil {
				c := &operand[0]
				c.widthFrom, c.precisionFrom = stars[0], stars[1]
				c.starCheck = strings.TrimSuffix("the "+what+" "+p.Text(stars[i])+" must be from 0 to a million; "+c.starCheck, "; ")
			}
		}
		list, format, args = append(append(list, Piece{Text: format[:i]}), operand...), rest, args[1:]
	}
	if len(args) > 0 {
		return nil, errors.New("the format has more arguments than verbs")
	}
	return Join(list, List{{Text: format}}), nil
}

func operand(p *rule.Pass, v verb, arg ast.Expr) (List, error) {
	t := p.TypeOf(arg)
	c, ok := byMethod(p, v, arg)
	if types.IsInterface(t) {
		if !ok {
			return nil, fmt.Errorf("the type of %s is known only at run time", types.ExprString(arg))
		}
		c.check = fmt.Sprintf("%s must not be nil, and its %s method must be the one that fmt would call, and not panic", p.Text(arg), c.Text)
		c.unprovable = true // any package may implement the interface
	}
	if !ok {
		c, ok = byType(p, v, arg)
	}
	if format := types.NewMethodSet(t).Lookup(nil, "Format"); format != nil && format.Type().(*types.Signature).Params().Len() == 2 {
		return nil, fmt.Errorf("%s has its own Format method", types.ExprString(arg))
	}
	if !ok || !flagsFit(p, v, c, arg) {
		return nil, fmt.Errorf("strconv has no exact twin of this %%%c for %s", v.letter, types.ExprString(arg))
	}
	if c.Kind == String && v.width == 0 && analysis.Is[*ast.BasicLit](arg) {
		return Split(p, arg), nil
	}
	c.Expr, c.width, c.zeros, c.upper = ast.Unparen(arg), v.width, v.zeros, v.letter == 'X'
	c.plus = v.plus && v.letter != 'v' // %+v only adds the names of fields
	if v.sharp {
		return List{{Text: "0" + string(v.letter)}, c}, nil
	}
	return List{c}, nil
}

// flagsFit reports whether this package knows what the verb's flags do to the piece.
func flagsFit(p *rule.Pass, v verb, c Piece, arg ast.Expr) bool {
	number := c.Kind == Int || c.Kind == Float
	switch {
	case v.zeros && !number, v.precision >= 0 && c.Kind != Float:
		return false
	case v.sharp:
		bare := v.width == 0 && !v.plus
		return bare && c.base == 16 && p.IsBasic(arg, types.IsUnsigned)
	case v.plus && v.letter == 'v':
		return c.Kind != Method
	}
	return !v.plus || c.Kind == Float || c.base == 10
}

func byMethod(p *rule.Pass, v verb, arg ast.Expr) (Piece, bool) {
	t := p.TypeOf(arg)
	quoted := v.letter == 'q' && v.width == 0
	if v.letter != 'v' && v.letter != 's' && !quoted {
		return Piece{}, false
	}
	if analysis.TypeName(t) == "reflect.Value" {
		return Piece{}, false
	}
	for _, name := range []string{"Error", "String"} {
		if method := types.NewMethodSet(t).Lookup(nil, name); method != nil {
			c := Piece{Kind: Method, Text: name, Expr: arg, quoted: quoted}
			fn := method.Obj().(*types.Func)
			total := !analysis.Shares(t) && p.Total(fn)
			if analysis.Is[*types.Pointer](t.Underlying()) || !total && !c.neverPanics(p) {
				c.check = fmt.Sprintf("%s.%s must not panic or change another argument; fmt prints a panic as text, and a nil pointer as <nil>", p.Operand(arg), name)
			}
			// The compiler orders start-up by the calls that it can see, and finds cycles in them.
			if p.RunsEarly(fn) && p.Decl(fn) != nil && p.ReachesVariable(p.Decl(fn)) != nil {
				c.check = cmp.Or(c.check, fmt.Sprintf("start-up now waits for the variables that %s.%s uses; no initialiser may need the old order", p.Operand(arg), name))
				c.unprovable = true
			}
			return c, method.Type().String() == "func() string"
		}
	}
	return Piece{}, false
}

var bases = map[byte]int{'v': 10, 'd': 10, 'x': 16, 'X': 16, 'o': 8, 'b': 2}

func byType(p *rule.Pass, v verb, arg ast.Expr) (Piece, bool) {
	is := func(letters string) bool { return strings.IndexByte(letters, v.letter) >= 0 }
	t := p.TypeOf(arg)
	array, _ := t.Underlying().(*types.Array)
	switch text, bytes := p.IsBasic(arg, types.IsString), p.IsSliceOf(arg, types.Byte); {
	case is("vsxXq") && (analysis.HasMethod(t, "String") || analysis.HasMethod(t, "Error")):
		return Piece{}, false
	case text && is("vs"):
		return Piece{Kind: String}, true
	case bytes && is("s"):
		return Piece{Kind: Bytes}, true
	case (text || bytes) && is("q"):
		return Piece{Kind: Quote}, true
	case text, bytes, array != nil && types.Identical(array.Elem(), types.Typ[types.Byte]):
		return Piece{Kind: Hex}, is("xX")
	case p.IsBasic(arg, types.IsBoolean):
		return Piece{Kind: Bool}, is("vt")
	case p.IsBasic(arg, types.IsInteger) && is("c"):
		c := Piece{Kind: Rune}
		if !fitsRune(p, arg) {
			c.check = p.Text(arg) + " must fit in 32 bits"
		}
		return c, !p.IsConstant(arg) || c.check == ""
	case fitsRune(p, arg) && is("q"):
		return Piece{Kind: Rune, quoted: true}, v.width == 0
	case p.IsBasic(arg, types.IsInteger):
		return Piece{Kind: Int, base: bases[v.letter]}, bases[v.letter] != 0
	case p.IsBasic(arg, types.IsFloat):
		c := Piece{Kind: Float, notation: v.letter, precision: v.precision}
		if is("v") {
			c.notation = 'g'
		}
		if is("feE") && v.precision < 0 {
			c.precision = 6
		}
		return c, is("vfeEgG")
	}
	return Piece{}, false
}

// neverPanics reports whether a Method is one of the standard library's that returns for every value.
func (c Piece) neverPanics(p *rule.Pass) bool {
	method, path, _ := types.LookupFieldOrMethod(p.TypeOf(c.Expr), false, nil, c.Text)
	return len(path) == 1 && analysis.Standard(method).Is(analysis.NeverPanics)
}

// IsDecimal reports whether the piece is an integer in base 10, with no padding or sign added.
func (c Piece) IsDecimal() bool { return c.Kind == Int && c.base == 10 && c.width == 0 && !c.plus }
