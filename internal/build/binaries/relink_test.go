package binaries

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pitstop/pitstop/internal/build/project/projecttest"
	"github.com/pitstop/pitstop/internal/build/variant"
)

func TestAnotherLayoutIsTheSameProgramAtOtherAddresses(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a (b)")
	source := filepath.Join(dir, "main.go")
	check(t, os.Mkdir(dir, 0o777))
	t.Setenv("TMPDIR", dir)
	p := projecttest.Write(t, dir, map[string]string{"main.go": "package main\n\nimport \"reflect\"\n\nvar word string\n\n" +
		"func main() { print(word, reflect.ValueOf(main).Pointer(), reflect.ValueOf(reflect.Copy).Pointer()) }\n"})
	first, err := Build(t.Context(), variant.Of(p).WithFlags(`-ldflags=-X 'main.word=a "b"'`), Program(p.Named[0]), Options{Layout: 1, KeepLink: true})
	check(t, err)

	seen := map[string]bool{}
	run := func(b *Binary) {
		t.Helper()
		out, err := exec.Command(b.Path).CombinedOutput()
		if err != nil || len(out) < 5 || string(out[:5]) != `a "b"` || seen[string(out)] {
			t.Errorf("it printed %q and failed with %v, after %v", out, err, seen)
		}
		seen[string(out)] = true
	}
	run(first)

	// Only the linker can make this one, since the source is away.
	check(t, os.Rename(source, source+".away"))
	second, err := first.InLayout(t.Context(), 2)
	check(t, err)
	run(second)

	// Only the go command can make this one, since the linker's input is gone.
	check(t, os.Rename(source+".away", source))
	first.Remove()
	third, err := first.InLayout(t.Context(), 3)
	check(t, err)
	run(third)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
