package workload

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestFilterWithin(t *testing.T) {
	for pattern, want := range map[string]string{
		"":                  "^BenchmarkParse$",
		"Lex":               "",
		"Parse/small":       "^BenchmarkParse$/small",
		"Lex/a|Par/b|se/c":  "^BenchmarkParse$/b|^BenchmarkParse$/c",
		"(Lex|Parse)/[/|]x": "^BenchmarkParse$/[/|]x",
	} {
		if f, err := ParseFilter(pattern); err != nil || f.Within("BenchmarkParse") != want {
			t.Errorf("%q gives %q and %v, want %q", pattern, f.Within("BenchmarkParse"), err, want)
		}
	}
}

// selectsItself checks that a benchmark's own pattern reads back as that benchmark, level for level.
func selectsItself(t *testing.T, sub string) {
	bm := Benchmark{Name: "BenchmarkA/" + sub}
	f, err := ParseFilter(bm.Pattern())
	if err != nil || f.Within("BenchmarkA") != bm.Pattern() || f.Within("BenchmarkAB") != "" || len(f.alternatives[0].below) != strings.Count(bm.Name, "/") {
		t.Errorf("%q reads as %+v and %v", bm.Pattern(), f, err)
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
		if filter, err := ParseFilter(text); err == nil {
			filter.Within("BenchmarkA")
		}
		selectsItself(t, strings.ToValidUTF8(text, "?"))
	})
}
