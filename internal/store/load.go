package store

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pitstop/pitstop/internal/problem"
	"github.com/pitstop/pitstop/internal/report"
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
	if !errors.Is(err, fs.ErrNotExist) && (err != nil || json.Unmarshal(data, &r.Sources) != nil || r.Sources == nil) {
		r.Sources = map[string]string{}
		r.Warn("The run's %s is damaged, so its source cannot be shown.", sourcesFile)
	}
	for _, name := range r.Run.Attachments {
		data, err := os.ReadFile(filepath.Join(folder, filepath.Base(name)))
		if err != nil {
			r.Warn("The run has lost its file %s.", name)
			continue
		}
		r.Files[name] = data
	}
	return r, nil
}

// ReadReport reads a report's JSON alone.
func ReadReport(path string) (*report.Report, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, problem.New("cannot read the run: %v", err).Advise("See which runs there are.").Try("pitstop show -runs")
	}
	var head struct{ Schema int }
	if json.Unmarshal(data, &head) == nil && head.Schema > report.Schema {
		return nil, problem.New("%s has schema %d, and this pitstop reads up to %d", path, head.Schema, report.Schema).
			Advise("A newer pitstop wrote it. Update pitstop to open it.")
	}
	r := report.New("")
	if err := json.Unmarshal(data, r); err != nil {
		return nil, problem.New("%s is damaged or cut off: %v", path, err).Advise("Run the command that made it again.")
	}
	if head.Schema < 1 || r.Command == "" {
		return nil, problem.New("%s is JSON, but not a pitstop report", path).Advise("Give a run's folder, or what pitstop printed with -json.")
	}
	return r, nil
}
