// Package tree notes what is in a folder, and copies folders into scratch space.
package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A Tree is what lies below a folder, by slash-separated relative path.
type Tree map[string]Entry

// An Entry is enough of a file's state to tell that it changed.
type Entry struct {
	Mode     fs.FileMode
	size     int64
	modified time.Time
}

// Read lists all below root but .git and .pitstop. It returns nil if there are more than limit entries.
func Read(root string, limit int) Tree {
	t := Tree{}
	filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
			return nil // what cannot be read cannot be copied or watched
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == ".pitstop"):
			return filepath.SkipDir
		case len(t) >= limit:
			t = nil
			return filepath.SkipAll
		}
		if info, err := entry.Info(); err == nil && entry.Name() != ".git" {
			rel, _ := filepath.Rel(root, path)
			t[filepath.ToSlash(rel)] = EntryOf(info)
		}
		return nil
	})
	return t
}

// EntryOf describes a file.
func EntryOf(info fs.FileInfo) Entry {
	if info.IsDir() {
		return Entry{Mode: info.Mode()}
	}
	return Entry{info.Mode(), info.Size(), info.ModTime()}
}

// Size is the sum of the files' sizes.
func (t Tree) Size() int64 {
	var size int64
	for _, e := range t {
		size += e.size
	}
	return size
}

// ChangedSince lists what was added, changed or removed, folders before their contents.
func (t Tree) ChangedSince(before Tree) []string {
	var changed []string
	for name, e := range t {
		if old, ok := before[name]; !ok || old != e {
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

// Digest returns the SHA-256 of a file; empty if it cannot be read.
func Digest(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, f); err != nil {
		return ""
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// Within reports whether path is dir or lies below it.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
