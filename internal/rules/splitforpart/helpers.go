package splitforpart

import "github.com/pitstop/pitstop/internal/rule"

const oldCut = `// NAME is strings.Cut, which needs Go 1.18.
func NAME(s, sep @.string) (before, after string, found bool) {
	if i := @strings.Index(s, sep); i >= 0 {
		return s[:i], s[i+@.len(sep):], true
	}
	return s, "", false
}`

const appendSplit = `// NAME appends to dst what strings.SplitN gives, if sep is not empty and n is not 0.
func NAME(dst []string, s, sep @.string, n int) []string {
	for ; n != 1; n-- {
		i := @strings.Index(s, sep)
		if i < 0 {
			break
		}
		dst, s = append(dst, s[:i]), s[i+@.len(sep):]
	}
	return @.append(dst, s)
}`

// cutter returns the name of Cut, or of a stand-in where the module is too old for it.
func (s *split) cutter(d *rule.Draft) string {
	if s.pkg == "strings" && !s.GoAtLeast(s.call, "go1.18") {
		return d.Helper("cutString", oldCut)
	}
	d.NeedGo("go1.18")
	return d.Qualify(s.pkg, "Cut")
}
