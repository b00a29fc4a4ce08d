//go:build unix

package outside

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/build/project/projecttest"
	"github.com/pitstop/pitstop/internal/patch"
)

var files = map[string]string{
	"a.go":                       "package a\n",
	"gone.go":                    "package a\n",
	"a_test.go":                  "package a\n\nimport _ \"a/internal/fixture\"\n",
	"testdata/in.go":             "package in\n",
	"inputs.json":                "{}\n",
	"internal/fixture/inputs.go": "package fixture\n",
}

func open(t *testing.T) *Command {
	c, err := Open(t.Context(), projecttest.Write(t, filepath.Join(t.TempDir(), "a"), files), "true")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func call(t *testing.T, c *Command, base patch.Files, line string) Result {
	t.Helper()
	c.line = line
	result, err := c.Call(t.Context(), base, "the brief\n", time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestOnlySourceIsProposed(t *testing.T) {
	c := open(t)
	base := patch.Files{"a.go": []byte("package a // kept\n")}
	result := call(t, c, base, `for f in a.go new.go a_test.go new_test.go testdata/in.go inputs.json internal/fixture/inputs.go notes.md; do echo //x >>$f; done
rm gone.go; ln -s a.go link.go; mkdir .pitstop; echo >.pitstop/x.go; cat`)
	want := patch.Files{"a.go": []byte("package a // kept\n//x\n"), "new.go": []byte("//x\n"), "gone.go": nil}
	if got := patch.Diff(result.Before, result.After); got != patch.Diff(patch.Files{"a.go": base["a.go"], "gone.go": []byte(files["gone.go"])}, want) {
		t.Errorf("it proposes\n%s", got)
	}
	if want := []string{".pitstop/x.go", "a_test.go", "inputs.json", "internal/fixture/inputs.go", "link.go", "new_test.go", "testdata/in.go"}; !slices.Equal(result.SetAside, want) {
		t.Errorf("it sets aside %q, want %q", result.SetAside, want)
	}
	if result.LastLine() != "the brief" {
		t.Errorf("it printed %q", result.Output)
	}
	for name, text := range files {
		if now, _ := os.ReadFile(c.project.Abs(name)); string(now) != text {
			t.Errorf("the user's %s is now %q", name, now)
		}
	}
	if next := call(t, c, nil, "cat a.go a_test.go gone.go; ls new.go notes.md 2>/dev/null; true"); len(next.After) > 0 || string(next.Output) != files["a.go"]+files["a_test.go"]+files["gone.go"] {
		t.Errorf("the next call finds %q", next.Output)
	}
}

func TestABreakdownCostsOneCall(t *testing.T) {
	c := open(t)
	for line, fault := range map[string]string{
		"echo //x >>a.go; echo out of credit; exit 3": "exited with status 3: out of credit",
		"kill -9 $$": "ended by a signal",
		"yes":        "printed more than",
	} {
		if result := call(t, c, nil, line); !strings.Contains(result.Fault, fault) || len(result.After) > 0 || len(result.Output) > 3*keptOutput {
			t.Errorf("%s: the fault is %q, with %d files and %d bytes of output", line, result.Fault, len(result.After), len(result.Output))
		}
	}
	c.line = "sleep 1000"
	if result, err := c.Call(t.Context(), nil, "", 50*time.Millisecond); err != nil || !strings.Contains(result.Fault, "still running") {
		t.Errorf("a hang gives %q, %v", result.Fault, err)
	}
}

func TestAProcessThatLeavesItsGroupIsStopped(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows a process's environment")
	}
	result := call(t, open(t), nil, `mkfifo ready; setsid sh -c 'echo $$ >ready; exec sleep 1000' >/dev/null 2>&1 </dev/null & cat ready`)
	if environ, _ := os.ReadFile("/proc/" + result.LastLine() + "/environ"); !result.LeftProcesses || len(environ) > 0 {
		t.Errorf("process %s was noticed: %t, and still runs: %t", result.LastLine(), result.LeftProcesses, len(environ) > 0)
	}
}

func TestAWriteOutsideTheCopyEndsTheRun(t *testing.T) {
	c := open(t)
	for _, path := range []string{c.project.Abs("testdata/in.go"), c.project.Go.Scratch.Path("old.test")} {
		c.line = "echo >>" + path
		if _, err := c.Call(t.Context(), nil, "", time.Minute); err == nil || !strings.Contains(err.Error(), filepath.Base(path)) {
			t.Errorf("a write to %s gives %v", path, err)
		}
	}
}

func TestAScriptBesideTheModuleIsFound(t *testing.T) {
	p := open(t).project
	if _, err := Open(t.Context(), p, "../agent.sh -x"); err == nil {
		t.Error("a script that is missing was accepted")
	}
	os.WriteFile(p.Abs("../agent.sh"), []byte("#!/bin/sh\necho call $PITSTOP_CALL\n"), 0o777)
	c, err := Open(t.Context(), p, "../agent.sh -x")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"call 1", "call 2"} {
		if result := call(t, c, nil, c.line); result.LastLine() != want || len(result.SetAside) > 0 {
			t.Errorf("it printed %q, and set aside %q", result.Output, result.SetAside)
		}
	}
}
