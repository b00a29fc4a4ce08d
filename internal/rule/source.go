package rule

import (
	"fmt"
	"go/ast"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
)

// A source is what the rules share about one package. A vet driver runs them at the same time.
type source struct {
	root inspector.Cursor
	read func(path string) ([]byte, error)

	names names

	mu    sync.Mutex
	texts map[*token.File][]byte
	lines map[string][][]byte // by the name that positions give
}

var sourceAnalyzer = &analysis.Analyzer{
	Name:       "pitstopsource",
	Doc:        "hold the text and names that pitstop's rules share",
	Requires:   []*analysis.Analyzer{inspect.Analyzer},
	ResultType: reflect.TypeFor[*source](),
	Run: func(pass *analysis.Pass) (any, error) {
		s := &source{
			root:  pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root(),
			lines: map[string][][]byte{},
			texts: map[*token.File][]byte{},
			read: func(path string) ([]byte, error) {
				if data, err := pass.ReadFile(path); err == nil {
					return data, nil
				}
				// A vet driver hands out only the files of this build, and a
				// new name must also be free in tests and on other systems.
				return os.ReadFile(path)
			},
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
