package main

import (
	"fmt"
	"hash/fnv"
	"regexp"
)

var (
	fieldPattern = regexp.MustCompile(`[^|]+`)
	spaces       = regexp.MustCompile(`\s+`)
	replaced     = regexp.MustCompile(`a`)
	escaping     = regexp.MustCompile(`b`)
)

var kept []*regexp.Regexp

var pairRe = regexp.MustCompile(`^(\w+)=(.*)$`)

func matches(s string) []bool {
	ok, _ := regexp.MatchString(`^[a-z][a-z0-9_-]*$`, s) // want safe
	local := regexp.MustCompile(`^[a-z]{1,2}-[0-9]{2,}$`)
	return []bool{
		ok,
		local.MatchString(s),                     // want safe
		regexp.MustCompile(`^ab`).MatchString(s), // want safe
		regexp.MustCompile(`é$`).Match([]byte(s)),             // want safe
		!regexp.MustCompile(`^a$`).MatchString(s),             // want safe
		regexp.MustCompile(`\d+`).MatchString(s),              // want safe
		regexp.MustCompile(`[^a-z]`).MatchString(s),           // want safe
		regexp.MustCompile(`^(ab|a1|b)$`).MatchString(s),      // want safe
		regexp.MustCompile(`(?i)^ab`).MatchString(s),          // want safe
		regexp.MustCompile(`-[a-z]+$`).MatchString(s),         // want safe
		regexp.MustCompile(`^-?\d+$`).MatchString(s),          // want safe
		regexp.MustCompile(`(?i)^k`).MatchString(s),           // want advice: one pass
		regexp.MustCompile(`(?m)^a$`).MatchString(s),          // want advice: one pass
		regexp.MustCompile(`^.{2}$`).MatchString(s),           // want advice: one pass
		regexp.MustCompile(`^[a-z]+b$`).MatchString(s),        // want advice: one pass
		regexp.MustCompile(`a[a-z]*1`).MatchString(s),         // want safe
		regexp.MustCompile(`\x{FFFD}`).MatchString(s),         // want advice: one pass
		regexp.MustCompile(`^(a|b\d+)*(-|=)$`).MatchString(s), // miss: a regexp earns its keep
		replaced.MatchString(s),                               // want advice: replaced
		escaping.MatchString(s),                               // want review: Longest
	}
}

func rewrites(s string) []string {
	return []string{
		spaces.ReplaceAllString(s, " "),                           // want safe
		regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(s, "-"), // want safe
		regexp.MustCompile(`[^a-z]`).ReplaceAllString(s, ""),      // want safe
		regexp.MustCompile(`ab`).ReplaceAllLiteralString(s, "$1"), // want safe
		regexp.MustCompile(`^\s+|\s+$`).ReplaceAllString(s, ""),   // want safe
		regexp.MustCompile(`-*$`).ReplaceAllString(s, ""),         // want safe
		regexp.MustCompile(`^a`).ReplaceAllString(s, ""),          // want safe
		regexp.MustCompile(`\d{1,2}`).FindString(s),               // want safe
		regexp.MustCompile(`[^a-z]`).ReplaceAllString(s, "_"),     // want safe
		regexp.MustCompile(`a*`).ReplaceAllString(s, "_"),         // want advice: one pass
		regexp.MustCompile(`(a)`).ReplaceAllString(s, "$1$1"),     // want advice: group
	}
}

func lists(s string) [][]string {
	return [][]string{
		spaces.Split(s, -1),                                        // want safe
		regexp.MustCompile(`\s*-\s*`).Split(s, -1),                 // want safe
		regexp.MustCompile(`\|`).Split(s, -1),                      // want safe
		regexp.MustCompile(`[a-z]+\d`).FindAllString(s, -1),        // want safe
		pairRe.FindStringSubmatch(s),                               // want safe
		regexp.MustCompile(`(\d+)-([a-z]?)`).FindStringSubmatch(s), // want safe
		spaces.Split(s, 2),                                         // want advice: limited
	}
}

func fields(b []byte) (all [][]byte, room []int) {
	all = fieldPattern.FindAll(b, -1) // want safe
	for _, field := range all {
		room = append(room, cap(field))
	}
	return all, room
}

// main prints a hash of the results for every short string over an awkward alphabet.
func main() {
	replaced = regexp.MustCompile(`1`)

	kept = append(kept, escaping)
	alphabet := []string{"a", "b", "B", "1", "-", "=", "|", " ", "\n", "é", "\xff", "\u212a"}
	texts := []string{""}
	for i := 0; i < 1+12+12*12; i++ {
		for _, next := range alphabet {
			texts = append(texts, texts[i]+next)
		}
	}
	texts = append(texts, "a-123", "ab-12", "abc-12", "a \t- b", "a|b||é|", "ab1 b22-a", "a1=é\n", " a  b ")
	hash := fnv.New64()
	for _, s := range texts {
		all, room := fields([]byte(s))
		fmt.Fprintf(hash, "%v %q %#v %#v %v\n", matches(s), rewrites(s), lists(s), all, room)
	}
	fmt.Println(len(texts), hash.Sum64())
}
