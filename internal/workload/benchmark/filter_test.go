package benchmark

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/build/testflags"
)

func TestFilterWithin(t *testing.T) {
	for pattern, want := range map[string]string{
		"":                  "^BenchmarkParse$",
		"Lex":               "",
		"Parse/small":       "^BenchmarkParse$/small",
		"Lex/a|Par/b|se/c":  "^BenchmarkParse$/b|^BenchmarkParse$/c",
		"(Lex|Parse)/[/|]x": "^BenchmarkParse$/[/|]x",
	} {
		if f, err := parseFilter(pattern); err != nil || f.within("BenchmarkParse") != want {
			t.Errorf("%q gives %q and %v, want %q", pattern, f.within("BenchmarkParse"), err, want)
		}
	}
}

// selectsItself checks that a benchmark's own pattern reads back as that benchmark, level for level.
func selectsItself(t *testing.T, sub string) {
	name := "BenchmarkA/" + sub
	pattern := testflags.Pattern(name)
	f, err := parseFilter(pattern)
	if err != nil || f.within("BenchmarkA") != pattern || f.within("BenchmarkAB") != "" || len(f.alternatives[0].below) != strings.Count(name, "/") {
		t.Errorf("%q reads as %+v and %v", pattern, f, err)
	}
}

func TestEveryNameHasAPattern(t *testing.T) {
	const alphabet = `a/|()[]\^$.*`
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		name := make([]byte, random.IntN(8))
		for i := range name {
			name[i] = alphabet[random.IntN(len(alphabet))]
		}
		selectsItself(t, string(name))
	}
}

func FuzzParseFilter(f *testing.F) {
	f.Add("Parse/(a|b)|[/]x")
	f.Fuzz(func(t *testing.T, text string) {
		if filter, err := parseFilter(text); err == nil {
			filter.within("BenchmarkA")
		}
		selectsItself(t, strings.ToValidUTF8(text, "?"))
	})
}
