package gitrev

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// An Export is a commit's files, and those of its submodules, in a scratch folder.
type Export struct {
	// Tracked holds the path, from the root, of every file that was written.
	Tracked map[string]bool
	Gaps    []Gap

	omit func(name string) bool
}

// Export writes a commit into dir, over what is there, less the paths that omit chooses.
func (r *Repo) Export(ctx context.Context, commit, dir string, omit func(name string) bool) (*Export, error) {
	gitDir, err := r.output(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, err
	}
	x := &Export{Tracked: map[string]bool{}, omit: omit}
	return x, x.write(ctx, r, r.into(gitDir, dir), commit)
}

// into returns the repository at gitDir, with a scratch folder as its working tree and an index of its own.
func (r *Repo) into(gitDir, dir string) *Repo {
	return &Repo{
		Root:   dir,
		env:    []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + dir, "GIT_INDEX_FILE=" + r.scratch.Path("index")},
		config: []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "submodule.recurse=false"},
	}
}

// write exports a commit of the user's repository to the scratch one.
func (x *Export) write(ctx context.Context, user, to *Repo, commit string) error {
	if _, err := to.output(ctx, "read-tree", commit); err != nil {
		return err
	}
	entries, err := to.index(ctx)
	if err != nil {
		return err
	}
	var wanted []entry
	var omitted strings.Builder
	for _, e := range entries {
		if x.omit(path.Join(user.prefix, e.name)) {
			omitted.WriteString(e.name + "\x00")
		} else {
			wanted = append(wanted, e)
		}
	}
	if err := to.checkOut(ctx, commit, omitted.String()); err != nil {
		return err
	}
	for _, e := range wanted {
		x.Tracked[path.Join(user.prefix, e.name)] = true
		if e.submodule {
			err = x.writeSubmodule(ctx, user, to, e)
		} else {
			err = x.replacePointer(user, to, e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkOut uses read-tree. Unlike checkout-index, that fetches all that a
// partial clone lacks at once, and follows the commit's own .gitattributes.
func (r Repo) checkOut(ctx context.Context, commit, omitted string) error {
	r.stdin = omitted
	if _, err := r.output(ctx, "update-index", "--skip-worktree", "-z", "--stdin"); err != nil {
		return err
	}
	res, err := r.run(ctx, "read-tree", "--reset", "-u", commit)
	if err != nil {
		return err
	}
	// When a filter that is not "required" fails, git writes the unfiltered file and exits 0.
	if !res.OK() || strings.Contains(string(res.Stderr), "error: external filter") {
		return problem.New("git cannot write out the files of commit %.8s", commit).Showing(string(res.Stderr)).
			Advise("Your files are unchanged. Mend what git reports.")
	}
	return nil
}

func (x *Export) writeSubmodule(ctx context.Context, user, to *Repo, e entry) error {
	sub := user.submodule(e)
	gitDir := filepath.Join(sub.Root, ".git")
	if !exists(gitDir) {
		if inside, err := os.ReadDir(sub.Root); err == nil && len(inside) == 0 {
			x.Gaps = append(x.Gaps, sub.notCheckedOut(e.id))
			return nil
		}
		// It was removed since. git keeps its objects.
		parent, err := to.output(ctx, "rev-parse", "--absolute-git-dir")
		if err != nil {
			return err
		}
		gitDir = filepath.Join(parent, "modules", e.name)
	}
	to = sub.into(gitDir, filepath.Join(to.Root, e.name))
	if to.commit(ctx, e.id) != "" {
		return x.write(ctx, sub, to, e.id)
	}
	lacking := problem.New("this clone lacks commit %.8s of the submodule %s", e.id, sub.prefix)
	if exists(filepath.Join(sub.Root, ".git")) {
		lacking.Try("git -C %s fetch origin %s", problem.Quote(sub.Root), e.id)
	} else {
		lacking.Advise("Check that revision out once, and run git submodule update --init --recursive there.")
	}
	x.Gaps = append(x.Gaps, Gap{Path: sub.prefix, Err: lacking})
	return nil
}

var lfsPointer = regexp.MustCompile(`^version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\n`)

// replacePointer mends a file that Git LFS left as a pointer, as it does under GIT_LFS_SKIP_SMUDGE.
func (x *Export) replacePointer(user, to *Repo, e entry) error {
	const longestPointer = 200
	exported, own := filepath.Join(to.Root, e.name), filepath.Join(user.Root, e.name)
	info, err := os.Lstat(exported)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if info.Size() > longestPointer {
		return nil
	}
	text, _ := os.ReadFile(exported)
	pointer := lfsPointer.FindSubmatch(text)
	if pointer == nil {
		return nil
	}
	switch tree.Digest(own) {
	case tree.Digest(exported): // the user does without the content too
	case string(pointer[1]):
		info, err := os.Stat(own)
		if err != nil {
			return err
		}
		os.Remove(exported) // Copy fails if it is still there
		return tree.EntryOf(info).Copy(user.Root, to.Root, e.name)
	default:
		name := path.Join(user.prefix, e.name)
		err := problem.New("git gave a Git LFS pointer in place of %s", name).Advise("Run git lfs install, and leave GIT_LFS_SKIP_SMUDGE unset.")
		x.Gaps = append(x.Gaps, Gap{Path: name, Err: err})
	}
	return nil
}
