package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// partialPrefix starts the name of a file or folder that is still being written.
const partialPrefix = ".partial-"

var errNoHome = errors.New("there is no module and no cache folder")

// A Renderer writes a report in some form.
type Renderer func(io.Writer, *report.Report) error

// Save stores r in a new folder, which appears whole or not at all, and returns it.
func (s *Store) Save(r *report.Report, page Renderer) (string, error) {
	err := errNoHome
	for _, home := range s.homes {
		var folder string
		if folder, err = saveUnder(home, r, page); err == nil {
			return folder, nil
		}
	}
	r.Run.ID = ""
	return "", err
}

// prepare makes a folder for runs, which git ignores.
func prepare(home string) error {
	if err := os.MkdirAll(home, 0o777); err != nil {
		return err
	}
	removeAbandoned(home)
	ignore := filepath.Join(home, ".gitignore")
	if _, err := os.Stat(ignore); err == nil {
		return nil
	}
	return writeWhole(ignore, []byte("*\n"))
}

func saveUnder(home string, r *report.Report, page Renderer) (string, error) {
	if err := prepare(home); err != nil {
		return "", err
	}
	partial, err := os.MkdirTemp(home, partialPrefix)
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(partial)
	r.Run.ID = newID(r.Command)
	if err := errors.Join(writeFiles(partial, r, page), os.Chmod(partial, 0o755)); err != nil {
		return "", err
	}
	folder := filepath.Join(home, r.Run.ID)
	return folder, os.Rename(partial, folder)
}

// newID sorts by time; the microseconds keep two runs at once apart.
func newID(command string) string {
	return strings.Replace(time.Now().UTC().Format("20060102-150405.000000"), ".", "-", 1) + "-" + command
}

// removeAbandoned clears up after a run that was killed while it was being saved.
func removeAbandoned(home string) {
	entries, _ := os.ReadDir(home)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), partialPrefix) && time.Since(info.ModTime()) > time.Minute {
			os.RemoveAll(filepath.Join(home, entry.Name()))
		}
	}
}

// SaveIn stores r in the given folder, in place of a run that is there. It replaces no other file.
func (s *Store) SaveIn(folder string, r *report.Report, page Renderer) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	// The report goes first: without it the folder is no run, so a crash cannot leave a mix of two.
	for _, name := range earlierFiles(folder) {
		os.Remove(filepath.Join(folder, name))
	}
	r.Run.ID = idIn(folder)
	if err := writeFiles(folder, r, page); err != nil {
		return err
	}
	if err := s.remember(folder, r.Command); err != nil {
		r.Warn("Name %s when you apply or show this run. It could not be noted as the last one: %v.", folder, err)
	}
	return nil
}

// remember notes a run that is stored elsewhere, so that it can be the last
// run. The note goes to the cache folder if it can, since -o keeps the tree clean.
func (s *Store) remember(folder, command string) error {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	note := tree.Digest(filepath.Join(folder, ReportFile)) + " " + folder
	err = errNoHome
	for _, home := range slices.Backward(s.homes) {
		if err = errors.Join(prepare(home), writeWhole(filepath.Join(home, newID(command)), []byte(note))); err == nil {
			break
		}
	}
	return err
}

func writeFiles(folder string, r *report.Report, page Renderer) error {
	files := map[string][]byte{}
	maps.Copy(files, r.Files)
	r.Run.Attachments = r.AttachmentNames()
	if r.Patch != "" || r.Command == "tune" {
		files[patchFile] = []byte(r.Patch)
	}
	if len(r.Sources) > 0 {
		files[sourcesFile], _ = json.Marshal(r.Sources) // a map of strings always encodes
	}
	var html, data bytes.Buffer
	if err := page(&html, r); err != nil {
		r.Warn("The page could not be made: %v.", err)
	} else {
		files[PageFile] = html.Bytes()
	}
	if err := r.WriteJSON(&data); err != nil {
		return err
	}
	for _, name := range append(slices.Sorted(maps.Keys(files)), ReportFile) {
		if _, err := os.Lstat(filepath.Join(folder, filepath.Base(name))); err == nil {
			return fmt.Errorf("%s is in the way", filepath.Join(folder, name))
		}
	}
	for name, content := range files {
		if err := writeWhole(filepath.Join(folder, filepath.Base(name)), content); err != nil {
			return err
		}
	}
	return writeWhole(filepath.Join(folder, ReportFile), data.Bytes())
}

func writeWhole(path string, data []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), partialPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := errors.Join(err, f.Close(), os.Chmod(f.Name(), 0o644)); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
