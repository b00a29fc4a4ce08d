package main

import "fmt"

type order struct {
	cents int
	notes [40]int
}

var table [100]int

func (o order) first() int { return o.notes[0] } // want safe

func (o order) Exported() int { return o.cents } // want review: method set

func weigh(o order, by int) int { return o.cents * by } // want safe

func scribble(o order) int { // want advice: changed
	o.cents++
	return o.cents
}

func total(orders []order) (sum int, kept []order) {
	for _, o := range orders { // want safe
		sum += o.cents + o.first() + weigh(o, 2)
		kept = append(kept, o)
	}
	return sum, kept
}

func changesCopy(orders []order) (sum int) {
	for _, o := range orders { // want advice: changed
		o.cents *= 2
		sum += o.cents
	}
	return sum
}

func changesOriginal(orders []order) (sum int) {
	for i, o := range orders { // want review: no longer a copy
		sum += o.cents
		orders[i].notes[1] = sum
	}
	return sum
}

func shrinks(orders []order) (sum int) {
	for _, o := range orders { // want advice: orders is set
		sum += o.cents
		orders = nil
	}
	return sum
}

func captures(orders []order) (later []func() int) {
	for _, o := range orders { // want advice: captured
		later = append(later, func() int { return o.cents })
	}
	return later
}

func pick(orders []order, byName map[string]order) int {
	o := orders[0]   // want safe
	p := byName["a"] // want advice: no address
	return o.cents + p.cents
}

func wholeArray() (sum int) {
	for _, n := range table { // want safe
		sum += n
	}
	for i, n := range table { // want review: no longer a copy
		table[i] = n + 1
	}
	for _, n := range table[:] { // miss: a slice is not copied
		sum += n
	}
	return sum
}

func main() {
	orders := []order{{cents: 1}, {cents: 2, notes: [40]int{7}}}
	sum, kept := total(orders)
	fmt.Println(sum, len(kept), changesCopy(orders), changesOriginal(orders), shrinks(orders), captures(orders)[0]())
	fmt.Println(pick(orders, nil), wholeArray(), scribble(orders[0]), orders[0].Exported())
}

type vector [32]int

func dot(a, b vector) int { return a[0]*b[0] + a[31]*b[31] } // want safe

func init() {
	v, w := vector{1, 31: 2}, vector{3, 31: 4}
	fmt.Println(dot(v, w), dot(v, v))
}
