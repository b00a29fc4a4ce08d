package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/textfile"
)

// Load reads a run's folder, or a report that -json printed, with whatever
// sources and attachments lie beside it.
func Load(path string) (*report.Report, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, ReportFile)
	}
	r, err := ReadReport(path)
	if err != nil {
		return nil, err
	}
	if filepath.Base(path) != ReportFile || r.Run == nil {
		return r, nil
	}
	folder := filepath.Dir(path)
	data, err := os.ReadFile(filepath.Join(folder, sourcesFile))
	var sources map[string]string
	if err == nil {
		err = json.Unmarshal(data, &sources)
	}
	maps.Copy(r.Sources, sources)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.Warn("The run's %s cannot be read, so its source is not shown: %v.", sourcesFile, err)
	}
	for _, name := range r.Run.Attachments {
		data, err := os.ReadFile(filepath.Join(folder, filepath.Base(name)))
		if err != nil {
			r.Warn("The run has lost its file %s: %v.", name, errors.Unwrap(err))
			continue
		}
		r.Files[name] = data
	}
	return r, nil
}

// ReadReport reads a report's JSON alone.
func ReadReport(path string) (*report.Report, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) && filepath.Base(path) == ReportFile {
		return nil, problem.New("the run in %s is damaged: it has no %s", filepath.Dir(path), ReportFile).Advise("Run the command that made it again.")
	} else if err != nil {
		return nil, problem.New("cannot read the run: %v", err).Advise("See which runs there are.").Try("pitstop show -runs")
	}
	defer f.Close()
	return ParseReport(path, f)
}

// ParseReport reads a report's JSON as a shell or a CI system may have saved it. The path is for errors.
func ParseReport(path string, file io.Reader) (*report.Report, error) {
	data, err := textfile.ReadAll(file)
	if err == nil {
		data, err = io.ReadAll(textfile.Decode(bytes.NewReader(data)))
	}
	if err != nil {
		return nil, problem.New("cannot read %s: %v", path, err).Advise("Run the command that made it again.")
	}
	r := report.New("")
	r.Schema = 0
	// A field of another type does not stop the decoder, so a newer schema's number is still read.
	err = json.Unmarshal(data, r)
	if r.Schema > report.Schema {
		return nil, problem.New("%s has schema %d, and this pitstop reads up to %d", path, r.Schema, report.Schema).
			Advise("A newer pitstop wrote it. Update pitstop to open it.")
	}
	if err != nil {
		return nil, problem.New("%s is damaged or cut off: %v", path, err).Advise("Run the command that made it again.")
	}
	if r.Schema < 1 || r.Command == "" {
		return nil, problem.New("%s is JSON, but not a pitstop report", path).Advise("Give a run's folder, or what pitstop printed with -json.")
	}
	return r, nil
}
