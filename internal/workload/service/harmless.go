package service

import (
	"bytes"
	"net/url"
	"regexp"
	"strings"
)

// Which values are secret cannot be guessed. So of what is sent, only the
// method, the host and the plain words of a path are shown, and of what a service
// writes, only the plain words that were not sent to it.

const hidden = "***"

// word matches items, Order and listOrders, but nothing with a digit or in mixed capitals, as keys have.
const word = `[A-Za-z][a-z]{0,14}([A-Z][a-z]{2,14}){0,3}`

var (
	piece = regexp.MustCompile(`[^\s/?&=;:,()\[\]{}"'*]+`)
	// plain matches up to four joined words, a small number or a version, an IPv4 address, or a method.
	plain = regexp.MustCompile(`^(` + word + `([-_.]` + word + `){0,3}|v?\d{1,5}|\d{1,3}(\.\d{1,3}){3}|GET|HEAD|POST|PUT|PATCH|DELETE)\.?$`)
	// pathParameter matches what follows a semicolon in a path, as in ;jsessionid=KEY.
	pathParameter = regexp.MustCompile(`;[^/]+`)
)

func plainOnly(text string) string {
	return piece.ReplaceAllStringFunc(text, func(piece string) string {
		if plain.MatchString(piece) {
			return piece
		}
		return hidden
	})
}

// displayPath leaves out the keys that a path may hold, as in /hooks/T0K3N.
func displayPath(u *url.URL) string {
	return plainOnly(pathParameter.ReplaceAllString(u.EscapedPath(), ";"+hidden))
}

// display writes a URL with no user, password or query value.
func display(u *url.URL) string {
	host := u.Host
	if u.Port() == anyPort {
		host = strings.TrimSuffix(host, anyPort) + portMark
	}
	shown := u.Scheme + "://" + host + displayPath(u)
	if u.RawQuery == "" {
		return shown
	}
	pairs := strings.Split(u.RawQuery, "&")
	for i, pair := range pairs {
		pairs[i] = hidden
		if key, _, found := strings.Cut(pair, "="); found {
			pairs[i] = plainOnly(key) + "=" + hidden
		}
	}
	return shown + "?" + strings.Join(pairs, "&")
}

// Harmless returns what may be shown of a text that the service wrote.
func (p *Plan) Harmless(text string) string {
	const shortest = 3 // a shorter word is part of almost any value
	return piece.ReplaceAllStringFunc(plainOnly(text), func(piece string) string {
		// A secret that reads as a word may be joined to others, as in user-swordfish.
		for word := range strings.FieldsFuncSeq(piece, func(r rune) bool { return strings.ContainsRune("-_.", r) }) {
			if len(word) >= shortest && bytes.Contains(p.secrets, []byte(word)) {
				return hidden
			}
		}
		return piece
	})
}
