package prove

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/pitstop/pitstop/internal/job"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/scratch"
	"github.com/pitstop/pitstop/internal/variant"
)

// A fixture is a module from testdata, on disk.
type fixture struct {
	*testing.T
	job *job.Job
	old variant.Variant
}

func open(t *testing.T, name string) fixture {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	must(t, err)
	files, err := txtar.FS(archive)
	must(t, err)
	dir := t.TempDir()
	must(t, os.CopyFS(dir, files))
	tmp, err := scratch.New()
	must(t, err)
	t.Cleanup(func() { tmp.Remove() })
	j := &job.Job{Report: new(report.Report), Scratch: tmp, Dir: dir}
	proj, err := j.Open(t.Context(), nil)
	must(t, err)
	return fixture{t, j, variant.Of(proj)}
}

// expect replaces text in a file, and checks the last gate's verdict on that.
func (f fixture) expect(p *Prover, file, from, to string, gates []string, status report.Status, details ...string) report.Gate {
	f.Helper()
	path := f.old.Project.Abs(file)
	src, err := os.ReadFile(path)
	must(f.T, err)
	if !strings.Contains(string(src), from) {
		f.Fatalf("%s lacks %q", file, from)
	}
	next := f.old.With(map[string][]byte{path: []byte(strings.Replace(string(src), from, to, 1))})
	results, err := p.Run(f.Context(), next, []string{file}, gates...)
	must(f.T, err)
	last := results[len(results)-1]
	f.Logf("%+v", results)
	if last.Status != status {
		f.Errorf("%q: %s is %s, want %s: %s", to, last.Gate, last.Status, status, last.Detail)
	}
	for _, detail := range details {
		if !strings.Contains(last.Detail, detail) {
			f.Errorf("%q: %s says %q, which lacks %q", to, last.Gate, last.Detail, detail)
		}
	}
	return last
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
