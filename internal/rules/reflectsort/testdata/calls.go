package main

import (
	"fmt"
	"math"
	"math/big"
	"sort"
	"strings"
	"time"
)

type (
	version struct{ major, minor int }
	folded  string
	release struct {
		name string
		at   time.Time
		v    version
		size *big.Int
	}
	byVersion []release
	columns   struct{ keys, values []int }
)

func (r release) String() string { return fmt.Sprint(r.name, r.at.Unix(), r.v, r.size) }

// Compare is not symmetric: its lowest result cannot be negated.
func (v version) Compare(w version) int {
	if v.major < w.major {
		return math.MinInt
	}
	return 2 * (v.major - w.major)
}

func (v version) Before(w version) bool { return v.major*10+v.minor < w.major*10+w.minor }

func (f folded) Compare(g folded) int {
	return strings.Compare(strings.ToLower(string(f)), strings.ToLower(string(g)))
}

var compared int

func counted(v, w version) int {
	compared++
	return v.minor - w.minor
}

func byMinor(v, w version) int { return v.minor - w.minor }

func (r byVersion) Len() int           { return len(r) }
func (r byVersion) Swap(i, j int)      { r[i], r[j] = r[j], r[i] }
func (r byVersion) Less(i, j int) bool { return r[i].v.Compare(r[j].v) > 0 }

func (c columns) Len() int           { return len(c.keys) }
func (c columns) Less(i, j int) bool { return c.keys[i] < c.keys[j] }
func (c columns) Swap(i, j int) {
	c.keys[i], c.keys[j] = c.keys[j], c.keys[i]
	c.values[i], c.values[j] = c.values[j], c.values[i]
}

func main() {
	var r []release
	for i := range 40 {
		r = append(r, release{fmt.Sprint(i * 7 % 13), time.Unix(int64(i*5%7), 0).UTC(), version{i * 3 % 4, i % 5}, big.NewInt(int64(i * 11 % 6))})
	}
	sort.SliceStable(r, func(i, j int) bool { return strings.Compare(r[i].name, r[j].name) < 0 }) // want safe
	fmt.Println(r)
	sort.SliceStable(r, func(i, j int) bool { return r[i].at.Compare(r[j].at) > 0 }) // want safe
	fmt.Println(r)
	sort.SliceStable(r, func(i, j int) bool { return strings.Compare(r[i].name, r[j].name) == 1 }) // want safe
	fmt.Println(r)
	sort.SliceStable(r, func(i, j int) bool { return r[j].v.Compare(r[i].v) < 0 }) // want safe
	fmt.Println(r)
	sort.SliceStable(r, func(i, j int) bool { return r[i].size.Cmp(r[j].size) < 0 }) // want safe
	fmt.Println(r)
	sort.Stable(sort.Reverse(byVersion(r))) // want safe
	fmt.Println(r)
	sort.SliceStable(r, func(i, j int) bool { return r[i].v.Before(r[j].v) }) // want safe
	fmt.Println(r)
	sort.SliceStable(r, func(i, j int) bool { // want safe
		if c := byMinor(r[i].v, r[j].v); c != 0 {
			return c > 0
		}
		return r[i].at.Before(r[j].at)
	})
	fmt.Println(r)
	sort.SliceStable(r, func(i, j int) bool { return r[i].v.Compare(r[j].v) == -1 }) // want advice
	sort.SliceStable(r, func(i, j int) bool { return r[i].v.Compare(r[j].v) <= 0 })  // want advice
	sort.SliceStable(r, func(i, j int) bool { return counted(r[i].v, r[j].v) < 0 })  // want advice
	sort.SliceStable(r, func(i, j int) bool {                                        // want advice
		if r[i].v != r[j].v {
			return r[i].v.Compare(r[j].v) < 0
		}
		return r[i].name < r[j].name
	})
	fmt.Println(r, compared)

	words := []folded{"b", "A", "a", "B"}
	sort.Slice(words, func(i, j int) bool { return words[i].Compare(words[j]) < 0 }) // want prove: compare equal
	c := columns{[]int{2, 1}, []int{3, 4}}
	sort.Sort(c) // want advice: one slice
	fmt.Println(words, c)
}
