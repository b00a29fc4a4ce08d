package regexpforsimplematch

import (
	"fmt"
	"go/ast"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// This file gives a quick way to a pattern that may need to back up. The engine tries the
// choices of a pattern in a fixed order, and the first path that gets through is the match.
// The quick way takes the first choice that the next byte allows, and so follows the first
// path that can get anywhere. If that path gets through, it is the match. If not, the Regexp decides.

// mostLines keeps the function short enough to read.
const mostLines = 100

// A path is the code that follows a pattern's first choices.
type path struct {
	captures bool
	giveUp   string
	lines    []string
	marks    int
	named    []class // those that have a function
	// beyondASCII says that the pattern matches other characters too, which the code does not know.
	beyondASCII bool
	unfit       bool
}

// ownNames matches what the function declares.
var ownNames = regexp.MustCompile(`^([simn]|(at|inClass)\d+)$`)

// quickWay returns nil unless the call is a match from the start of a string, with a package's own Regexp.
func (s *site) quickWay() *rule.Draft {
	id, _ := s.regexp.(*ast.Ident)
	if id == nil || !analysis.Global(s.Var(id)) || ownNames.MatchString(id.Name) {
		return nil
	}
	if s.tree.Op != syntax.OpConcat || s.tree.Sub[0].Op != syntax.OpBeginText {
		return nil
	}
	verb := map[string]string{"MatchString": "quickMatch", "FindStringSubmatch": "quickSubmatch"}[s.method]
	if verb == "" || strings.HasPrefix(s.Owner(s.call).Name(), verb) {
		return nil
	}
	body := s.quickBody(id.Name)
	if body == "" {
		return nil
	}
	results := "[]@.string"
	if s.isMatch() {
		results = "@.bool"
	}
	d := s.Draft(s.call, "follow the pattern's first choices in plain code, and leave any other text to the Regexp")
	d.NeedResult(s.call)
	d.DependOn(s.source)
	s.checkHeld(d, s.Var(id))
	template := fmt.Sprintf("// NAME is %s.%s, with a quick way for a text that matches\n// without backing up. It must change whenever the pattern does.\nfunc NAME(s @.string) %s {\n%s\n}",
		rule.Verbatim(id.Name), s.method, results, body)
	d.Replace(s.call.Fun, d.Helper(verb+rule.Upper(id.Name), template))
	return d
}

// quickBody returns "" for a pattern that the quick way does not suit.
func (s *site) quickBody(name string) string {
	p := &path{captures: !s.isMatch(), giveUp: "return " + name + "." + s.method + "(s)"}
	for _, sub := range s.tree.Sub[1:] {
		p.add(sub, false)
	}
	head, tail := "i := 0\n", "\nreturn true"
	if p.captures {
		head, tail = fmt.Sprintf("m, i := @.make([]@.string, %d), 0\n", s.tree.MaxCap()+1), "\nm[0] = s[:i]\nreturn m"
	}
	if p.beyondASCII {
		// Looking at all of a text is too dear where only its start is matched, as in a lexer.
		p.unfit = p.unfit || s.tree.Sub[len(s.tree.Sub)-1].Op != syntax.OpEndText
		head = "for i := 0; i < @.len(s); i++ {\nif s[i] >= 0x80 {\n" + rule.Verbatim(p.giveUp) + "\n}\n}\n" + head
	}
	steps := strings.Join(p.lines, "\n")
	if p.unfit || steps == "" || strings.Count(steps, "\n") > mostLines {
		return ""
	}
	return rule.Verbatim(p.functions()) + head + rule.Verbatim(steps) + tail
}

func (p *path) line(format string, args ...any) {
	p.lines = append(p.lines, fmt.Sprintf(format, args...))
}

func (p *path) giveUpIf(condition string) { p.line("if %s {\n%s\n}", condition, p.giveUp) }

// mark declares a variable that holds the index, and returns its name.
func (p *path) mark() string {
	p.marks++
	p.line("at%d := i", p.marks)
	return "at" + strconv.Itoa(p.marks)
}

// add writes the steps over re. fits says that the next byte is known to be one that re may start with.
func (p *path) add(re *syntax.Regexp, fits bool) {
	switch re.Op {
	case syntax.OpEmptyMatch:
	case syntax.OpEndText:
		p.giveUpIf("i < " + length)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		p.one(p.class(re), fits)
	case syntax.OpLiteral:
		p.literal(re, fits)
	case syntax.OpCapture:
		if !p.captures {
			p.add(re.Sub[0], fits)
			return
		}
		from := p.mark()
		p.add(re.Sub[0], fits)
		p.line("m[%d] = s[%s:i]", re.Cap, from)
	case syntax.OpConcat:
		for i, sub := range re.Sub {
			p.add(sub, fits && i == 0 && !mayBeEmpty(sub))
		}
	case syntax.OpAlternate:
		p.alternatives(re.Sub)
	case syntax.OpQuest, syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		p.repeat(re, fits)
	default:
		p.unfit = true
	}
}

func (p *path) one(c class, fits bool) {
	if !fits {
		p.giveUpIf("i == " + length + " || " + p.test(c, false))
	}
	p.line("i++")
}

func (p *path) literal(re *syntax.Regexp, fits bool) {
	text, plain := literalOf(re)
	if plain && len(re.Rune) > 1 && len(text) == len(re.Rune) {
		p.giveUpIf(fmt.Sprintf("!%s(s[i:], %q)", rule.Std("strings.HasPrefix"), text))
		p.line("i += %d", len(text))
		return
	}
	for i := range re.Rune {
		p.one(p.class(&syntax.Regexp{Op: syntax.OpLiteral, Flags: re.Flags, Rune: re.Rune[i:]}), fits && i == 0)
	}
}

func (p *path) alternatives(branches []*syntax.Regexp) {
	p.line("switch {")
	for _, branch := range branches {
		if mayBeEmpty(branch) {
			p.line("default:") // no byte rules it out, so the later ones come only after backing up
			p.add(branch, false)
			p.line("}")
			return
		}
		p.line("case %s:", p.next(branch))
		p.add(branch, true)
	}
	p.line("default:\n%s\n}", p.giveUp)
}

func (p *path) repeat(re *syntax.Regexp, fits bool) {
	sub := re.Sub[0]
	least, most := bounds(re)
	// The engine has its own way with a turn that takes nothing.
	if re.Flags&syntax.NonGreedy != 0 || mayBeEmpty(sub) || most == 0 {
		p.unfit = true
		return
	}
	isRun := least == 1 && most == unbounded && isOneCharacter(sub)
	switch {
	case least == 0 && most == 1:
		p.line("if %s {", p.next(sub))
	case least == 0 && most == unbounded:
		p.line("for %s {", p.next(sub))
	case isRun:
		if !fits {
			p.giveUpIf("i == " + length + " || " + p.test(p.class(sub), false))
		}
		p.line("for %s {", p.next(sub))
	case least == most:
		p.line("for n := 0; n < %d; n++ {", most)
	case most == unbounded:
		p.line("for n := 0; n < %d || %s; n++ {", least, p.next(sub))
	case least == 0:
		p.line("for n := 0; n < %d && %s; n++ {", most, p.next(sub))
	default:
		p.line("for n := 0; n < %d || n < %d && %s; n++ {", least, most, p.next(sub))
	}
	p.add(sub, least == 0 || isRun)
	p.line("}")
}

// next returns a condition that holds if the next byte may start re, which is never empty.
func (p *path) next(re *syntax.Regexp) string {
	return "i < " + length + " && " + p.test(p.first(re), true)
}

// first returns the characters that a match of re may start with.
func (p *path) first(re *syntax.Regexp) (c class) {
	if re.Op == syntax.OpLiteral || isOneCharacter(re) {
		return p.class(re)
	}
	for _, sub := range re.Sub {
		c = c.with(p.first(sub))
		if re.Op == syntax.OpConcat && !mayBeEmpty(sub) {
			break
		}
	}
	return c
}

// class returns the ASCII members of a class, or of a literal's first character, and notes whether it has others.
func (p *path) class(re *syntax.Regexp) (c class) {
	ranges := rangesOf(re)
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= min(ranges[i+1], unicode.MaxASCII); r++ {
			c.ascii[r] = true
		}
		p.beyondASCII = p.beyondASCII || ranges[i+1] > unicode.MaxASCII
	}
	// No ASCII text would take the quick way.
	p.unfit = p.unfit || c.members() == ""
	return c
}

// test says whether s[i] is, or is not, in c. A class that takes long to write gets a function.
func (p *path) test(c class, in bool) string {
	const longest = 60
	if len(asciiTest(c, true)) <= longest {
		return asciiTest(c, in)
	}
	if !slices.Contains(p.named, c) {
		p.named = append(p.named, c)
	}
	call := fmt.Sprintf("inClass%d(s[i])", slices.Index(p.named, c)+1)
	if !in {
		return "!" + call
	}
	return call
}

// functions declares those of the classes.
func (p *path) functions() (text string) {
	for i, c := range p.named {
		either := strings.ReplaceAll(asciiTest(c, true), "s[i]", "c")
		if strings.HasPrefix(either, "(") {
			either = either[1 : len(either)-1]
		}
		text += fmt.Sprintf(rule.Code("inClass%d := func(c @.byte) @.bool {\nreturn %s\n}\n"), i+1, either)
	}
	return text
}

// asciiTest is test for a class without other characters than ASCII.
func asciiTest(c class, in bool) string {
	const longList = 96
	if len(c.members()) > longList {
		// It is shorter to name what is missing.
		c.high = true
		if in {
			return "s[i] < 0x80 && " + test(c, true)
		}
		return "s[i] >= 0x80 || " + test(c, false)
	}
	return test(c, in)
}
