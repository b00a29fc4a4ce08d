package seeds

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// longestText bounds what mutations can grow.
const longestText = 2 << 20

var (
	// awkward holds what quick string code gets wrong: other spaces, letters that fold
	// to ASCII or change their length with their case, other digits, and broken UTF-8.
	awkward = []string{
		" ", "\t", "\n", "\r", "\r\n", "\v", "\f", "\x00", "\x7f", "\u0085", "\u00a0", "\u2003", "\u2028", "\ufeff",
		"é", "É", "ß", "ſ", "\u212a", "İ", "ı", "ǅ", "Σ", "ς", "٣", "世", "😀", "\ufffd", "\xff", "\x80", "\xc3", "\xed\xa0\x80",
	}
	// oddNumerals are what no int64 prints as: those past its ends, and other spellings.
	oddNumerals = []string{
		"9223372036854775808", "9223372036854775809", "18446744073709551615", "18446744073709551616", "99999999999999999999",
		"00", "01", "007", "+1", "-0", "1e3", "0x1f", "1_0", "1.", ".5",
	}
	// escapes are those of the common formats. A parser tells them apart one character at a time, so it has no literal of them.
	escapes = []string{
		`\\`, `\"`, `\'`, `\n`, `\t`, `\0`, `\101`, `\x41`, `\xff`, `\u0041`, `\u00e9`, `\ud83d\ude00`, `\ud83d`, `\U0001F600`,
		"%20", "%2F", "%c3%a9", "%z", "..", "/..", "//", "&amp;", "&#65;", "&#x41;", `""`, "''",
	}
	numerals   = regexp.MustCompile(`\d+`)
	separators = []string{"", " ", " ", "\n", "\n", ",", "\t", "\r\n", "=", ":", "/", ".", "-"}
)

func character(rng *rand.Rand) string {
	switch rng.IntN(6) {
	case 0, 1:
		return pick(rng, awkward)
	case 2:
		return string(pick(rng, []rune("aAzZ09_kKsS@[`{/:%\"\\<&+-")))
	}
	return string(rune(' ' + rng.IntN(95)))
}

// word draws a literal, a match of a regexp, a number or a character.
func (p *Pool) word() string {
	switch roll := p.rng.IntN(20); {
	case roll < 5 && len(p.patterns) > 0:
		return string(appendMatch(nil, pick(p.rng, pick(p.rng, p.patterns)), p.rng))
	case roll < 7 && len(p.learnt.list) > 0:
		return pick(p.rng, p.learnt.list)
	case roll < 15:
		return pick(p.rng, pick(p.rng, p.texts))
	case roll < 16:
		return p.nearMiss()
	case roll < 17:
		return p.Numeral(true)
	case roll < 18:
		return pick(p.rng, escapes)
	}
	return character(p.rng)
}

// Numeral draws the text of a number. Unless wild is set, it is small enough to be a count.
func (p *Pool) Numeral(wild bool) string {
	if wild && p.rng.IntN(4) == 0 {
		return pick(p.rng, oddNumerals)
	}
	return strconv.FormatInt(p.Int(nil, wild), 10)
}

// otherNumeral draws one to stand in for digits. Half are as wide, as a field of a date or a code must be, and many of those are round.
func (p *Pool) otherNumeral(digits string) string {
	if p.rng.IntN(2) == 0 || len(digits) > 20 {
		return p.Numeral(true)
	}
	other := []byte(digits)
	at := p.rng.IntN(len(other))
	other[at] = byte('0' + p.rng.IntN(10))
	if fill := pick(p.rng, []string{"", "0", "0", "9"}); fill != "" {
		copy(other[at+1:], strings.Repeat(fill, len(other)))
	}
	return string(other)
}

// nearMiss draws a literal that lacks its first or its last byte, and so gets past a search for it.
func (p *Pool) nearMiss() string {
	text := pick(p.rng, pick(p.rng, p.texts))
	if len(text) < 2 {
		return text
	}
	return pick(p.rng, []string{text[1:], text[:len(text)-1]})
}

func (p *Pool) separator() string {
	if word := pick(p.rng, pick(p.rng, p.texts)); len(word) <= 2 {
		return word
	}
	return pick(p.rng, separators)
}

// Text draws a string for something that goes by the given names.
func (p *Pool) Text(names []string) string {
	if text, ok := p.Telling(); ok {
		return text
	}
	var known []string
	if len(names) > 0 {
		name := strings.ToLower(pick(p.rng, names))
		for i, first := 0, p.rng.IntN(len(p.sources)); i < len(p.sources) && len(known) == 0; i++ {
			known = p.sources[(first+i)%len(p.sources)].namedTexts[name]
		}
	}
	switch roll := p.rng.IntN(20); {
	case roll < 10 && len(known) > 0:
		return pick(p.rng, known)
	case roll < 3 && len(p.patterns) > 0:
		return string(appendMatch(nil, pick(p.rng, p.patterns[0]), p.rng))
	case roll < 8:
		return p.word()
	case roll < 13:
		return p.Mutate(p.word())
	case roll < 14:
		return ""
	case roll < 15:
		data := make([]byte, p.rng.IntN(40))
		for i := range data {
			data[i] = pick(p.rng, []byte{0, 0, 1, 2, 0x80, 0xff, byte(p.rng.Uint32()), byte(p.rng.Uint32())})
		}
		return string(data)
	}
	text, between := p.word(), p.separator()
	for range 1 + p.rng.IntN(5) {
		if p.rng.IntN(3) == 0 {
			between = p.separator()
		}
		text += between + p.word()
	}
	return text
}

// Mutate returns a string that is much like s.
func (p *Pool) Mutate(s string) string {
	from := pick(p.rng, []int{0, len(s), p.rng.IntN(len(s) + 1), p.rng.IntN(len(s) + 1), p.rng.IntN(len(s) + 1)})
	next := min(len(s), from+1)
	to := from + p.rng.IntN(min(len(s)-from, 1<<p.rng.IntN(8))+1)
	if p.rng.IntN(7) == 0 {
		if at := numerals.FindAllStringIndex(s, 32); at != nil {
			number := pick(p.rng, at)
			return s[:number[0]] + p.otherNumeral(s[number[0]:number[1]]) + s[number[1]:]
		}
	}
	switch roll := p.rng.IntN(100); {
	case roll < 18:
		return s[:from] + character(p.rng) + s[from:]
	case roll < 30:
		return s[:from] + character(p.rng) + s[next:]
	case roll < 42:
		return s[:from] + p.word() + s[from:]
	case roll < 48:
		return s[:from] + p.separator() + s[from:]
	case roll < 58:
		from, to = wordAround(s, from)
		return s[:from] + p.word() + s[to:]
	case roll < 68:
		return s[:from] + s[max(to, next):]
	case roll < 72:
		return pick(p.rng, []string{s[:from], s[from:]})
	case roll < 77:
		return s[:to] + s[from:]
	case roll < 83:
		return s[:from] + strings.Map(unicode.SimpleFold, s[from:max(to, next)]) + s[max(to, next):]
	case roll < 90 && from < len(s):
		return s[:from] + string([]byte{pick(p.rng, []byte{s[from] + 1, s[from] - 1, s[from] ^ 1<<p.rng.IntN(8), byte(p.Int(nil, true))})}) + s[next:]
	case roll < 97 && len(s) < longestText/2:
		return s + p.separator() + pick(p.rng, []string{s, p.word()})
	}
	return p.stretch(s, from, max(to, next))
}

// stretch repeats a part of s, or all of it, up to about the size of some buffer.
func (p *Pool) stretch(s string, from, to int) string {
	size := min(p.Size(), p.Size())
	if p.rng.IntN(4) == 0 {
		size = p.Size()
	}
	switch {
	case len(s)+size > longestText:
		return s
	case from == to || p.rng.IntN(2) == 0:
		unit := s + pick(p.rng, []string{"\n", " ", "a", p.separator() + "b"})
		return strings.Repeat(unit, size/len(unit)+1)[:pick(p.rng, []int{size, (size/len(unit) + 1) * len(unit)})]
	}
	return s[:from] + strings.Repeat(s[from:to], size/(to-from)) + s[to:]
}

func wordAround(s string, at int) (from, to int) {
	ends := func(b byte) bool { return !unicode.IsLetter(rune(b)) && !unicode.IsDigit(rune(b)) }
	for from = at; from > 0 && !ends(s[from-1]); {
		from--
	}
	if n := slices.IndexFunc([]byte(s[at:]), ends); n >= 0 {
		return from, at + n
	}
	return from, len(s)
}
