package prove

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/project/projecttest"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/catalog"
)

// A fixture is a module from testdata, with CRLF line ends, behind a symlink and a path with spaces.
type fixture struct {
	testing.TB
	old variant.Variant
}

func open(t testing.TB, name string) fixture {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	must(t, err)
	for i, file := range archive.Files {
		if strings.HasSuffix(file.Name, ".go") {
			archive.Files[i].Data = bytes.ReplaceAll(file.Data, []byte("\n"), []byte("\r\n"))
		}
	}
	files, err := txtar.FS(archive)
	must(t, err)
	dir := filepath.Join(t.TempDir(), "my code")
	must(t, os.CopyFS(dir, files))
	if link := dir + " linked"; os.Symlink(dir, link) == nil {
		dir = link
	}
	t.Setenv("TMPDIR", t.TempDir()) // a flaky test keeps its count there
	return fixture{t, variant.Of(projecttest.Open(t, dir))}
}

// workloads lists those that a request asks for.
func (f fixture) workloads(req catalog.Request) func() []workload.Workload {
	req.Dir = f.old.Project.Root
	found, err := catalog.Open(f.Context(), f.old, req)
	must(f.TB, err)
	_, err = found.List(f.Context(), new(binaries.Cache).Side(f.old), func(binaries.Target) bool { return true })
	must(f.TB, err)
	return found.Listed
}

// run puts a replacement of text in a file through the gates.
func (f fixture) run(p *Prover, file, from, to string, gates []string) ([]report.Gate, error) {
	f.Helper()
	path := f.old.Project.Abs(file)
	src, err := os.ReadFile(path)
	must(f.TB, err)
	if !strings.Contains(string(src), from) {
		f.Fatalf("%s lacks %q", file, from)
	}
	next := f.old.With(map[string][]byte{path: []byte(strings.Replace(string(src), from, to, 1))})
	return p.Run(f.Context(), next, []string{file}, gates...)
}

// refuses checks that the gates give no verdict, but an error that holds the details.
func (f fixture) refuses(p *Prover, file, from, to string, gates []string, details ...string) {
	f.Helper()
	results, err := f.run(p, file, from, to, gates)
	for _, detail := range details {
		if err == nil || !strings.Contains(err.Error(), detail) {
			f.Errorf("%q: got %+v and error %v, want an error with %q", to, results, err, detail)
		}
	}
}

// expect checks the last gate's verdict on a replacement.
func (f fixture) expect(p *Prover, file, from, to string, gates []string, status report.Status, details ...string) report.Gate {
	f.Helper()
	results, err := f.run(p, file, from, to, gates)
	must(f.TB, err)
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

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
