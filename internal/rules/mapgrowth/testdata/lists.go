package main

import (
	"fmt"
	"reflect"
)

func longest(m map[string]int) (n int) {
	positive := map[string]bool{}
	for name, value := range m {
		if value > 0 {
			positive[name] = true // want safe
		}
	}
	for name := range positive {
		n = max(n, len(name))
	}
	return n + len(positive)
}

func matches(v reflect.Value, names []string) (n int) {
	keys := make(map[reflect.Value]struct{})
	for _, key := range v.MapKeys() {
		keys[key] = struct{}{} // want prove
		n += key.Len()
	}
	for _, name := range names {
		for key := range keys {
			if key.String() == name {
				n += 100
			}
		}
	}
	return n
}

func lots(m map[string]int) (n int) {
	pool := map[string]bool{}
	for name := range m {
		pool[name] = true // want review: draws lots
	}
	for range 3 {
		for name := range pool {
			n += min(len(name), 1)
			break
		}
	}
	return n
}

// The names may repeat, and the set is there to drop the repeats.
func distinct(names []string) (n int) {
	seen := map[string]bool{}
	for _, name := range names {
		seen[name] = true // want review safe safe
	}
	for name := range seen {
		n += len(name)
	}
	return n
}

// Two maps may have a key in common.
func union(all []map[string]int) (n int) {
	seen := map[string]bool{}
	for _, m := range all {
		for name := range m {
			seen[name] = true // want safe safe
		}
	}
	for name := range seen {
		n += len(name)
	}
	return n
}

func placed(room map[string]int, jobs []int) (n int) {
	workers := map[string]bool{}
	for name := range room {
		workers[name] = true // want review: draws lots
	}
	for _, job := range jobs {
		for name := range workers {
			if room[name] >= job {
				n++
				break
			}
		}
	}
	return n
}

func main() {
	fmt.Println(placed(map[string]int{"a": 1, "b": 2}, []int{1, 3}))
	names := []string{"a", "bcd", "a"}
	for _, m := range []map[string]int{nil, {"a": 1, "bcd": 2, "negative": -1}} {
		fmt.Println(longest(m), lots(m), matches(reflect.ValueOf(m), names), distinct(names), union([]map[string]int{m, m}))
	}
}
