package patch

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// stagingSuffix ends the name of a file's new text while it lies beside the file.
const stagingSuffix = ".pitstop-new"

func isLocal(path string) bool { return filepath.IsLocal(filepath.FromSlash(path)) }

// A target is a file that is about to be replaced.
type target struct {
	name     string
	path     string // with symlinks resolved
	mode     os.FileMode
	old, new []byte
}

// Write replaces the files below root, all or none, and returns those that it
// changed. It refuses if one is neither its original nor already its new text,
// so a write that was killed halfway can be finished.
func Write(root string, original, patched Files) ([]string, error) {
	targets, err := findTargets(root, original, patched)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, t := range targets {
		defer os.Remove(t.staging())
		if err := t.stage(t.new); err != nil {
			return nil, unwritable(t.name, err)
		}
		names = append(names, t.name)
	}
	// Staging can take a while on a slow disk.
	if _, err := findTargets(root, original, patched); err != nil {
		return nil, err
	}
	for i, t := range targets {
		if err := os.Rename(t.staging(), t.path); err != nil {
			return nil, errors.Join(unwritable(t.name, err), restore(targets[:i]))
		}
	}
	return names, nil
}

func findTargets(root string, original, patched Files) ([]target, error) {
	var targets []target
	var changed []string
	for _, name := range patched.Paths() {
		path, err := filepath.EvalSymlinks(filepath.Join(root, filepath.FromSlash(name)))
		var now []byte
		if err == nil {
			now, err = os.ReadFile(path)
		}
		switch {
		case err == nil && bytes.Equal(now, patched[name]):
			continue
		case errors.Is(err, os.ErrPermission):
			return nil, unwritable(name, err)
		case err != nil || !bytes.Equal(now, original[name]):
			changed = append(changed, name)
			continue
		}
		info, err := os.Stat(path)
		if err == nil && info.Mode().Perm()&0o200 == 0 {
			err = errors.New("it is read-only")
		}
		if err != nil {
			return nil, unwritable(name, err)
		}
		targets = append(targets, target{name, path, info.Mode().Perm(), now, patched[name]})
	}
	if len(changed) > 0 {
		return nil, problem.New("%s changed since the run read it", report.Some(changed)).
			Advise("No file was written: the fixes were proven for the text as it was. Undo the edit, or tune the code as it is now.").Try("pitstop tune ./...")
	}
	return targets, nil
}

func unwritable(name string, err error) error {
	return problem.New("cannot write %s: %v", name, err).Advise("No file was changed. Make it and its folder writable, with room on the disk.").Try("pitstop apply")
}

// staging starts with a dot, so the go command ignores one that a killed run left.
func (t target) staging() string {
	return filepath.Join(filepath.Dir(t.path), "."+filepath.Base(t.path)+stagingSuffix)
}

func (t target) stage(text []byte) error {
	os.Remove(t.staging())
	f, err := os.OpenFile(t.staging(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, t.mode)
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	return errors.Join(err, f.Sync(), f.Close(), os.Chmod(t.staging(), t.mode))
}

func restore(written []target) error {
	var errs []error
	for _, t := range written {
		err := t.stage(t.old)
		if err == nil {
			err = os.Rename(t.staging(), t.path)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s could not be put back, and has its fixes: %w", t.name, err))
		}
	}
	return errors.Join(errs...)
}
