package main

import (
	"bytes"
	"fmt"
)

type point struct{ x, y int }

func guardedByElse(p *point, want string) string {
	if p == nil {
		return "none"
	} else if fmt.Sprintf("%d,%d", p.x, p.y) == want { // want safe
		return "same"
	} else if text := fmt.Sprintf("%d;%d", p.y, p.x); text == want { // want safe
		return "swapped"
	}
	return "other"
}

func indexed(p *string, a, b string) (byte, string) {
	first := fmt.Sprintf("%s", *p)[0]  // want safe
	rest := fmt.Sprintf("%s", a+b)[1:] // want review: was a copy
	return first, rest
}

func discarded(b *bytes.Buffer, p point) {
	_, _ = fmt.Fprintf(b, "%d,%d", p.x, p.y) // want safe
}

type kind int

func (k kind) String() string {
	if k == 0 {
		return "plain"
	}
	return fmt.Sprintf("kind(%d)", int(k)) // want safe safe
}

func label(k kind) string {
	return fmt.Sprintf("<%s>", k) // want safe
}

func summary(errors []error) error {
	return fmt.Errorf("%d failed", len(errors)) // want advice: means something else
}

func main() {
	show := fmt.Println
	show(guardedByElse(nil, ""), guardedByElse(&point{1, 2}, "1,2"), guardedByElse(&point{1, 2}, "2;1"))
	text := "xy"
	show(indexed(&text, "ab", "cd"))
	var b bytes.Buffer
	discarded(&b, point{3, 4})
	show(b.String(), label(0), label(7), summary(nil))
}
