package program

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// A workdir is where a program runs: the user's folder, or a copy that is put back as it was before each run.
type workdir struct {
	path string
	args []string // the program's, with paths that lead into the copy

	origin string
	copy   *tree.Private // nil where the program runs in place
	before tree.Tree     // in place: the folder before the latest run
}

// newWorkdir prepares to run in origin, or in a copy of it and of all that the arguments name.
func newWorkdir(tmp *scratch.Dir, origin string, spec Spec) (*workdir, error) {
	w := &workdir{path: origin, origin: origin, args: slices.Clone(spec.Args)}
	if spec.InPlace {
		return w, nil
	}
	w.copy = tree.NewPrivate(tmp.Path("cwd"))
	w.copy.Add(origin)
	w.path = w.copy.Path(origin)
	for i, arg := range w.args {
		for _, span := range slices.Backward(w.pathsIn(arg)) {
			path, err := w.bring(arg[span[0]:span[1]])
			if err != nil {
				return nil, err
			}
			w.args[i] = w.args[i][:span[0]] + path + w.args[i][span[1]:]
		}
	}
	return w, w.reset()
}

// pathInArgument finds the path in ../x, -o../x, -o=/x, a=../x,b=/y, @../x and file:///x?mode=ro.
var pathInArgument = regexp.MustCompile(`(?:^-[a-zA-Z]|^|://|[=,:@])((?:\.\.?[/\\]|\.\.$|/[^/]|[A-Z]:[/\\]|\w[\w./-]*/\.\.)[^=,:?]*)`)

// pathsIn returns the start and end of each part of an argument that may lead out of the working directory.
func (w *workdir) pathsIn(arg string) (spans [][]int) {
	for _, match := range pathInArgument.FindAllStringSubmatchIndex(arg, -1) {
		// A file's name may hold a comma or a colon.
		if exists(w.abs(arg[match[2]:])) {
			return append(spans, []int{match[2], len(arg)})
		}
		spans = append(spans, match[2:])
	}
	return spans
}

func (w *workdir) abs(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(w.origin, name)
}

// bring adds a file to the copy, and returns its name there.
func (w *workdir) bring(name string) (string, error) {
	path := w.abs(name)
	if tree.Within(w.origin, path) || isUsersFile(path) {
		if err := w.add(path); err != nil {
			return "", err
		}
		if !filepath.IsAbs(name) && filepath.Join(w.path, name) == w.copy.Path(path) {
			return name, nil
		}
		path = w.copy.Path(path)
	} else if filepath.IsAbs(name) {
		return name, nil
	}
	if strings.HasSuffix(name, "/") {
		path += "/"
	}
	return path, nil
}

// isUsersFile tells a file from /dev/stdout, and from what only looks like a path, such as /api/v1.
func isUsersFile(path string) bool {
	top := path
	for filepath.Dir(top) != filepath.Dir(filepath.Dir(top)) {
		top = filepath.Dir(top)
	}
	return top != filepath.Dir(top) && exists(top) && !tree.IsSystem(path)
}

func (w *workdir) add(path string) error {
	if tree.Within(w.origin, path) {
		return nil
	}
	if _, tooLarge := tree.ReadToCopy(path); tooLarge != nil {
		return tooLarge.Advise("An argument names it, and the program might write there. Give -in-place to let the program use your own files.")
	}
	matches, _ := filepath.Glob(path) // the program may expand a pattern itself
	for _, match := range append(matches, path) {
		w.copy.Add(match)
	}
	// A file may need its neighbours, as a database needs its log or a configuration what it includes.
	const few, small = 200, 16 << 20
	if beside := tree.Read(filepath.Dir(path), few); beside != nil && beside.Size() < small {
		w.copy.Add(filepath.Dir(path))
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// reset undoes what earlier runs did to a copy.
func (w *workdir) reset() error {
	if w.copy != nil {
		return w.copy.Reset(nil)
	}
	w.before = tree.Read(w.path, tree.NoLimit)
	return nil
}

// written describes each path that the latest run changed, by a digest of its content.
func (w *workdir) written() map[string]string {
	if w.copy != nil {
		return w.copy.Written(w.origin)
	}
	return tree.Read(w.path, tree.NoLimit).Written(w.path, w.before)
}
