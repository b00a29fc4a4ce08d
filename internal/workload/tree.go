package workload

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/gotool"
)

// watchLimit is the most files that are watched for a benchmark's writes.
const watchLimit = 5000

var errTooManyFiles = errors.New("too many files")

// A tree is what lies below a folder, by slash-separated relative path.
type tree map[string]stamp

type stamp struct {
	mode     fs.FileMode
	size     int64
	modified time.Time
}

func snapshot(root string, limit int) (tree, error) {
	t := tree{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return nil // what cannot be read cannot be copied or watched
		}
		if entry.IsDir() && (entry.Name() == ".git" || entry.Name() == ".pitstop") {
			return filepath.SkipDir
		}
		if len(t) >= limit {
			return errTooManyFiles
		}
		if info, err := entry.Info(); err == nil {
			rel, _ := filepath.Rel(root, path)
			s := stamp{mode: info.Mode()}
			if !info.IsDir() {
				s.size, s.modified = info.Size(), info.ModTime()
			}
			t[filepath.ToSlash(rel)] = s
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

// changedSince lists what was added, changed or removed, folders before their contents.
func (t tree) changedSince(before tree) []string {
	var changed []string
	for name, s := range t {
		if before[name] != s {
			changed = append(changed, name)
		}
	}
	for name := range before {
		if _, ok := t[name]; !ok {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return changed
}

// copyEntry copies one entry of the tree at from to the tree at to.
func copyEntry(from, to, name string, s stamp) error {
	source, target := filepath.Join(from, name), filepath.Join(to, name)
	switch {
	case s.mode.IsDir():
		return os.MkdirAll(target, 0o777)
	case s.mode&fs.ModeSymlink != 0:
		link, err := os.Readlink(source)
		if err != nil {
			return err
		}
		if !filepath.IsAbs(link) {
			link = filepath.Join(filepath.Dir(source), link)
		}
		if gotool.Within(from, link) { // a write through it must stay in the copy
			rel, _ := filepath.Rel(from, link)
			link = filepath.Join(to, rel)
		}
		return os.Symlink(link, target)
	case !s.mode.IsRegular():
		return nil
	}
	in, err := os.Open(source)
	if err != nil {
		return nil // the program could not read it either
	}
	defer in.Close()
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, s.mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(target, s.modified, s.modified))
}
