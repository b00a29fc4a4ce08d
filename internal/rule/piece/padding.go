package piece

import (
	"fmt"
	"strings"
)

const paddedText = `// NAME appends s to dst with spaces up to width characters: before it,
// or after it if width is negative.
func NAME(dst []byte, s string, width int) []byte {
	n := COUNT(s)
	for i := n; i < width; i++ {
		dst = append(dst, ' ')
	}
	dst = append(dst, s...)
	for i := n; i < -width; i++ {
		dst = append(dst, ' ')
	}
	return dst
}`

const paddedNumber = `// NAME appends n to dst, filled up to width bytes: before it,
// or after it if width is negative.
func NAME(dst []byte, n TYPE, base, width int, fill byte) []byte {
	var buf [65]byte
	digits := APPEND(buf[:0], n, base)
	size := len(digits)SIGN
	for i := size; i < width; i++ {
		dst = append(dst, fill)
	}
	dst = append(dst, digits...)
	for i := size; i < -width; i++ {
		dst = append(dst, fill)
	}
	return dst
}`

const signFirst = `
	if n < 0 && fill == '0' {
		dst, digits = append(dst, '-'), digits[1:]
	}`

const zeroPadded = `// NAME appends a decimal number to dst, with zeros after its sign up to width bytes.
func NAME(dst []byte, number string, width int) []byte {
	fill, missing := byte('0'), width-len(number)
	if last := number[len(number)-1]; last == 'f' || last == 'N' {
		fill = ' ' // Inf or NaN
	} else if number[0] == '-' || number[0] == '+' {
		dst, number = append(dst, number[0]), number[1:]
	}
	for ; missing > 0; missing-- {
		dst = append(dst, fill)
	}
	return append(dst, number...)
}`

const withSign = `// NAME puts a + before a number that has no sign.
func NAME(number string) string {
	if number[0] == '-' || number[0] == '+' {
		return number
	}
	return "+" + number
}`

// plainHelper adds a helper that needs no imports, and returns its name.
func (w Writer) plainHelper(name, source string) string {
	return w.D.Helper(name, func(name string, _ func(string, string) string) string {
		return strings.ReplaceAll(source, "NAME", name)
	})
}

// padded appends c through a helper that it adds to the package.
func (w Writer) padded(dst string, c Piece) string {
	w.D.Builtin("append")
	w.D.Builtin("len")
	padding, width := c.width, fmt.Sprint(c.width)
	if c.widthFrom != nil {
		if width = w.P.Text(c.widthFrom); c.width < 0 {
			width = "-" + w.P.Operand(c.widthFrom)
		}
	}
	c.width = 0
	if c.zeros && (c.Kind == Float || c.plus) {
		return fmt.Sprintf("%s(%s, %s, %s)", w.plainHelper("appendZeroPadded", zeroPadded), dst, w.str(c), width)
	}
	if c.Kind != Int || c.upper || c.plus {
		if c.zeros && c.upper {
			c.width = padding
			return fmt.Sprintf("append(%s, %s...)", dst, w.str(c))
		}
		helper := w.D.Helper("appendPadded", func(name string, qualify func(string, string) string) string {
			return strings.NewReplacer("NAME", name, "COUNT", qualify("unicode/utf8", "RuneCountInString")).Replace(paddedText)
		})
		return fmt.Sprintf("%s(%s, %s, %s)", helper, dst, w.str(c), width)
	}
	kind, args := w.strconvArgs(c)
	helper := w.D.Helper("appendPadded"+kind, func(name string, qualify func(string, string) string) string {
		sign := signFirst
		if kind == "Uint" {
			sign = ""
		}
		return strings.NewReplacer("NAME", name, "TYPE", strings.ToLower(kind)+"64", "APPEND", qualify("strconv", "Append"+kind), "SIGN", sign).Replace(paddedNumber)
	})
	fill := ' '
	if c.zeros {
		fill = '0'
	}
	return fmt.Sprintf("%s(%s, %s, %s, %q)", helper, dst, args, width, fill)
}
