package overlaid

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Go 1.24 and 1.25 know a standard package by its folder on disk.
func TestFilesJoinPackagesThatExist(t *testing.T) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	files := Logging(strings.TrimSpace(string(goroot)))
	if len(files) < 3 {
		t.Fatalf("got %d files", len(files))
	}
	for path := range files {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			t.Error(err)
		}
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s would replace a file of the standard library", path)
		}
	}
}
