package replay

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/replay/player"
)

var (
	// tokens matches a word, a number, or any other character.
	tokens = regexp.MustCompile(`(?s)[A-Za-z_]+|\d+(\.\d+)?|.`)
	digits = regexp.MustCompile(`\d+(\.\d+)?`)
)

func (m *mutator) text(s string) string {
	mutated := m.anyText(s)
	if m.small && len(mutated) > len(s)+smallText {
		return s + s[:min(len(s), smallText)]
	}
	return mutated
}

// withTelling puts in a text on which private code differs: for the whole, for some tokens, or between them.
func (m *mutator) withTelling(s string) string {
	text := pick(m.rng, m.telling)
	if m.oneIn(3) {
		return text
	}
	from, to := m.someTokens(s)
	return s[:from] + text + s[pick(m.rng, []int{from, to, to}):]
}

func (m *mutator) anyText(s string) string {
	if len(m.telling) > 0 && m.oneIn(3) {
		return m.withTelling(s)
	}
	switch roll := m.rng.IntN(100); {
	case roll < 4:
		return m.donor()
	case roll < 7:
		return m.pool.Text(nil)
	case roll < 13:
		return m.likeNeighbour(s)
	case roll < 29:
		// What another input has at some place is likelier to fit the grammar than any random text.
		from, to := m.someTokens(s)
		donor := m.donor()
		first, last := m.someTokens(donor)
		return s[:from] + donor[first:last] + s[pick(m.rng, []int{from, to, to}):]
	case roll < 33:
		from, to := m.someTokens(s)
		return s[:from] + s[to:]
	case roll < 36:
		from, to := m.someTokens(s)
		return s[:to] + strings.Repeat(s[from:to], 1+m.rng.IntN(1<<m.rng.IntN(6))) + s[to:]
	case roll < 43:
		if number := m.replaceNumber(s); number != s {
			return number
		}
	case roll < 55 && len(s) > 200:
		// In a long input, an edit is rarely where it matters, and an error hides all that follows.
		lines := strings.SplitAfter(s, "\n")
		from := m.rng.IntN(len(lines))
		return strings.Join(lines[from:min(len(lines), from+1+m.rng.IntN(1<<m.rng.IntN(5)))], "")
	}
	return m.pool.Mutate(s)
}

// likeNeighbour makes s agree, in whole or in part, with another text of its story, since code compares those with each other.
func (m *mutator) likeNeighbour(s string) string {
	var others []string
	for _, step := range m.current {
		step.eachValue(func(v *player.Value) {
			if v.Form == player.Text && v.Text != s && !isTemporary(v.Text) {
				others = append(others, v.Text)
			}
		})
	}
	if len(others) == 0 {
		others = []string{s} // one part of it may have to fit another
	}
	other := pick(m.rng, others)
	words := strings.Fields(s)
	switch roll := m.rng.IntN(4); {
	case roll == 0 && other != s:
		return other
	case roll == 1 && len(words) > 0:
		return strings.Replace(s, pick(m.rng, words), other, 1)
	}
	from, to := m.someTokens(s)
	first, last := m.someTokens(other)
	return s[:from] + other[first:last] + s[to:]
}

// donor returns a text that some test passes, mostly to the same function.
func (m *mutator) donor() string {
	texts := m.texts[m.callee]
	if len(texts) == 0 || m.oneIn(4) {
		texts = m.texts[""]
	}
	if len(texts) == 0 {
		return m.pool.Text(nil)
	}
	return pick(m.rng, texts)
}

// someTokens returns the bounds of a few tokens in a row.
func (m *mutator) someTokens(s string) (from, to int) {
	const window = 120
	start := max(0, m.rng.IntN(len(s)+1)-8)
	found := tokens.FindAllStringIndex(s[start:min(len(s), start+window)], 4+1<<m.rng.IntN(5))
	if len(found) == 0 || m.oneIn(30) {
		return len(s), len(s)
	}
	first := m.rng.IntN(min(len(found), 8))
	last := first + m.rng.IntN(len(found)-first)*m.rng.IntN(2)
	return start + found[first][0], start + found[last][1]
}

func (m *mutator) replaceNumber(s string) string {
	start := m.rng.IntN(len(s) + 1)
	at := digits.FindStringIndex(s[start:])
	if at == nil {
		start, at = 0, digits.FindStringIndex(s)
	}
	if at == nil {
		return s
	}
	from, to := start+at[0], start+at[1]
	number := m.pool.Numeral(!m.tame)
	switch n, err := strconv.ParseInt(s[from:to], 10, 64); {
	case m.oneIn(8):
		number = strconv.FormatFloat(m.pool.Float(), pick(m.rng, []byte("fg")), -1, 64)
	case err == nil && m.oneIn(4):
		number = strconv.FormatInt(n+pick(m.rng, []int64{1, -1}), 10)
	}
	return s[:from] + number + s[to:]
}
