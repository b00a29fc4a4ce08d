package main

import (
	"bufio"
	"bytes"
	"crypto/md5"
	"errors"
	format "fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"
)

// show is a variable, so that the rule leaves the test's own printing alone.
var show = format.Printf

type (
	id      int64
	name    string
	colour  int
	money   int
	failure string
	row     struct {
		Name string
		ID   id
	}
)

func (c colour) String() string             { return [...]string{"red", "green"}[c&1] }
func (f failure) Error() string             { return "failed" }
func (money) Format(s format.State, _ rune) { io.WriteString(s, "$") }

const keyFormat = "%s/%v@%d 100%%"

func ints(n int, u uint64, small int8) []string {
	a := format.Sprint(n)                                         // want safe
	b := format.Sprintf("%d %x %X %o %b", n, n, n, u, small)      // want safe
	c := format.Sprintf("%05d|%5d|%-5d|%02x|%04X", n, n, n, u, n) // want safe
	d := format.Sprintf("%c%c", small, uint32(u))                 // want safe
	e := format.Sprint(n, u, "s", name("t"), small, true)         // want safe
	f := format.Sprintln(n, "s")                                  // want safe safe
	g := format.Sprint(1<<(u&63)>>1, 'x')                         // want safe
	h := format.Sprintf("% d", n)                                 // want advice: flags
	i := format.Sprintf("%.3d", n)                                // want advice: no exact twin
	j := format.Sprintf("%c", n&0xff)                             // want prove: 32 bits
	return []string{a, b, c, d, e, f, g, h, i, j}
}

func floats(x float64) string {
	a := format.Sprintf("%v %f %.2f %g %e %.3G %8.1f %v %.3v", x, x, x, x, x, x, x, float32(x), x) // want safe
	return a + format.Sprintf("%#g", x)                                                            // want advice: no exact twin
}

func texts(s string, raw []byte) []string {
	a := format.Sprintf(keyFormat, s, name(s), id(3))           // want safe safe
	b := format.Sprintf("[%6s][%-6s]%q%x%X", s, s, raw, s, raw) // want safe
	c := format.Sprintf("<%s>", raw)[1:]                        // want safe
	d := format.Sprintf("%x", md5.Sum(raw))                     // want safe
	e := format.Sprintf("%v", raw)                              // want advice: no exact twin
	f := format.Sprintf("%.2s", s)                              // want advice: no exact twin
	g := format.Sprintf(s, 1)                                   // want advice: not a constant
	return []string{a, b, c, d, e, f, g}
}

func methods[T ~int](c colour, err error, t T) []string {
	return []string{
		format.Sprintf("%d", c),            // want safe
		format.Sprintf("%v", c),            // want review: must not panic
		format.Sprintf("%x", c),            // want advice: no exact twin
		format.Sprint(failure("x")),        // want safe
		format.Sprintf("%d", money(c)),     // want advice: Format
		format.Sprintf("%v", err),          // want review: must not be nil
		format.Sprintf("%d", t),            // want advice: run time
		format.Sprint(time.Duration(c)),    // want safe
		format.Errorf("bad %d", c).Error(), // want safe
		format.Errorf("%w", err).Error(),   // want advice: wraps
	}
}

func table(rows []*row) string {
	var sb strings.Builder
	for i, r := range rows {
		format.Fprintf(&sb, "%d: %s=%3d\n", i, r.Name, r.ID) // want safe
		sb.WriteString(format.Sprintf("(%d)", sb.Len()))     // want safe
	}
	return sb.String()
}

// A nil row must panic before anything is written.
func line(w *bufio.Writer, r *row) {
	defer func() { recover() }()
	format.Fprintf(w, "row %s %d\n", r.Name, r.ID) // want safe
}

func nested(b *bytes.Buffer, depth int) int {
	if depth > 0 {
		format.Fprintf(b, "(%d)", nested(b, depth-1)) // want safe
	}
	return depth
}

func ownBytes(b *bytes.Buffer) {
	old := b.Bytes()
	b.Reset()
	format.Fprintf(b, "<<%s>>", old) // want safe
}

type shout struct{ bytes.Buffer }

func (s *shout) Write(p []byte) (int, error) { return s.Buffer.Write(bytes.ToUpper(p)) }

func embedded(s *shout) (int, error) {
	return format.Fprintf(s, "n=%d", 4) // want safe
}

func appends(dst []byte, r row) []byte {
	dst = format.Appendf(dst, "%s:%d", r.Name, r.ID)     // want safe
	dst = append(dst, format.Sprintf("%d", len(dst))...) // want safe
	return format.Append(dst, r.ID)                      // want safe
}

func order() string {
	n, raw := 1, []byte("a")
	next := func() int { n++; raw[0]++; return n }
	defer format.Fprint(io.Discard, n)           // want advice: later
	a := format.Sprintf("%d %d", n, next())      // want advice: may change
	b := format.Sprintf("%s %d", raw, next())    // want advice: may change
	return a + b + format.Sprint(next(), next()) // want safe
}

func shadowed(strconv int) string {
	if strconv < 0 {
		goto end
	}
	show("%s\n", format.Sprint(strconv, strconv)) // want safe
end:
	return ""
}

func main() {
	for _, n := range []int{0, 7, -7, 255, -12345, 123456, math.MinInt64, math.MaxInt64} {
		show("%q\n", ints(n, uint64(n), int8(n)))
	}
	for _, x := range []float64{0, math.Copysign(0, -1), 0.1, -2.675, 1e5, 1e6, 1e21, 1e-5, math.Inf(1), math.Inf(-1), math.NaN()} {
		show("%s\n", floats(x))
	}
	for _, s := range []string{"", "é世", "a\xff\"", "longer than six"} {
		show("%q\n", texts(s, []byte(s)))
	}
	show("%q %q\n", methods(1, errors.New("e"), 2), table([]*row{{"a", -1}, {"b", 1000}}))
	w := bufio.NewWriter(os.Stdout)
	line(w, nil)
	line(w, &row{"c", 2})
	w.Flush()
	var b shout
	nested(&b.Buffer, 3)
	ownBytes(&b.Buffer)
	embedded(&b)
	show("%s %s %s\n", b.String(), appends(nil, row{"d", 5}), order())
	shadowed(1)
	var n int
	format.Sscanf("12", "%d", &n) // want safe
}

type mood int

func (m mood) String() string {
	if m > 0 {
		return "glad"
	}
	return "sad"
}

func (r *row) rename() int {
	r.Name += "'"
	return 0
}

func rows(w io.Writer, all []row, width int) error {
	for i, r := range all {
		if _, err := format.Fprintf(w, "%d %v %s\n", i, mood(i), r.Name); err != nil { // want safe
			return err
		}
		w.Write([]byte(format.Sprintf("%-*s|%*d\n", width, r.Name, width, i))) // want prove: width
	}
	return nil
}

func init() {
	rows(os.Stdout, []row{{"long name", 1}, {"é", 2}}, 3)
	r := &row{"x", 1}
	show("%s %d\n", format.Sprintf("%s", r.Name), r.rename()) // want advice: later call
	show("%s\n", format.Sprintf("%d%s", r.rename(), r.Name))  // want safe
}
