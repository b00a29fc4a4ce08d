package main

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

type (
	html    string
	printer struct{ out string }
)

func outline(titles []string) string {
	out := ""
	for i, title := range titles {
		if out != "" {
			out += "\n" // want safe
		}
		out = out + fmt.Sprintf("%d. %s", i, strings.TrimSpace(title)) + strconv.Itoa(len(out))
	}
	return out
}

// A byte above 0x7f becomes two, and an invalid rune three.
func characters(s string) string {
	var out string
	for i, r := range s {
		out += string(r) + string(s[i]) // want safe
	}
	return out
}

func words(text string) (all []string) {
	word := ""
	for _, r := range text {
		if r == ' ' {
			all = append(all, word)
			word = ""
			continue
		}
		word += string(r) // want safe
	}
	return append(all, word)
}

func trimmed(prefix html, items []string) html {
	for _, item := range items {
		prefix += html(item) + "," // want safe
	}
	return prefix
}

func cutLast(items []string) string {
	s := "["
	for _, item := range items {
		s += item + "," // want safe
	}
	s = strings.TrimSuffix(s, ",")
	return s + "]"
}

func doubled(n int) string {
	s := "a"
	for range n {
		s += "-" + s // want safe
	}
	return s
}

func reversed(s string) (out string) {
	for _, r := range s {
		out = string(r) + out // want safe
	}
	return out
}

func bareReturn(items []string) (out string) {
	for _, item := range items {
		if item == "" {
			return
		}
		out += item // want advice: bare return
	}
	return
}

func recovered(items []string) (out string) {
	defer func() { recover() }()
	for _, item := range items {
		out += "<" + item + ">" // want review: recover
	}
	return out
}

func (p *printer) lines(items []string) {
	for _, item := range items {
		p.out += item + "\n" // want review: p.out
	}
}

func (p printer) copied() printer { return p }

func (p *printer) add(s string) {
	p.out += s // want advice: no one loop
}

func closure(depth int) string {
	out := ""
	var walk func(int)
	walk = func(n int) {
		if n > 0 {
			out += "(" + strconv.Itoa(n) // want safe
			walk(n - 1)
			out += ")"
		}
	}
	walk(depth)
	return out
}

func reentered() string {
	out := ""
	next := func() string { out += "x"; return "y" } // miss: reported at the loop
	for range 2 {
		out += "<" + next() // want advice: may use the string
	}
	return out
}

func page(name string, n int) []byte {
	s := "<p>"
	s += "Hello, " + name // want safe
	s += fmt.Sprint(n) + "</p>"
	return []byte(s)
}

func chain(name string) string {
	s := "Dear "
	s += name // want safe
	// The close is the same for all.
	s += ", farewell"
	return s
}

func flags(a, b bool) string {
	s := "flags:"
	if a {
		s += " a" // want safe safe
		s += "!"
	}
	if b {
		s += " b"
	}
	return s
}

func once(s string) string {
	s += "." // miss: one step allocates once
	return s
}

func written(b *bytes.Buffer, key, value string) {
	b.WriteString(key + "=" + value) // want safe
}

func main() {
	for _, items := range [][]string{nil, {""}, {" a ", "", "b"}} {
		var p printer
		p.lines(items)
		p.add("z")
		fmt.Printf("%q\n", []any{outline(items), trimmed("p", items), cutLast(items), bareReturn(items), recovered(items), p.out})
	}
	for _, s := range []string{"", "é \xff世"} {
		var b bytes.Buffer
		written(&b, s, s)
		fmt.Printf("%q\n", []any{characters(s), words(s), reversed(s), page(s, -3), chain(s), once(s), b.String()})
	}
	fmt.Println(doubled(2), closure(2), reentered(), flags(true, false), flags(false, true))
}

type tree struct{ kids []*tree }

type sketch struct {
	text  string
	depth int
}

func (s *sketch) draw(t *tree, labels []string) {
	s.text += "(" + labels[s.depth] // want safe
	s.depth++
	for _, kid := range t.kids {
		s.draw(kid, labels)
	}
	s.depth--
}

func sketched(t *tree, labels []string) (text string) {
	s := &sketch{}
	defer func() { recover(); text = s.text }()
	s.draw(t, labels)
	return
}

type draft struct{ body string }

func (d *draft) say(word string) { d.body += word } // want advice

func forked() string {
	a := &draft{}
	a.say("a")
	b := *a
	b.say("b")
	return a.body + b.body
}

type logged struct{ log string }

func (l *logged) note(word string) { l.log += word } // want review: reflection

func binary(n int) (digits string) {
	for ; n > 0; n /= 2 {
		if len(digits) == 4 {
			digits = "_" + digits // want advice: in front
		}
		digits = string(rune('0'+n%2)) + digits
	}
	return digits
}

func init() {
	t := &tree{[]*tree{{[]*tree{{}}}, {}}}
	l := new(logged)
	l.note("n")
	fmt.Println(sketched(t, []string{"a", "b", "c"}), sketched(t, []string{"a"}), forked(), binary(37), l.log, len([]any{l}))
}
