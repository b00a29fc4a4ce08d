package sides

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/mod/modfile"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// placeWorkspace returns the path of this side's go.work. One from outside the tree is copied, to be redirected.
func (s *standIn) placeWorkspace() (string, error) {
	own := s.user.GOWORK
	if !filepath.IsAbs(own) {
		return own, nil // empty, or off
	}
	if inside := s.counterpart(own); tree.Within(s.root, inside) {
		return inside, nil
	}
	dir := s.base
	if tree.Within(filepath.Dir(own), s.origin) {
		dir = rebase(filepath.Dir(own), s.origin, s.root)
	}
	work := filepath.Join(dir, filepath.Base(own))
	for _, suffix := range []string{"", ".sum"} {
		if text, err := os.ReadFile(own + suffix); err == nil {
			if err := replaceFile(work+suffix, text); err != nil {
				return "", err
			}
		}
	}
	return work, nil
}

// redirectModules makes the use and replace lines that the go command will read lead to this side's folders.
func (s *standIn) redirectModules(tool *gotool.Tool) error {
	for files := []string{tool.GOWORK, tool.GOMOD}; len(files) > 0; files = files[1:] {
		used, err := s.redirectFile(files[0])
		if err != nil {
			return err
		}
		files = append(files, used...)
	}
	return nil
}

// redirectFile edits a go.mod or a go.work, and returns the go.mod of each module that it uses.
func (s *standIn) redirectFile(file string) (used []string, err error) {
	dir := filepath.Dir(file)
	if real, _ := filepath.EvalSymlinks(dir); !filepath.IsAbs(file) || !tree.Within(s.base, real) {
		return nil, nil // there is none, or it is the user's own
	}
	text, _ := os.ReadFile(file)
	// ParseLax reads the lines of either kind of file, and of any version of Go.
	parsed, err := modfile.ParseLax(file, text, nil)
	if err != nil {
		return nil, nil // the go command will say what is wrong
	}
	userDir := rebase(dir, s.root, s.origin)
	if !tree.Within(s.root, dir) {
		userDir = filepath.Dir(s.user.GOWORK)
	}
	// A vendor folder takes the place of the replacements, and must agree with their lines to the letter.
	vendored := exists(filepath.Join(dir, "vendor", "modules.txt"))
	edited := false
	redirect := func(line *modfile.Line) string {
		last := &line.Token[len(line.Token)-1]
		unquoted, _ := strconv.Unquote(*last)
		path := cmp.Or(unquoted, *last)
		want := s.redirect(path, dir, userDir)
		if want != path {
			*last, edited = modfile.AutoQuote(want), true
		}
		return want
	}
	for _, line := range linesOf(parsed.Syntax, "use") {
		module := redirect(line)
		if !filepath.IsAbs(module) {
			module = filepath.Join(dir, module)
		}
		used = append(used, filepath.Join(module, "go.mod"))
	}
	for _, line := range linesOf(parsed.Syntax, "replace") {
		// A folder has no version after it.
		if !vendored && slices.Index(line.Token, "=>") == len(line.Token)-2 {
			redirect(line)
		}
	}
	if !edited {
		return used, nil
	}
	s.digests[file] = cmp.Or(s.digests[file], tree.Digest(file))
	return used, replaceFile(file, modfile.Format(parsed.Syntax))
}

// linesOf returns the lines with the given verb, which may stand before a block of them.
func linesOf(file *modfile.FileSyntax, verb string) []*modfile.Line {
	var lines []*modfile.Line
	for _, stmt := range file.Stmt {
		if line, ok := stmt.(*modfile.Line); ok && line.Token[0] == verb {
			lines = append(lines, line)
		}
		if block, ok := stmt.(*modfile.LineBlock); ok && block.Token[0] == verb {
			lines = append(lines, block.Line...)
		}
	}
	return lines
}

// replaceFile writes a file, and never through a link that is in its place.
func replaceFile(path string, text []byte) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o666)
}
