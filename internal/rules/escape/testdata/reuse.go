package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash"
	"hash/fnv"
	"strings"
)

func digest(h hash.Hash32, numbers []uint16) uint32 {
	for _, n := range numbers {
		var b [4]byte // want safe
		b[n%2*2] = 1
		binary.BigEndian.PutUint16(b[n%2:], n)
		h.Write(b[:])
	}
	return h.Sum32()
}

type record struct {
	Name string
	Tags []string
}

func decode(text string) (all []record) {
	dec := json.NewDecoder(strings.NewReader(text))
	for dec.More() {
		var r record // want safe
		if dec.Decode(&r) != nil {
			break
		}
		all = append(all, r)
	}
	return all
}

func visit(names []string, see func(*record)) {
	for _, name := range names {
		r := &record{Name: name} // want review: is now used again
		see(r)
	}
}

func pointers(names []string) (all []*record) {
	for _, name := range names {
		r := record{Name: name} // miss: each round's value is kept
		all = append(all, &r)
	}
	return all
}

type summer struct {
	h     hash.Hash32
	count int
}

func (s *summer) add(n uint16) {
	var b [4]byte // want review: one within the other
	binary.BigEndian.PutUint16(b[n%2:], n)
	s.h.Write(b[:])
	s.count++
}

// mark sets nothing, so several goroutines may be calling it.
func (s *summer) mark(c byte) {
	b := make([]byte, 2) // want review: summer now share memory
	b[c%2] = c
	s.h.Write(b)
}

func main() {
	s := &summer{h: fnv.New32()}
	for n := range uint16(4) {
		s.add(300 + n)
		s.mark(byte(n))
		names := []string{"a", "b", "c"}[:n]
		visit(names, func(r *record) { r.Tags = append(r.Tags, r.Name); fmt.Println(*r) })
		fmt.Println(digest(fnv.New32(), []uint16{513, 2, 771}[:n]), s.h.Sum32(), len(pointers(names)))
		fmt.Println(decode(strings.Repeat(`{"Name":"a","Tags":["x"]} {"Tags":["y"]} {}`, int(n))))
	}
}
