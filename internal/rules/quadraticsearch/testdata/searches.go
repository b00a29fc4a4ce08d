package main

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
)

type (
	user struct {
		id, visits int
		name       string
	}
	tally struct{ key, n int }
	shop  struct {
		users []user
		tags  []string
	}
)

var stopWords = []string{"a", "an", "and", "as", "at", "be", "by", "in", "of", "the"}

func isStop(word string) bool {
	for _, stop := range stopWords { // want safe
		if stop == word {
			return true
		}
	}
	return false
}

// has reports whether x is in list.
func has[T comparable](list []T, x T) bool {
	for i := 0; i < len(list); i++ {
		if x == list[i] {
			return true
		}
	}
	return false
}

func unique(numbers []float64) []float64 {
	var out []float64
	for _, n := range numbers {
		if !has(out, n) { // want prove
			out = append(out, n)
			fmt.Print(n, " ")
		}
	}
	return out
}

func flagged(a, b []string) (only []string) {
	for i := range a {
		missing := true
		for _, other := range b { // want safe
			if other == a[i] {
				missing = false
				break
			}
		}
		if missing {
			only = append(only, a[i])
		}
	}
	return only
}

func count(keys []int) []tally {
	tallies := []tally{}
next:
	for _, key := range keys {
		for i := range tallies { // want safe
			if tallies[i].key == key {
				tallies[i].n++
				continue next
			}
		}
		tallies = append(tallies, tally{key: key, n: 1})
	}
	return tallies
}

func join(ids []int, users []user) (names string, visits int) {
	for _, id := range ids {
		for _, u := range users { // want safe
			if u.id == id {
				names += u.name
				break
			}
		}
		for _, u := range users { // want safe
			if u.id != id {
				continue
			}
			visits += u.visits
		}
		for _, u := range users { // want safe
			if u.visits > 1 && u.id == id {
				names += strings.ToUpper(u.name)
				break
			}
		}
		visits += 2 * slices.IndexFunc(users, func(u user) bool { return u.id == id }) // want safe
	}
	return names, visits
}

func (s *shop) user(name string) *user {
	for i := range s.users {
		if s.users[i].name == name {
			return &s.users[i]
		}
	}
	return nil
}

func byID(users []user, id int) (user, bool) {
	for _, u := range users {
		if u.id == id {
			return u, true
		}
	}
	return user{}, false
}

func (s *shop) visit(names []string) {
	for _, name := range names {
		if u := s.user(name); u != nil { // want safe
			u.visits++
		}
	}
}

func known(users []user, ids []int) (out []user) {
	for _, id := range ids {
		if u, ok := byID(users, id); ok { // want safe
			out = append(out, u)
		}
	}
	return out
}

func ranked(words, order []string) {
	sort.SliceStable(words, func(i, j int) bool {
		return slices.Index(order, words[i]) < slices.Index(order, words[j]) // want review: nothing else; review
	})
}

func pointers(users []*user, ids []int) (n int) {
	for _, id := range ids {
		for _, u := range users { // want prove: nil
			if u.id == id {
				n += u.visits
				break
			}
		}
	}
	return n
}

func anything(list, xs []any) (n int) {
	for _, x := range xs {
		if slices.Contains(list, x) { // want review: hash
			n++
		}
	}
	return n
}

func aliased(list, dst []int) {
	for i := range dst {
		if slices.Contains(list, i) { // want review: nothing else
			dst[i] = -1
		}
	}
}

func consumed(list, xs []int) {
	for _, x := range xs {
		if i := slices.Index(list, x); i >= 0 { // want advice: other than by appending
			list[i] = -1
		}
	}
}

func removed(list, xs []int) []int {
	for _, x := range xs {
		if i := slices.Index(list, x); i >= 0 { // want advice: no loop
			list = slices.Delete(list, i, i+1)
		}
	}
	return list
}

func (s *shop) tag(tag string) { s.tags = append(s.tags, tag) }

func (s *shop) tagAll(tags []string) {
	for _, tag := range tags {
		if !slices.Contains(s.tags, tag) { // want review: copied
			s.tag(tag)
		}
	}
}

func folded(a, b []string) (n int) {
	for _, x := range a {
		for _, y := range b { // want advice: EqualFold
			if strings.EqualFold(x, y) {
				n++
			}
		}
	}
	return n
}

func chain(start int, steps []tally) int {
	for range 2 {
		for _, step := range steps { // want advice: what is looked for
			if step.key == start {
				start = step.n
			}
		}
	}
	return start
}

func repeats(xs []int) bool {
	for i := range xs {
		for j := i + 1; j < len(xs); j++ { // want prove
			if xs[i] == xs[j] {
				return true
			}
		}
	}
	return false
}

func vowels(words []string) (n int) {
	short := []string{"a", "e"}
	for _, w := range words {
		if slices.Contains(short, w) { // miss: a handful
			n++
		}
	}
	return n
}

func main() {
	users := []user{{1, 1, "ann"}, {2, 5, "bo"}, {1, 7, "cy"}, {3, 0, "bo"}}
	fmt.Println(isStop("the"), isStop(""))
	fmt.Printf("%#v %#v\n", unique(nil), unique([]float64{1, math.NaN(), math.Copysign(0, -1), 0, math.NaN(), 1}))
	fmt.Printf("%#v %#v\n", flagged([]string{"a", "b", "a"}, []string{"b"}), flagged(nil, nil))
	fmt.Println(count([]int{3, 1, 3, 0, 0, 3}))
	fmt.Println(join([]int{1, 9, 3, 2}, users))
	fmt.Println(known(users, []int{1, 4, 3}))
	s := &shop{users: users}
	s.visit([]string{"bo", "zed", "bo"})
	(*shop)(nil).visit(nil)
	s.tagAll([]string{"x", "x"})
	fmt.Println(s.users, s.tags)
	words := []string{"c", "z", "a", "b"}
	ranked(words, []string{"b", "a", "b", "c"})
	fmt.Println(words, pointers([]*user{&users[0], &users[2]}, []int{1, 2}), anything([]any{1, "a"}, []any{"a", 2}))
	list := []int{1, 2, 2}
	aliased([]int{0}, list)
	consumed(list, []int{2, 2})
	fmt.Println(removed(list, []int{-1}), folded([]string{"K"}, []string{"\u212a"}), chain(1, []tally{{1, 2}, {2, 3}}), repeats(list), vowels(words))
}

func byName(users []user, name string) (*user, error) {
	for _, u := range users {
		if u.name == name {
			return &u, nil
		}
	}
	return nil, fmt.Errorf("no %s", name)
}

func ids(users []user, names []string) (out []any) {
	for _, name := range names {
		if u, err := byName(users, name); err != nil { // want safe
			out = append(out, err)
		} else {
			out = append(out, u.id)
		}
	}
	return out
}

type interner struct {
	words []string
}

func (t *interner) id(word string) int {
	for i, known := range t.words { // want review: copied
		if known == word {
			return i
		}
	}
	t.words = append(t.words, word)
	return len(t.words) - 1
}

func (t *interner) reset() { t.words = t.words[:0] }

func init() {
	fmt.Println(ids([]user{{1, 0, "a"}, {2, 0, "b"}, {3, 0, "b"}}, []string{"b", "z", "a"}), ids(nil, []string{""}))
	var t interner
	fmt.Println(t.id("a"), t.id("b"), t.id("a"))
	t.reset()
	fmt.Println(t.id("b"))
}
