// Package subject is the code that the calibration edits. An operation repeats
// a unit of work, so changing rounds changes its time by a known share.
package subject

import (
	"os"
	"sort"
	"strconv"
)

var rounds = 100

// padding never runs. Its size moves the code that follows it.
//
//go:noinline
func padding(x int) int {
	// statements
	return x
}

func init() {
	if len(os.Args) > 1000 {
		rounds = padding(len(os.Args))
	}
}

// Checksum is a tight loop.
func Checksum(data []byte) (sum uint32) {
	for range rounds {
		for _, b := range data {
			sum = sum<<5 ^ sum>>27 ^ uint32(b)
		}
	}
	return sum
}

// Index allocates many small objects.
func Index() (size int) {
	for range rounds {
		byName := map[string][]int{}
		for i := range 12 {
			name := "key" + strconv.Itoa(i%9)
			byName[name] = append(byName[name], i)
		}
		size += len(byName)
	}
	return size
}

// A Store keeps a large heap alive, and replaces parts of it.
type Store struct {
	records []*[256]int
	next    int
}

// NewStore returns a store of 32 MiB.
func NewStore() *Store {
	s := &Store{records: make([]*[256]int, 16<<10)}
	for i := range s.records {
		s.records[i] = new([256]int)
	}
	return s
}

// Update replaces records.
func (s *Store) Update() {
	for range rounds {
		s.next = (s.next + 7919) % len(s.records)
		record := *s.records[s.next]
		record[s.next%len(record)]++
		s.records[s.next] = &record
	}
}

// Rank is run on every core at once.
func Rank(scores []int) {
	for round := range rounds {
		for i := range scores {
			scores[i] = (i*7919 + round) % 101
		}
		sort.Ints(scores)
	}
}
