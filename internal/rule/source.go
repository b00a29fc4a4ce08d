package rule

import (
	"fmt"
	"go/ast"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
)

// directive silences its own line and, where it stands alone, the next.
const directive = "pitstop:ignore"

// A source is what the rules share about one package. A vet driver runs them at the same time.
type source struct {
	root  inspector.Cursor
	read  func(path string) ([]byte, error)
	quiet bool // nobody reads diagnostics

	silenced map[place][]string // no ids means all
	names    names

	mu    sync.Mutex
	texts map[*token.File][]byte
}

type place struct {
	file string
	line int
}

var sourceAnalyzer = &analysis.Analyzer{
	Name:       "pitstopsource",
	Doc:        "hold the text, directives and names that pitstop's rules share",
	Requires:   []*analysis.Analyzer{inspect.Analyzer},
	ResultType: reflect.TypeFor[*source](),
	Run: func(pass *analysis.Pass) (any, error) {
		s := &source{
			root:     pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root(),
			silenced: map[place][]string{},
			texts:    map[*token.File][]byte{},
			read: func(path string) ([]byte, error) {
				if data, err := pass.ReadFile(path); err == nil {
					return data, nil
				}
				// A vet driver hands out only the files of this build, and a
				// new name must also be free in tests and on other systems.
				return os.ReadFile(path)
			},
		}
		for _, file := range pass.Files {
			if err := s.readDirectives(pass.Fset, file); err != nil {
				return nil, err
			}
		}
		return s, nil
	},
}

func (s *source) content(file *token.File) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if data, ok := s.texts[file]; ok {
		return data, nil
	}
	data, err := s.read(file.Name())
	if err != nil {
		return nil, err
	}
	if len(data) != file.Size() {
		return nil, fmt.Errorf("%s changed while it was being read", file.Name())
	}
	s.texts[file] = data
	return data, nil
}

func (s *source) readDirectives(fset *token.FileSet, file *ast.File) error {
	for _, group := range file.Comments {
		for _, c := range group.List {
			ids, ok := parseDirective(c.Text)
			if !ok {
				continue
			}
			data, err := s.content(fset.File(c.Pos()))
			if err != nil {
				return err
			}
			at, raw := fset.Position(c.Pos()), fset.PositionFor(c.Pos(), false)
			s.silenced[place{at.Filename, at.Line}] = ids
			if strings.TrimSpace(string(data[raw.Offset-raw.Column+1:raw.Offset])) == "" {
				s.silenced[place{at.Filename, fset.Position(group.End()).Line + 1}] = ids
			}
		}
	}
	return nil
}

// parseDirective reads "//pitstop:ignore [ID,...] [reason]". The reason starts
// at the first word that does not look like an id.
func parseDirective(comment string) (ids []string, ok bool) {
	words := strings.Fields(strings.ReplaceAll(strings.TrimPrefix(comment, "//"), ",", " "))
	if len(words) == 0 || words[0] != directive {
		return nil, false
	}
	for _, word := range words[1:] {
		if !strings.Contains(strings.Trim(word, "-"), "-") && word != "escape" && word != "finalizers" {
			break
		}
		ids = append(ids, word)
	}
	return ids, true
}

func (s *source) ignores(at token.Position, id string) bool {
	ids, ok := s.silenced[place{at.Filename, at.Line}]
	return ok && (len(ids) == 0 || slices.Contains(ids, id))
}

// offLimits says why the file at pos may not be edited, or returns "".
func (p *Pass) offLimits(pos token.Pos) string {
	file, name := p.File(pos), p.Fset.File(pos).Name()
	vendored := strings.Contains(filepath.ToSlash(name), "/vendor/"+p.Pkg.Path()+"/") || strings.HasPrefix(p.Pkg.Path(), "vendor/")
	switch {
	case strings.HasSuffix(name, "_test.go"):
		return "pitstop does not edit tests"
	case p.Fset.Position(pos).Filename != name:
		return "the file is rewritten by cgo or a generator before it is compiled"
	case ast.IsGenerated(file):
		return "the file is generated; change its generator"
	case vendored:
		return "the file is vendored"
	}
	return ""
}
