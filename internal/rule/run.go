package rule

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"
)

// Run returns the rules' matches in packages loaded with syntax and types, in
// order of position. read must give the source that was loaded. Packages that do
// not type-check are skipped. A rule that fails on a package is named in the
// error, and the other matches are still returned.
func Run(pkgs []*packages.Package, read func(path string) ([]byte, error), rules []*Rule) ([]Match, error) {
	// A file is in a package and in its test variant. The plain one speaks for
	// it, so that edits do not depend on whether tests were loaded.
	pkgs = slices.Clone(pkgs)
	slices.SortStableFunc(pkgs, func(a, b *packages.Package) int { return cmp.Compare(a.ForTest, b.ForTest) })
	var all []Match
	var failures []error
	done := map[string]bool{}
	for _, pkg := range pkgs {
		fresh := slices.ContainsFunc(pkg.GoFiles, func(name string) bool { return !done[name] })
		if pkg.IllTyped || len(pkg.Syntax) == 0 || !fresh {
			continue
		}
		r := runner{pkg: pkg, read: read, results: map[*analysis.Analyzer]any{}}
		for _, rule := range rules {
			if rule.Analyzer == nil {
				continue
			}
			result, err := r.run(rule.Analyzer)
			if err != nil {
				failures = append(failures, fmt.Errorf("rule %s failed on %s: %w", rule.ID, pkg.PkgPath, err))
				continue
			}
			all = append(all, slices.DeleteFunc(result.([]Match), func(m Match) bool { return done[m.File] })...)
		}
		for _, name := range pkg.GoFiles {
			done[name] = true
		}
	}
	slices.SortStableFunc(all, func(a, b Match) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	return all, errors.Join(failures...)
}

// A runner is a go/analysis driver for one package, with no facts.
type runner struct {
	pkg     *packages.Package
	read    func(path string) ([]byte, error)
	results map[*analysis.Analyzer]any
}

func (r *runner) run(a *analysis.Analyzer) (result any, err error) {
	if result, ok := r.results[a]; ok {
		return result, nil
	}
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	pass := r.newPass(a)
	for _, required := range a.Requires {
		if pass.ResultOf[required], err = r.run(required); err != nil {
			return nil, err
		}
	}
	if result, err = a.Run(pass); err != nil {
		return nil, err
	}
	if src, ok := result.(*source); ok {
		src.read = r.read
	}
	r.results[a] = result
	return result, nil
}

func (r *runner) newPass(a *analysis.Analyzer) *analysis.Pass {
	pkg := r.pkg
	pass := &analysis.Pass{
		Analyzer: a, Fset: pkg.Fset, Files: pkg.Syntax, OtherFiles: pkg.OtherFiles, IgnoredFiles: pkg.IgnoredFiles,
		Pkg: pkg.Types, TypesInfo: pkg.TypesInfo, TypesSizes: pkg.TypesSizes,
		ResultOf: map[*analysis.Analyzer]any{}, ReadFile: r.read,
		Report:           func(analysis.Diagnostic) {},
		ImportObjectFact: func(types.Object, analysis.Fact) bool { return false },
		ExportObjectFact: func(types.Object, analysis.Fact) {},
	}
	if m := pkg.Module; m != nil {
		pass.Module = &analysis.Module{Path: m.Path, Version: m.Version, Main: m.Main, Dir: m.Dir, GoVersion: m.GoVersion}
	}
	return pass
}
