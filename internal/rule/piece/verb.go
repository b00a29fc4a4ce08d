package piece

import (
	"regexp"
	"strconv"
	"strings"
)

// A verb is a directive such as %-8.2f.
type verb struct {
	letter    byte
	width     int // negative to pad on the right
	precision int // -1 if there is none
	// starWidth and starPrecision say that these are arguments.
	starWidth, starPrecision bool
	zeros, plus, sharp       bool
}

var verbPattern = regexp.MustCompile(`^%([-+#0]*)([1-9][0-9]{0,2}|\*)?(\.(?:\*|[0-9]{0,2}))?([a-zA-Z])`)

// cutVerb reads the verb at the start of a format, if it is of a form that this package knows.
func cutVerb(format string) (v verb, rest string, ok bool) {
	m := verbPattern.FindStringSubmatch(format)
	if m == nil {
		return v, "", false
	}
	has := func(flag string) bool { return strings.Contains(m[1], flag) }
	v = verb{letter: m[4][0], plus: has("+"), sharp: has("#"), starWidth: m[2] == "*", starPrecision: m[3] == ".*", precision: -1}
	if v.width, _ = strconv.Atoi(m[2]); v.starWidth { // none is 0
		v.width = 1
	}
	if has("-") {
		v.width = -v.width
	}
	v.zeros = has("0") && v.width > 0
	if m[3] != "" {
		v.precision, _ = strconv.Atoi(m[3][1:])
	}
	return v, format[len(m[0]):], true
}
