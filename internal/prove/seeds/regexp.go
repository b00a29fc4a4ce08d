package seeds

import (
	"math/rand/v2"
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// appendMatch appends a string that re matches, but for its assertions.
// It favours the ends of ranges and of counts, where rewrites go wrong.
func appendMatch(out []byte, re *syntax.Regexp, rng *rand.Rand) []byte {
	if len(out) > LongestLiteral {
		return out
	}
	least, most := re.Min, re.Max
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			for re.Flags&syntax.FoldCase != 0 && rng.IntN(2) == 0 {
				r = unicode.SimpleFold(r)
			}
			out = utf8.AppendRune(out, r)
		}
		return out
	case syntax.OpCharClass:
		if len(re.Rune) == 0 {
			return out
		}
		i := 2 * rng.IntN(len(re.Rune)/2)
		low, high := re.Rune[i], re.Rune[i+1]
		return utf8.AppendRune(out, pick(rng, []rune{low, high, low + rng.Int32N(min(high-low, 95)+1), low + rng.Int32N(min(high-low, 95)+1)}))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return append(out, character(rng)...)
	case syntax.OpAlternate:
		return appendMatch(out, pick(rng, re.Sub), rng)
	case syntax.OpStar:
		least, most = 0, -1
	case syntax.OpPlus:
		least, most = 1, -1
	case syntax.OpQuest:
		least, most = 0, 1
	case syntax.OpRepeat:
	default:
		least, most = 1, 1
	}
	if most < 0 {
		most = least + rng.IntN(6)
	}
	for range pick(rng, []int{least, most, least + rng.IntN(most-least+1)}) {
		for _, sub := range re.Sub {
			out = appendMatch(out, sub, rng)
		}
	}
	return out
}
