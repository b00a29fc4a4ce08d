package main

import (
	"fmt"
	"math"
	"sort"
	"time"
)

type (
	tally struct {
		word  string
		count int
	}
	event struct {
		at    time.Time
		score float64
		tally
	}
	byWord []tally
	twoWay []tally
)

func (t byWord) Len() int           { return len(t) }
func (t byWord) Swap(i, j int)      { t[i], t[j] = t[j], t[i] }
func (t byWord) Less(i, j int) bool { return t[i].word < t[j].word }

func (t twoWay) Len() int           { return len(t) / 2 }
func (t twoWay) Swap(i, j int)      { t[i], t[j] = t[j], t[i] }
func (t twoWay) Less(i, j int) bool { return t[i].word < t[j].word }

func tallies() (all []tally) {
	for i := range 40 {
		all = append(all, tally{fmt.Sprint(i * 7 % 11), i * 5 % 3})
	}
	return all
}

func main() {
	ints := []int{3, math.MinInt, 3, math.MaxInt, -1}
	sort.Slice(ints, func(i, j int) bool { return ints[i] > ints[j] }) // want safe
	fmt.Println(ints)
	sort.Sort(sort.IntSlice(ints)) // want safe
	fmt.Println(ints)

	t := tallies()
	sort.Slice(t, func(i, j int) bool { // want safe
		if t[i].count != t[j].count {
			return t[i].count > t[j].count
		}
		return t[i].word < t[j].word
	})
	fmt.Println(t)

	t = tallies()
	sort.SliceStable(t, func(i, j int) bool { // want safe
		a, b := t[i], t[j]
		return len(b.word) < len(a.word) || len(a.word) == len(b.word) && a.count < b.count
	})
	fmt.Println(t)

	t = tallies()
	sort.Slice(t, func(i, j int) bool { return t[i].count < t[j].count }) // want prove: compare equal
	fmt.Println(t)
	sort.Stable(sort.Reverse(byWord(t))) // want safe
	fmt.Println(t)
	sort.Sort(twoWay(t))                                                            // want advice
	sort.Slice(t, func(i, j int) bool { return t[i].count <= t[j].count })          // want advice
	sort.Slice(t, func(i, j int) bool { return t[i].count < len(t[j].word) })       // want advice
	sort.Slice(ints, func(i, j int) bool { return t[i].count < t[j].count })        // want advice
	sort.SliceStable(t, func(i, j int) bool { return t[i].count+i < t[j].count+i }) // want advice
	fmt.Println(t, ints)

	events := []event{{at: time.Unix(5, 0).UTC(), score: 2}, {at: time.Unix(9, 0).UTC(), score: -1}}
	sort.SliceStable(events, func(i, j int) bool { return events[i].at.After(events[j].at) }) // want safe
	fmt.Println(events[0].score)
	sort.SliceStable(events, func(i, j int) bool { return events[j].score < events[i].score }) // want prove: NaN
	fmt.Println(events[0].score)
}

func (t tally) before(other tally) bool {
	switch {
	case t.count < other.count:
		return true
	case t.count > other.count:
		return false
	}
	return t.word > other.word
}

func init() {
	t := tallies()
	sort.Slice(t, func(i, j int) bool { return t[j].before(t[i]) }) // want safe
	fmt.Println(t)
	sort.SliceStable(t, func(i, j int) bool { // want safe
		a, b := &t[i], &t[j]
		m, n := len(a.word), len(b.word)
		if m != n {
			return m < n
		}
		return a.count > b.count
	})
	fmt.Println(t)
	sort.SliceStable(t, func(i, j int) bool { // want advice
		if t[i].count < t[j].count {
			return true
		}
		return t[i].word < t[j].word
	})
	fmt.Println(t)
	events := []event{{at: time.Unix(5, 0).UTC(), score: 2}, {at: time.Unix(5, 0).In(time.FixedZone("", 60)), score: 1}}
	sort.SliceStable(events, func(i, j int) bool { // want prove: NaN
		if !events[i].at.Equal(events[j].at) {
			return events[i].at.Before(events[j].at)
		}
		return events[i].score < events[j].score
	})
	fmt.Println(events[0].score)
}
