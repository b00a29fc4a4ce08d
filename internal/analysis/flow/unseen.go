package flow

import (
	"go/scanner"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/tools/go/analysis"
)

// unseenFiles holds the names in the files of a package's folder that the
// build leaves out: those for other systems or tags, and perhaps the tests.
type unseenFiles struct{ code, tests map[string]bool }

func (u unseenFiles) mention(name string, testsToo bool) bool {
	return u.code[name] || testsToo && u.tests[name]
}

// MentionedElsewhere reports whether code that the pass cannot see may name
// obj: another package, a test, or a file for another system.
func (p *Package) MentionedElsewhere(obj types.Object) bool {
	return p.visible(obj) || p.unseen().mention(obj.Name(), true)
}

func lazyUnseen(pass *analysis.Pass) func() unseenFiles {
	seen := map[string]bool{}
	dir := ""
	for _, file := range pass.Files {
		name := pass.Fset.Position(file.Package).Filename
		seen[name] = true
		if dir == "" {
			dir = filepath.Dir(name)
		}
	}
	pkgName := pass.Pkg.Name()
	return sync.OnceValue(func() unseenFiles {
		u := unseenFiles{code: map[string]bool{}, tests: map[string]bool{}}
		entries, _ := os.ReadDir(dir) // a package that is only in memory has no other files
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if seen[path] || !strings.HasSuffix(path, ".go") {
				continue
			}
			names := u.code
			if strings.HasSuffix(path, "_test.go") {
				names = u.tests
			}
			if src, err := os.ReadFile(path); err == nil {
				collectNames(src, pkgName, names)
			}
		}
		return u
	})
}

// collectNames adds the identifiers in src, if it belongs to the named package.
func collectNames(src []byte, pkgName string, names map[string]bool) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(src)), src, nil, 0)
	for previous := token.ILLEGAL; previous != token.EOF; {
		_, tok, text := s.Scan()
		if previous == token.PACKAGE && text != pkgName {
			return
		}
		if tok == token.IDENT {
			names[text] = true
		}
		previous = tok
	}
}
