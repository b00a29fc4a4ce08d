package main

import (
	"fmt"
	"slices"
	"strings"
)

type card struct{ words []string }

func (c *card) answers(query string) bool {
	for _, term := range strings.Fields(strings.ToLower(query)) { // want safe
		if !slices.Contains(c.words, term) {
			return false
		}
	}
	return true
}

func oneDeep(cards []card, query string) (found []int) {
	for i := range cards {
		if cards[i].answers(query) {
			found = append(found, i)
		}
	}
	return found
}

func score(c card, query string, weight int) int {
	query = strings.TrimSpace(query)
	query = strings.ToLower(query) // want safe
	return weight * slices.Index(c.words, query)
}

func rank(c card, query string) int { return score(c, query, 2) + len(c.words) }

func twoDeep(cards []card, query string) (total int) {
	for _, c := range cards {
		total += rank(c, query)
	}
	return total
}

// Has keeps its signature, since it is exported.
func (c card) Has(list string) bool {
	names := strings.Split(list, ",") // want safe
	return len(c.words) > 0 && slices.Contains(names, c.words[0])
}

func exported(cards []card, list string) int {
	return slices.IndexFunc(cards, func(c card) bool { return c.Has(list) })
}

type filter struct {
	text string
	seen int
}

func (f *filter) allows(c card) bool {
	f.seen++
	return slices.Contains(c.words, strings.ToLower(f.text)) // want safe
}

func (f *filter) count(cards []card) (n int) {
	for _, c := range cards {
		if f.allows(c) {
			n++
		}
	}
	return n
}

func (f *filter) shrinks(c card) bool {
	found := slices.Contains(c.words, strings.ToLower(f.text)) // miss: the field changes on each round
	f.text = strings.TrimPrefix(f.text, "A")
	return found
}

func (f *filter) countShrinking(cards []card) (n int) {
	for _, c := range cards {
		if f.shrinks(c) {
			n++
		}
	}
	return n
}

func upper(word string) string { return strings.ToUpper(word) } // miss: each round passes another word

func varies(words []string) (all string) {
	for _, word := range words {
		all += upper(word)
	}
	return all
}

func main() {
	cards := []card{{[]string{"a", "b"}}, {nil}, {[]string{"b"}}}
	for _, q := range []string{"", "B", " A b", "AAB", "b,a"} {
		fmt.Println(oneDeep(cards, q), twoDeep(cards, q), exported(cards, q), cards[0].Has(q), varies(cards[0].words))
		f := &filter{text: q}
		fmt.Println(f.count(cards), f.countShrinking(cards), f.seen, (*filter)(nil).count(nil))
	}
}
