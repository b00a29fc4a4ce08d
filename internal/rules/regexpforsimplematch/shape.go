package regexpforsimplematch

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A class is a set of characters that holds either all of those past ASCII or
// none. The engine reads a stray byte as U+FFFD, so such a class can be tested
// byte by byte, valid UTF-8 or not.
type class struct {
	ascii [utf8.RuneSelf]bool
	high  bool
}

func (c class) overlaps(other class) bool {
	for b := range c.ascii {
		if c.ascii[b] && other.ascii[b] {
			return true
		}
	}
	return c.high && other.high
}

// members returns the ASCII characters of c.
func (c class) members() string {
	var text []byte
	for b, in := range c.ascii {
		if in {
			text = append(text, byte(b))
		}
	}
	return string(text)
}

const unbounded = -1

// A piece is a literal, or else a class that is repeated.
type piece struct {
	literal  string
	class    class // of a literal, its first byte
	min, max int
}

func literalPiece(text string) piece {
	p := piece{literal: text, min: 1, max: 1}
	if text[0] < utf8.RuneSelf {
		p.class.ascii[text[0]] = true
	} else {
		p.class.high = true
	}
	return p
}

// A shape is a pattern that is one piece after another.
type shape struct {
	begin, end bool // anchors
	pieces     []piece
	groups     [][2]int // for each capture, the range of its pieces
}

// shapeOf returns the shape of a pattern, if it has one.
func shapeOf(tree *syntax.Regexp) (shape, bool) {
	sh := shape{groups: make([][2]int, tree.MaxCap())}
	ok := sh.add(tree)
	return sh, ok && len(sh.pieces) > 0
}

func (sh *shape) add(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !sh.add(sub) })
	case syntax.OpCapture:
		from := len(sh.pieces)
		ok := sh.add(re.Sub[0])
		sh.groups[re.Cap-1] = [2]int{from, len(sh.pieces)}
		return ok
	case syntax.OpBeginText:
		sh.begin = true
		return len(sh.pieces) == 0
	case syntax.OpEndText:
		sh.end = true
		return true
	case syntax.OpLiteral:
		return !sh.end && sh.addLiteral(re)
	}
	p := piece{min: 1, max: 1}
	switch re.Op {
	case syntax.OpStar:
		p.min, p.max = 0, unbounded
	case syntax.OpPlus:
		p.max = unbounded
	case syntax.OpQuest:
		p.min = 0
	case syntax.OpRepeat:
		p.min, p.max = re.Min, re.Max
	}
	if len(re.Sub) == 1 {
		if re.Flags&syntax.NonGreedy != 0 {
			return false
		}
		re = re.Sub[0]
	}
	var ok bool
	p.class, ok = classOf(re)
	sh.pieces = append(sh.pieces, p)
	return ok && !sh.end && p.max != 0
}

func (sh *shape) addLiteral(re *syntax.Regexp) bool {
	if text, ok := literalOf(re); ok {
		sh.pieces = append(sh.pieces, literalPiece(text))
		return true
	}
	for _, r := range re.Rune {
		c, ok := classOf(&syntax.Regexp{Op: syntax.OpLiteral, Flags: re.Flags, Rune: []rune{r}})
		if !ok {
			return false
		}
		sh.pieces = append(sh.pieces, piece{class: c, min: 1, max: 1})
	}
	return true
}

// literalOf returns the bytes that a literal matches, if it matches no others.
func literalOf(re *syntax.Regexp) (string, bool) {
	text := string(re.Rune) // what is no character becomes U+FFFD, which matches any stray byte
	folds := re.Flags&syntax.FoldCase != 0 && slices.ContainsFunc(re.Rune, func(r rune) bool { return unicode.SimpleFold(r) != r })
	return text, !folds && !strings.ContainsRune(text, utf8.RuneError)
}

func classOf(re *syntax.Regexp) (c class, ok bool) {
	var ranges []rune
	switch {
	case re.Op == syntax.OpCharClass:
		ranges = re.Rune
	case re.Op == syntax.OpAnyChar:
		ranges = []rune{0, unicode.MaxRune}
	case re.Op == syntax.OpAnyCharNotNL:
		ranges = []rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune}
	case re.Op == syntax.OpLiteral && len(re.Rune) == 1:
		first := re.Rune[0]
		ranges = []rune{first, first}
		for r := unicode.SimpleFold(first); r != first && re.Flags&syntax.FoldCase != 0; r = unicode.SimpleFold(r) {
			ranges = append(ranges, r, r)
		}
	}
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= min(pair[1], unicode.MaxASCII); r++ {
			c.ascii[r] = true
		}
		if pair[1] > unicode.MaxASCII {
			if pair[0] > utf8.RuneSelf || pair[1] != unicode.MaxRune {
				return c, false
			}
			c.high = true
		}
	}
	return c, len(ranges) > 0
}

// onePass reports whether taking as much as possible of each piece, byte by byte
// and with no backing up, finds what the engine finds, in linear time.
func (sh shape) onePass() bool {
	if !sh.begin && !slices.ContainsFunc(sh.pieces, func(p piece) bool { return p.min > 0 }) {
		return false // it matches the empty string everywhere
	}
	for i, p := range sh.pieces {
		if p.literal == "" && p.class.high && (p.min > 1 || p.max != unbounded) {
			return false // it counts characters, not bytes
		}
		if p.min != p.max && startsWith(sh.pieces[i+1:], p.class) {
			return false
		}
		// A search that fails after a long run must not walk the run again from each of its bytes.
		mayFail := i < len(sh.pieces)-1 || sh.end
		if !sh.begin && i > 0 && p.max == unbounded && mayFail && sh.restartsIn(i) {
			return false
		}
	}
	return true
}

// startsWith reports whether what the pieces match may start with a member of c.
func startsWith(pieces []piece, c class) bool {
	for _, p := range pieces {
		if p.class.overlaps(c) {
			return true
		}
		if p.min > 0 {
			break
		}
	}
	return false
}

// restartsIn reports whether a new try could start inside piece i and get as far as it again.
func (sh shape) restartsIn(i int) bool {
	return !slices.ContainsFunc(sh.pieces[:i], func(p piece) bool { return p.min > 0 && !p.class.overlaps(sh.pieces[i].class) })
}

// mostWords bounds a pattern that is tested word by word.
const mostWords = 16

// wordsOf lists the strings that a pattern matches, if they are few and it has no anchor.
func wordsOf(re *syntax.Regexp) ([]string, bool) {
	switch re.Op {
	case syntax.OpEmptyMatch:
		return []string{""}, true
	case syntax.OpLiteral:
		text, ok := literalOf(re)
		return []string{text}, ok
	case syntax.OpCharClass:
		c, ok := classOf(re)
		return strings.Split(c.members(), ""), ok && !c.high && len(c.members()) <= 4
	case syntax.OpCapture:
		return wordsOf(re.Sub[0])
	case syntax.OpQuest:
		words, ok := wordsOf(re.Sub[0])
		return append(words, ""), ok
	case syntax.OpAlternate, syntax.OpConcat:
		return combine(re)
	}
	return nil, false
}

func combine(re *syntax.Regexp) (all []string, ok bool) {
	if re.Op == syntax.OpConcat {
		all = []string{""}
	}
	for _, sub := range re.Sub {
		words, ok := wordsOf(sub)
		if !ok {
			return nil, false
		}
		if re.Op == syntax.OpConcat {
			var joined []string
			for _, head := range all {
				for _, tail := range words {
					joined = append(joined, head+tail)
				}
			}
			all, words = nil, joined
		}
		if all = append(all, words...); len(all) > mostWords {
			return nil, false
		}
	}
	return all, true
}

// anchoredWords is wordsOf for a pattern that may start with ^ and end with $.
func anchoredWords(tree *syntax.Regexp) (words []string, begin, end, ok bool) {
	subs := []*syntax.Regexp{tree}
	if tree.Op == syntax.OpConcat {
		subs = tree.Sub
	}
	if begin = subs[0].Op == syntax.OpBeginText; begin {
		subs = subs[1:]
	}
	if end = len(subs) > 0 && subs[len(subs)-1].Op == syntax.OpEndText; end {
		subs = subs[:len(subs)-1]
	}
	words, ok = combine(&syntax.Regexp{Op: syntax.OpConcat, Sub: subs})
	return words, begin, end, ok && len(words) > 0
}

// isSimple reports whether a person could write the pattern as a few lines of
// code, whether or not this rule can.
func isSimple(tree *syntax.Regexp) bool {
	if _, _, _, ok := anchoredWords(tree); ok {
		return true
	}
	const mostAtoms = 12
	atoms, nested := 0, false
	var walk func(re *syntax.Regexp, repeated bool)
	walk = func(re *syntax.Regexp, repeated bool) {
		if len(re.Sub) == 0 && re.Op != syntax.OpBeginText && re.Op != syntax.OpEndText {
			atoms++
		}
		nested = nested || repeated && re.Op == syntax.OpAlternate
		for _, sub := range re.Sub {
			walk(sub, repeated || re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat)
		}
	}
	walk(tree, false)
	return atoms <= mostAtoms && !nested
}
