package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the files that scenarios compare output with")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"pitstop": main})
}

// TestScripts runs the scenarios in testdata/script. PITSTOP_TEST_GO names the
// bin folder of another toolchain to run them with. Besides testscript's own
// commands, a scenario has:
//
//	status N PROGRAM ARGS...   exec, wanting exit status N
//	json PATH REGEXP           some value at PATH in the last stdout matches the whole of REGEXP
//	example NAME DIR           copy examples/NAME to DIR
//	module NAME DIR            copy testdata/modules/NAME to DIR
//	stored NAME DIR            copy the run testdata/runs/NAME to DIR
//	gone FILE                  wait until the process whose id is in FILE has ended
//	snapshot, unchanged        note the files below the current folder; check that only .pitstop differs
//	await FILE                 wait until FILE exists
//	freeport NAME              set the variable NAME to a loopback address that nothing listens at
//
// A PATH is keys and indexes joined by dots; in a list, * takes every element and
// KEY=VALUE[,KEY=VALUE] those that match: comparisons.name=Key,unit=sec/op.verdict.
// A dot in a value is written \.
//
// The condition [have:go1.27.3] holds if that toolchain is the one in use or has been downloaded.
func TestScripts(t *testing.T) {
	t.Parallel()
	params := scriptParams(t)
	params.Dir, params.UpdateScripts = "testdata/script", *update
	testscript.Run(t, params)
}

func scriptParams(t *testing.T) testscript.Params {
	shared, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	caches := strings.Split(strings.ReplaceAll(string(shared), "\r", ""), "\n")
	return testscript.Params{
		Setup: func(env *testscript.Env) error {
			home := t.TempDir()
			env.Vars = append(env.Vars, "GOCACHE="+caches[0], "GOMODCACHE="+caches[1], "GOTOOLCHAIN=local", "GOPROXY=off", "GOFLAGS=-buildvcs=false",
				"HOME="+home, "XDG_CACHE_HOME="+filepath.Join(home, "cache"), "TEST_TELEMETRY_DIR="+filepath.Join(home, "telemetry"), "GO_TELEMETRY_CHILD=2",
				"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
			if bin := os.Getenv("PITSTOP_TEST_GO"); bin != "" {
				env.Setenv("PATH", bin+string(filepath.ListSeparator)+env.Getenv("PATH"))
			}
			env.Values[snapshotKey{}] = map[string]string{}
			return nil
		},
		Condition: func(condition string) (bool, error) {
			toolchain, ok := strings.CutPrefix(condition, "have:")
			if !ok {
				return false, fmt.Errorf("unknown condition %s", condition)
			}
			cmd := exec.Command("go", "version")
			cmd.Env = append(os.Environ(), "GOTOOLCHAIN="+toolchain, "GOPROXY=off")
			return cmd.Run() == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": cmdStatus, "json": cmdJSON, "snapshot": cmdSnapshot, "unchanged": cmdUnchanged, "await": cmdAwait, "freeport": cmdFreePort,
			"example": cmdCopyFrom("../../examples"), "module": cmdCopyFrom("testdata/modules"), "stored": cmdCopyFrom("testdata/runs"), "gone": cmdGone,
		},
	}
}

func cmdCopyFrom(dir string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(filepath.Join(dir, args[0]))))
		ts.Check(os.RemoveAll(ts.MkAbs(filepath.Join(args[1], ".pitstop"))))
	}
}

func cmdGone(ts *testscript.TestScript, _ bool, args []string) {
	pid := ts.ReadFile(args[0])
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		// An orphan stays a zombie where nothing reaps it, as in many containers.
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		if err == nil && strings.Contains(string(stat), ") Z ") || exec.Command("sh", "-c", "kill -0 "+pid).Run() != nil {
			return
		}
	}
	ts.Fatalf("process %s is still running", pid)
}

func cmdStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(*exec.ExitError)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func cmdJSON(ts *testscript.TestScript, negated bool, args []string) {
	var root any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &root))
	values := []any{root}
	for step := range strings.SplitSeq(strings.ReplaceAll(args[0], `\.`, "\x00"), ".") {
		step = strings.ReplaceAll(step, "\x00", ".")
		var next []any
		for _, v := range values {
			next = append(next, descend(v, step)...)
		}
		values = next
	}
	want := regexp.MustCompile(`(?s)^(?:` + args[1] + `)$`)
	if slices.ContainsFunc(values, func(v any) bool { return want.MatchString(fmt.Sprint(v)) }) == negated {
		ts.Fatalf("%s is %v", args[0], values)
	}
}

func descend(v any, step string) []any {
	if object, ok := v.(map[string]any); ok {
		if child, ok := object[step]; ok {
			return []any{child}
		}
	}
	list, _ := v.([]any)
	var picked []any
	for i, element := range list {
		matches := true
		for condition := range strings.SplitSeq(step, ",") {
			key, value, _ := strings.Cut(condition, "=")
			matches = matches && fmt.Sprint(descend(element, key)) == "["+value+"]" && value != ""
		}
		if matches || step == "*" || step == strconv.Itoa(i) {
			picked = append(picked, element)
		}
	}
	return picked
}

type snapshotKey struct{}

func readTree(ts *testscript.TestScript, into map[string]string) {
	clear(into)
	ts.Check(filepath.WalkDir(ts.MkAbs("."), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".pitstop":
			return filepath.SkipDir
		case entry.Type().IsRegular():
			into[path] = ts.ReadFile(path)
		}
		return nil
	}))
}

func cmdSnapshot(ts *testscript.TestScript, _ bool, _ []string) {
	readTree(ts, ts.Value(snapshotKey{}).(map[string]string))
}

func cmdUnchanged(ts *testscript.TestScript, _ bool, _ []string) {
	before, now := ts.Value(snapshotKey{}).(map[string]string), map[string]string{}
	readTree(ts, now)
	for path, text := range now {
		if old, ok := before[path]; !ok || old != text {
			ts.Fatalf("%s was written", path)
		}
	}
	if len(now) != len(before) {
		ts.Fatalf("%d files were removed", len(before)-len(now))
	}
}

func cmdFreePort(ts *testscript.TestScript, _ bool, args []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	defer listener.Close()
	ts.Setenv(args[0], listener.Addr().String())
}

func cmdAwait(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
	}
	ts.Fatalf("%s did not appear", args[0])
}
