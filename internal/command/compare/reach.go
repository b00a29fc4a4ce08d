package compare

import (
	"context"
	"go/scanner"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gitrev"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// A reach is the packages that a change can make faster or slower.
type reach struct {
	project    *project.Project
	everywhere bool
	code       map[string]bool // import paths whose importers feel it too
	tests      map[string]bool // import paths where only tests or their data changed
}

func (r *reach) includes(pkg *gotool.Package) bool {
	return r.everywhere || r.tests[pkg.ImportPath] || r.project.Reaches(pkg, r.code)
}

// findReach also points out the changes that alter the yardstick.
func (c *comparison) findReach(ctx context.Context) (*reach, error) {
	p := c.change.project(measure.New)
	r := &reach{project: p, everywhere: c.change.everywhere, code: map[string]bool{}, tests: map[string]bool{}}
	var yardstick, foreign []string
	for _, name := range c.change.files {
		pkg := p.PackageOf(p.Abs(name))
		inTestdata := strings.Contains("/"+name, "/testdata/")
		switch base := path.Base(name); {
		case strings.HasSuffix(name, ".go") && !inTestdata && c.change.sameCode(name):
		case strings.HasSuffix(name, "_test.go") && pkg != nil:
			r.tests[pkg.ImportPath], yardstick = true, append(yardstick, name)
		case !inTestdata && (base == "go.mod" || base == "go.work" || base == "default.pgo") || strings.HasPrefix(name, "vendor/"):
			r.everywhere = true
		case gitrev.IsSource(name) && pkg != nil:
			r.code[pkg.ImportPath] = true
		case gitrev.IsSource(name):
			foreign = append(foreign, name)
		default:
			if r.addData(name) && inTestdata {
				yardstick = append(yardstick, name)
			}
			if moduleAbove(p.Abs(name)) != p.Root {
				foreign = append(foreign, name)
			}
		}
	}
	if len(yardstick) > 0 {
		c.Report.Warn("Tests, benchmarks or their data changed too, which changes the yardstick: %s.", report.Some(yardstick))
	}
	return r, c.addForeign(ctx, r, foreign)
}

// addData notes a file that is not source, and reports whether code may read it.
func (r *reach) addData(name string) bool {
	for _, pkg := range r.project.Own {
		if embeds(pkg, r.project.Abs(name)) {
			r.code[pkg.ImportPath] = true
			return true
		}
	}
	inTestdata := strings.Contains("/"+name, "/testdata/")
	prose := slices.Contains([]string{".md", ".rst", ".sum", ".patch", ".diff", ""}, path.Ext(name))
	if !inTestdata && (prose || strings.Contains("/"+name, "/.")) {
		return false
	}
	// Benchmarks read data from beside them and from folders above, such as ../testdata.
	owner := r.project.Abs(strings.Split("./"+path.Dir(name), "/testdata")[0])
	for _, pkg := range r.project.Own {
		if tree.Within(pkg.Dir, owner) || tree.Within(owner, pkg.Dir) {
			r.tests[pkg.ImportPath] = true
		}
	}
	return true
}

func embeds(pkg *gotool.Package, file string) bool {
	rel, err := filepath.Rel(pkg.Dir, file)
	return err == nil && slices.Contains(pkg.EmbedFiles, filepath.ToSlash(rel))
}

// addForeign notes files outside the module's packages, which a replace line may bring in.
func (c *comparison) addForeign(ctx context.Context, r *reach, names []string) error {
	if len(names) == 0 {
		return nil
	}
	p := r.project
	deps, err := p.Go.List(ctx, slices.Concat(p.Flags, []string{"-deps", "-test"}, project.ImportPaths(p.Named))...)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !gitrev.IsSource(name) {
			r.everywhere = r.everywhere || slices.ContainsFunc(deps, func(dep *gotool.Package) bool { return embeds(dep, p.Abs(name)) })
			continue
		}
		dir := filepath.Dir(p.Abs(name))
		// A header may be included from anywhere.
		if !strings.HasSuffix(name, ".go") || slices.ContainsFunc(deps, func(dep *gotool.Package) bool { return dep.Dir == dir }) {
			r.everywhere = true
		} else if module := moduleAbove(dir); module != "" && module != p.Root {
			c.Report.Warn("The module in %s changed too, and is not measured here. Run compare with -C for it.", p.Rel(module))
		}
	}
	return nil
}

func moduleAbove(dir string) string {
	for last := ""; dir != last; dir, last = filepath.Dir(dir), dir {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return ""
}

// sameCode reports whether a Go file differs only in layout and in comments that the compiler ignores.
func (ch *change) sameCode(name string) bool {
	var code [2][]string
	for i, side := range ch.sides {
		src, err := side.Variant.ReadFile(side.Variant.Project.Abs(name))
		if err != nil {
			return false
		}
		code[i] = tokens(src)
	}
	return slices.Equal(code[0], code[1])
}

func tokens(src []byte) []string {
	cgo := strings.Contains(string(src), `"C"`) // its comments are code
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(src)), src, nil, scanner.ScanComments)
	var list []string
	for {
		switch _, tok, text := s.Scan(); {
		case tok == token.EOF:
			return list
		case tok == token.SEMICOLON || text == "":
			list = append(list, tok.String())
		case tok != token.COMMENT || cgo || strings.HasPrefix(text, "//go:") || strings.Contains(text, "+build"):
			list = append(list, text)
		}
	}
}
