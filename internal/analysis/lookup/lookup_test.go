package lookup

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pitstop/pitstop/internal/build/gotool"
)

func sample() (all []Func) {
	pkg := &gotool.Package{ImportPath: "example.com/m/parser", Name: "parser"}
	for i, name := range []string{"Parse", "Parse.func1", "(*Parser).Next", "Map[...]", "(*List[...]).At", "Token.String"} {
		all = append(all, Func{Pkg: pkg, Name: name, File: filepath.FromSlash("/m/parser/parse.go"), Line: 10 * i, EndLine: 10*i + 9})
	}
	return all
}

func TestEverySpellingFindsItsFunction(t *testing.T) {
	random, all := rand.New(rand.NewPCG(1, 2)), sample()
	for range 200 {
		f := all[random.IntN(len(all))]
		pkg := []string{"", "parser.", "m/parser.", "example.com/m/parser."}[random.IntN(4)]
		for _, name := range []string{pkg + f.Name, pkg + plain(f.Name), fmt.Sprintf("parse.go:%d", f.Line+random.IntN(10))} {
			if got := matching(all, name); !slices.Equal(got, []Func{f}) {
				t.Fatalf("%s finds %v, want %v", name, got, f)
			}
		}
	}
}

func FuzzName(f *testing.F) {
	f.Add("parser.(*Parser).Nxet")
	f.Add("parse.go:12:3:")
	f.Fuzz(func(t *testing.T, name string) {
		all := sample()
		for _, found := range slices.Concat(matching(all, name), nearest(all, name)) {
			if !slices.Contains(matching(all, found.Name), found) {
				t.Errorf("%q leads to %s, which is not found by that name", name, found.Name)
			}
		}
	})
}
