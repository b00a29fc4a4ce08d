// Package store keeps runs, each in a folder of its own under .pitstop.
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

// Folder is the name of the store in a module's root.
const Folder = ".pitstop"

// The files of a run. Attachments lie beside them.
const (
	ReportFile  = "report.json"
	PageFile    = "report.html"
	patchFile   = "fix.patch"
	sourcesFile = "sources.json"
)

// A Store is where the runs of one module are.
type Store struct {
	dir string
	// homes are the folders that may hold runs, the preferred one first.
	homes []string
}

// For returns the store of the module that holds dir. Where there is none, or
// it cannot be written to, runs go to the user's cache folder.
func For(dir string) *Store {
	s := &Store{dir: dir}
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	if root := moduleRoot(dir); root != "" {
		s.homes, dir = []string{filepath.Join(root, Folder)}, root
	}
	if cache, err := os.UserCacheDir(); err == nil {
		sum := sha256.Sum256([]byte(dir))
		s.homes = append(s.homes, filepath.Join(cache, "pitstop", "runs", hex.EncodeToString(sum[:6])))
	}
	return s
}

// moduleRoot is empty outside a module or workspace, and in the Go distribution itself.
func moduleRoot(dir string) string {
	for {
		if data, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			if path := modfile.ModulePath(data); path == "std" || path == "cmd" {
				return ""
			}
			return dir
		}
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			return dir
		}
		if filepath.Dir(dir) == dir {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// List returns the folders of the stored runs, newest first.
func (s *Store) List() []string {
	var folders []string
	for _, home := range s.homes {
		entries, _ := os.ReadDir(home)
		for _, entry := range entries {
			if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				folders = append(folders, filepath.Join(home, entry.Name()))
			}
		}
	}
	slices.SortFunc(folders, func(a, b string) int { return strings.Compare(filepath.Base(b), filepath.Base(a)) })
	return folders
}

// Last returns the folder of the newest run of one of the commands, or of any if none is named.
func (s *Store) Last(commands ...string) (string, error) {
	for _, folder := range s.List() {
		if len(commands) == 0 || slices.ContainsFunc(commands, func(c string) bool { return strings.HasSuffix(folder, "-"+c) }) {
			return folder, nil
		}
	}
	kind := ""
	if len(commands) > 0 {
		kind = " of " + strings.Join(commands, " or ")
	}
	return "", problem.New("no run%s is stored here", kind).
		Advise("Name the folder of one that was stored with -o, or make one.").Try("pitstop tune ./...")
}

// Find returns the folder or report file that name stands for: a run's id, a path, or if empty the last run.
func (s *Store) Find(name string) (string, error) {
	if name == "" {
		return s.Last()
	}
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(s.dir, name)
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	for _, folder := range s.List() {
		if filepath.Base(folder) == name {
			return folder, nil
		}
	}
	return "", problem.New("%s is neither a stored run nor a file", name).Advise("See which runs there are.").Try("pitstop show -runs")
}

// Display shortens a path for people: relative to the working directory if it is near.
func Display(path string) string {
	cwd, _ := os.Getwd()
	if real, err := filepath.EvalSymlinks(cwd); err == nil {
		cwd = real
	}
	if rel, err := filepath.Rel(cwd, path); err == nil && len(rel) < len(path) {
		return rel
	}
	return path
}
