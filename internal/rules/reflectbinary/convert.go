package reflectbinary

import (
	"fmt"
	"go/types"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A converter writes the statements that move a value from or to the bytes b.
type converter struct {
	*site
	lines []string
}

// An offset is a place in b.
type offset struct {
	indexed string // such as "8*i+", for the loops around
	fixed   int64
	depth   int
}

func (o offset) plus(n int64) offset {
	o.fixed += n
	return o
}

func (o offset) String() string {
	if o.fixed == 0 && o.indexed != "" {
		return strings.TrimSuffix(o.indexed, "+")
	}
	return o.indexed + strconv.FormatInt(o.fixed, 10)
}

func (o offset) cut(size int64) string { return fmt.Sprintf("b[%s:%s]", o, o.plus(size)) }

func (c *converter) line(format string, args ...any) {
	c.lines = append(c.lines, fmt.Sprintf(format, args...))
}

func (c *converter) orderName() string {
	if c.order == "" {
		return "order"
	}
	return rule.Std("encoding/binary." + c.order)
}

// value converts the place, which has type t, and returns its size.
func (c *converter) value(t types.Type, place string, at offset) (size int64) {
	if analysis.Is[*types.TypeParam](types.Unalias(t)) {
		c.d.Refuse("the data's type is a type parameter")
		return 0
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return c.number(t, u, place, at)
	case *types.Array:
		if !isByte(u.Elem()) {
			return u.Len() * c.elements(u.Elem(), place, at)
		}
		if c.reads {
			c.line("%s(%s[:], %s)", rule.Code("@.copy"), place, at.cut(u.Len()))
		} else {
			c.line("%s(%s, %s[:])", rule.Code("@.copy"), at.cut(u.Len()), place)
		}
		return u.Len()
	case *types.Struct:
		for field := range u.Fields() {
			if c.DiffersByBuild(field) {
				c.d.Refuse("the field %s may differ on another system or with other build tags", field.Name())
			}
			before := len(c.lines)
			size += c.value(field.Type(), place+"."+field.Name(), at.plus(size))
			if field.Name() == "_" {
				c.lines = c.lines[:before] // skipped when read, and zero when written
			} else if !field.Exported() && (c.reads || field.Pkg() != c.Pkg) {
				c.d.Refuse("the field %s is not exported", field.Name())
			}
		}
		return size
	}
	c.d.Refuse("the data's type is not known to have a fixed size")
	return 0
}

// elements converts each element of an array or a slice, and returns the size of one.
func (c *converter) elements(elem types.Type, place string, at offset) int64 {
	const indexes = "ijkl"
	if at.depth == len(indexes) {
		c.d.Refuse("the data has too many dimensions")
		return 0
	}
	index := indexes[at.depth : at.depth+1]
	sizer := &converter{site: c.site}
	size := sizer.value(elem, "v", offset{depth: at.depth + 1})
	if size == 0 {
		c.d.Refuse("the data has no size")
	}
	if len(sizer.lines) == 0 {
		return size
	}
	c.line("for %s := range %s {", index, place)
	if strings.HasPrefix(place, "*") {
		place = "(" + place + ")"
	}
	c.value(elem, place+"["+index+"]", offset{fmt.Sprintf("%s%d*%s+", at.indexed, size, index), at.fixed, at.depth + 1})
	c.line("}")
	return size
}

var sizes = map[types.BasicKind]int64{
	types.Bool: 1, types.Int8: 1, types.Uint8: 1, types.Int16: 2, types.Uint16: 2,
	types.Int32: 4, types.Uint32: 4, types.Float32: 4, types.Int64: 8, types.Uint64: 8, types.Float64: 8,
}

var unsigned = map[int64]types.BasicKind{1: types.Uint8, 2: types.Uint16, 4: types.Uint32, 8: types.Uint64}

func (c *converter) number(t types.Type, basic *types.Basic, place string, at offset) int64 {
	size, ok := sizes[basic.Kind()]
	if !ok {
		c.d.Refuse("the edit does not convert a %s", basic.Name())
		return 0
	}
	if basic.Kind() == types.Float32 && c.reflected() {
		c.d.Review("a float32 that is a signalling NaN now keeps its bits; check that nothing counts on its being made quiet")
	}
	bits, raw := strconv.FormatInt(8*size, 10), types.Typ[unsigned[size]]
	float := basic.Info()&types.IsFloat != 0
	switch {
	case basic.Kind() == types.Bool && c.reads:
		c.line("%s = b[%s] != 0", place, at)
	case basic.Kind() == types.Bool:
		c.line("if %s {\nb[%s] = 1\n}", place, at)
	case c.reads && size == 1:
		c.line("%s = %s", place, c.convert(fmt.Sprintf("b[%s]", at), raw, t))
	case size == 1:
		c.line("b[%s] = %s", at, c.convert(place, t, raw))
	case c.reads && float:
		c.line("%s = %s", place, c.convert(fmt.Sprintf("%s(%s.Uint%s(%s))", rule.Std("math.Float"+bits+"frombits"), c.orderName(), bits, at.cut(size)), basic, t))
	case c.reads:
		c.line("%s = %s", place, c.convert(fmt.Sprintf("%s.Uint%s(%s)", c.orderName(), bits, at.cut(size)), raw, t))
	case float:
		c.line("%s.PutUint%s(%s, %s(%s))", c.orderName(), bits, at.cut(size), rule.Std("math.Float"+bits+"bits"), c.convert(place, t, basic))
	default:
		c.line("%s.PutUint%s(%s, %s)", c.orderName(), bits, at.cut(size), c.convert(place, t, raw))
	}
	return size
}

// reflected reports whether package binary has no short cut for the data.
func (c *converter) reflected() bool {
	t := types.Unalias(c.typ)
	if slice, ok := t.(*types.Slice); ok && c.byCopy {
		t = types.Unalias(slice.Elem())
	}
	return !analysis.Is[*types.Basic](t)
}

func (c *converter) convert(text string, from, to types.Type) string {
	if types.Identical(from, to) {
		return text
	}
	return c.typeName(to) + "(" + text + ")"
}

func isByte(t types.Type) bool { return types.Identical(t, types.Typ[types.Byte]) }
