package a

import (
	"container/heap"
	"encoding/json"
	"fmt"
	"io"
)

type Item struct{ ID, Size int }

func First(r io.Reader) byte {
	var one [1]byte // want moving the variable one
	r.Read(one[:])
	return one[0]
}

func Send(w io.Writer) {
	head := make([]byte, 8) // want moving the variable head
	w.Write(head)
}

func blank() *Item { return &Item{} } // its caller lends it on

func Show(show func(*Item)) {
	item := blank() // want moving the variable item
	show(item)
}

func Size(data []byte) int {
	var item Item // there is no other way to call json
	json.Unmarshal(data, &item)
	return item.Size
}

func Huge(i int) byte {
	var table [11 << 20]byte // want moving the variable table
	table[i]++
	return table[0]
}

func Filled(fill func(*Item)) *Item {
	var item Item // it is the result too
	fill(&item)
	return &item
}

func ReadBlock(r io.Reader) []byte {
	block := make([]byte, 512) // it is the result too
	n, _ := r.Read(block)
	return block[:n]
}

func Keep(store interface{ Add(*Item) }) {
	item := &Item{} // the call is made to keep it
	store.Add(item)
}

func Find(items []Item, id int) *Item {
	for _, item := range items { // want moving the variable item
		if item.ID == id {
			return &item
		}
	}
	return nil
}

func Large(items []Item) (large []*Item) {
	for _, item := range items { // the branch may be taken every time
		if item.Size > 1 {
			large = append(large, &item)
		}
	}
	return large
}

type badItem struct{ item *Item }

func (*badItem) Error() string { return "bad item" }

func Check(item Item) error { // want moving the variable item
	if item.Size < 0 {
		return &badItem{&item}
	}
	return nil
}

func Queue(h heap.Interface, item Item) {
	heap.Push(h, item) // want copying item to the heap
}

func Print(item Item) string {
	return fmt.Sprint(item) // another cause
}

func Values(item Item) []any {
	return append([]any(nil), item) // it is stored
}

func Each(walker interface{ Walk(func(int)) }, into *Item) {
	walker.Walk(func(n int) { into.Size += n }) // want allocating a closure
}

func Start(into *Item) {
	go func() { into.Size++ }() // it outlives the call
}

//go:noinline
func parse(n int) *Item {
	return &Item{ID: n} // want a result that no caller keeps
}

//go:noinline
func (item *Item) twice() int { return 2 * item.Size }

func Sum(n int) int {
	item := parse(n)
	if item == nil {
		return parse(0).ID
	}
	return item.ID + item.twice()
}

//go:noinline
func load(n int) *Item {
	return &Item{ID: n} // one caller keeps it
}

var cache *Item

func Load(n int) int {
	item := load(n)
	cache = item
	return load(n).ID
}

func New() *Item {
	return &Item{} // its callers are not known
}
