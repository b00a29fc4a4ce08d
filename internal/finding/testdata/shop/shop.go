package shop

import "io"

type Item struct{ Name [64]byte }

func Names(items []Item) (names []string) {
	for i := range items {
		names = append(names, label(&items[i]))
	}
	return names
}

func label(item *Item) string {
	return string(item.Name[:])
}

func First(r io.Reader) byte {
	var one [1]byte
	r.Read(one[:])
	return one[0]
}

func New() *Item {
	var item Item
	return &item
}

func Keep(store interface{ Add(*Item) }) {
	item := &Item{}
	store.Add(item)
}

func Send(w io.Writer) {
	head := make([]byte, 8)
	w.Write(head)
}

func Quiet(r io.Reader) {
	var one [1]byte //pitstop:ignore escape
	r.Read(one[:])
}
