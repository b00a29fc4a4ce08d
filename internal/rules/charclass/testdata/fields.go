package main

import (
	"fmt"
	"strings"
)

type lexer struct {
	delims string
	quotes string
}

func newLexer(delims string) *lexer { return &lexer{delims: delims, quotes: `"'`} }

func (l *lexer) add(more string) {
	l.delims += more
}

func (l *lexer) isDelim(r rune) bool { return strings.ContainsRune(l.delims, r) } // want review

func (l *lexer) isQuote(c byte) bool { return strings.IndexByte(l.quotes, c) >= 0 } // want review

func (l *lexer) isQuoteRune(r rune) bool { return strings.ContainsRune(l.quotes, r) } // want review

type lent struct{ marks string }

func (l *lent) isMark(r rune) bool { return strings.ContainsRune(l.marks, r) } // want advice

type unkeyed struct{ signs string }

func (u *unkeyed) isSign(r rune) bool { return strings.ContainsRune(u.signs, r) } // want advice

func main() {
	grown, marked := newLexer(","), &lent{}
	grown.add("é\xff")
	fmt.Sscan("a", &marked.marks)
	for _, l := range []*lexer{{}, newLexer("a;"), grown} {
		for _, r := range []rune{-1, 'a', ',', '"', 'é', 0xc3, 0xfffd} {
			fmt.Println(l.isDelim(r), l.isQuote(byte(r)), l.isQuoteRune(r), marked.isMark(r), (&unkeyed{"a"}).isSign(r))
		}
	}
}
