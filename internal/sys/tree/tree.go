// Package tree notes what is in a folder, and copies folders into scratch space.
package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/sys/scratch"
)

// A Tree is what lies below a folder, by slash-separated relative path.
type Tree map[string]Entry

// An Entry is enough of a file's state to tell that it changed.
type Entry struct {
	Mode     fs.FileMode
	size     int64
	modified time.Time
}

// NoLimit is the limit with which Read lists a folder of any size.
const NoLimit = math.MaxInt

// Read lists all below root but .git and pitstop's own folders. It returns nil if there are more than limit entries.
func Read(root string, limit int) Tree { return read(root, limit, false) }

func read(root string, limit int, everything bool) Tree {
	t := Tree{}
	var walk func(prefix string) bool
	walk = func(prefix string) bool {
		entries, _ := os.ReadDir(filepath.Join(root, prefix)) // what cannot be read cannot be copied or watched
		for _, entry := range entries {
			name := entry.Name()
			if !everything && (name == ".git" || isOurs(name)) {
				continue
			}
			if info, err := entry.Info(); err == nil {
				t[prefix+name] = EntryOf(info)
			}
			if len(t) > limit || entry.IsDir() && !walk(prefix+name+"/") {
				return false
			}
		}
		return true
	}
	if !walk("") {
		return nil
	}
	return t
}

// isOurs reports whether a folder of that name holds stored runs or scratch files.
func isOurs(name string) bool { return name == ".pitstop" || strings.HasPrefix(name, scratch.Prefix) }

func (e Entry) isLink() bool { return e.Mode&fs.ModeSymlink != 0 }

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

// Written describes each path that changed since before, a file by a digest of its content. t was read at root.
func (t Tree) Written(root string, before Tree) map[string]string {
	written := map[string]string{}
	for _, name := range t.ChangedSince(before) {
		switch entry, exists := t[name]; {
		case !exists:
			written[name] = "removed"
		case entry.Mode.IsRegular():
			written[name] = entry.Mode.String() + " " + Digest(filepath.Join(root, name))
		default:
			written[name] = entry.Mode.Type().String()
		}
	}
	return written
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
