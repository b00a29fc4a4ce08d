package store

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/report"
)

func blankPage(io.Writer, *report.Report) error { return nil }

func module(t *testing.T) string {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir := t.TempDir()
	os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module m\n"), 0o666)
	return dir
}

func sample(command string) *report.Report {
	r := report.New(command)
	r.Run, r.Patch = &report.Run{Version: "test"}, "a patch"
	r.Sources["a.go"], r.Files["cpu.pprof"] = "package a", []byte{1, 2}
	return r
}

func TestARunOpensAsItWasSaved(t *testing.T) {
	s, saved := For(module(t)), sample("tune")
	folder, err := s.Save(saved, blankPage)
	if err != nil {
		t.Fatal(err)
	}
	s.Save(sample("diagnose"), blankPage)
	last := s.Runs("tune")[0].Folder
	found, _ := s.Find(saved.Run.ID)
	if opened, err := Load(found); err != nil || last != folder || !reflect.DeepEqual(opened, saved) {
		t.Errorf("got %+v and %v from %s, want %+v", opened, err, last, saved)
	}
	if ignore, _ := os.ReadFile(filepath.Join(folder, "..", ".gitignore")); string(ignore) != "*\n" {
		t.Errorf("the store does not ignore itself: %q", ignore)
	}
}

func TestAHalfWrittenRunIsNotListedAndIsClearedUp(t *testing.T) {
	dir := module(t)
	partial := filepath.Join(dir, Folder, partialPrefix+"1")
	os.MkdirAll(partial, 0o777)
	os.Chtimes(partial, time.Time{}, time.Now().Add(-time.Hour))
	if runs := For(dir).List(); len(runs) != 0 {
		t.Errorf("listed %v", runs)
	}
	For(dir).Save(sample("tune"), blankPage)
	if _, err := os.Stat(partial); err == nil {
		t.Error("it is still there")
	}
}

func TestDamageIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		`{"schema": 2, "command": "tune"}`: "Update pitstop",
		`{"schema": 1, "comm`:              "damaged or cut off",
		`{"name": "x"}`:                    "not a pitstop report",
	} {
		path := filepath.Join(t.TempDir(), ReportFile)
		os.WriteFile(path, []byte(content), 0o666)
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", content, err, want)
		}
	}
}

func TestARunStoredElsewhereCanBeTheLast(t *testing.T) {
	s, out := For(module(t)), t.TempDir()
	older, _ := s.Save(sample("tune"), blankPage)
	if err := s.SaveIn(out, sample("tune"), blankPage); err != nil {
		t.Fatal(err)
	}
	if last, err := s.Last(); last != out || err != nil {
		t.Errorf("the last run is %s: %v", last, err)
	}
	if err := s.SaveIn(out, sample("diagnose"), blankPage); err != nil {
		t.Fatal(err)
	}
	if s.Runs("tune")[0].Check() == nil {
		t.Error("the run of tune was replaced, and is not said to be gone")
	}
	if got := s.List(); !reflect.DeepEqual(got, []string{out, older}) {
		t.Errorf("listed %v", got)
	}
}

func TestOnlyAnEarlierRunIsReplaced(t *testing.T) {
	s := For(module(t))
	for _, name := range []string{"fix.patch", "cpu.pprof", "report.html", "report.json", "sources.json"} {
		for _, earlier := range []bool{false, true} {
			out := t.TempDir()
			path := filepath.Join(out, name)
			os.WriteFile(filepath.Join(out, "notes.txt"), nil, 0o666)
			if earlier {
				s.SaveIn(out, sample("tune"), blankPage)
				if CheckFolder(out, []string{path}) == nil || CheckFolder(out, []string{out}) == nil {
					t.Errorf("%s may be replaced while it is read", name)
				}
			}
			if err := CheckFolder(out, nil); err != nil {
				t.Error(err)
			}
			os.WriteFile(path, []byte("mine"), 0o666)
			os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour))
			if CheckFolder(out, nil) == nil || s.SaveIn(out, sample("tune"), blankPage) == nil {
				t.Errorf("%s does not stop the run", name)
			}
			if data, _ := os.ReadFile(path); string(data) != "mine" {
				t.Errorf("%s was replaced", name)
			}
		}
	}
}
