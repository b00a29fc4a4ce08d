package main

import (
	"errors"
	"fmt"
	"math"
)

type level int

func (l level) String() string { return "a \"level\"\n" }

func text(v any) string { return fmt.Sprint(v) } // want safe

func verb(v interface{}) string { return fmt.Sprintf("%v", v) } // want safe

func quoted(l level) string { return fmt.Sprintf("bad %q", l) } // want safe

func quotedRune(r rune) string { return fmt.Sprintf("bad %q", r) } // want safe

func padded(l level) string { return fmt.Sprintf("%20q", l) } // want advice: no exact twin

func asString(v any) string { return fmt.Sprintf("%s", v) } // want advice: only at run time

func spread(v []any) string { return fmt.Sprint(v...) } // want advice: one by one

func leftOver(v any) string {
	switch v := v.(type) {
	case string:
		return v
	}
	return fmt.Sprint(v) // want advice: only at run time
}

// The second format looks like the end of a case.
func items(n int, long bool) string {
	format := "%d items"
	if long {
		format = `Items:
%d`
	}
	return fmt.Sprintf(format, n) // want safe
}

func main() {
	fmt.Println(items(1, true), items(2, false)) // want advice
	values := []any{nil, "", "\xff", -5, int64(math.MinInt64), true, 1e6, 1e21, 1e-5, 123456.0, math.Inf(1), math.NaN(), math.Copysign(0, -1),
		level(1), errors.New("e"), []byte("b"), uint8(3)}
	for _, v := range values {
		line := text(v) + verb(v) + asString(v) + leftOver(v)
		fmt.Println(line) // want advice
	}
	fmt.Println(quoted(1), padded(1), spread(values), quotedRune('é'), quotedRune(-1), quotedRune(0xd800), quotedRune(0)) // want advice
}
