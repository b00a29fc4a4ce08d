package gitrev

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/sys/tree"
)

// Export writes a commit's files into dir, with its submodules and with what the
// working tree has that git does not track. It returns warnings.
func (r *Repo) Export(ctx context.Context, commit, dir string) ([]string, error) {
	index := []string{"GIT_INDEX_FILE=" + r.scratch.Path("index")}
	if _, err := r.output(ctx, index, "read-tree", "--no-recurse-submodules", commit); err != nil {
		return nil, err
	}
	if _, err := r.output(ctx, index, "checkout-index", "--all", "--force", "--prefix="+filepath.ToSlash(dir)+"/"); err != nil {
		return nil, err
	}
	entries, err := r.names(ctx, index, "ls-files", "-z", "--stage")
	if err != nil {
		return nil, err
	}
	var warnings []string
	for _, entry := range entries {
		if info, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(info, "160000 ") {
			more, err := r.exportSubmodule(ctx, name, strings.Fields(info)[1], filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			warnings = append(warnings, more...)
		}
	}
	return warnings, r.addUntracked(ctx, dir)
}

func (r *Repo) exportSubmodule(ctx context.Context, name, commit, dir string) ([]string, error) {
	sub := &Repo{Root: filepath.Join(r.Root, name), scratch: r.scratch}
	if _, err := os.Stat(filepath.Join(sub.Root, ".git")); err != nil {
		return nil, nil // not checked out, so the working tree does without it too
	}
	if _, err := sub.Resolve(ctx, commit); err == nil {
		return sub.Export(ctx, commit, dir)
	}
	warnings, err := sub.Export(ctx, "HEAD", dir)
	return append(warnings, fmt.Sprintf("Submodule %s lacks commit %.8s, so its checked-out commit was used.", name, commit)), err
}

// addUntracked brings in test data and what git ignores, such as generated code,
// a vendor folder or go.work. What is new and is built from stays out: it is the change.
func (r *Repo) addUntracked(ctx context.Context, dir string) error {
	untracked, err := r.names(ctx, nil, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	ignored, err := r.names(ctx, nil, "ls-files", "-z", "--others", "--exclude-standard", "--ignored", "--directory")
	if err != nil {
		return err
	}
	ignored = slices.DeleteFunc(ignored, func(name string) bool { return r.vendorsOtherModules(name, dir) })
	for _, name := range append(slices.DeleteFunc(untracked, isBuiltFrom), ignored...) {
		if err := r.bringIn(strings.TrimSuffix(name, "/"), dir); err != nil {
			return err
		}
	}
	return nil
}

func isBuiltFrom(name string) bool {
	inVendor := strings.Contains("/"+name, "/vendor/") && !strings.Contains("/"+name, "/testdata/")
	return IsSource(name) || inVendor || path.Base(name) == "default.pgo"
}

// vendorsOtherModules reports whether name is a vendor folder that was made
// for other requirements than the tree in dir has. The go command would refuse it.
func (r *Repo) vendorsOtherModules(name, dir string) bool {
	goMod := filepath.Join(name, "..", "go.mod")
	return path.Base(name) == "vendor" && tree.Digest(filepath.Join(r.Root, goMod)) != tree.Digest(filepath.Join(dir, goMod))
}

// IsSource reports whether the go command compiles a file of this name.
func IsSource(name string) bool {
	sources := []string{".go", ".s", ".S", ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".m", ".syso"}
	return slices.Contains(sources, path.Ext(name)) && !strings.Contains("/"+name, "/testdata/")
}

// bringIn copies what is small, and links to what is large.
func (r *Repo) bringIn(name, dir string) error {
	const fewFiles, fewBytes = 20_000, 256 << 20
	source, target := filepath.Join(r.Root, name), filepath.Join(dir, name)
	info, err := os.Lstat(source)
	if err != nil || strings.Contains("/"+name+"/", "/.pitstop/") {
		return nil
	}
	if _, err := os.Lstat(target); err == nil || os.MkdirAll(filepath.Dir(target), 0o777) != nil {
		return nil // the commit has something of its own there
	}
	if !info.IsDir() && info.Size() <= fewBytes {
		return tree.EntryOf(info).Copy(r.Root, dir, name)
	}
	if t := tree.Read(source, fewFiles); info.IsDir() && t != nil && t.Size() <= fewBytes {
		return t.Copy(source, target)
	}
	return os.Symlink(source, target)
}
