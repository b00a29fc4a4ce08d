package edit

import (
	"bytes"
	"go/format"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const bom = "\uFEFF"

// plain returns src without a byte order mark or CRLF line ends.
func plain(src []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(src, []byte(bom)), []byte("\r\n"), []byte("\n"))
}

// keepLayout returns the code of formatted, laid out as old was wherever the two
// say the same. It is a three-way merge whose base is old as gofmt would print it.
func keepLayout(old, formatted []byte) ([]byte, error) {
	base, err := format.Source(plain(old))
	if err != nil || bytes.Equal(base, old) {
		return formatted, err
	}
	body, marked := strings.CutPrefix(string(old), bom)
	ending := "\n"
	if 2*strings.Count(body, "\r\n") > strings.Count(body, "\n") {
		ending = "\r\n"
	}
	lines := func(src []byte) []string {
		return slices.Collect(strings.Lines(strings.ReplaceAll(string(src), "\n", ending)))
	}
	text := merge(lines(base), slices.Collect(strings.Lines(body)), lines(formatted))
	if again, err := format.Source(plain([]byte(text))); err != nil || !bytes.Equal(again, formatted) {
		// The lines did not pair up. The right code matters more than its layout.
		text = strings.Join(lines(formatted), "")
	}
	if marked {
		text = bom + text
	}
	return []byte(text), nil
}

// merge makes the changes from base to edited, and those from base to original
// that do not touch them.
func merge(base, original, edited []string) string {
	var changes Change
	for _, h := range hunks(base, edited) {
		changes.Edits = append(changes.Edits, Edit{Start: h.Start, End: h.End, Text: strings.Join(edited[h.ReplStart:h.ReplEnd], "")})
	}
	var all []Edit
	restore := func(start, end int, text []string) {
		e := Edit{Start: start, End: end, Text: strings.Join(text, "")}
		if !Conflicts(changes, Change{Edits: []Edit{e}}) && !slices.Contains(changes.Edits, e) {
			all = append(all, e)
		}
	}
	i, j := 0, 0
	last := lcs.Diff{Start: len(base), End: len(base), ReplStart: len(original), ReplEnd: len(original)}
	for _, h := range append(hunks(squeeze(base), squeeze(original)), last) {
		for ; i < h.Start; i, j = i+1, j+1 {
			restore(i, i+1, original[j:j+1])
		}
		restore(h.Start, h.End, original[h.ReplStart:h.ReplEnd])
		i, j = h.End, h.ReplEnd
	}
	all = append(all, changes.Edits...)

	offsets := make([]int, len(base)+1)
	for i, line := range base {
		offsets[i+1] = offsets[i] + len(line)
	}
	for i, e := range all {
		all[i].Start, all[i].End = offsets[e.Start], offsets[e.End]
	}
	text, _ := splice([]byte(strings.Join(base, "")), all) // the caller checks the text
	return string(text)
}

// squeeze drops white space, so that a line pairs with its formatted self.
func squeeze(lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = strings.Join(strings.Fields(line), "")
	}
	return out
}

// hunks is lcs.DiffLines, applied again to what that leaves whole when it reaches its search limit.
func hunks(a, b []string) []lcs.Diff {
	var out []lcs.Diff
	for _, h := range lcs.DiffLines(a, b) {
		if h.Start == h.End || h.ReplStart == h.ReplEnd || h.End-h.Start == len(a) {
			out = append(out, h)
			continue
		}
		for _, in := range hunks(a[h.Start:h.End], b[h.ReplStart:h.ReplEnd]) {
			out = append(out, lcs.Diff{Start: h.Start + in.Start, End: h.Start + in.End, ReplStart: h.ReplStart + in.ReplStart, ReplEnd: h.ReplStart + in.ReplEnd})
		}
	}
	return out
}
