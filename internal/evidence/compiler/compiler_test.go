package compiler

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

func sample(t *testing.T, workDir string) variant.Variant {
	t.Helper()
	tmp, err := scratch.New()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tmp.Remove() })
	j := job.Job{Dir: filepath.Join("testdata", "sample", workDir), Scratch: tmp}
	p, err := j.Open(t.Context(), []string{"."})
	if err != nil {
		t.Fatal(err)
	}
	return variant.Of(p)
}

func compile(t *testing.T, v variant.Variant) *Output {
	t.Helper()
	opts := Options{Assembly: func(file string) bool { return v.Project.PackageOf(file) != nil }}
	out, err := Compile(t.Context(), v, []string{"example.com/sample/lib", "example.com/sample/app"}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestDecisionsStandWhereTheCommentsSay(t *testing.T) {
	v := sample(t, "lib")
	out, file := compile(t, v), v.Project.Abs("lib/lib.go")
	src, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	want := regexp.MustCompile(`\S +// ([a-z-]+) (\S+): (.*)`)
	for i, line := range strings.Split(string(src), "\n") {
		if m := want.FindStringSubmatch(line); m != nil {
			got := out.At(Kind(m[1]), file, i+1)
			if !slices.ContainsFunc(got, func(d Decision) bool { return d.Func == m[2] && strings.Contains(d.Detail, m[3]) }) {
				t.Errorf("line %d: want %s in %s saying %q, got %+v", i+1, m[1], m[2], m[3], got)
			}
		}
	}
	write := slices.IndexFunc(out.Funcs, func(f Func) bool { return f.Name == "example.com/sample/lib.Write" })
	if write < 0 || !slices.ContainsFunc(out.Funcs[write].Instructions, func(in Instruction) bool { return in.Op == "CALL" && in.Line == 18 }) {
		t.Errorf("the assembly of Write has no call to the allocator at line 18")
	}
	if again := compile(t, sample(t, "app")); !reflect.DeepEqual(out, again) {
		t.Errorf("a warm cache, asked from another folder, gives another answer")
	}
}

func TestChangesBetweenVariants(t *testing.T) {
	v := sample(t, "lib")
	file := v.Project.Abs("lib/lib.go")
	src, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	edited := strings.NewReplacer("package lib", "package lib\n\n", "w.Write(buf[:])", "w.Write(nil)", "return s.side *", "defer keep(&s.side); return s.side *").Replace(string(src))
	var got []string
	for _, c := range Changes(compile(t, v), compile(t, v.With(map[string][]byte{file: []byte(edited)}))) {
		kind, _, _ := strings.Cut(c.Detail, ":")
		got = append(got, fmt.Sprintf("%s %d %v %s", c.Func, c.Line, c.Gone, kind))
	}
	want := []string{"Square.Area 17 false a new escape", "Write 18 true an escape is gone", "Square.Area 17 false a lost inlining"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBuildErrorIsNotBuried(t *testing.T) {
	v := sample(t, "lib")
	v = v.With(map[string][]byte{v.Project.Abs("lib/bad.go"): []byte("package lib\nvar _ = missing\n")})
	_, err := Compile(t.Context(), v, []string{"example.com/sample/lib"}, Options{})
	if err == nil || !strings.Contains(err.Error(), "bad.go:2:9: undefined: missing") {
		t.Errorf("got %v", err)
	}
}

var onePackage = &gotool.Package{ImportPath: "p", Dir: filepath.FromSlash("/src/p"), GoFiles: []string{"a.go"}}

func TestPathsDoNotDependOnWhereTheCacheWasFilled(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		dir := "."
		for range rng.IntN(4) {
			dir += []string{"/..", "/p", "/with space"}[rng.IntN(3)]
		}
		log := fmt.Sprintf("# p [p.test]\n%s/sub/a.go:1:2: moved to heap: x\n%[1]s/a.go:3:4: moved to heap: y\n", dir)
		out, err := parse(strings.NewReader(log), func(string) *gotool.Package { return onePackage }, nil)
		if err != nil || out.Decisions[0].File != filepath.Join(onePackage.Dir, "sub", "a.go") || out.Decisions[1].File != filepath.Join(onePackage.Dir, "a.go") {
			t.Fatalf("%q: got %+v, %v", log, out, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("# p\n./a.go:2:12: x escapes to heap in F:\n./a.go:2:12:     from g(&x) (call parameter) at ./a.go:2:22\n./a.go:2:12: moved to heap: x\n" +
		"\t0x0000 00000 (/src/p/a.go:2)\tTEXT\tp.F(SB), $0\n\t0x0000 00000 (/src/p/a.go:2)\tRET\n")
	f.Add("# p\n\t0x0000 00000 (/src/p/a.go:2)\tRET\tTEXT\tp.F(SB), $0\n")
	f.Fuzz(func(t *testing.T, log string) {
		lookup := func(string) *gotool.Package { return onePackage }
		out, err := parse(strings.NewReader(log), lookup, func(string) bool { return true })
		if err != nil {
			t.Fatal(err)
		}
		read := func(string) ([]byte, error) { return []byte("package p\nfunc F() { x := 1; g(&x) }\n"), nil }
		for _, d := range describe(out.Decisions, read, lookup) {
			if d.Detail == "" || d.Line < 1 {
				t.Fatalf("got %+v", d)
			}
		}
	})
}
