package workload

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// A workdir is where a program runs: the user's folder, or a copy that is put back as it was before each run.
type workdir struct {
	path     string
	origin   string // empty where the program runs in place
	original tree.Tree
	clean    tree.Tree // the folder before the latest run
}

func copyWorkdir(tmp *scratch.Dir, origin string, args []string) (*workdir, error) {
	original, tooLarge := tree.ReadToCopy(origin)
	if tooLarge != nil {
		return nil, tooLarge.Advise("Start from a smaller folder, or give -in-place to let the program run where it is.")
	}
	base, err := tmp.Mkdir("cwd")
	if err != nil {
		return nil, err
	}
	w := &workdir{origin: origin, original: original}
	if w.path, err = tree.StandIn(base, origin, levelsUp(args)); err != nil {
		return nil, err
	}
	return w, w.restore(original.ChangedSince(nil))
}

// levelsUp is how far above the working directory the arguments may point.
func levelsUp(args []string) int {
	levels := 0
	for _, arg := range args {
		levels = max(levels, strings.Count(filepath.ToSlash(arg)+"/", "../"))
	}
	return levels
}

func (w *workdir) read() tree.Tree { return tree.Read(w.path, 2*tree.MaxFiles) }

// reset undoes what earlier runs did to a copy.
func (w *workdir) reset() error {
	now := w.read()
	if w.origin == "" {
		w.clean = now
		return nil
	}
	if changed := now.ChangedSince(w.clean); len(changed) > 0 {
		return w.restore(changed)
	}
	return nil
}

func (w *workdir) restore(names []string) error {
	for _, name := range names {
		entry, existed := w.original[name]
		path := filepath.Join(w.path, name)
		if info, err := os.Lstat(path); err == nil && info.IsDir() && entry.Mode.IsDir() {
			os.Chmod(path, 0o755)
			continue
		}
		if err := scratch.RemoveAll(path); err != nil {
			return err
		}
		if existed {
			if err := entry.Copy(w.origin, w.path, name); err != nil {
				return err
			}
		}
	}
	w.clean = w.read()
	return nil
}

// written describes each path that the latest run changed, by a digest of its content.
func (w *workdir) written() map[string]string {
	now, written := w.read(), map[string]string{}
	if now == nil || w.clean == nil {
		return written
	}
	for _, name := range now.ChangedSince(w.clean) {
		switch entry, exists := now[name]; {
		case !exists:
			written[name] = "removed"
		case entry.Mode.IsRegular():
			written[name] = entry.Mode.String() + " " + tree.Digest(filepath.Join(w.path, name))
		default:
			written[name] = entry.Mode.Type().String()
		}
	}
	return written
}
