package report

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

// numbersFit checks that each line of a diff stands at its number in its own side.
func numbersFit(t *testing.T, old, new string) {
	_, unified, _ := strings.Cut(string(diff.Diff("a/f.go", []byte(old), "b/f.go", []byte(new))), "\n")
	before, after := strings.Split(old, "\n"), strings.Split(new, "\n")
	sides, counts := map[string][]string{"-": before, " ": before, "+": after}, map[string]int{}
	for _, l := range DiffLines(unified) {
		counts[l.Op]++
		if side := sides[l.Op]; side != nil && strings.TrimRight(side[l.Number()-1], "\r") != l.Text {
			t.Fatalf("%+v in\n%s", l, unified)
		}
		if l.Op == " " && after[l.New-1] != before[l.Old-1] {
			t.Fatalf("%+v is elsewhere in the new file, in\n%s", l, unified)
		}
	}
	if counts["+"]-counts["-"] != len(after)-len(before) || counts["file"] != min(len(unified), 1) {
		t.Fatalf("%v in\n%s", counts, unified)
	}
}

func TestDiffLinesFitTheirFiles(t *testing.T) {
	random, lines := rand.New(rand.NewPCG(1, 2)), []string{"", "x\r", "-- a/f.go", "++ b/f.go", "@@ -1 +1 @@", `\ y`}
	text := func() string {
		var b strings.Builder
		for i := range random.IntN(30) {
			if random.IntN(6) == 0 {
				b.WriteString(lines[random.IntN(len(lines))] + "\n")
			}
			b.WriteString(Count(i) + "\n")
		}
		return b.String()
	}
	for range 500 {
		numbersFit(t, text(), text())
	}
}

func FuzzDiffLines(f *testing.F) {
	f.Add("a\n-- a/x\nc", "a\n++ b/x\nc")
	f.Fuzz(func(t *testing.T, old, new string) {
		DiffLines(old)
		numbersFit(t, old+"\n", new+"\n")
	})
}
