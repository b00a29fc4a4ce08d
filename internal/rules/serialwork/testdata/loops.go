package loops

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"image"
	"image/color"
	"math/rand"
)

func cost(n int) int { return n * n }

var calls int

func counted(n int) int { calls = calls*31 + n; return calls }

type body struct{ x, v float64 }

func (b *body) move() { b.x += b.v }

func independent(in, out []int, a, b, c [][]float64, img *image.Gray, bodies []*body, names []string, sums map[string][32]byte) (sum, best int, kept []int) {
	for i, v := range in {
		out[i] = cost(v) // want independent
	}
	for i := 0; i < len(in); i++ {
		sum += cost(in[i]) // want independent
	}
	for _, v := range in {
		if c := cost(v); c > best { // want independent
			best = c
		}
	}
	for _, v := range in {
		if cost(v) > 9 { // want independent
			kept = append(kept, v)
		}
	}
	for i := range a {
		for j := range b {
			for k := range b {
				c[i][j] += a[i][k] * b[k][j] // want independent
			}
		}
	}
	for y := range 100 {
		for x := range 100 {
			img.SetGray(x, y, color.Gray{Y: uint8(cost(x))}) // want independent
		}
	}
	for _, b := range bodies {
		b.move() // want independent
	}
	for _, name := range names {
		sums[name] = sha256.Sum256([]byte(name)) // want independent
	}
	return
}

func dependent(in, out []int, h hash.Hash, r *rand.Rand, next chan int, f func(int) int, seen map[int]int) (state int) {
	for i := 1; i < len(out); i++ {
		out[i] = out[i-1] + cost(i) // want dependent: reads the round before
	}
	for range in {
		state = cost(state) // want dependent: carries a value
	}
	for i := range out {
		out[i] = counted(i) // want dependent: a callee keeps state
	}
	for _, v := range in {
		h.Write([]byte{byte(v)}) // want dependent: one hash for all
	}
	for i := range out {
		out[i] = r.Int() // want dependent: one generator for all
	}
	for _, v := range in {
		fmt.Println(cost(v)) // want dependent: output has an order
	}
	for v := range next {
		state += cost(v) // want dependent: the rounds are not known ahead
	}
	for i := range out {
		out[i] = f(i) // want dependent: unknown code
	}
	for i, v := range in {
		if out[i] = cost(v); v < 0 { // want dependent: ends early
			break
		}
	}
	for _, v := range in {
		seen[v] = seen[v-1] + cost(v) // want dependent: reads what others store
	}
	for i := range in {
		out[i%8] = cost(i) // want dependent: rounds share an element
	}
	for state < 1000 {
		for i := range out {
			out[i] = cost(i) // want dependent: each run of the inner loop may be short
		}
		state = cost(state)
	}
	return state
}
