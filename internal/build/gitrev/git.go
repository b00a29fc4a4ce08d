// Package gitrev is the only place that starts git. It reads the user's
// repository and never writes to its working tree, index or refs.
package gitrev

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

const timeout = 10 * time.Minute

// A Repo is a git working tree.
type Repo struct {
	Root    string
	scratch *scratch.Dir
}

// run starts git in dir. It ignores the repository that a hook's environment names.
func run(ctx context.Context, dir string, env []string, args ...string) (proc.Result, error) {
	path, err := exec.LookPath("git")
	if err != nil {
		return proc.Result{}, problem.New("git is not on PATH").Advise("pitstop needs it to compare revisions and patches. Install git, or compare two result files.")
	}
	return proc.Run(ctx, proc.Cmd{
		Path: path, Dir: dir, Timeout: timeout,
		Args:  slices.Concat([]string{"-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.sparseCheckout=false"}, args),
		Env:   append([]string{"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C"}, env...),
		Unset: []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"},
	})
}

// output is run for a call that should not fail.
func (r *Repo) output(ctx context.Context, env []string, args ...string) (string, error) {
	res, err := run(ctx, r.Root, env, args...)
	if err == nil && !res.OK() {
		err = problem.New("git %s failed in %s", args[0], r.Root).Showing(string(res.Stderr)).Advise("Your files are unchanged. Mend what git reports.")
	}
	return string(res.Stdout), err
}

func (r *Repo) names(ctx context.Context, env []string, args ...string) ([]string, error) {
	out, err := r.output(ctx, env, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string, tmp *scratch.Dir) (*Repo, error) {
	res, err := run(ctx, dir, nil, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	if !res.OK() {
		return nil, problem.New("%s is not in a git repository, so there is no revision to compare with", dir).Showing(string(res.Stderr)).
			Advise("Give -patch FILE, -env KEY=VALUE or -flags BUILDFLAGS, or two test binaries, or two result files.")
	}
	root, err := filepath.EvalSymlinks(strings.TrimRight(string(res.Stdout), "\r\n"))
	return &Repo{Root: root, scratch: tmp}, err
}

// Resolve returns the commit that a revision names.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	res, err := run(ctx, r.Root, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil || res.OK() {
		return strings.TrimSpace(string(res.Stdout)), err
	}
	unknown := problem.New("unknown revision %q: it is not a commit, branch or tag here, nor a file", revision)
	if shallow, _ := r.output(ctx, nil, "rev-parse", "--is-shallow-repository"); strings.HasPrefix(shallow, "true") {
		return "", unknown.Advise("This clone is shallow; in GitHub Actions, set fetch-depth: 0.").Try("git fetch --unshallow")
	}
	return "", unknown.Advise("Packages start with ./ here.").Try("git log --oneline --all -10")
}

// MergeBase returns the last commit that two commits share.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	out, err := r.output(ctx, nil, "merge-base", a, b)
	return strings.TrimSpace(out), err
}

// MayDiffer lists the paths, from the root, that may differ between two commits,
// or between one and the working tree if the second is empty. It can name a file
// that was only touched: finding out would mean refreshing the user's index.
func (r *Repo) MayDiffer(ctx context.Context, old, new string) ([]string, error) {
	if new != "" {
		return r.names(ctx, nil, "diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new)
	}
	tracked, err := r.names(ctx, nil, "diff-index", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", old)
	if err != nil {
		return nil, err
	}
	untracked, err := r.names(ctx, nil, "ls-files", "-z", "--others", "--exclude-standard")
	return append(tracked, untracked...), err
}
