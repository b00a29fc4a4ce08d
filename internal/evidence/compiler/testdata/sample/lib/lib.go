// Package lib holds one of each decision. A comment gives the kind, the
// function and a part of the words.
package lib

import (
	"io"
	"math/bits"
	"strconv"
)

var sink any

type Square struct{ side int }

func (s Square) Area() int { return s.side * s.side } // can-inline Square.Area: cost 6

func Write(w io.Writer, v byte) { // leak Write: what w points to escapes
	var buf [10]byte // escape Write: buf moves to the heap because line 20 hands it to w.Write, a call through an interface
	buf[0] = v
	w.Write(buf[:])
}

func New(n int) *Square {
	s := Square{n} // escape New: s moves to the heap because line 25 returns it
	return &s
}

//go:noinline
func keep(p *int) { sink = p } // no-inline keep: it is marked //go:noinline

func Sum(xs []int, k int) int { // no-inline Sum: it starts a goroutine
	total := xs[k]                                // bounds-check Sum: stays in xs[k]
	total += bits.OnesCount(uint(k))              // intrinsic Sum: OnesCount
	var shape interface{ Area() int } = Square{k} // no-escape Sum: Square{...}
	total += shape.Area()                         // devirtualized Sum: known to be Square
	total += New(k).side                          // inline Sum: the call to New
	n := k                                        // escape Sum: line 38 hands it to keep, which lets it escape
	keep(&n)
	go func() { // escape Sum.func1: the closure is allocated on the heap
		sink = strconv.Itoa(k) // escape Sum.func1: to fit in an interface because line 40 stores it in sink
	}()
	if len(xs) < 0 {
		total++
	}
	var big [1 << 24]byte // escape Sum: too large for the stack
	return total + int(big[k])
}

type List[E any] struct{ items []E }

func (l *List[E]) At(i int) E { return l.items[i] } // bounds-check (*List[...]).At: l.items[i]
