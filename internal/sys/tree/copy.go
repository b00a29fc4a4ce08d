package tree

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

// The most that is copied into scratch space.
const (
	MaxFiles = 100_000
	maxBytes = 2 << 30
)

// ReadToCopy is Read that refuses a folder too large to copy. The caller adds the advice.
func ReadToCopy(root string) (Tree, *problem.Error) {
	t := Read(root, MaxFiles)
	if t == nil || t.Size() > maxBytes {
		return nil, problem.New("%s is too large to copy: the limit is 100,000 files and 2 GiB", root)
	}
	return t, nil
}

// Copy copies t, which was read at from, into the folder to.
func (t Tree) Copy(from, to string) error {
	if err := os.MkdirAll(to, 0o777); err != nil {
		return err
	}
	for _, name := range t.ChangedSince(nil) {
		if err := t[name].Copy(from, to, name); err != nil {
			return err
		}
	}
	return nil
}

// Copy copies the entry with the given name from one tree to another.
func (e Entry) Copy(from, to, name string) error {
	source, target := filepath.Join(from, name), filepath.Join(to, name)
	switch {
	case e.Mode.IsDir():
		return os.MkdirAll(target, 0o777)
	case e.isLink():
		_, link := readLink(source)
		if Within(from, link) { // a write through it must stay in the copy
			rel, _ := filepath.Rel(from, link)
			link = filepath.Join(to, rel)
		}
		return os.Symlink(link, target)
	case !e.Mode.IsRegular():
		return nil
	}
	return e.copyFile(source, target)
}

func (e Entry) copyFile(source, target string) error {
	if clone(source, target) {
		return nil
	}
	in, err := os.Open(source)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil // the user's code could not read it either
	} else if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, e.Mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(target, e.modified, e.modified))
}

// StandIn makes an empty folder below base to take the place of origin. That
// many levels of its parents hold links to what the real ones hold, so that a
// path such as ../in.txt, or a replace line, still leads where it did.
func StandIn(base, origin string, levels int) (string, error) {
	if parent := filepath.Dir(origin); levels > 0 && parent != origin {
		var err error
		if base, err = StandIn(base, parent, levels-1); err != nil {
			return "", err
		}
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			if name := entry.Name(); name != filepath.Base(origin) && name != ".git" {
				os.Symlink(filepath.Join(parent, name), filepath.Join(base, name))
			}
		}
	}
	path := filepath.Join(base, filepath.Base(origin))
	return path, os.MkdirAll(path, 0o777)
}
