package compare

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/sides"
	"github.com/pitstop/pitstop/internal/patch/edit"
)

// longestDiff bounds the bytes of the change that a report holds.
const longestDiff = 1 << 20

// diff returns what differs in Go source, test files last. Other files stay
// out of a report, which people share: they may be data or a secret.
func (c *change) diff() string {
	var code, tests []string
	for _, name := range c.Files {
		switch {
		case strings.HasSuffix(name, "_test.go"):
			tests = append(tests, name)
		case path.Ext(name) == ".go" || path.Base(name) == "go.mod":
			code = append(code, name)
		}
	}
	var diff strings.Builder
	for _, name := range slices.Concat(code, tests) {
		old, new := c.read(sides.Old, name), c.read(sides.New, name)
		if bytes.Equal(old, new) {
			continue
		}
		text := edit.Diff(name, old, new)
		if diff.Len()+len(text) > longestDiff {
			text = fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n", name)
		}
		diff.WriteString(text)
	}
	return diff.String()
}

// read returns nothing for a file that the side lacks.
func (c *change) read(side int, name string) []byte {
	v := c.Variants[side]
	data, _ := v.ReadFile(v.Project.Abs(name))
	return data
}
