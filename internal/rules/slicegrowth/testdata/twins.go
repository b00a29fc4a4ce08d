package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strconv"
)

type event struct {
	tick uint32
	text string
}

type state struct{ tick uint32 }

// encode returns the bytes of an event.
func (st *state) encode(ev *event) []byte {
	msg := quantity(ev.tick - st.tick) // want safe
	st.tick = ev.tick
	if ev.text != "" {
		msg = append(msg, quantity(uint32(len(ev.text)))...)
		return append(msg, ev.text...)
	}
	return append(msg, 0)
}

// quantity encodes n seven bits at a time.
func quantity(n uint32) []byte {
	var b []byte
	for shift := 28; shift > 0; shift -= 7 {
		if n>>shift != 0 {
			b = append(b, byte(n>>shift)|0x80)
		}
	}
	return append(b, byte(n)&0x7F)
}

func track(events []event) string {
	var out []byte
	var st state
	for i := range events {
		out = append(out, st.encode(&events[i])...) // want safe safe
	}
	return string(out)
}

type tree struct {
	left, right *tree
	value       int
}

func (t *tree) values() []int {
	if t == nil {
		return nil
	}
	all := t.left.values() // want prove: grows in other steps
	all = append(all, t.value)
	return append(all, t.right.values()...)
}

var errLong = errors.New("too long")

// field has an error, looks at its own bytes, and stays for its other caller.
func field(name string) ([]byte, error) {
	b := make([]byte, 2, 16) // want safe review: slice past the length
	for _, c := range []byte(name) {
		if len(b) > 6 {
			return nil, errLong
		}
		b = append(b, c)
	}
	b[1] = byte(len(b))
	binary.BigEndian.PutUint16(b[:2], uint16(b[1])<<4)
	b = binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
	return b, nil
}

func fields(names []string) (string, error) {
	out := []byte("head")
	for _, name := range names {
		b, err := field(name)
		if err != nil {
			return string(out), err
		}
		out = append(out, b...) // want advice: where it was nil
	}
	return string(out), nil
}

func list(numbers []int) (text []byte) {
	for _, n := range numbers {
		if len(text) > 0 {
			text = append(text, ',') // want review safe: reads a capacity
		}
		text = strconv.AppendInt(text, int64(n), 10)
	}
	return
}

func header(kind byte, n int) []byte { return []byte{kind, byte(n >> 8), byte(n)} } // want safe

func send(w io.Writer, rows [][]int) {
	for i, row := range rows {
		w.Write(header('r', i))
		line := list(row)
		w.Write(line)
	}
}

func trailer(n int) []byte { return append([]byte("end "), strconv.Itoa(n)...) } // want safe

func finish(w *bufio.Writer, n int) { w.Write(trailer(n)) }

func around[T any](items []T, i int) []T {
	var near []T
	if i > 0 {
		near = append(near, items[i-1]) // want safe
	}
	if i+1 < len(items) {
		near = append(near, items[i+1])
	}
	return near
}

func sumAround(items []int) (sum int) {
	for i := range items {
		for _, n := range around(items, i) {
			sum += n
		}
	}
	return sum
}

type version struct{ parts []int }

// Parts stays, and its other callers still get a slice that is exactly full.
func (v version) Parts() []int {
	parts := make([]int, len(v.parts)) // want safe
	copy(parts, v.parts)
	return parts
}

func (v version) major() int { return v.Parts()[0] }

var shared = []byte("shared")

// sometimesShared has another caller, which may count on getting shared itself.
func sometimesShared(n int) []byte {
	if n == 0 {
		return shared
	}
	return []byte{byte(n)} // miss: see above
}

func recovers(n int) []byte {
	defer func() { recover() }()
	return []byte{byte(100 / n)} // miss: after a panic, the caller's slice would be lost
}

var last []byte

func remembered(n int) []byte {
	b := []byte{byte(n)} // miss: it has another name
	last = b
	return b
}

// doubled reads the slice that its caller fills, so it gets a buffer of its own.
func doubled(b []byte) []byte { return append([]byte{'<'}, b...) } // want safe

func pair(n int) []int { return []int{n, n} } // miss: its caller keeps it

func nothing(n int) []int {
	var none []int
	if n > 5 {
		none = append(none, n)
	}
	return none // miss: its caller tells nil from empty
}

func misses(n int) string {
	out := []byte("abcdef")
	out = append(out[:0], doubled(out)...)
	out = append(out, sometimesShared(n)...) // want advice: makes all the appends
	out = append(out, recovers(n)...)
	out = append(out, remembered(n)...)
	sometimesShared(n)[0]++
	kept = append(kept, pair(n)) // want advice: makes all the appends
	return fmt.Sprint(out, last, kept, nothing(n) == nil)
}

var kept [][]int

func main() {
	for n := range 3 {
		fmt.Printf("%q\n", track([]event{{1, ""}, {300, "ab"}, {1 << 22, ""}}[:n+1]))
		var t *tree
		for i := range 2 * n {
			t = &tree{t, &tree{value: -i}, i}
		}
		fmt.Printf("%#v\n", t.values())
		text, err := fields([]string{"", "abc", "much too long"}[:n+1])
		b, other := field(text[:3*n])
		fmt.Printf("%q %v %#v %d %v\n", text, err, b, cap(b), other)
		v := version{[]int{4, 5, 6, 7, 8}[:2*n+1]}
		fmt.Println(v.major(), cap(v.Parts()))
		var buf bytes.Buffer
		send(&buf, [][]int{{1, 2}, nil, {3}}[:n+1])
		w := bufio.NewWriterSize(os.Stdout, 16)
		finish(w, n)
		w.Flush()
		fmt.Printf(" %q %d %s\n", buf.String(), sumAround([]int{1, 2, 4}[:n+1]), misses(n))
	}
}

// packed gets no twin, since its caller counts on zeros past the length.
func packed(n uint64) []byte {
	b := make([]byte, 0, 8)
	for ; n > 0; n >>= 8 {
		b = append(b, byte(n)) // want advice
	}
	return b
}

func sumPacked(ns ...uint64) (sum uint64) {
	for _, n := range ns {
		b := packed(n)
		sum += binary.LittleEndian.Uint64(b[:8])
	}
	return sum
}

func init() { fmt.Println(sumPacked(1<<40, 1)) }
