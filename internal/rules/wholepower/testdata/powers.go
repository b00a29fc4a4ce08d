package main

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand"
)

func powers(x float64, n int) []float64 {
	rounded := math.Floor(float64(n) / 2)
	return []float64{
		math.Pow(x-1, 2) + x,    // want prove
		math.Pow(x, 2.0),        // want prove
		math.Pow(x, 3),          // want prove
		math.Pow(x, 7),          // want prove
		math.Pow(x, float64(n)), // want prove
		math.Pow(x, rounded),    // want prove
		math.Pow(x, 2.4),        // miss: not whole
		math.Pow(x, -2),         // miss: it divides
		math.Pow(2, x),          // miss: nothing says that x is whole
	}
}

func main() {
	corners := []float64{0, math.Copysign(0, -1), 1, -1, math.NaN(), math.Float64frombits(0xfff8000000000123), math.Inf(1), math.Inf(-1),
		5e-324, 1.5e-154, -1.1e-160, 1.4e154, math.MaxFloat64}
	for _, x := range corners {
		for _, n := range []int{math.MinInt, -1, 0, 1, 2, 3, 63, 64, 65, math.MaxInt} {
			for _, y := range powers(x, n) {
				fmt.Printf("%x ", math.Float64bits(y))
			}
			fmt.Println()
		}
	}
	random, sum := rand.New(rand.NewSource(1)), fnv.New64()
	for range 30000 {
		for _, x := range []float64{math.Float64frombits(random.Uint64()), random.NormFloat64(), math.Ldexp(random.Float64(), -random.Intn(40))} {
			for _, y := range powers(x, random.Intn(66)) {
				fmt.Fprint(sum, math.Float64bits(y))
			}
		}
	}
	fmt.Println(sum.Sum64())
}
