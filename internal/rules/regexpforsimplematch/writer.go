package regexpforsimplematch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/rule"
)

var length = rule.Code("@.len(s)")

// A writer writes the code that moves an index i over a shape in s.
type writer struct {
	*site
	shape   shape
	marks   bool // note where groups start and end
	fail    string
	start   string // a variable that equals i and is within s, until i moves
	counted bool   // the variable from is declared
	groups  int
	sized   bool // the variable size is declared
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
		w.openSearch(strings.Contains(found, "START"))
	}
	for n, p := range sh.pieces {
		w.mark(n)
		w.piece(p)
		if w.start = ""; w.skips(n) {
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

// skips reports whether a try that fails after piece n can go on from that piece's end.
func (w *writer) skips(n int) bool {
	sh := w.shape
	return !sh.begin && sh.skipsRun(n) && (sh.end || slices.ContainsFunc(sh.pieces[n+1:], isNeeded))
}

// openSearch starts the loop that tries each place in s.
func (w *writer) openSearch(needsStart bool) {
	switch {
	case !w.skips(0) && (len(w.shape.pieces) == 1 || !w.skips(1)):
		w.line("for start := 0; start < %s; start++ {\ni := start", length)
		w.start = "start"
	case needsStart:
		w.line("for next := 0; next < %s; {\nstart, i := next, next\nnext++", length)
		w.start = "start"
	default:
		w.line("for next := 0; next < %s; {\ni := next\nnext++", length)
	}
}

// dropLastStep takes away a step that nothing would look at.
func (w *writer) dropLastStep() {
	if last := len(w.lines) - 1; w.lines[last] == "i++" || strings.HasPrefix(w.lines[last], "i += ") {
		w.lines = w.lines[:last]
	}
}

// require adds a way to fail. Two in a row share one if.
func (w *writer) require(failure string) {
	ending := " {\n" + w.fail + "\n}"
	if last := len(w.lines) - 1; last >= 0 && strings.HasSuffix(w.lines[last], ending) {
		w.lines[last] = strings.TrimSuffix(w.lines[last], ending) + " || " + failure + ending
		return
	}
	w.line("if %s%s", failure, ending)
}

func (w *writer) piece(p piece) {
	switch {
	case p.group != nil:
		w.group(p)
	case len(p.literal) > 1:
		w.require("!" + w.library("HasPrefix") + "(s[i:], " + w.constant(p.literal) + ")")
		w.line("i += %d", len(p.literal))
	case p.min == 1 && p.max == 1 && w.start != "":
		w.require(test(p.class, false))
		w.step(p.class)
	case p.min == 1 && p.max == 1:
		w.require("i == " + length + " || " + test(p.class, false))
		w.step(p.class)
	case p.min == 0 && p.max == 1:
		w.line("if i < %s && %s {\ni++\n}", length, test(p.class, true))
	default:
		w.run(p)
	}
}

// step passes over one member of c.
func (w *writer) step(c class) {
	if !c.high {
		w.line("i++")
		return
	}
	decode, operator := "unicode/utf8.DecodeRune", ":="
	if !w.onBytes() {
		decode += "InString"
	}
	if w.sized {
		operator = "="
	}
	w.sized = true
	w.line("_, size %s %s(s[i:])\ni += size", operator, rule.Std(decode))
}

// group takes as many whole turns of a group as it can.
func (w *writer) group(p piece) {
	turns, limit := "turns", ""
	if w.groups++; w.groups > 1 {
		turns += strconv.Itoa(w.groups)
	}
	if p.max != unbounded {
		limit = turns + " < " + strconv.Itoa(p.max)
	}
	switch {
	case p.min > 0:
		w.line("%s := 0\nfor ; %s; %[1]s++ {", turns, limit)
	case limit != "":
		w.line("for %s := 0; %s; %[1]s++ {", turns, limit)
	default:
		w.line("for {")
	}
	inner := writer{site: w.site, fail: "i = back\nbreak"}
	for _, part := range p.group {
		inner.piece(part)
	}
	w.line("back := i\n%s\n}", strings.Join(inner.lines, "\n"))
	if p.min > 0 {
		w.require(turns + " < " + strconv.Itoa(p.min))
	}
}

func (w *writer) run(p piece) {
	from := cmp.Or(w.start, "from")
	if w.start == "" && (p.min > 0 || p.max != unbounded) {
		if w.counted {
			w.line("from = i")
		} else {
			w.line("from := i")
		}
		w.counted = true
	}
	conditions := []string{"i < " + length}
	if p.max != unbounded {
		conditions = append(conditions, "i-"+from+" < "+strconv.Itoa(p.max))
	}
	if member := test(p.class, true); member != "true" {
		conditions = append(conditions, member)
	}
	w.line("for %s {\ni++\n}", strings.Join(conditions, " && "))
	if p.min == 1 {
		w.require("i == " + from)
	} else if p.min > 1 {
		w.require("i-" + from + " < " + strconv.Itoa(p.min))
	}
}

// mark notes the index before piece n, if a group starts or ends there.
func (w *writer) mark(n int) {
	isInner := n > 0 && n < len(w.shape.pieces)
	borders := func(g [2]int) bool { return g[0] == n || g[1] == n }
	if w.marks && isInner && slices.ContainsFunc(w.shape.groups, borders) {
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
	parts := []string{w.cut("START", "i")}
	for _, g := range w.shape.groups {
		parts = append(parts, w.cut(w.markName(g[0]), w.markName(g[1])))
	}
	return "[]" + w.textType() + "{" + strings.Join(parts, ", ") + "}"
}

// cut returns a part of s. A part of a byte slice has no room to append to.
func (w *writer) cut(from, to string) string {
	if w.onBytes() {
		return "s[" + from + ":" + to + ":" + to + "]"
	}
	return "s[" + from + ":" + to + "]"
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
