// Package gitrev is the only place that starts git. It reads the user's
// repository and never writes to its working tree, index or refs.
package gitrev

import (
	"bytes"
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
	Root string

	scratch *scratch.Dir
	// prefix is a submodule's path from the outermost repository; empty for that one.
	prefix string
	// Every git command gets these.
	env, config []string
	stdin       string
}

// run starts git in Root. It ignores the repository that a hook's environment names.
func (r *Repo) run(ctx context.Context, args ...string) (proc.Result, error) {
	path, err := exec.LookPath("git")
	if err != nil {
		return proc.Result{}, problem.New("git is not on PATH").Advise("pitstop needs it to compare revisions and patches. Install git, or compare two result files.")
	}
	var stdout bytes.Buffer // whole: a list of files can be longer than proc keeps
	res, err := proc.Run(ctx, proc.Cmd{
		Path: path, Dir: r.Root, Timeout: timeout, Stdin: strings.NewReader(r.stdin), Stdout: &stdout,
		Args:  slices.Concat([]string{"-c", "core.fsmonitor=false"}, r.config, args),
		Env:   append([]string{"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C"}, r.env...),
		Unset: []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"},
	})
	res.Stdout = stdout.Bytes()
	return res, err
}

// output is run for a call that should not fail.
func (r *Repo) output(ctx context.Context, args ...string) (string, error) {
	res, err := r.run(ctx, args...)
	if err == nil && !res.OK() {
		err = r.failure(res, args[0])
	}
	return strings.TrimRight(string(res.Stdout), "\r\n"), err
}

// failure words a git command that failed.
func (r *Repo) failure(res proc.Result, verb string) error {
	said := string(res.Stderr)
	if res.TimedOut {
		return problem.New("git %s did not end within %v", verb, timeout).Showing(said).Advise("Your files are unchanged.")
	}
	// git ends this complaint with the command that mends it.
	if _, repository, ok := strings.Cut(said, "--add safe.directory "); ok {
		repository = strings.TrimSpace(repository)
		return problem.New("git refuses the repository %s, because another user owns it", repository).
			Advise("Run pitstop as its owner, or tell git that you trust it.").Try("git config --global --add safe.directory %s", repository)
	}
	if verb == "rev-parse" && strings.Contains(said, "not a git repository (or any") {
		return problem.New("%s is not in a git repository, so there is no revision to compare with", r.Root).
			Advise("Give -patch FILE, -env KEY=VALUE or -flags BUILDFLAGS, or two test binaries, or two result files.")
	}
	return problem.New("git %s failed", verb).Showing(said).Advise("Your files are unchanged. Mend what git reports.")
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string, tmp *scratch.Dir) (*Repo, error) {
	r := &Repo{Root: dir, scratch: tmp}
	root, err := r.output(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	r.Root, err = filepath.EvalSymlinks(root)
	return r, err
}

// commit returns the commit that a revision names; empty if there is none.
func (r *Repo) commit(ctx context.Context, revision string) string {
	id, _ := r.output(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	return id
}

// Resolve returns the commit that a revision names.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	if id := r.commit(ctx, revision); id != "" {
		return id, nil
	}
	unknown := problem.New("unknown revision %q: it is not a commit, branch or tag here, nor a file", revision)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case r.commit(ctx, "origin/"+revision) != "":
		return "", unknown.Advise("There is an origin/%s: name that.", revision)
	case r.isShallow(ctx):
		return "", adviseFetch(unknown)
	case revision == "HEAD":
		return "", problem.New("this branch has no commit yet, so there is nothing to compare with").Advise("Commit the old code first, or give -patch FILE.")
	}
	return "", unknown.Advise("Packages start with ./ here.").Try("git log --oneline --all -10")
}

// CommitTime returns when a commit was made.
func (r *Repo) CommitTime(ctx context.Context, commit string) (time.Time, error) {
	stamp, err := r.output(ctx, "show", "--no-patch", "--no-show-signature", "--format=%cI", commit)
	if err != nil {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339, stamp)
}

// MergeBase returns the last commit that two revisions share.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	res, err := r.run(ctx, "merge-base", "--end-of-options", a, b)
	if err != nil || res.OK() {
		return strings.TrimSpace(string(res.Stdout)), err
	}
	if res.ExitCode != 1 {
		return "", r.failure(res, "merge-base")
	}
	unrelated := problem.New("%s and %s have no commit in common here", a, b)
	if r.isShallow(ctx) {
		return "", adviseFetch(unrelated)
	}
	return "", unrelated.Advise("Compare the two directly.").Try("pitstop compare %s %s", problem.Quote(a), problem.Quote(b))
}

func (r *Repo) isShallow(ctx context.Context) bool {
	answer, _ := r.output(ctx, "rev-parse", "--is-shallow-repository")
	return answer == "true"
}

// adviseFetch names the branches, since a shallow clone follows one at most.
// A pull request's merge commit is on none, but --unshallow deepens it too.
func adviseFetch(e *problem.Error) error {
	return e.Advise("This clone is shallow. In GitHub Actions, set fetch-depth: 0 (2 is enough for HEAD^); in GitLab CI, GIT_DEPTH: 0.").
		Try("git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'")
}
