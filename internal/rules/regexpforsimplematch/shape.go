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

func (c class) with(other class) class {
	for b := range c.ascii {
		c.ascii[b] = c.ascii[b] || other.ascii[b]
	}
	c.high = c.high || other.high
	return c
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

// A piece is a literal, or else a class or a group that is repeated.
type piece struct {
	literal  string
	group    []piece
	class    class // of a literal or a group, its first byte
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
	hidden     bool     // a capture is inside a repeat
}

// only returns the piece of a pattern that has no other, or else the zero piece.
func (sh shape) only() piece {
	if len(sh.pieces) != 1 {
		return piece{}
	}
	return sh.pieces[0]
}

func (sh shape) anchored() bool { return sh.begin || sh.end }
func (p piece) isASCII() bool   { return p.isClass() && !p.class.high }
func (p piece) isClass() bool   { return p.literal == "" && p.group == nil }

// isOneClass reports whether the pattern is only a class, once or with a +.
func (sh shape) isOneClass() bool {
	p := sh.only()
	onceOrMore := p.min == 1 && (p.max == 1 || p.max == unbounded)
	return onceOrMore && p.isClass() && !sh.anchored()
}

// withoutBoundaries returns \w+ for \b\w+\b, whose matches are the same: the
// leftmost and longest run of word characters has a boundary at both ends.
func withoutBoundaries(tree *syntax.Regexp) *syntax.Regexp {
	if tree.Op != syntax.OpConcat || len(tree.Sub) != 3 || tree.Sub[0].Op != syntax.OpWordBoundary || tree.Sub[2].Op != syntax.OpWordBoundary {
		return tree
	}
	run := tree.Sub[1]
	if run.Op == syntax.OpCapture {
		run = run.Sub[0]
	}
	if run.Op == syntax.OpPlus && run.Flags&syntax.NonGreedy == 0 && run.Sub[0].Op == syntax.OpCharClass && string(run.Sub[0].Rune) == "09AZ__az" {
		return tree.Sub[1]
	}
	return tree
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
		if re.Cap <= len(sh.groups) {
			sh.groups[re.Cap-1] = [2]int{from, len(sh.pieces)}
		}
		return ok
	case syntax.OpBeginText:
		sh.begin = true
		return len(sh.pieces) == 0
	case syntax.OpEndText:
		sh.end = true
		return true
	case syntax.OpEmptyMatch:
		return true
	case syntax.OpLiteral:
		return !sh.end && sh.addLiteral(re)
	}
	var p piece
	p.min, p.max = bounds(re)
	repeated := len(re.Sub) == 1
	if repeated {
		if re.Flags&syntax.NonGreedy != 0 {
			return false
		}
		re = re.Sub[0]
	}
	var ok bool
	if p.class, ok = classOf(re); !ok && repeated {
		var inner shape
		ok = inner.add(re) && !inner.anchored() && slices.ContainsFunc(inner.pieces, isNeeded) &&
			!slices.ContainsFunc(inner.pieces, func(p piece) bool { return p.group != nil })
		p.group, p.class, sh.hidden = inner.pieces, firstOf(inner.pieces, class{}), sh.hidden || re.MaxCap() > 0
	}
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

// bounds returns how often a repeat takes its operand, and 1 and 1 for anything else.
func bounds(re *syntax.Regexp) (least, most int) {
	switch re.Op {
	case syntax.OpStar:
		return 0, unbounded
	case syntax.OpPlus:
		return 1, unbounded
	case syntax.OpQuest:
		return 0, 1
	case syntax.OpRepeat:
		return re.Min, re.Max
	}
	return 1, 1
}

// mayBeEmpty reports whether re may match without taking a character.
func mayBeEmpty(re *syntax.Regexp) bool {
	if re.Op == syntax.OpLiteral || isOneCharacter(re) {
		return false
	}
	if re.Op == syntax.OpAlternate {
		return slices.ContainsFunc(re.Sub, mayBeEmpty)
	}
	least, _ := bounds(re)
	return least == 0 || !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !mayBeEmpty(sub) })
}

func isOneCharacter(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return true
	}
	return re.Op == syntax.OpLiteral && len(re.Rune) == 1
}

// rangesOf returns the pairs of first and last members of a class, or of a literal's first character.
func rangesOf(re *syntax.Regexp) (ranges []rune) {
	switch re.Op {
	case syntax.OpCharClass:
		return re.Rune
	case syntax.OpAnyChar:
		return []rune{0, unicode.MaxRune}
	case syntax.OpAnyCharNotNL:
		return []rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune}
	}
	first := re.Rune[0]
	ranges = []rune{first, first}
	for r := unicode.SimpleFold(first); r != first && re.Flags&syntax.FoldCase != 0; r = unicode.SimpleFold(r) {
		ranges = append(ranges, r, r)
	}
	return ranges
}

func classOf(re *syntax.Regexp) (c class, ok bool) {
	if !isOneCharacter(re) {
		return c, false
	}
	ranges := rangesOf(re)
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
