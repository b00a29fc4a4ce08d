// Package projecttest opens modules for tests.
package projecttest

import (
	"path/filepath"
	"testing"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

// Open opens all the packages of the module in dir.
func Open(t testing.TB, dir string) *project.Project {
	t.Helper()
	tmp, err := scratch.New()
	check(t, err)
	t.Cleanup(func() { tmp.Remove() })
	tool, err := gotool.Find(t.Context(), dir, nil, tmp)
	check(t, err)
	p, err := project.Open(t.Context(), tool, nil, nil)
	check(t, err)
	return p
}

// Write writes the files into dir as the module "a", and opens it.
func Write(t testing.TB, dir string, files map[string]string) *project.Project {
	t.Helper()
	check(t, variant.WriteFile(filepath.Join(dir, "go.mod"), []byte("module a\n\ngo 1.24\n")))
	for name, text := range files {
		check(t, variant.WriteFile(filepath.Join(dir, name), []byte(text)))
	}
	return Open(t, dir)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
