package piece

import (
	"fmt"
	"strings"
)

const paddedText = `// NAME appends s to dst with spaces up to width characters: before it,
// or after it if width is negative.
func NAME(dst []byte, s string, width int) []byte {
	n := @unicode/utf8.RuneCountInString(s)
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
	digits := @strconv.AppendKIND(buf[:0], n, base)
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
		return fmt.Sprintf("%s(%s, %s, %s)", w.D.Helper("appendZeroPadded", zeroPadded), dst, w.str(c), width)
	}
	if c.Kind != Int || c.upper || c.plus {
		if c.zeros && c.upper {
			c.width = padding
			return fmt.Sprintf("append(%s, %s...)", dst, w.str(c))
		}
		return fmt.Sprintf("%s(%s, %s, %s)", w.D.Helper("appendPadded", paddedText), dst, w.str(c), width)
	}
	kind, args := w.strconvArgs(c)
	sign := signFirst
	if kind == "Uint" {
		sign = ""
	}
	helper := w.D.Helper("appendPadded"+kind, strings.NewReplacer("TYPE", strings.ToLower(kind)+"64", "KIND", kind, "SIGN", sign).Replace(paddedNumber))
	fill := ' '
	if c.zeros {
		fill = '0'
	}
	return fmt.Sprintf("%s(%s, %s, %s, %q)", helper, dst, args, width, fill)
}
