//go:build unix

package prove

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/testrun"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

func TestTestsFindAllInTheCopyAndWriteOnlyThere(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/roaming.txtar")
	must(t, err)
	files, err := txtar.FS(archive)
	must(t, err)
	top := t.TempDir()
	must(t, os.CopyFS(top, files))
	setUp := exec.Command("sh", "-ec", `cd origin; git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm one
		git worktree add -q ../repo; ln -s "$PWD/../linked" ../repo/m/link`)
	setUp.Dir = top
	must(t, setUp.Run())
	before := tree.Read(top, tree.NoLimit)

	tmp, err := scratch.New()
	must(t, err)
	defer tmp.Remove()
	t.Setenv("USERS_TMPDIR", os.TempDir())
	tool, err := gotool.Find(t.Context(), filepath.Join(top, "repo", "m"), nil, tmp)
	must(t, err)
	proj, err := project.Open(t.Context(), tool, nil, nil)
	must(t, err)
	p := &change{Prover: New(nil, variant.Of(proj), Options{})}
	p.old = newSide(variant.Of(proj), nil)
	bin, err := p.old.copy.BuildTests(t.Context(), p.old.Variant, proj.Named[0], binaries.Options{Strip: true})
	must(t, err)
	for pass := range 2 {
		result, err := p.testRun(p.old, bin).Do(t.Context())
		must(t, err)
		if result.Count(testrun.Passed) != 3 {
			t.Errorf("pass %d: %v", pass+1, result.Tests)
		}
	}
	if changed := tree.Read(top, tree.NoLimit).ChangedSince(before); len(changed) > 0 {
		t.Errorf("the user's files were written: %v", changed)
	}
	if _, err := os.Stat(filepath.Join(top, "origin/.git/refs/tags/made")); err == nil {
		t.Error("the user's repository has a new tag")
	}
	if written := p.old.copy.Written(); len(written) != 4 {
		t.Errorf("the tests are said to write %v", written)
	}
}
