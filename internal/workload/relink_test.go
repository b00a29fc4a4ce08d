package workload

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pitstop/pitstop/internal/job"
	"github.com/pitstop/pitstop/internal/scratch"
	"github.com/pitstop/pitstop/internal/variant"
)

func TestAnotherLayoutIsTheSameProgramAtOtherAddresses(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := filepath.Join(t.TempDir(), "a (b)")
	source := filepath.Join(dir, "main.go")
	check(variant.WriteFile(filepath.Join(dir, "go.mod"), []byte("module a\n\ngo 1.24\n")))
	check(variant.WriteFile(source, []byte("package main\n\nimport \"reflect\"\n\nvar word string\n\n"+
		"func main() { print(word, reflect.ValueOf(main).Pointer(), reflect.ValueOf(reflect.Copy).Pointer()) }\n")))
	t.Setenv("TMPDIR", dir)
	tmp, err := scratch.New()
	check(err)
	defer tmp.Remove()
	p, err := (&job.Job{Dir: dir, Scratch: tmp}).Open(t.Context(), nil)
	check(err)
	first, err := BuildProgram(t.Context(), variant.Of(p).WithFlags(`-ldflags=-X 'main.word=a "b"'`), p.Named[0], BuildOptions{Layout: 1, KeepLink: true})
	check(err)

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
	check(os.Rename(source, source+".away"))
	second, err := first.InLayout(t.Context(), 2)
	check(err)
	run(second)

	// Only the go command can make this one, since the linker's input is gone.
	check(os.Rename(source+".away", source))
	first.Remove()
	third, err := first.InLayout(t.Context(), 3)
	check(err)
	run(third)
}
