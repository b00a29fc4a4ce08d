package gitrev

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// InitAt makes the export of a commit in dir a checkout of it, for tests that ask git.
// The new repository borrows r's objects, and has copies of its branches and tags.
func (r *Repo) InitAt(ctx context.Context, commit, dir string) error {
	common, err := r.output(ctx, "rev-parse", "--git-common-dir")
	if err != nil {
		return err
	}
	if !filepath.IsAbs(common) {
		common = filepath.Join(r.Root, common)
	}
	format, err := r.output(ctx, "rev-parse", "--show-object-format")
	if err != nil {
		return err
	}
	refs, err := r.output(ctx, "for-each-ref", "--format=update %(refname) %(objectname)", "refs/heads", "refs/tags", "refs/remotes")
	if err != nil {
		return err
	}
	gitDir := filepath.Join(dir, ".git")
	// The user's hooks must not see these refs being written.
	own := &Repo{Root: dir, config: []string{"-c", "core.hooksPath=" + os.DevNull}}
	if _, err := own.output(ctx, "init", "--template=", "--object-format="+format); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(gitDir, "objects", "info", "alternates"), []byte(filepath.Join(common, "objects")+"\n"), 0o666); err != nil {
		return err
	}
	shallow, err := os.ReadFile(filepath.Join(common, "shallow"))
	if err == nil {
		err = os.WriteFile(filepath.Join(gitDir, "shallow"), shallow, 0o666)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// HEAD goes first and alone: it may still point to one of the branches.
	if _, err := own.output(ctx, "update-ref", "--no-deref", "HEAD", commit); err != nil {
		return err
	}
	if refs != "" {
		own.stdin = refs + "\n"
	}
	if _, err := own.output(ctx, "update-ref", "--stdin"); err != nil {
		return err
	}
	_, err = own.output(ctx, "read-tree", commit)
	return err
}
