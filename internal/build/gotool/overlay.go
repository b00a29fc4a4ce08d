package gotool

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

// An Overlay maps the absolute path of a file to that of the file which the go
// command reads in its place. An empty path deletes the file.
type Overlay map[string]string

// ReadOverlay reads the file that -overlay names. For "" the overlay is empty.
func (t *Tool) ReadOverlay(file string) (Overlay, error) {
	overlay := Overlay{}
	if file == "" {
		return overlay, nil
	}
	var given struct{ Replace map[string]string }
	data, err := os.ReadFile(t.Abs(file))
	if err == nil {
		err = json.Unmarshal(data, &given)
	}
	if err != nil {
		return nil, problem.New("cannot read the file that -overlay names: %v", err).Advise("Mend it, or take the flag out of GOFLAGS or -flags.")
	}
	for path, backing := range given.Replace {
		overlay[t.Abs(path)] = t.Abs(backing)
	}
	return overlay, nil
}

// WriteOverlay writes a scratch file, and returns the flag that names it.
func (t *Tool) WriteOverlay(overlay Overlay) (string, error) {
	data, err := json.Marshal(map[string]Overlay{"Replace": overlay})
	if err != nil {
		return "", err
	}
	file, err := t.Scratch.Write("overlay.json", data)
	return "-overlay=" + file, err
}

// Abs resolves a path in a flag as the go command does. It leaves "" as it is.
func (t *Tool) Abs(path string) string {
	switch {
	case path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(t.Dir, path)
}
