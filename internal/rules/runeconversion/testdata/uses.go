package main

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
)

func ends(line string) string {
	chars := []rune(strings.TrimSpace(line)) // want safe
	if len(chars) == 0 {
		return "empty"
	}
	if len(chars) > 1 && chars[len(chars)-1] == '-' {
		return fmt.Sprint(len(chars), chars[len(chars)-2])
	}
	return fmt.Sprint(len(chars), chars[0])
}

func last(s string) rune {
	runes := []rune(s) // want safe
	n := len(runes)
	return runes[n-1]
}

func thirdLast(s string) rune {
	return []rune(s)[len([]rune(s))-3] // want safe
}

func direct(s string) bool { return unicode.IsUpper([]rune(s)[0]) } // want safe

func middle(s string) rune {
	rs := []rune(s) // want safe
	return rs[len(rs)/2]
}

func counted(b []byte) int { return len(bytes.Runes(b)) } // want safe

func upperCount(s string) (n int) {
	for _, r := range []rune(s) { // want safe
		if unicode.IsUpper(r) {
			n++
		}
	}
	return n
}

func positions(s string) (at []int) {
	for i, r := range []rune(s) { // want safe
		if r == 'é' {
			continue
		}
		at = append(at, i)
	}
	return at
}

func identifier(s string) bool {
	rs := []rune(s) // want safe
	for i := 0; i < len(rs); i++ {
		if !unicode.IsLetter(rs[i]) && (i == 0 || !unicode.IsDigit(rs[i])) {
			return false
		}
	}
	return true
}

func lastLetter(s string) rune {
	rs := []rune(s) // want safe
	for i := len(rs) - 1; i >= 0; i-- {
		if unicode.IsLetter(rs[i]) {
			return rs[i]
		}
	}
	return 0
}

func truncate(s string, limit int) string {
	r := []rune(s) // want safe
	if len(r) <= limit {
		return s
	}
	return string(r[:limit-1]) + "…"
}

func clip(s string) string {
	r := []rune(s) // want review safe
	if len(r) > 3 {
		r = r[:3]
	}
	return string(r)
}

func inner(s string) string {
	r := []rune(s) // want review safe
	if len(r) < 2 {
		return ""
	}
	return "<" + string(r[1:len(r)-1]) + string(r[len(r)-1:])
}

func capital(s string) string {
	r := []rune(s) // want review safe
	r[0] = unicode.ToUpper(r[0])
	return string(r)
}

type word string

func (w word) letters() []rune { return []rune(w) } // want safe

func dashed(chars []rune) bool { return len(chars) > 0 && chars[0] == '-' }

func throughCalls(s string) bool {
	return dashed(word(s).letters()) || dashed([]rune(s+"-")) // want safe
}

func margins(s string) [2]int {
	rs := []rune(s) // want safe
	lead, end := 0, len(rs)
	for lead < len(rs) && !unicode.IsLetter(rs[lead]) {
		lead++
	}
	for end > 0 && (rs[end-1] == '-' || rs[end-1] == 0xFFFD) {
		end--
	}
	return [2]int{lead, end}
}

func onlyLength(s string) int { return len([]rune(s)) } // miss: the compiler makes no copy

func reverse(s string) string {
	r := []rune(s) // want safe
	for i, j := 0, len(r)-1; i < j; i, j = i+1, j-1 {
		r[i], r[j] = r[j], r[i]
	}
	return string(r)
}

func doubled(s string) (n int) {
	// Finding r[i/2] in the string on each round would be quadratic, so the slice stays.
	r := []rune(s) // want safe
	for i := 1; i < len(r); i++ {
		if r[i] == r[i/2] {
			n++
		}
	}
	return n
}

func regrown(s string) string {
	// The second cut reaches what the first left behind.
	r := []rune(s) // want advice
	r = r[:1]
	return string(r[:2])
}

func printed(s string) string { return fmt.Sprint([]rune(s)) } // want advice

func try(f func() any) (result any) {
	defer func() {
		if r := recover(); r != nil {
			result = r
		}
	}()
	return f()
}

func main() {
	for _, s := range []string{"", " ", "a", "é-", "-Ab1", "héllo wörld", "\xff", "a\xe3\x80", "\x82\xc3z", "\uFFFDx", "𝒶\xed\xa0\x80-", "1ǆ"} {
		for _, f := range []func() any{
			func() any { return ends(s) }, func() any { return last(s) }, func() any { return thirdLast(s) },
			func() any { return direct(s) }, func() any { return middle(s) }, func() any { return counted([]byte(s)) },
			func() any { return upperCount(s) }, func() any { return positions(s) }, func() any { return identifier(s) },
			func() any { return lastLetter(s) }, func() any { return truncate(s, 3) }, func() any { return truncate(s, 0) },
			func() any { return clip(s) }, func() any { return inner(s) }, func() any { return capital(s) },
			func() any { return throughCalls(s) }, func() any { return onlyLength(s) }, func() any { return reverse(s) },
			func() any { return doubled(s) }, func() any { return regrown(s + "ab") }, func() any { return printed(s) },
			func() any { return margins(s) },
		} {
			fmt.Printf("%q ", fmt.Sprint(try(f)))
		}
		fmt.Println()
	}
}

func ellipsis(s string, n int) string {
	r := []rune(s) // want safe
	if len(r) <= n {
		return s
	}
	return string(append(r[:n], '…'))
}

func staleLength(word, suffix string) rune {
	n := len([]rune(word))
	word += suffix
	return []rune(word)[n-1] // want safe
}

func init() {
	fmt.Println(ellipsis("héllo", 2), ellipsis("a\xffbc", 3), ellipsis("a", 1), staleLength("ab", "c"))
}
