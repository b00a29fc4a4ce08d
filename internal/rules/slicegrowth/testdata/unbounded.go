package main

import (
	"fmt"
	"reflect"
)

func fieldNames(queue []reflect.Type) []string {
	var names []string
	for len(queue) > 0 {
		t := queue[0]
		queue = queue[1:]
		for i := 0; i < t.NumField(); i++ {
			names = append(names, t.Field(i).Name) // want safe
		}
	}
	return names
}

func upTo(s string, i int, stop byte) []byte {
	var word []byte
	for ; i < len(s) && s[i] != stop; i++ {
		word = append(word, s[i]) // want safe
	}
	return word
}

func drain(next func() []int) int {
	var all []int
	for {
		more := next()
		if more == nil {
			return len(all)
		}
		all = append(all, more...) // want safe
	}
}

type tally struct{ digits []int }

func (t *tally) add(n int) {
	for n > 0 {
		t.digits = append(t.digits, n%10) // want advice: header
		n /= 10
	}
}

func main() {
	empty, pair := reflect.TypeOf(struct{}{}), reflect.TypeOf(struct{ A, B int }{})
	fmt.Printf("%#v %#v\n", fieldNames([]reflect.Type{empty}), fieldNames([]reflect.Type{empty, pair, pair}))
	fmt.Printf("%#v %#v\n", upTo("/", 0, '/'), upTo("ab/c", 0, '/'))
	var t tally
	t.add(120)
	fmt.Println(t, drain(func() []int { return nil }))
}
