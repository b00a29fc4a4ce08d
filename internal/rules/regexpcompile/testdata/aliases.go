package main

import (
	"fmt"
	"regexp"
)

// The pattern's variable stays the same in each loop, but not what it leads to.

func byPointer(text string) (found []string) {
	pattern := "a"
	current := &pattern
	for range 3 {
		re := regexp.MustCompile(*current) // want review
		found = append(found, re.FindString(text))
		pattern += "a"
	}
	return found
}

func byClosure(text string) (found []string) {
	n := 0
	next := func() string {
		n++
		return fmt.Sprintf("a{%d}", n)
	}
	for range 3 {
		re := regexp.MustCompile(next()) // want review
		found = append(found, re.FindString(text))
	}
	return found
}

func bySlice(text string) (found []string) {
	letters := [1]byte{'a'}
	pattern := letters[:]
	for range 3 {
		re := regexp.MustCompile(string(pattern)) // want review
		found = append(found, re.FindString(text))
		letters[0]++
	}
	return found
}

func steady(text, letter string) (found []string) {
	pattern := func() string { return letter + "+" }
	for range 3 {
		re := regexp.MustCompile(pattern()) // want safe
		found = append(found, re.FindString(text))
	}
	return found
}

func main() {
	fmt.Println(byPointer("aaabc"), byClosure("aaabc"), bySlice("aaabc"), steady("aaabc", "a"))
}
