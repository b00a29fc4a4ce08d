package gitrev

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A WorkingTree says how the user's files stand to git. Paths start at the
// root, and go on into submodules.
type WorkingTree struct {
	// Added holds the files that git would add; Ignored, the files and folders that it would not.
	Added, Ignored []string
	// Hidden holds the tracked files that a sparse checkout leaves out.
	Hidden map[string]bool
	Gaps   []Gap
}

// A Gap is a part of a tree whose content is not on this machine.
type Gap struct {
	Path string
	// Commit is set for a submodule that is not checked out.
	Commit string
	// Err has the cause, and how to get the content.
	Err *problem.Error
}

// An entry is a file or a submodule in an index.
type entry struct {
	name, id           string
	submodule, skipped bool
}

// list runs git ls-files.
func (r *Repo) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.output(ctx, append([]string{"ls-files", "-z"}, args...)...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

func (r *Repo) index(ctx context.Context) ([]entry, error) {
	lines, err := r.list(ctx, "-t", "--stage")
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, line := range lines {
		info, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(info) // tag, mode, object, stage
		entries = append(entries, entry{name: name, id: fields[2], submodule: fields[1] == "160000", skipped: fields[0] == "S"})
	}
	return entries, nil
}

// WorkingTree lists the user's files. It does not ask git which of them
// changed: assume-unchanged, skip-worktree and filters can all hide that.
func (r *Repo) WorkingTree(ctx context.Context) (*WorkingTree, error) {
	w := &WorkingTree{Hidden: map[string]bool{}}
	return w, r.addTo(ctx, w)
}

func (r *Repo) addTo(ctx context.Context, w *WorkingTree) error {
	added, err := r.list(ctx, "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	ignored, err := r.list(ctx, "--others", "--exclude-standard", "--ignored", "--directory")
	if err != nil {
		return err
	}
	for _, name := range added {
		if strings.HasSuffix(name, "/") {
			ignored = append(ignored, name) // a repository of its own, whose files git would not add
		} else {
			w.Added = append(w.Added, path.Join(r.prefix, name))
		}
	}
	for _, name := range ignored {
		w.Ignored = append(w.Ignored, path.Join(r.prefix, name))
	}
	entries, err := r.index(ctx)
	if err != nil {
		return err
	}
	sparse, _ := r.output(ctx, "config", "--bool", "core.sparseCheckout") // it fails if that is not set
	for _, e := range entries {
		switch {
		case sparse == "true" && e.skipped && !exists(filepath.Join(r.Root, e.name)):
			w.Hidden[path.Join(r.prefix, e.name)] = true
		case !e.submodule:
		case !exists(filepath.Join(r.Root, e.name, ".git")):
			w.Gaps = append(w.Gaps, r.submodule(e).notCheckedOut(e.id))
		default:
			if err := r.submodule(e).addTo(ctx, w); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Repo) submodule(e entry) *Repo {
	return &Repo{Root: filepath.Join(r.Root, e.name), prefix: path.Join(r.prefix, e.name), scratch: r.scratch}
}

func (r *Repo) notCheckedOut(commit string) Gap {
	err := problem.New("the submodule %s is not checked out", r.prefix).Try("git submodule update --init --recursive")
	return Gap{Path: r.prefix, Commit: commit, Err: err}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
