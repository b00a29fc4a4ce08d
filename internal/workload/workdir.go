package workload

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pitstop/pitstop/internal/problem"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/scratch"
)

// The most that is copied for a program to run in.
const (
	maxCopyFiles = 100_000
	maxCopyBytes = 2 << 30
)

// A workdir is where a program runs: the user's folder, or a copy that is put back as it was before each run.
type workdir struct {
	path     string
	origin   string // empty where the program runs in place
	original tree
	clean    tree // the folder before the latest run
}

func copyWorkdir(tmp *scratch.Dir, origin string, args []string) (*workdir, error) {
	original, err := snapshot(origin, maxCopyFiles)
	var size int64
	for _, s := range original {
		size += s.size
	}
	if err != nil || size > maxCopyBytes {
		return nil, problem.New("%s is too large to copy: the limit is %s files and 2 GiB", origin, report.Count(maxCopyFiles)).
			Advise("Start from a smaller folder, or give -in-place to let the program run where it is.")
	}
	base, err := tmp.Mkdir("cwd")
	if err != nil {
		return nil, err
	}
	w := &workdir{origin: origin, original: original, clean: tree{}}
	if w.path, err = mirrorParents(base, origin, levelsUp(args)); err != nil {
		return nil, err
	}
	return w, w.restore(original.changedSince(nil))
}

// levelsUp is how far above the working directory the arguments may point.
func levelsUp(args []string) int {
	levels := 0
	for _, arg := range args {
		levels = max(levels, strings.Count(filepath.ToSlash(arg)+"/", "../"))
	}
	return levels
}

// mirrorParents makes an empty stand-in for origin below base. Its parents hold
// links to what the real ones hold, so that an argument such as ../in.txt is found.
func mirrorParents(base, origin string, levels int) (string, error) {
	parent := filepath.Dir(origin)
	if levels > 0 && parent != origin {
		var err error
		if base, err = mirrorParents(base, parent, levels-1); err != nil {
			return "", err
		}
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			if entry.Name() != filepath.Base(origin) {
				os.Symlink(filepath.Join(parent, entry.Name()), filepath.Join(base, entry.Name()))
			}
		}
	}
	path := filepath.Join(base, filepath.Base(origin))
	return path, os.MkdirAll(path, 0o777)
}

// reset undoes what earlier runs did to a copy.
func (w *workdir) reset() error {
	now, _ := snapshot(w.path, 2*maxCopyFiles)
	if w.origin == "" {
		w.clean = now
		return nil
	}
	if changed := now.changedSince(w.clean); len(changed) > 0 {
		return w.restore(changed)
	}
	return nil
}

func (w *workdir) restore(names []string) error {
	for _, name := range names {
		s, existed := w.original[name]
		path := filepath.Join(w.path, name)
		if info, err := os.Lstat(path); err == nil && info.IsDir() && s.mode.IsDir() {
			os.Chmod(path, 0o777)
			continue
		}
		if err := scratch.RemoveAll(path); err != nil {
			return err
		}
		if existed {
			if err := copyEntry(w.origin, w.path, name, s); err != nil {
				return err
			}
		}
	}
	w.clean, _ = snapshot(w.path, 2*maxCopyFiles)
	return nil
}

// written describes each path that the latest run changed, by a digest of its content.
func (w *workdir) written() map[string]string {
	now, _ := snapshot(w.path, 2*maxCopyFiles)
	written := map[string]string{}
	if now == nil || w.clean == nil {
		return written
	}
	for _, name := range now.changedSince(w.clean) {
		switch s, exists := now[name]; {
		case !exists:
			written[name] = "removed"
		case s.mode.IsRegular():
			written[name] = s.mode.String() + " " + Digest(filepath.Join(w.path, name))
		default:
			written[name] = s.mode.Type().String()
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
