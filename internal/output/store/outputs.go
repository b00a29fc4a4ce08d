package store

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// CheckFolder refuses a folder for -o if storing a run there could replace a
// file of the user's, or one of the paths that the run reads.
func CheckFolder(folder string, inputs []string) error {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return problem.New("cannot use -o: %v", err).Advise("Nothing was run. Give -o a new or empty folder.")
	}
	ours := earlierFiles(folder)
	var theirs []string
	for _, entry := range entries {
		if name := entry.Name(); mayBeWritten(name) && !slices.Contains(ours, name) {
			theirs = append(theirs, name)
		}
	}
	if len(theirs) > 0 {
		return problem.New("a run in %s could replace %s, which no earlier run left so", folder, report.Some(theirs)).
			Advise("Nothing was run or written. Give -o a new or empty folder.")
	}
	for _, name := range ours {
		path := filepath.Join(folder, name)
		if slices.ContainsFunc(inputs, func(input string) bool { return reads(input, path) }) {
			return problem.New("-o would replace %s, which this run reads", path).Advise("Nothing was run or written. Give -o another folder.")
		}
	}
	return nil
}

// mayBeWritten reports whether a run may have a file of that name. Profiles are named for their workloads.
func mayBeWritten(name string) bool {
	name = strings.ToLower(name) // as some file systems do
	fixed := []string{ReportFile, PageFile, patchFile, sourcesFile, patch.FileName, "old.txt", "new.txt", "default.pgo"}
	return slices.Contains(fixed, name) || numbered.MatchString(name)
}

var numbered = regexp.MustCompile(`\.pprof$|^proposer-[0-9]+(\.log|-brief\.md)$`)

// reads reports whether a command that is given input reads file.
func reads(input, file string) bool {
	if sameFile(input, file) {
		return true
	}
	// A folder stands for its files, unless it is a package.
	sources, _ := filepath.Glob(filepath.Join(input, "*.go"))
	return len(sources) == 0 && sameFile(input, filepath.Dir(file))
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// earlierFiles lists the files of a run that was stored in folder, less those that were changed since.
func earlierFiles(folder string) []string {
	path := filepath.Join(folder, ReportFile)
	r, err := ReadReport(path)
	// What -json printed and the user saved there has the id of another folder, or none.
	if err != nil || r.Run == nil || r.Run.ID != idIn(folder) {
		return nil
	}
	names := append([]string{ReportFile, PageFile, sourcesFile}, r.Run.Attachments...)
	if data, err := os.ReadFile(filepath.Join(folder, patchFile)); err == nil && string(data) == r.Patch {
		names = append(names, patchFile)
	}
	last, err := os.Stat(path) // the report is written last
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(names, func(name string) bool {
		info, err := os.Lstat(filepath.Join(folder, name))
		return err != nil || name != filepath.Base(name) || info.ModTime().After(last.ModTime())
	})
}

func idIn(folder string) string {
	abs, _ := filepath.Abs(folder)
	return filepath.Base(abs)
}

// CheckFile refuses the file that a flag names for a page or a picture, if it holds anything but an earlier one.
func CheckFile(flag, path string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	head := make([]byte, 2048)
	if f, err := os.Open(path); err == nil {
		io.ReadFull(f, head)
		f.Close()
	}
	if bytes.Contains(head, []byte("<title>pitstop ")) || bytes.Contains(head, []byte(`data-generator="pitstop"`)) {
		return nil
	}
	return problem.New("-%s would replace %s, which does not have pitstop's mark", flag, path).Advise("Nothing was written. Name another file, or remove that one.")
}
