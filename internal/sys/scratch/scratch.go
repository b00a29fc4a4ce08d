// Package scratch gives a run one temporary folder for all that it builds and
// writes, and clears up the folders of runs that were killed.
package scratch

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

// Prefix starts the name of a run's folder.
const Prefix = "pitstop-run-"

const lockName = "lock"

// A Dir is a run's temporary folder. It is safe for concurrent use.
type Dir struct {
	root string
	lock *flock.Flock // held while the run lives
	next atomic.Int64
}

// New makes a folder where the go command would: under GOTMPDIR, or else the
// system's temporary folder. That one may be small, or may not let binaries run.
func New() (*Dir, error) {
	parent, variable := goTemp(), "GOTMPDIR"
	if parent == "" {
		parent, variable = os.TempDir(), "TMPDIR"
	}
	sweep(parent)
	d := new(Dir)
	if err := d.create(parent); err != nil {
		return nil, problem.New("cannot make a scratch folder: %v", err).Advise("Set %s to a folder that you can write to.", variable)
	}
	return d, nil
}

// goTemp returns GOTMPDIR, from the environment or as go env -w saved it.
// Asking the go command would need one, and could start a download.
func goTemp() string {
	if dir := os.Getenv("GOTMPDIR"); dir != "" {
		return dir
	}
	config, _ := os.UserConfigDir()
	saved, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env")))
	for line := range strings.Lines(string(saved)) {
		if dir, ok := strings.CutPrefix(line, "GOTMPDIR="); ok {
			return strings.TrimSpace(dir)
		}
	}
	return ""
}

func (d *Dir) create(parent string) error {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return err
	}
	root, err := os.MkdirTemp(parent, Prefix)
	if err != nil {
		return err
	}
	// Overlay keys must be spelled as the go command spells them.
	if d.root, err = filepath.EvalSymlinks(root); err != nil {
		return err
	}
	d.lock = flock.New(filepath.Join(d.root, lockName))
	d.lock.TryLock() // where the file system has no locks, no other run can take it either
	return os.Mkdir(d.Temp(), 0o777)
}

// Path returns a new path, ending in name, that nothing is at yet.
func (d *Dir) Path(name string) string {
	return filepath.Join(d.root, strconv.FormatInt(d.next.Add(1), 10)+"-"+name)
}

// Mkdir makes a new empty folder.
func (d *Dir) Mkdir(name string) (string, error) {
	path := d.Path(name)
	return path, os.Mkdir(path, 0o777)
}

// Write puts data in a new file and returns its path.
func (d *Dir) Write(name string, data []byte) (string, error) {
	path := d.Path(name)
	return path, os.WriteFile(path, data, 0o666)
}

// Temp is the folder for tools' own temporary files.
func (d *Dir) Temp() string { return filepath.Join(d.root, "t") }

// Env points a tool's temporary files here, so that they go even if it is killed.
// The user's code must not get it: under a longer TMPDIR, a Unix socket's path may not fit.
func (d *Dir) Env() []string {
	return []string{"TMPDIR=" + d.Temp(), "TMP=" + d.Temp(), "GOTMPDIR=" + d.Temp()}
}

// Remove deletes the folder and all that is in it.
func (d *Dir) Remove() error {
	d.lock.Close()
	return RemoveAll(d.root)
}

// RemoveAll is os.RemoveAll for a tree that may hold read-only folders.
func RemoveAll(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			os.Chmod(path, 0o700)
		}
		return nil
	})
	if err := os.RemoveAll(root); err != nil {
		return fmt.Errorf("cannot remove scratch files: %w", err)
	}
	return nil
}

// sweep removes the folders whose lock nobody holds.
func sweep(parent string) {
	// A folder this young may belong to a run that has not taken its lock yet.
	const settling = time.Second
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), Prefix) {
			continue
		}
		root := filepath.Join(parent, entry.Name())
		lock := flock.New(filepath.Join(root, lockName))
		if info, err := os.Stat(lock.Path()); err != nil || time.Since(info.ModTime()) < settling {
			continue
		}
		if abandoned, _ := lock.TryLock(); abandoned {
			lock.Close()
			RemoveAll(root)
		}
	}
}
