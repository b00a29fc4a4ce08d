package answers

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A mismatch is how a text departs from the old ones.
type mismatch struct {
	// how is a verb phrase. It has a %s for each of quoted, which the server wrote.
	how    string
	quoted []string
}

func (m *mismatch) describe(harmless func(string) string) string {
	const longest = 60
	var quoted []any
	for _, text := range m.quoted {
		// It is cut afterwards, so that a part of a secret does not pass for a word.
		text = harmless(text)
		if len(text) > longest {
			text = strings.ToValidUTF8(text[:longest], "") + "..."
		}
		quoted = append(quoted, strconv.Quote(text))
	}
	return fmt.Sprintf(m.how, quoted...)
}

// compareText returns nil if now has all that the olds agree on, and says whether they vary.
func compareText(olds []string, now string) (m *mismatch, varied bool) {
	// The shortest comes first: it has the least that the others lack.
	olds = slices.Compact(slices.Sorted(slices.Values(olds)))
	slices.SortStableFunc(olds, func(a, b string) int { return len(a) - len(b) })
	varied = len(olds) > 1
	if slices.Contains(olds, now) {
		return nil, varied
	}
	var runs [][]string
	for _, old := range olds {
		runs = append(runs, split(old))
	}
	all := func(agrees func(run []string) bool) bool {
		return !slices.ContainsFunc(runs, func(run []string) bool { return !agrees(run) })
	}
	first := sorted(runs[0])
	switch {
	case varied && all(func(run []string) bool { return slices.Equal(sorted(run), first) }):
		return compareInAnyOrder(first, sorted(split(now))), varied
	case all(func(run []string) bool { return len(run) == len(first) }):
		return compareInPlace(runs, split(now)), varied
	}
	if m := compareLength(olds, now); m != nil {
		return m, varied
	}
	return compareSteadyParts(steadyParts(runs), now), varied
}

func sorted(tokens []string) []string { return slices.Sorted(slices.Values(tokens)) }

// inWord is true of the bytes of names, numbers, times, UUIDs and base64, each of which varies as a whole.
func inWord(b byte) bool {
	switch {
	case 'a' <= b && b <= 'z', 'A' <= b && b <= 'Z', '0' <= b && b <= '9':
		return true
	case b >= utf8.RuneSelf:
		return true
	}
	return strings.IndexByte("_-+/.:~%", b) >= 0
}

// split cuts a text into words, and the single bytes between them.
func split(text string) (tokens []string) {
	for text != "" {
		n := 1
		// A colon within a time of day joins it, and one before a value in JSON stands alone.
		if inWord(text[0]) && text[0] != ':' {
			for n < len(text) && inWord(text[n]) {
				n++
			}
		}
		tokens, text = append(tokens, text[:n]), text[n:]
	}
	return tokens
}

// compareInAnyOrder is for texts that hold the same in another order each time, as one made from a map does.
func compareInAnyOrder(old, now []string) *mismatch {
	for i, token := range old {
		switch {
		case i == len(now) || now[i] > token:
			return &mismatch{"lacks a %s", []string{token}}
		case now[i] < token:
			return &mismatch{"has one more %s", []string{now[i]}}
		}
	}
	if len(now) > len(old) {
		return &mismatch{"has one more %s", []string{now[len(old)]}}
	}
	return nil
}

// compareInPlace is for texts of one shape, in which some words may vary.
func compareInPlace(runs [][]string, now []string) *mismatch {
	first, offset := runs[0], 0
	for i := range min(len(first), len(now)) {
		if !fitsAt(runs, i, now[i]) {
			return &mismatch{fmt.Sprintf("differs at byte %d: %%s is now %%s", offset), []string{first[i], now[i]}}
		}
		offset += len(now[i])
	}
	switch {
	case len(now) < len(first):
		return &mismatch{fmt.Sprintf("ends at byte %d, where it went on with %%s", offset), []string{first[len(now)]}}
	case len(now) > len(first):
		return &mismatch{fmt.Sprintf("goes on with %%s at byte %d, where it ended", offset), []string{now[len(first)]}}
	}
	return nil
}

// fitsAt reports whether a token may stand at a place. Where the runs vary, a number must stay a number, and a word a word.
func fitsAt(runs [][]string, i int, token string) bool {
	all := func(is func(string) bool) bool {
		return !slices.ContainsFunc(runs, func(run []string) bool { return !is(run[i]) })
	}
	isWord := func(token string) bool { return inWord(token[0]) }
	isNumber := func(token string) bool { return strings.Trim(token, "0123456789.+-eE") == "" }
	switch {
	case token == runs[0][i]:
		return true
	case all(func(old string) bool { return old == runs[0][i] }):
		return false
	case all(isNumber):
		return isNumber(token)
	case all(isWord):
		return isWord(token)
	}
	return true
}

// compareLength holds even random bytes to about the length that they always had.
func compareLength(shortestFirst []string, now string) *mismatch {
	shortest, longest := len(shortestFirst[0]), len(shortestFirst[len(shortestFirst)-1])
	isSteady := 2*longest <= 3*shortest
	isFarOff := 2*len(now) < shortest || len(now) > 2*longest
	if isSteady && isFarOff {
		return &mismatch{how: fmt.Sprintf("had about %d bytes and now has %d", shortest, len(now))}
	}
	return nil
}

// steadyParts returns the stretches that all runs have, in order. Anything may stand
// between them. The first begins the text and the last ends it; either may be empty.
func steadyParts(runs [][]string) []string {
	first := runs[0]
	// gapBefore marks where a run has something else. varies marks the tokens that one lacks.
	gapBefore, varies := make([]bool, len(first)+1), make([]bool, len(first)+1)
	for _, run := range runs[1:] {
		for _, d := range lcs.DiffLines(first, run) {
			gapBefore[d.Start] = true
			for i := d.Start; i < d.End; i++ {
				gapBefore[i], varies[i] = true, true
			}
		}
	}
	// Random texts share a short stretch by chance.
	const shortest = 8
	var parts []string
	var part strings.Builder
	for i := range gapBefore {
		if gapBefore[i] {
			if len(parts) == 0 || part.Len() >= shortest {
				parts = append(parts, part.String())
			}
			part.Reset()
		}
		if i < len(first) && !varies[i] {
			part.WriteString(first[i])
		}
	}
	return append(parts, part.String())
}

func compareSteadyParts(parts []string, now string) *mismatch {
	rest, ok := strings.CutPrefix(now, parts[0])
	if !ok {
		return compareInPlace([][]string{split(parts[0])}, split(now))
	}
	last := parts[len(parts)-1]
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return &mismatch{"lacks %s", []string{part}}
		}
	}
	if !strings.HasSuffix(rest, last) {
		return &mismatch{"no longer ends with %s", []string{last}}
	}
	return nil
}
