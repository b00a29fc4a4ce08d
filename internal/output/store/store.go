// Package store keeps runs, each in a folder of its own under .pitstop.
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/tree"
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

// A Run is one run that was stored.
type Run struct {
	Folder string
	// Gone is set if it was stored with -o, and the folder no longer holds it.
	Gone bool
	id   string
}

var idPattern = regexp.MustCompile(`^\d{8}-\d{6}-\d{6}-`)

// Runs returns the runs of a command, or if that is empty of all, newest first.
func (s *Store) Runs(command string) []Run {
	var runs []Run
	for _, home := range s.homes {
		entries, _ := os.ReadDir(home)
		for _, entry := range entries {
			run := Run{Folder: filepath.Join(home, entry.Name()), id: entry.Name()}
			if strings.HasPrefix(run.id, ".") || !strings.HasSuffix(run.id, command) {
				continue
			}
			if !idPattern.MatchString(run.id) {
				run.id = "" // the user named it, so its age is not known
			}
			if !entry.IsDir() { // a note that remember wrote
				note, _ := os.ReadFile(run.Folder)
				digest, folder, _ := strings.Cut(string(note), " ")
				run.Folder, run.Gone = folder, tree.Digest(filepath.Join(folder, ReportFile)) != digest
			}
			runs = append(runs, run)
		}
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return strings.Compare(b.id, a.id) })
	return runs
}

// Check refuses a run that is gone. An older one must not take its place unasked.
func (r Run) Check() error {
	if !r.Gone {
		return nil
	}
	return problem.New("the last run was stored in %s, and is no longer there", Display(r.Folder)).Advise("Name the run that you mean.").Try("pitstop show -runs")
}

// List returns the folders of the runs that can be opened, newest first.
func (s *Store) List() []string {
	var folders []string
	for _, run := range s.Runs("") {
		if !run.Gone && !slices.Contains(folders, run.Folder) {
			folders = append(folders, run.Folder)
		}
	}
	return folders
}

// Last returns the folder of the newest run.
func (s *Store) Last() (string, error) {
	runs := s.Runs("")
	if len(runs) == 0 {
		return "", problem.New("no run is stored here").Advise("Name the folder of one, or make one.").Try("pitstop tune ./...")
	}
	return runs[0].Folder, runs[0].Check()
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
