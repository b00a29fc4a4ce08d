package patch

import (
	"path/filepath"
	"slices"

	"github.com/pitstop/pitstop/internal/sys/tree"
)

// Outside lists the files that lie outside the project's root, as those of a replaced module do.
func (f Files) Outside() []string {
	return slices.DeleteFunc(f.Paths(), func(path string) bool { return filepath.IsLocal(filepath.FromSlash(path)) })
}

// DiffAt is Diff with paths that git apply takes. Those cannot hold "..", so they start
// at the nearest folder that holds root and all the files. It returns that as a path from root.
func DiffAt(root string, old, new Files) (diff, start string) {
	top := root
	for _, path := range new.Outside() {
		for !tree.Within(top, filepath.Join(root, path)) && top != filepath.Dir(top) {
			top = filepath.Dir(top)
		}
	}
	fromTop := func(files Files) Files {
		moved := Files{}
		for path, text := range files {
			rel, _ := filepath.Rel(top, filepath.Join(root, path))
			moved[filepath.ToSlash(rel)] = text
		}
		return moved
	}
	start, _ = filepath.Rel(root, top)
	return Diff(fromTop(old), fromTop(new)), filepath.ToSlash(start)
}
