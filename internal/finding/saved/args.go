package saved

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload/service"
)

// Args are a command's arguments, by kind.
type Args struct{ Patterns, Files, URLs []string }

// savedExtensions end the names that are taken for a file even if there is none.
var savedExtensions = append([]string{".gz", ".out", ".log", ".txt"}, profileExtensions...)

// profileExtensions end the names of the files that are read from a folder.
var profileExtensions = []string{".pprof", ".prof", ".pb", ".trace", ".folded", ".collapsed"}

// SortArgs tells saved files from packages and URLs. A folder of profiles stands for the files in it.
func (in Input) SortArgs(args []string) (Args, error) {
	var t Args
	for _, arg := range args {
		info, err := os.Stat(in.path(arg))
		switch {
		case err != nil && service.IsURL(arg):
			t.URLs = append(t.URLs, arg)
		case err == nil && info.IsDir():
			if saved := in.savedIn(arg); len(saved) > 0 {
				t.Files = append(t.Files, saved...)
			} else if isEmpty(in.path(arg)) {
				return t, problem.New("the folder %s is empty", arg).Advise("Name a package, or a folder that holds profiles.")
			} else {
				t.Patterns = append(t.Patterns, arg)
			}
		case err == nil && filepath.Ext(arg) == ".go":
			return t, problem.New("%s is a source file, and diagnose takes whole packages", arg).
				Advise("Name its folder; for a program, end with -- and its arguments.").Try("pitstop diagnose %s", problem.Quote(folderOf(arg)))
		case err == nil || arg == "-":
			t.Files = append(t.Files, arg)
		case slices.Contains(savedExtensions, filepath.Ext(arg)):
			return t, problem.New("cannot read %s: %v", arg, withoutPath(err)).Advise("Check its name, and the folder that you are in.")
		default:
			t.Patterns = append(t.Patterns, arg)
		}
	}
	return t, nil
}

func isEmpty(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}

func folderOf(file string) string {
	dir := filepath.ToSlash(filepath.Dir(file))
	if filepath.IsAbs(file) || strings.HasPrefix(dir, ".") {
		return dir
	}
	return "./" + dir
}

func withoutPath(err error) error {
	if pathErr, ok := err.(*os.PathError); ok {
		return pathErr.Err
	}
	return err
}

// savedIn lists the profiles and traces in a folder that is no package.
func (in Input) savedIn(dir string) []string {
	entries, _ := os.ReadDir(in.path(dir))
	var saved []string
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".gz")
		switch ext := filepath.Ext(name); {
		case entry.IsDir():
		case ext == ".go":
			return nil
		case slices.Contains(profileExtensions, ext), name == "trace.out":
			saved = append(saved, filepath.Join(dir, entry.Name()))
		}
	}
	return saved
}
