package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/report"
)

// partialPrefix starts the name of a file or folder that is still being written.
const partialPrefix = ".partial-"

// A Renderer writes a report in some form.
type Renderer func(io.Writer, *report.Report) error

// Save stores r in a new folder, which appears whole or not at all, and returns it.
func (s *Store) Save(r *report.Report, page Renderer) (string, error) {
	err := errors.New("there is no module and no cache folder")
	for _, home := range s.homes {
		var folder string
		if folder, err = saveUnder(home, r, page); err == nil {
			return folder, nil
		}
	}
	r.Run.ID = ""
	return "", err
}

func saveUnder(home string, r *report.Report, page Renderer) (string, error) {
	if err := os.MkdirAll(home, 0o777); err != nil {
		return "", err
	}
	ignore := filepath.Join(home, ".gitignore")
	if _, err := os.Stat(ignore); err != nil {
		if err := writeWhole(ignore, []byte("*\n")); err != nil {
			return "", err
		}
	}
	removeAbandoned(home)
	partial, err := os.MkdirTemp(home, partialPrefix)
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(partial)
	// Ids sort by time; the microseconds keep two runs at once apart.
	r.Run.ID = strings.Replace(time.Now().UTC().Format("20060102-150405.000000"), ".", "-", 1) + "-" + r.Command
	if err := errors.Join(writeFiles(partial, r, page), os.Chmod(partial, 0o755)); err != nil {
		return "", err
	}
	folder := filepath.Join(home, r.Run.ID)
	return folder, os.Rename(partial, folder)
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

// SaveIn stores r in the given folder, replacing a run that is there.
func SaveIn(folder string, r *report.Report, page Renderer) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	// Without its report the folder is no run, so a crash cannot leave a mix of two.
	if err := os.Remove(filepath.Join(folder, ReportFile)); err == nil {
		os.Remove(filepath.Join(folder, patchFile))
		os.Remove(filepath.Join(folder, sourcesFile))
	}
	r.Run.ID = filepath.Base(folder)
	return writeFiles(folder, r, page)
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
