package variant

import (
	"fmt"
	"slices"
	"strings"
)

// Flag returns the value that a per-package build flag such as "ldflags" has
// for v, from its own flags or from GOFLAGS, less any package pattern.
func (v Variant) Flag(name string) string {
	inherited, _ := SplitFlags(v.Project.Go.GOFLAGS) // the go command has accepted them
	flags := slices.Concat(inherited, v.Project.Flags, v.Flags)
	value := ""
	for i, flag := range flags {
		key, given, joined := strings.Cut(flag, "=")
		switch {
		case key != "-"+name && key != "--"+name:
		case joined:
			value = given
		case i+1 < len(flags):
			value = flags[i+1]
		}
	}
	if !strings.HasPrefix(strings.TrimSpace(value), "-") {
		_, value, _ = strings.Cut(value, "=")
	}
	return value
}

// SplitFlags splits a list of flags at spaces, keeping what is in single or double quotes together.
func SplitFlags(list string) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote rune
	started := false
	for _, r := range list + " " {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, started = r, true
		case quote == 0 && strings.ContainsRune(" \t\r\n", r):
			if started {
				words = append(words, word.String())
			}
			word.Reset()
			started = false
		default:
			word.WriteRune(r)
			started = true
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("%s opens a %c and does not close it", list, quote)
	}
	return words, nil
}
