package regexpforsimplematch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/rule/rewrite"
)

var length = rewrite.Code("@.len(s)")

// A writer writes the code that moves an index i over a shape in s.
type writer struct {
	*site
	shape   shape
	marks   bool // note where groups start and end
	fail    string
	counted bool // the variable from is declared
	lines   []string
}

func (w *writer) line(format string, args ...any) {
	w.lines = append(w.lines, fmt.Sprintf(format, args...))
}

// body returns statements that return found at the first match, which runs from
// START to i, and missing if there is none.
func (w *writer) body(found, missing string) string {
	sh := w.shape
	if sh.begin {
		found, w.fail = strings.ReplaceAll(strings.ReplaceAll(found, "[START:", "[:"), "START", "0"), "return "+missing
		w.line("i := 0")
	} else {
		w.fail = "continue"
		w.line("for next := 0; next < %s; {", length)
		if strings.Contains(found, "START") {
			w.line("start, i := next, next")
		} else {
			w.line("i := next")
		}
		w.line("next++")
	}
	for n, p := range sh.pieces {
		w.mark(n)
		w.piece(p)
		if n == 0 && !sh.begin && p.max == unbounded && (len(sh.pieces) > 1 || sh.end) {
			w.line("if i > next {\nnext = i // a later start in this run would fare no better\n}")
		}
	}
	w.mark(len(sh.pieces))
	switch {
	case sh.end && sh.begin && found == "true":
		found = "i == " + length
	case sh.end:
		w.require("i < " + length)
	case found == "true":
		w.dropLastStep()
	}
	w.line("return %s", strings.ReplaceAll(found, "START", "start"))
	if !sh.begin {
		w.line("}\nreturn %s", missing)
	}
	return strings.Join(w.lines, "\n")
}

// dropLastStep takes away a step that nothing would look at.
func (w *writer) dropLastStep() {
	if last := len(w.lines) - 1; w.lines[last] == "i++" || strings.HasPrefix(w.lines[last], "i += ") {
		w.lines = w.lines[:last]
	}
}

func (w *writer) require(failure string) { w.line("if %s {\n%s\n}", failure, w.fail) }

func (w *writer) piece(p piece) {
	switch {
	case len(p.literal) > 1:
		w.require("!" + w.library("HasPrefix") + "(s[i:], " + w.constant(p.literal) + ")")
		w.line("i += %d", len(p.literal))
	case p.min == 1 && p.max == 1:
		w.require("i == " + length + " || " + test(p.class, false))
		w.line("i++")
	case p.min == 0 && p.max == 1:
		w.line("if i < %s && %s {\ni++\n}", length, test(p.class, true))
	default:
		w.run(p)
	}
}

func (w *writer) run(p piece) {
	if p.min > 0 || p.max != unbounded {
		if w.counted {
			w.line("from = i")
		} else {
			w.line("from := i")
		}
		w.counted = true
	}
	conditions := []string{"i < " + length}
	if p.max != unbounded {
		conditions = append(conditions, "i-from < "+strconv.Itoa(p.max))
	}
	if member := test(p.class, true); member != "true" {
		conditions = append(conditions, member)
	}
	w.line("for %s {\ni++\n}", strings.Join(conditions, " && "))
	if p.min == 1 {
		w.require("i == from")
	} else if p.min > 1 {
		w.require("i-from < " + strconv.Itoa(p.min))
	}
}

// mark notes the index before piece n, if a group starts or ends there.
func (w *writer) mark(n int) {
	if w.marks && n > 0 && n < len(w.shape.pieces) && slices.ContainsFunc(w.shape.groups, func(g [2]int) bool { return g[0] == n || g[1] == n }) {
		w.line("%s := i", w.markName(n))
	}
}

func (w *writer) markName(n int) string {
	switch n {
	case 0:
		return "START"
	case len(w.shape.pieces):
		return "i"
	}
	return "at" + strconv.Itoa(n)
}

func (w *writer) submatches() string {
	parts := []string{"s[START:i]"}
	for _, g := range w.shape.groups {
		parts = append(parts, "s["+w.markName(g[0])+":"+w.markName(g[1])+"]")
	}
	return rewrite.Code("[]@.string{") + strings.Join(parts, ", ") + "}"
}

// test returns an operand of && or || that says whether s[i] is, or is not, in c.
func test(c class, in bool) string {
	if c.high {
		for b := range c.ascii {
			c.ascii[b] = !c.ascii[b]
		}
		in = !in
	}
	var terms []string
	for members := c.members(); members != ""; {
		n := 1
		for n < len(members) && members[n] == members[0]+byte(n) {
			n++
		}
		if n < 3 {
			n = 1
			terms = append(terms, fmt.Sprintf("s[i] == %q", members[0]))
		} else {
			terms = append(terms, fmt.Sprintf("%q <= s[i] && s[i] <= %q", members[0], members[n-1]))
		}
		members = members[n:]
	}
	switch either := strings.Join(terms, " || "); {
	case len(terms) == 0:
		return strconv.FormatBool(!in)
	case in && len(terms) == 1:
		return either
	case in:
		return "(" + either + ")"
	case len(terms) == 1 && strings.HasPrefix(either, "s[i] == "):
		return strings.Replace(either, "==", "!=", 1)
	default:
		return "!(" + either + ")"
	}
}
