package main

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	spaces   = regexp.MustCompile(`\s+`)
	nonAlnum = regexp.MustCompile(`[^a-z0-9]+`)
	nonDigit = regexp.MustCompile(`\D`)
	unsafe   = regexp.MustCompile(`[^\w.-]`)
	number   = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	slug     = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	colour   = regexp.MustCompile(`^#([0-9a-f]{3}|[0-9a-f]{6})$`)
	image    = regexp.MustCompile(`(?i)\.(png|jpe?g)$`)
	level    = regexp.MustCompile(`(?i)error`)
	setting  = regexp.MustCompile(`^(\w+)=(.*)$`)
	status   = regexp.MustCompile(`status=(\d+)`)
	quoted   = regexp.MustCompile(`"([^"]*)"`)
	tag      = regexp.MustCompile(`<[^>]*>`)
	word     = regexp.MustCompile(`\w+`)
	blank    = regexp.MustCompile(`^\s*(#|$)`)
	comma    = regexp.MustCompile(`\s*,\s*`)
	newline  = regexp.MustCompile(`\r?\n`)
	field    = regexp.MustCompile(`\{(\w+)\}`)
	ipv4     = regexp.MustCompile(`^\d{1,3}(\.\d{1,3}){3}$`)
	method   = regexp.MustCompile(`^(GET|POST) /`)
	email    = regexp.MustCompile(`^[\w.]+@(\w+\.)+(com|org)$`)
)

type lexer struct{ digits *regexp.Regexp }

func newLexer() *lexer { return &lexer{digits: regexp.MustCompile(`^[0-9]+$`)} }

func (l *lexer) number(s string) bool { return l.digits.MatchString(s) } // want prove: holds this pattern

func show(results ...any) { fmt.Printf("%#v\n", results) }

func try(s string) {
	b := []byte(s)
	show(spaces.ReplaceAllString(s, " "))                // want safe
	show(spaces.ReplaceAll(b, []byte(" ")))              // want safe
	show(nonAlnum.ReplaceAllString(s, "-"))              // want safe
	show(nonDigit.ReplaceAllString(s, ""))               // want safe
	show(unsafe.ReplaceAllString(s, "_"))                // want safe
	show(number.MatchString(s))                          // want safe
	show(slug.MatchString(s))                            // want safe
	show(colour.MatchString(s))                          // want safe
	show(image.MatchString(s))                           // want safe
	show(level.MatchString(s))                           // want safe
	show(setting.FindStringSubmatch(s))                  // want safe
	show(setting.FindSubmatch(b))                        // want safe
	show(status.FindStringSubmatch(s))                   // want safe
	show(quoted.FindAllStringSubmatch(s, -1))            // want safe
	show(tag.ReplaceAllString(s, ""))                    // want safe
	show(word.FindAllString(s, -1))                      // want safe
	show(word.FindStringIndex(s))                        // want safe
	show(word.FindAllStringIndex(s, -1))                 // want safe
	show(word.Find(b))                                   // want safe
	show(blank.MatchString(s))                           // want safe
	show(comma.Split(s, -1))                             // want safe
	show(newline.Split(s, -1))                           // want safe
	show(field.ReplaceAllStringFunc(s, strings.ToUpper)) // want safe
	show(ipv4.MatchString(s))                            // want safe
	show(method.MatchString(s))                          // want safe
	show(newLexer().number(s))
	show(email.MatchString(s)) // want safe
}

func main() {
	for _, s := range []string{"", " ", "-1.5", "1.", "a-b", "a--b", "#abc", "#abcd", "#abcdef", "x.JPG", "an ERROR", "k=v\n", "k=é\xff", "status=20 x",
		`"a" "" "b`, "<a>b<c", "  # x", "a , b,,c ", "a\r\nb\n", "{a}{}{b", "1.2.3.4", "1.2.3.4444", "GET /", "POST/", "é\xffé 12"} {
		try(s)
	}
}
