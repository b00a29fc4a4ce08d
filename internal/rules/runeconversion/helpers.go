package runeconversion

// helpers are the functions that an edit may add. Where one cannot give its
// answer from the string, it does what the old code did, and so panics alike.
var helpers = map[string]string{
	"firstRune": `// NAME is []rune(s)[0].
func NAME(s @.string) @.rune {
	if s[0] < @unicode/utf8.RuneSelf {
		return @.rune(s[0])
	}
	r, _ := @unicode/utf8.DecodeRuneInString(s)
	return r
}`,

	"lastRune": `// NAME returns the last element of []rune(s).
func NAME(s @.string) @.rune {
	if last := s[@.len(s)-1]; last < @unicode/utf8.RuneSelf {
		return @.rune(last)
	}
	r, _ := @unicode/utf8.DecodeLastRuneInString(s)
	return r
}`,

	"runeFromEnd": `// NAME returns the nth rune of s, counting back from 1.
func NAME(s @.string, n @.int) @.rune {
	for ; n > 1 && s != ""; n-- {
		_, size := @unicode/utf8.DecodeLastRuneInString(s)
		s = s[:@.len(s)-size]
	}
	_ = s[@.len(s)-n] // panics if there are too few
	r, _ := @unicode/utf8.DecodeLastRuneInString(s)
	return r
}`,

	"runeAt": `// NAME is []rune(s)[n].
func NAME(s @.string, n @.int) @.rune {
	count := 0
	for _, r := range s {
		if count == n {
			return r
		}
		count++
	}
	return []@.rune(s)[n] // out of range
}`,

	"firstRunes": `// NAME is string([]rune(s)[:n]), without a copy if s is valid UTF-8.
func NAME(s @.string, n @.int) @.string {
	end, count := 0, 0
	for ; count < n && end < @.len(s); count++ {
		_, size := @unicode/utf8.DecodeRuneInString(s[end:])
		end += size
	}
	if count == n && @unicode/utf8.ValidString(s[:end]) {
		return s[:end]
	}
	return @.string([]@.rune(s)[:n])
}`,

	"runesFrom": `// NAME is string([]rune(s)[n:]), without a copy if s is valid UTF-8.
func NAME(s @.string, n @.int) @.string {
	start, count := 0, 0
	for ; count < n && start < @.len(s); count++ {
		_, size := @unicode/utf8.DecodeRuneInString(s[start:])
		start += size
	}
	if count == n && @unicode/utf8.ValidString(s[start:]) {
		return s[start:]
	}
	return @.string([]@.rune(s)[n:])
}`,

	"runesBetween": `// NAME is string([]rune(s)[from:to]), without a copy if s is valid UTF-8.
func NAME(s @.string, from, to @.int) @.string {
	start, end, count := 0, 0, 0
	for ; count < to && end < @.len(s); count++ {
		_, size := @unicode/utf8.DecodeRuneInString(s[end:])
		end += size
		if count < from {
			start = end
		}
	}
	if 0 <= from && from <= to && count == to && @unicode/utf8.ValidString(s[start:end]) {
		return s[start:end]
	}
	return @.string([]@.rune(s)[from:to])
}`,

	"wellFormed": `// NAME is string([]rune(s)): each byte that is not valid UTF-8 becomes U+FFFD.
func NAME(s @.string) @.string {
	if @unicode/utf8.ValidString(s) {
		return s
	}
	return @.string([]@.rune(s))
}`,
}
