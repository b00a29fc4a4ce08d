package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing/iotest"
)

func next(r io.Reader) (byte, error) {
	var one [1]byte // want safe
	_, err := io.ReadFull(r, one[:])
	return one[0], err
}

func number(r io.Reader) (uint32, int, error) {
	b := make([]byte, 4) // want safe
	n, err := io.ReadFull(r, b)
	return binary.BigEndian.Uint32(b), n, err
}

func some(r io.Reader, n int) (string, error) {
	var b [3]byte // want safe
	n, err := r.Read(b[:n])
	return string(b[:n]), err
}

func fill(r io.Reader, b []byte) error {
	_, err := io.ReadFull(r, b)
	return err
}

func viaHelper(r io.Reader) (byte, error) {
	var b [1]byte // want safe
	err := fill(r, b[:])
	return b[0], err
}

type counter struct{ n int }

func (c *counter) Write(p []byte) (int, error) {
	c.n += len(p)
	return len(p), nil
}

func put(w io.Writer, n uint64) error {
	var b [binary.MaxVarintLen64]byte // want safe
	_, err := w.Write(binary.AppendUvarint(b[:0], n))
	return err
}

func putByte(w io.Writer, c byte) { w.Write([]byte{c}) } // want safe

type point struct{ x, y int }

type mover interface{ move(p *point, by int) bool }

type right struct{}

func (right) move(p *point, by int) bool {
	p.x += by
	return true
}

func moved(m mover, by int) (point, bool) {
	var p point // want safe
	ok := m.move(&p, by)
	return p, ok
}

type keeper interface{ Keep(p *point) }

type album struct{ all []*point }

func (a *album) Keep(p *point) { a.all = append(a.all, p) }

func give(k keeper, x int) {
	p := point{x: x} // miss: the one type behind the interface keeps it
	k.Keep(&p)
}

var a album

func main() {
	for _, text := range []string{"", "a", "abcdef", "abcdefghijklmnopqrstuvwxyz"} {
		for _, r := range []io.Reader{
			bytes.NewBufferString(text), bytes.NewReader([]byte(text)), strings.NewReader(text),
			bufio.NewReaderSize(strings.NewReader(text), 16), iotest.OneByteReader(strings.NewReader(text)),
		} {
			for n := range 4 {
				fmt.Println(next(r))
				fmt.Println(viaHelper(r))
				fmt.Println(number(r))
				if scanner, ok := r.(io.ByteScanner); ok {
					fmt.Println(scanner.UnreadByte())
				}
				fmt.Println(some(r, n))
			}
		}
		var buf, under, other bytes.Buffer
		var count counter
		buffered := bufio.NewWriterSize(&under, 16)
		for _, w := range []io.Writer{&buf, buffered, &count, iotest.TruncateWriter(&other, 3)} {
			for i, c := range []byte(text) {
				put(w, uint64(c)<<i)
				putByte(w, c)
				give(&a, i)
			}
		}
		fmt.Println(buf.Bytes(), under.Bytes(), buffered.Buffered(), count, other.Bytes(), len(a.all))
		fmt.Println(moved(right{}, len(text)))
	}
}
