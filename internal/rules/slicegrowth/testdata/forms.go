package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

type record struct {
	key  string
	seq  uint64
	tags []string
}

func fromArray(n uint64) []byte {
	var digits [10]byte // want prove: grows in other steps
	i := len(digits)
	for ; n > 0; n /= 100 {
		i--
		digits[i] = byte(n % 100)
	}
	return digits[i:]
}

func trimmed(n uint64) []byte {
	b := make([]byte, binary.MaxVarintLen64) // want prove: which used to panic
	return b[:binary.PutUvarint(b, n)]
}

func backwards(n uint64) []byte {
	b := []byte{byte(n & 0x7f)} // want safe
	for n >>= 7; n > 0; n >>= 7 {
		b = append([]byte{byte(n) | 0x80}, b...)
	}
	return b
}

var none = []byte("none")

func branches(r record) []byte {
	if r.key == "" {
		return none
	}
	if r.seq == 1 {
		one := []byte{1} // want safe
		return append(one, r.key[0])
	}
	out := binary.AppendUvarint(nil, r.seq)
	out = append(out, r.key...)
	return out
}

func buffered(tags []string) ([]byte, error) {
	var b bytes.Buffer
	for _, tag := range tags {
		if tag == "" {
			return nil, errors.New("empty tag")
		}
		if b.Len() != 0 {
			b.WriteByte(0) // want safe prove: the loop writes nothing
		}
		fmt.Fprintf(&b, "%q", tag)
	}
	return b.Bytes(), nil
}

func label(r record) string { return r.key + "#" + strconv.FormatUint(r.seq, 10) } // want safe

func shout(text string) string {
	var b strings.Builder
	b.WriteString(text) // want safe safe
	b.WriteByte('!')
	return b.String()
}

func encode(r record) (string, error) {
	out := []byte("<")
	out = append(out, fromArray(r.seq)...) // want advice: makes all the appends
	out = append(out, trimmed(r.seq)...)
	out = append(out, backwards(r.seq)...)
	out = append(out, branches(r)...)
	out = append(out, label(r)...)
	out = append(out, shout(r.key)...)
	tags, err := buffered(r.tags)
	if err != nil {
		return string(out), err
	}
	out = append(out, tags...)
	return string(out), nil
}

func main() {
	for _, r := range []record{{}, {"a", 1, []string{"x"}}, {"bc", 1 << 40, []string{"x", "y"}}, {"d", 300, []string{"x", ""}}} {
		text, err := encode(r)
		fmt.Printf("%q %v %s %#v\n", text, err, shout(r.key), fromArray(r.seq))
	}
}
