package reflectbinary

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A transport moves the bytes of an array b that is to stay on the stack.
type transport struct {
	param, suffix string
	code          string // HELPER stands for the name of helper
	helper, name  string
}

const readsMemory = `if n, err := r.Read(b[:]); err != nil {
	return err
} else if n < @.len(b) {
	DRAINEDreturn @io.ErrUnexpectedEOF
}`

const readInto = `// NAME is io.ReadFull, but lets b stay on its caller's stack.
func NAME(r @io.Reader, b []@.byte) (err @.error) {
	switch r := r.(type) {
	case *@bytes.Reader:
		if r.Len() >= @.len(b) {
			_, err = r.Read(b)
			return err
		}
	case *@bytes.Buffer:
		if r.Len() >= @.len(b) {
			_, err = r.Read(b)
			return err
		}
	case *@bufio.Reader:
		if r.Buffered() >= @.len(b) {
			ready, _ := r.Peek(@.len(b))
			r.Discard(@.copy(b, ready) - 1)
			_, err = r.ReadByte() // so that UnreadByte still works
			return err
		}
	}
	onHeap := @.make([]@.byte, @.len(b))
	_, err = @io.ReadFull(r, onHeap)
	@.copy(b, onHeap)
	return err
}`

const writeFrom = `// NAME is w.Write, but lets b stay on its caller's stack.
func NAME(w @io.Writer, b []@.byte) (err @.error) {
	switch w := w.(type) {
	case *@bytes.Buffer:
		_, err = w.Write(b)
	BUFIOdefault:
		_, err = w.Write(@.append([]@.byte(nil), b...))
	}
	return err
}`

const writeFromBufio = `case *@bufio.Writer:
		_, err = w.Write(@.append(w.AvailableBuffer(), b...))
	`

func transportOf(stream types.Type, reads bool) transport {
	name := analysis.TypeName(stream)
	switch {
	case !analysis.Is[*types.Pointer](types.Unalias(stream)):
	case reads && name == "bytes.Buffer":
		return transport{param: "r *@bytes.Buffer", suffix: "FromBuffer", code: strings.Replace(readsMemory, "DRAINED", "r.Reset()\n", 1)}
	case reads && (name == "bytes.Reader" || name == "strings.Reader"):
		return transport{param: "r *@" + name, suffix: "FromMemory", code: strings.Replace(readsMemory, "DRAINED", "", 1)}
	case name == "bytes.Buffer":
		return transport{param: "w *@bytes.Buffer", suffix: "ToBuffer", code: "_, err := w.Write(b[:])\nreturn err"}
	}
	if reads {
		return transport{"r @io.Reader", "From", "if err := HELPER(r, b[:]); err != nil {\nreturn err\n}", readInto, "readInto"}
	}
	return transport{"w @io.Writer", "To", "return HELPER(w, b[:])", writeFrom, "writeFrom"}
}

// function returns the source of the function NAME, and a word that sets it apart from its kin.
func (s *site) function(t transport) (source, suffix string) {
	c := &converter{site: s}
	typ, place, original, stream := s.typeName(s.typ), "v", "Write", "w"
	if s.reads {
		original, stream = "Read", "r"
	}
	if !s.byCopy {
		if typ = "*" + typ; !analysis.Is[*types.Struct](s.typ.Underlying()) && !analysis.Is[*types.Array](s.typ.Underlying()) {
			place = "*v"
		}
	}
	buffer := ""
	if slice, ok := s.typ.Underlying().(*types.Slice); ok {
		buffer = fmt.Sprintf(rule.Code("b := @.make([]@.byte, %d*@.len(%s))"), c.elements(slice.Elem(), place, offset{}), place)
		if t = (transport{param: "w @io.Writer", code: "_, err := w.Write(b)\nreturn err"}); s.reads {
			t = transport{param: "r @io.Reader", code: "if _, err := @io.ReadFull(r, b); err != nil {\nreturn err\n}"}
		}
	} else if size := c.value(s.typ, place, offset{}); size > 0 {
		buffer = fmt.Sprintf(rule.Code("var b [%d]@.byte"), size)
	} else {
		s.d.Refuse("the data has no size")
	}
	if s.d.Refused() {
		return "", ""
	}

	move := rule.Code(t.code)
	if t.helper != "" {
		buffered := ""
		if s.GoAtLeast(s.call, "go1.18") {
			buffered = writeFromBufio
		}
		move = strings.Replace(move, "HELPER", s.d.Helper(t.name, strings.Replace(t.helper, "BUFIO", buffered, 1)), 1)
	}
	params, doc := []string{rule.Code(t.param), "v " + typ}, ""
	if s.order == "" || s.keepsOrder {
		params = []string{params[0], "order " + rule.Std("encoding/binary.ByteOrder"), params[1]}
	}
	if s.order != "" {
		params[len(params)-2], doc = strings.Replace(params[len(params)-2], "order ", "_ ", 1), " in binary."+s.order
	}
	var body []string
	if s.mayNil {
		body = append(body, fmt.Sprintf("if v == nil {\nreturn %s(%s, %s, (%s)(nil))\n}", rule.Std("encoding/binary."+original), stream, c.orderName(), typ))
	}
	if body = append(body, buffer); s.reads {
		body = append(append(append(body, move), c.lines...), "return nil")
	} else {
		body = append(append(body, c.lines...), move)
	}
	return fmt.Sprintf("// NAME is binary.%s%s, without reflection.\nfunc NAME(%s) %s {\n%s\n}",
		original, doc, strings.Join(params, ", "), rule.Code("@.error"), strings.Join(body, "\n")), t.suffix
}

// typeName returns how the function writes t.
func (s *site) typeName(t types.Type) string {
	name := s.d.Type(t)
	first, _, _ := strings.Cut(strings.TrimLeft(name, "[]0123456789"), ".")
	if slices.Contains(strings.Fields("r w v b i j k l order err"), first) || strings.Contains(name, "NAME") || strings.Contains(name, "@") {
		s.d.Refuse("the name %s would mean something else in the new function", first)
	}
	return name
}
