package escape

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// A stream is a type of the standard library that can move bytes without letting them escape.
type stream struct {
	typ string
	// signs are the names of which code that makes one has the first and one more.
	signs []string
	// Each of these is the body of a case, for Write, for Read and ReadFull, and for either of one byte.
	write, read, readOne string
}

const (
	readsMemory = "if r.Len() >= @.len(b) {\nreturn r.Read(b)\n}"
	readsByte   = "if r.Len() > 0 {\nb[0], _ = r.ReadByte()\nreturn 1, nil\n}"
	// The last byte is read by itself so that UnreadByte still works.
	readsBuffered = "if r.Buffered() >= @.len(b) {\nready, _ := r.Peek(@.len(b))\nr.Discard(@.copy(b, ready) - 1)\nr.ReadByte() // so that UnreadByte still works\nreturn @.len(b), nil\n}"
)

var streams = []stream{
	{"bytes.Buffer", []string{"bytes", "Buffer", "NewBuffer", "NewBufferString"}, "return w.Write(b)", readsMemory, readsByte},
	{"bytes.Reader", []string{"bytes", "NewReader"}, "", readsMemory, readsByte},
	{"strings.Builder", []string{"strings", "Builder"}, "return w.Write(b)", "", ""},
	{"strings.Reader", []string{"strings", "NewReader"}, "", readsMemory, readsByte},
	{"bufio.Writer", []string{"bufio", "NewWriter", "NewWriterSize"}, "return w.Write(@.append(w.AvailableBuffer(), b...))", "", ""},
	{"bufio.Reader", []string{"bufio", "NewReader", "NewReaderSize"}, "", readsBuffered, strings.Replace(readsByte, "Len", "Buffered", 1)},
}

// forStream returns a helper for Read, Write or io.ReadFull, or two empty strings.
func (h helper) forStream(oneByte bool) (name, source string) {
	method := strings.TrimSuffix(h.fn.Name(), "Full")
	variable := strings.ToLower(method[:1])
	var cases strings.Builder
	for _, s := range h.likelyStreams() {
		body := s.write
		if method == "Read" && oneByte {
			body = s.readOne
		} else if method == "Read" {
			body = s.read
		}
		if body != "" && (s.typ != "bufio.Writer" || h.GoAtLeast(h.call, "go1.18")) {
			fmt.Fprintf(&cases, "case *@%s:\n%s\n", s.typ, body)
		}
	}
	if h.fn.Name() != "ReadFull" {
		former := h.d.Move(h.Top(h.call))
		for _, t := range h.implementations(method, 0) {
			fmt.Fprintf(&cases, "case %s:\nreturn %s.%s(b)\n", h.d.Type(t), variable, method)
		}
		h.d.Move(former)
	}
	if cases.Len() == 0 {
		return "", ""
	}
	name, original, what := "writeDirect", "w.Write", ""
	choice := fmt.Sprintf("switch %s := %[1]s.(type) {\n%s}", variable, cases.String())
	otherwise := "return w.Write(@.append([]@.byte{}, b...))"
	if method == "Read" {
		name, original = "readDirect", "r.Read"
		call := "r.Read(onHeap)"
		if h.fn.Name() == "ReadFull" {
			name, original, call = "readFullDirect", "io.ReadFull", "@io.ReadFull(r, onHeap)"
		}
		otherwise = "onHeap := @.append([]@.byte{}, b...)\nn, err := " + call + "\n@.copy(b, onHeap)\nreturn n, err"
		if oneByte {
			name, what = "readOneByte", " for one byte"
		} else {
			choice = "if @.len(b) > 0 {\n" + choice + "\n}"
		}
	}
	source = fmt.Sprintf("// NAME is %s%s, but lets b stay on its caller's stack.\nfunc NAME(%s @io.%ser, b []@.byte) (@.int, @.error) {\n%s\n%s\n}",
		original, what, variable, strings.TrimSuffix(method, "e"), choice, otherwise)
	return h.nameFor(name, source), source
}

// likelyStreams lists the stream's own type or, for an interface, those that the package's folder is seen to make.
// If it makes none, the callers are elsewhere, and any may come.
func (h helper) likelyStreams() []stream {
	if t := h.TypeOf(h.target); !types.IsInterface(t) {
		return slices.DeleteFunc(slices.Clone(streams), func(s stream) bool { return s.typ != analysis.TypeName(t) })
	}
	// A wider interface, such as that of a hash or a connection, has other types behind it.
	wider := h.Under(h.target).(*types.Interface).NumMethods() > 2
	if wider {
		return nil
	}
	seen := slices.DeleteFunc(slices.Clone(streams), func(s stream) bool {
		return !h.WrittenInFolder(s.signs[0]) || !slices.ContainsFunc(s.signs[1:], h.WrittenInFolder)
	})
	if len(seen) == 0 {
		return streams
	}
	return seen
}
