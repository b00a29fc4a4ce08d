package changes

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sort"
	"strconv"
	"sync"
	"testing"
	"time"
)

var (
	sum  int
	kept any
)

func pick[T any](old, new T) T {
	if changed {
		return new
	}
	return old
}

// Bound by the processor.

func BenchmarkSort(b *testing.B) {
	input, work := rand.New(rand.NewPCG(1, 1)).Perm(2000), make([]int, 2000)
	for b.Loop() {
		copy(work, input)
		if changed {
			slices.SortFunc(work, func(x, y int) int { return x - y })
		} else {
			sort.Slice(work, func(i, j int) bool { return work[i] < work[j] })
		}
	}
}

// Bound by memory: the same number of steps through a smaller table.

func chase(b *testing.B, size int) {
	next, random := make([]int32, size), rand.New(rand.NewPCG(1, 1))
	for i := 1; i < size; i++ { // one cycle through all of it
		j := random.IntN(i)
		next[i], next[j] = next[j], int32(i)
	}
	at := int32(0)
	for b.Loop() {
		for range 1000 {
			at = next[at]
		}
	}
	sum += int(at)
}

func BenchmarkChaseNearCache(b *testing.B) { chase(b, pick(1<<17, 3<<15)) }
func BenchmarkChaseFarCache(b *testing.B)  { chase(b, pick(1<<21, 1<<20)) }

func BenchmarkStream(b *testing.B) {
	from, to := make([]byte, 8<<20), make([]byte, 8<<20)
	for i := range from {
		from[i], to[i] = 1, 1
	}
	for b.Loop() {
		if !changed {
			clear(to[:2<<20])
		}
		copy(to, from)
	}
}

// Bound by allocation.

func BenchmarkPresize(b *testing.B) {
	for b.Loop() {
		names := make([]string, 0, pick(0, 200))
		for i := range 200 {
			names = append(names, strconv.Itoa(1000+i))
		}
		kept = names
	}
}

func BenchmarkOneSprintf(b *testing.B) {
	type item struct {
		ID, Name string
		Tags     []string
	}
	for b.Loop() {
		var id string
		if changed {
			id = "item-" + strconv.Itoa(12345)
		} else {
			id = fmt.Sprintf("item-%d", 12345)
		}
		kept, _ = json.Marshal(item{id, "a name of some length", []string{"one", "two", "three", "four"}})
	}
}

func BenchmarkFewerBytes(b *testing.B) {
	for b.Loop() {
		buffer := make([]byte, pick(2048, 512))
		sum += int(sha256.Sum256(buffer[:512])[0])
		for i := range 3000 {
			sum = sum*31 + i
		}
		kept = &buffer
	}
}

type node struct {
	left, right *node
	key         int
}

func tree(depth int) *node {
	if depth == 0 {
		return nil
	}
	return &node{left: tree(depth - 1), right: tree(depth - 1)}
}

func BenchmarkLiveTree(b *testing.B) {
	live := tree(18)
	for b.Loop() {
		kept = tree(9)
		if !changed {
			kept = tree(7)
		}
		for i := range 10000 {
			sum = sum*31 + i
		}
	}
	sum += live.key
}

// Bound by system calls.

func BenchmarkFewerWrites(b *testing.B) {
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		b.Fatal(err)
	}
	defer null.Close()
	data := make([]byte, 1000)
	for b.Loop() {
		for part := range slices.Chunk(data, pick(100, 125)) {
			null.Write(part)
		}
	}
}

func BenchmarkNoStat(b *testing.B) {
	for b.Loop() {
		if !changed {
			os.Stat("go.mod")
		}
		kept, _ = os.ReadFile("go.mod")
	}
}

// One core's CPU time shows neither of these.

func BenchmarkSecondCore(b *testing.B) {
	data := make([]byte, 2<<20)
	for b.Loop() {
		var wg sync.WaitGroup
		for half := range slices.Chunk(data, 1<<20) {
			wg.Add(1)
			hash := func() {
				defer wg.Done()
				sha256.Sum256(half)
			}
			if changed {
				go hash()
			} else {
				hash()
			}
		}
		wg.Wait()
	}
}

func BenchmarkSleep(b *testing.B) {
	data := make([]byte, 1<<20)
	for b.Loop() {
		for range 12 {
			sum += int(sha256.Sum256(data)[0])
		}
		if changed {
			time.Sleep(time.Millisecond)
		}
	}
}
