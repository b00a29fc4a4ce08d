package variant

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %q", err, text)
	}
}

// write unpacks a txtar archive in a module, in which $DIR stands for dir.
func write(t *testing.T, dir, archive string) {
	archive = "-- go.mod --\nmodule m\n\ngo 1.24\n" + strings.ReplaceAll(archive, "$DIR", filepath.ToSlash(dir))
	for _, file := range txtar.Parse([]byte(archive)).Files {
		check(t, WriteFile(filepath.Join(dir, file.Name), file.Data))
	}
}

func find(t *testing.T, archive string, env ...string) *gotool.Tool {
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	write(t, dir, archive)
	tmp, err := scratch.New()
	check(t, err)
	t.Cleanup(func() { tmp.Remove() })
	tool, err := gotool.Find(t.Context(), dir, env, tmp)
	check(t, err)
	return tool
}

func open(t *testing.T, tool *gotool.Tool, flags ...string) Variant {
	t.Helper()
	p, err := project.Open(t.Context(), tool, flags, nil)
	check(t, err)
	return Of(p)
}

func wantPrinted(t *testing.T, v Variant, want string) {
	t.Helper()
	binary := v.Project.Go.Scratch.Path("m.exe")
	res, err := v.Go(t.Context(), "build", "-ldflags=-s -w", "-o", binary, ".")
	check(t, err)
	got, err := exec.Command(binary).CombinedOutput()
	if err != nil || string(got) != want || res.Output() != "" {
		t.Errorf("the program printed %q (%v), want %q; go printed %q", got, err, want, res.Output())
	}
}

const overlaid = `
-- main.go --
package main

func main() { print(a, b, c) }
-- a.go --
package main

const a = "disk "
-- b.go --
package main

const b = "disk "
-- gone.go --
package main

broken
-- _gen/a --
package main

const a = "theirs "
-- _gen/c --
package main

const c = "added"
-- o.json --
{"Replace": {"$DIR/a.go": "_gen/a", "b.go": "_gen/a", "c.go": "$DIR/_gen/c", "gone.go": ""}}
`

func withOurs(v Variant) Variant {
	return v.With(map[string][]byte{v.Project.Abs("b.go"): []byte("package main\n\nconst b = \"ours \"\n")})
}

func TestGOFLAGSAreHonouredOrLeftOut(t *testing.T) {
	const noise = "-a -n -v -x -json -work -o=elsewhere -buildvcs=true -m -test -deps -f=x -changed -mod=mod -cover -coverpkg=all -covermode=atomic"
	v := withOurs(open(t, find(t, overlaid, "GOFLAGS=-overlay=o.json "+noise)))
	wantPrinted(t, v, "theirs ours added")
	pkgs, err := v.Load(t.Context(), false, ".")
	check(t, err)
	if got := fmt.Sprint(pkgs[0].Types.Scope().Names()); got != "[a b c main]" {
		t.Errorf("the package declares %s", got)
	}
	if source, _ := v.ReadFile(v.Project.Abs("a.go")); !strings.Contains(string(source), "theirs") {
		t.Errorf("a.go is read as %q", source)
	}
	if got := v.Project.Go.Flags.Value("mod"); got != "readonly" {
		t.Errorf("-mod=%s may write to go.mod", got)
	}
}

func TestAnOverlayFollowsTheTree(t *testing.T) {
	tool := find(t, overlaid, "GOFLAGS=-tags=x")
	other, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	write(t, other, strings.Replace(overlaid, "theirs", "older", 1))
	check(t, os.Remove(filepath.Join(other, "o.json"))) // as if git did not track it
	move := project.Move{Go: tool, From: tool.Dir, To: other}
	for _, given := range []struct{ env, flags []string }{{env: []string{"GOFLAGS=-overlay=o.json"}}, {flags: []string{"-x", "-overlay", "o.json"}}} {
		p, err := move.Open(t.Context(), given.env, given.flags, nil)
		check(t, err)
		wantPrinted(t, withOurs(Of(p)), "older ours added")
	}
}

func TestFlagsThatAreRefused(t *testing.T) {
	tool := find(t, overlaid)
	for flag, want := range map[string]string{
		"-buildmode=plugin": "builds no program", "-compiler=gccgo": "gc compiler only", "-overlay=none": "cannot read the file",
		"-C=.": "must be first", "-shrot": "not defined", "word": "not a build flag",
	} {
		_, err := project.Open(t.Context(), tool, []string{flag}, nil)
		wantError(t, err, want)
	}
	_, err := withOurs(open(t, tool, "-cover")).Cmd("build")
	wantError(t, err, "under -cover")
	tool.Flags = gotool.Flags{"-exec=sudo"}
	_, err = open(t, tool).Cmd("test")
	wantError(t, err, "GOFLAGS has -exec")
}

func TestAHeaderOutsideThePackageIsNeverStale(t *testing.T) {
	tool := find(t, `
-- main.go --
package main

// #cgo CFLAGS: -I ${SRCDIR}/include
// #include <outer.h>
import "C"

func main() { print(C.N) }
-- include/outer.h --
#include "../deep/n.def"
-- deep/n.def --
#define N 1
`)
	if _, err := exec.LookPath("gcc"); err != nil {
		t.Skip(err)
	}
	v := open(t, tool)
	wantPrinted(t, v, "1")
	check(t, WriteFile(v.Project.Abs("deep/n.def"), []byte("#define N 2\n")))
	wantPrinted(t, v, "2")
}

func TestAnAssemblyIncludeInAReplacedModuleIsNeverStale(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip()
	}
	v := open(t, find(t, `
-- go.mod --
module m

go 1.24

require lib v0.0.0

replace lib => ./lib
-- main.go --
package main

import "lib"

func main() { print(lib.N) }
-- lib/go.mod --
module lib
-- lib/lib.go --
package lib

var N int64
-- lib/n.s --
#include "../n.inc"
DATA ·N(SB)/8, $VALUE
GLOBL ·N(SB), 16, $8
-- n.inc --
#define VALUE 1
`))
	wantPrinted(t, v, "1")
	check(t, WriteFile(v.Project.Abs("n.inc"), []byte("#define VALUE 2\n")))
	wantPrinted(t, v, "2")
}

const programs = `
-- lib/lib.go --
package lib
-- only/only_test.go --
package only
-- cmd/app/default.pgo --
-- cmd/app/main.go --
package main

import _ "m/lib"

func main() {}
-- cmd/app/gen.go --
//go:build ignore

package main
`

func TestADefaultPGOHidesNoImport(t *testing.T) {
	p := open(t, find(t, programs), "-pgo=auto").Project
	if !p.Reaches(p.Package("m/cmd/app"), map[string]bool{"m/lib": true}) || len(p.Own) != 3 {
		t.Errorf("of %v, m/cmd/app imports %v", project.ImportPaths(p.Own), p.Package("m/cmd/app").Deps)
	}
}

func TestAFileStandsForItsPackage(t *testing.T) {
	tool := find(t, programs)
	p, err := project.Open(t.Context(), tool, nil, []string{"cmd/app/main.go"})
	check(t, err)
	if got := project.ImportPaths(p.Named); !slices.Equal(got, []string{"m/cmd/app"}) {
		t.Errorf("main.go names %v", got)
	}
	if !p.IsImportedByNamed(p.Package("m/lib")) || p.IsImportedByNamed(p.Package("m/only")) {
		t.Error("m/cmd/app imports m/lib alone")
	}
	_, err = project.Open(t.Context(), tool, nil, []string{"cmd/app/gen.go"})
	wantError(t, err, "gen.go is left out of the package")
}

func TestLoadFailsOnCodeThatDoesNotBuild(t *testing.T) {
	v := open(t, find(t, programs))
	_, err := v.Load(t.Context(), false, "./...")
	check(t, err)
	v = v.With(map[string][]byte{v.Project.Abs("lib/new.go"): []byte("package lib\n\nvar X = missing\n")})
	_, err = v.Load(t.Context(), false, "./cmd/app")
	wantError(t, err, "    "+filepath.FromSlash("lib/new.go")+":3:9: undefined: missing")
}
