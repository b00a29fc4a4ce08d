package variant

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
)

func quoted(words []string) string {
	var list []string
	for _, word := range words {
		list = append(list, "'"+strings.ReplaceAll(word, "'", `'"'"'`)+"'")
	}
	return strings.Join(list, " ")
}

func TestSplitFlagsUndoesQuoting(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("-a= '\"\té\\#|")
	for range 1000 {
		words := make([]string, random.IntN(4))
		for i := range words {
			for range random.IntN(6) {
				words[i] += string(alphabet[random.IntN(len(alphabet))])
			}
		}
		if got, err := SplitFlags(quoted(words)); err != nil || !slices.Equal(got, words) {
			t.Fatalf("%s gives %q and %v", quoted(words), got, err)
		}
	}
}

func FuzzSplitFlags(f *testing.F) {
	f.Add(`-short -ldflags="-X a=b" -run='A B'`)
	f.Fuzz(func(t *testing.T, list string) {
		words, err := SplitFlags(strings.ToValidUTF8(list, ""))
		if again, _ := SplitFlags(quoted(words)); err == nil && !slices.Equal(again, words) {
			t.Errorf("%q, quoted, gives %q", words, again)
		}
	})
}

func TestToolFlagsKeepTheUsersPatterns(t *testing.T) {
	v := Of(&project.Project{Go: &gotool.Tool{Flags: gotool.SplitGOFLAGS(`-gcflags=all=-N '-gcflags=./cmd/...=-l -B' -ldflags=-w`)}})
	want := []string{"-gcflags=-m", "-gcflags=-m -N", "-gcflags=./cmd/...=-m -l -B"}
	if got := v.ToolFlags("gcflags", "-m"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
