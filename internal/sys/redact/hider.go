package redact

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// A shorter value, such as "yes", is too likely to be a word of the text itself.
	shortestValue = 4
	// A part of a value, such as the password in a database address, may be printed alone.
	shortestPart = 8
)

var part = regexp.MustCompile(`[^\s=:@'"]+`)

// Hider returns a function that takes out of a text the values which Env and Flags would leave out.
func Hider(env, flags []string) func(text string) string {
	words, shown := slices.Concat(env, flags), slices.Concat(Env(env), Flags(flags))
	var secrets []string
	for i, word := range words {
		if word == shown[i] {
			continue
		}
		value := word
		if shown[i] != Mark {
			_, value, _ = strings.Cut(word, "=")
		}
		// Of -X=main.key=KEY, the last word is the value.
		for _, whole := range []string{value, value[strings.LastIndex(value, "=")+1:]} {
			if len(whole) >= shortestValue {
				secrets = append(secrets, whole)
			}
		}
		for _, piece := range part.FindAllString(value, -1) {
			if len(piece) >= shortestPart && !strings.HasPrefix(piece, "-") {
				secrets = append(secrets, piece)
			}
		}
	}
	// The longest first, so that no rest of one is left.
	slices.SortStableFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		pairs = append(pairs, secret, Mark)
	}
	return strings.NewReplacer(pairs...).Replace
}
