package patch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// stagingSuffix ends the name of a file's new text while it lies beside the file.
const stagingSuffix = ".pitstop-new"

// A target is a file that is about to be replaced, added or deleted.
type target struct {
	name     string
	path     string // with symlinks resolved
	mode     os.FileMode
	old, new []byte
}

// Write replaces, adds or deletes the files below root, all or none, and returns those that it
// changed. It refuses if one is neither its original nor already its new text,
// so a write that was killed halfway can be finished.
func Write(root string, original, patched Files) ([]string, error) {
	targets, err := findTargets(root, original, patched)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, t := range targets {
		defer t.removeStaging()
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
		if err := t.commit(t.new); err != nil {
			return nil, errors.Join(unwritable(t.name, err), restore(targets[:i]))
		}
	}
	return names, nil
}

func findTargets(root string, original, patched Files) ([]target, error) {
	var targets []target
	var changed []string
	for _, name := range patched.Paths() {
		t := target{name: name, path: filepath.Join(root, filepath.FromSlash(name)), mode: 0o644, new: patched[name]}
		err := t.read()
		switch {
		case errors.Is(err, os.ErrPermission):
			return nil, unwritable(name, err)
		case err == nil && Same(t.old, t.new):
		case err != nil || !Same(t.old, original[name]):
			changed = append(changed, name)
		case t.mode&0o200 == 0:
			return nil, unwritable(name, errors.New("it is read-only"))
		default:
			targets = append(targets, t)
		}
	}
	if len(changed) > 0 {
		return nil, problem.New("%s changed since the run read it", report.Some(changed)).
			Advise("No file was written: the fixes were proven for the text as it was. Undo the edit, or tune the code as it is now.").Try("pitstop tune ./...")
	}
	return targets, nil
}

// read notes the file as it is now. It may be missing.
func (t *target) read() error {
	if _, err := os.Lstat(t.path); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	resolved, err := filepath.EvalSymlinks(t.path)
	if err != nil {
		return err
	}
	info, err := os.Stat(resolved)
	if err != nil {
		return err
	}
	// To delete a link is not to delete what it leads to.
	if t.new != nil {
		t.path = resolved
	}
	t.mode = info.Mode().Perm()
	t.old, err = os.ReadFile(resolved)
	return err
}

func unwritable(name string, err error) error {
	return problem.New("cannot write %s: %v", name, err).Advise("No file was changed. Make it and its folder writable, with room on the disk.").Try("pitstop apply")
}

// staging starts with a dot, so the go command ignores one that a killed run left.
func (t target) staging() string {
	return filepath.Join(filepath.Dir(t.path), "."+filepath.Base(t.path)+stagingSuffix)
}

// removeStaging also removes the folder of a new package that was not written after all.
func (t target) removeStaging() {
	if os.Remove(t.staging()) == nil && t.old == nil {
		os.Remove(filepath.Dir(t.path))
	}
}

// commit puts the staged text in the file's place.
func (t target) commit(text []byte) error {
	if text == nil {
		return os.Remove(t.path)
	}
	return os.Rename(t.staging(), t.path)
}

func (t target) stage(text []byte) error {
	if text == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(t.path), 0o777); err != nil {
		return err
	}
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
			err = t.commit(t.old)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s could not be put back, and has its fixes: %w", t.name, err))
		}
	}
	return errors.Join(errs...)
}
