// Package gotool is the only place that starts the go command.
package gotool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// BuildTimeout bounds a go command that only lists, compiles or links.
const BuildTimeout = 30 * time.Minute

// A Tool is the go command as seen from one folder, with one environment.
type Tool struct {
	Path    string
	Dir     string   // where it runs: absolute, with symlinks resolved
	Env     []string // added to pitstop's own environment
	Scratch *scratch.Dir
	// Flags are what every go command gets of the user's GOFLAGS. Settings has them all.
	Flags Flags
	Settings
}

// Settings are the parts of go env that pitstop needs.
type Settings struct {
	GOVERSION, GOROOT, GOMOD, GOWORK, GOMODCACHE, GOFLAGS, GOOS, GOARCH, GOEXE string
	GO111MODULE, CGO_CPPFLAGS, CGO_CFLAGS, CGO_CXXFLAGS, PKG_CONFIG            string
}

// Find locates the go command and asks it about dir. A PATH or GOROOT in env chooses the toolchain.
func Find(ctx context.Context, dir string, env []string, tmp *scratch.Dir) (*Tool, error) {
	path, err := lookGo(env)
	if err != nil {
		return nil, problem.New("the go command is not on PATH").
			Advise("pitstop builds your code with it. Install Go 1.24 or later from https://go.dev/dl, or add its bin folder to PATH.")
	}
	t := &Tool{Path: path, Env: env, Scratch: tmp}
	if t.Dir, err = filepath.Abs(dir); err == nil {
		t.Dir, err = filepath.EvalSymlinks(t.Dir)
	}
	if err != nil {
		return nil, problem.New("cannot work in %s: %v", dir, err).Advise("Give -C a folder that exists.")
	}
	ask := t.Cmd(Call{Args: append([]string{"env", "-json", "-changed=false", "-n=false", "-u=false", "-w=false"}, fieldsOf[Settings]()...)})
	ask.Env = slices.Concat(tmp.Env(), env) // with the user's own GOFLAGS, which may hold the flags that are turned off above
	res, err := proc.Run(ctx, ask)
	if err != nil {
		return nil, fmt.Errorf("cannot run go env: %w", err)
	}
	if !res.OK() || json.Unmarshal(res.Stdout, &t.Settings) != nil {
		return nil, problem.New("the go command does not work here").Showing(res.Output()).Advise("Mend what it reports.").Try("go env")
	}
	if !t.AtLeast(oldest) {
		return nil, problem.New("the go command is %s, and pitstop needs %s or later", t.GOVERSION, oldest).
			Advise("Install a newer Go. The go line of your go.mod can stay as it is.")
	}
	// pitstop prints no coverage, and would only time its counters.
	t.Flags = SplitGOFLAGS(t.GOFLAGS).neutral().Without(coverage...)
	t.linkGOROOT()
	// As under go test, a test that runs go gets the one that built it.
	t.Env = append(slices.Clip(t.Env), "PATH="+filepath.Join(t.GOROOT, "bin")+string(filepath.ListSeparator)+t.Getenv("PATH"))
	return t, nil
}

// Getenv returns the value that the go command finds in its environment.
func (t *Tool) Getenv(key string) string {
	for _, entry := range slices.Backward(t.Env) {
		if value, ok := strings.CutPrefix(entry, key+"="); ok {
			return value
		}
	}
	return os.Getenv(key)
}

func lookGo(env []string) (string, error) {
	for _, entry := range slices.Backward(env) {
		var dirs []string
		switch key, value, _ := strings.Cut(entry, "="); key {
		case "GOROOT":
			dirs = []string{filepath.Join(value, "bin")}
		case "PATH":
			dirs = filepath.SplitList(value)
		}
		for _, dir := range dirs {
			if path, err := exec.LookPath(filepath.Join(dir, "go")); err == nil {
				return path, nil
			}
		}
	}
	return exec.LookPath("go")
}

// linkGOROOT reaches a downloaded toolchain through a symlink, because the go
// command refuses to overlay files in the module cache. The link stays in the
// user's cache: its path is part of the build cache's keys.
func (t *Tool) linkGOROOT() {
	if t.GOMODCACHE == "" || !tree.Within(t.GOMODCACHE, t.GOROOT) {
		return
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = t.Scratch.Temp()
	}
	link := filepath.Join(cache, "pitstop", "goroot", filepath.Base(t.GOROOT))
	if target, _ := os.Readlink(link); target != t.GOROOT {
		os.Remove(link)
		if os.MkdirAll(filepath.Dir(link), 0o777) != nil || os.Symlink(t.GOROOT, link) != nil {
			return // overlays of GOROOT will fail, and their users fall back
		}
	}
	t.Path, t.GOROOT = filepath.Join(link, "bin", "go"+t.GOEXE), link
	t.Env = append(slices.Clip(t.Env), "GOROOT="+link, "GOTOOLCHAIN=local")
}

// A Call is one use of the go command.
type Call struct {
	Args    []string
	Dir     string        // the Tool's if empty
	Env     []string      // added to the Tool's
	Timeout time.Duration // BuildTimeout if 0
}

// Cmd returns the process that carries out c, for a caller that streams its output.
func (t *Tool) Cmd(c Call) proc.Cmd {
	return proc.Cmd{
		Path: t.Path, Args: c.Args, Dir: cmp.Or(c.Dir, t.Dir), Timeout: cmp.Or(c.Timeout, BuildTimeout),
		Env: slices.Concat(t.Scratch.Env(), t.Env, []string{t.Flags.goflags()}, c.Env),
	}
}

// Run carries out c. A failing exit status is in the result, not an error.
func (t *Tool) Run(ctx context.Context, c Call) (proc.Result, error) {
	res, err := proc.Run(ctx, t.Cmd(c))
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("cannot run go %s: %w", c.Args[0], err)
	}
	return res, err
}
