package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing/iotest"
	"time"
)

type Kind uint8

type Point struct{ X, Y int16 }

type Header struct {
	Magic [3]byte
	Kind  Kind
	_     [2]uint16
	Live  bool
	Point
	Path  [2][2]Point
	Age   time.Duration
	Scale float64
}

func (h *Header) readFrom(r io.Reader) error {
	return binary.Read(r, binary.BigEndian, h) // want safe
}

func (h *Header) writeTo(w io.Writer) error {
	return binary.Write(w, binary.BigEndian, h) // want safe
}

func fromBuffer(data []byte) string {
	buf := bytes.NewBuffer(data)
	n := int32(-1)
	err := binary.Read(buf, binary.LittleEndian, &n) // want safe
	return fmt.Sprint(n, err, buf.UnreadByte(), buf.Len())
}

var wire = binary.BigEndian

func fromMemory(data []byte) string {
	r := bytes.NewReader(data)
	var f float32
	var k Kind
	return fmt.Sprint(binary.Read(r, wire, &f), binary.Read(r, wire, &k), r.Len()) + fmt.Sprint(f, k) // want safe; safe
}

func points(r io.Reader, order binary.ByteOrder, n int) string {
	all := make([]Point, n)
	err := binary.Read(r, order, all) // want safe
	var out bytes.Buffer
	binary.Write(&out, order, &all) // want safe
	return fmt.Sprint(all, err, out.Bytes())
}

func frame(id int, live bool) []byte {
	var out bytes.Buffer
	order := binary.LittleEndian
	binary.Write(&out, order, uint16(id)) // want safe
	w := bufio.NewWriterSize(&out, 4)
	binary.Write(w, order, live)                             // want safe
	binary.Write(w, binary.BigEndian, struct{ a int64 }{-2}) // want safe
	w.Flush()
	return out.Bytes()
}

type sample struct{ Level float32 }

type hidden struct{ n uint32 }

func others[T uint16 | uint32](r io.Reader, v any) string {
	defer func() { recover() }()
	var s sample
	var t T
	var h hidden
	var n int
	fmt.Println(binary.Read(r, binary.BigEndian, &s)) // want review: NaN
	fmt.Println(binary.Read(r, binary.BigEndian, &t)) // want advice
	fmt.Println(binary.Read(r, binary.BigEndian, v))  // want advice: not a pointer
	fmt.Println(binary.Read(r, binary.BigEndian, &n)) // want advice: int
	fmt.Println(binary.Read(r, binary.BigEndian, &h)) // want advice: not exported
	return fmt.Sprint(s, t)
}

func try(f func() error) {
	defer func() { fmt.Println(recover() != nil) }()
	fmt.Println(f())
}

func main() {
	data := []byte(strings.Repeat("\x01\xfe\x80\x7fab\x00", 9))
	for n := range len(data) {
		part := func() []byte { return bytes.Clone(data[:n]) }
		filled := bufio.NewReader(bytes.NewReader(part()))
		filled.Peek(1)
		for _, r := range []io.Reader{bytes.NewReader(part()), bytes.NewBuffer(part()), filled, iotest.TimeoutReader(iotest.HalfReader(bytes.NewReader(part())))} {
			h := Header{Kind: 7}
			err := h.readFrom(r)
			if back, ok := r.(io.ByteScanner); ok {
				fmt.Print(back.UnreadByte())
			}
			rest, _ := io.ReadAll(r)
			var out bytes.Buffer
			fmt.Println(h, err, len(rest), h.writeTo(&out), h.writeTo(iotest.TruncateWriter(&out, 9)), out.Bytes())
		}
		fmt.Println(fromBuffer(part()), fromMemory(part()), points(bytes.NewReader(part()), binary.LittleEndian, n%3), frame(n, n%2 == 0))
	}
	fmt.Println(others[uint16](bytes.NewReader(data), new(uint8)))
	var none *Header
	try(func() error { return none.readFrom(bytes.NewReader(data)) })
	try(func() error { return none.writeTo(io.Discard) })
}
