package binaries

import (
	"os"
	"testing"

	"github.com/pitstop/pitstop/internal/build/project/projecttest"
	"github.com/pitstop/pitstop/internal/build/variant"
)

func TestOnlyTheSameSourceSharesABinary(t *testing.T) {
	p := projecttest.Write(t, t.TempDir(), map[string]string{"main.go": "package main\n\nfunc main() {}\n"})
	cache := new(Cache)
	get := func(v variant.Variant) *Binary {
		bin, err := cache.Get(t.Context(), v, Program(p.Named[0]), Options{Strip: true})
		check(t, err)
		return bin
	}
	plain := variant.Of(p)
	withEnv := plain
	withEnv.RunEnv = []string{"GOGC=400"}
	edited := plain.With(map[string][]byte{p.Abs("main.go"): []byte("package main\n\nfunc main() { println() }\n")})

	first, second, third := get(plain), get(withEnv), get(edited)
	if second.Path != first.Path || second.Variant.Getenv("GOGC") != "400" {
		t.Errorf("another environment gave %s with GOGC=%s, want %s with 400", second.Path, second.Variant.Getenv("GOGC"), first.Path)
	}
	if third.Path == first.Path {
		t.Error("edited source shares the binary of the original")
	}
	cache.Release(edited)
	if _, err := os.Stat(third.Path); err == nil {
		t.Error("a released binary is still there")
	}
	_, err := os.Stat(first.Path)
	check(t, err)
}
