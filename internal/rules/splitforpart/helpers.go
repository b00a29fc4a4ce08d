package splitforpart

import (
	"strings"

	"github.com/pitstop/pitstop/internal/rule"
)

const oldCut = `// NAME is strings.Cut, which needs Go 1.18.
func NAME(s, sep string) (before, after string, found bool) {
	if i := INDEX(s, sep); i >= 0 {
		return s[:i], s[i+len(sep):], true
	}
	return s, "", false
}`

const appendSplit = `// NAME appends to dst what strings.SplitN gives, if sep is not empty and n is not 0.
func NAME(dst []string, s, sep string, n int) []string {
	for ; n != 1; n-- {
		i := INDEX(s, sep)
		if i < 0 {
			break
		}
		dst, s = append(dst, s[:i]), s[i+len(sep):]
	}
	return append(dst, s)
}`

// helper adds one of the functions above to the package, and returns its name.
func helper(d *rule.Draft, wanted, source string) string {
	for _, name := range []string{"append", "len", "string"} {
		d.Builtin(name)
	}
	return d.Helper(wanted, func(name string, qualify func(string, string) string) string {
		return strings.NewReplacer("NAME", name, "INDEX", qualify("strings", "Index")).Replace(source)
	})
}

// cutter returns the name of Cut, or of a stand-in where the module is too old for it.
func (s *split) cutter(d *rule.Draft) string {
	if s.pkg == "strings" && !s.GoAtLeast(s.call, "go1.18") {
		return helper(d, "cutString", oldCut)
	}
	d.NeedGo("go1.18")
	return d.Qualify(s.pkg, "Cut")
}
