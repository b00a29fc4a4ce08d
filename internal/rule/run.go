package rule

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/analysis"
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
	program := analysis.NewProgram(pkgs, read)
	run := newRun(program)
	var all []Match
	var failures []error
	done := map[string]bool{}
	for _, pkg := range pkgs {
		fresh := slices.ContainsFunc(pkg.GoFiles, func(name string) bool { return !done[name] })
		if !fresh || program.Package(pkg.Types) == nil {
			continue
		}
		matches, err := run.on(program.Package(pkg.Types), rules)
		all = append(all, slices.DeleteFunc(matches, func(m Match) bool { return done[m.File] })...)
		failures = append(failures, err)
		for _, name := range pkg.GoFiles {
			done[name] = true
		}
	}
	slices.SortStableFunc(all, byPosition)
	return all, errors.Join(failures...)
}

func byPosition(a, b Match) int {
	return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
}

// A run is one look at some packages by some rules.
type run struct {
	// program is nil under a vet driver, which shows one package at a time.
	program *analysis.Program
	sources map[*analysis.Package]*source
}

func newRun(program *analysis.Program) *run {
	return &run{program, map[*analysis.Package]*source{}}
}

func (run *run) pass(pkg *analysis.Package, r *Rule) *Pass {
	if run.sources[pkg] == nil {
		run.sources[pkg] = &source{texts: map[*token.File][]byte{}, names: newNames()}
	}
	return &Pass{Package: pkg, rule: r, src: run.sources[pkg], run: run}
}

// on returns the matches of the rules that did not fail on a package.
func (run *run) on(pkg *analysis.Package, rules []*Rule) (matches []Match, err error) {
	for _, r := range rules {
		if r.Find == nil {
			continue
		}
		p := run.pass(pkg, r)
		p.find()
		if p.err != nil {
			err = errors.Join(err, fmt.Errorf("rule %s failed on %s: %w", r.ID, pkg.Pkg.Path(), p.err))
			pkg.Forget()
			continue
		}
		matches = append(matches, p.matches...)
	}
	return matches, err
}

func (p *Pass) find() {
	defer func() {
		if cause := recover(); cause != nil {
			p.err = fmt.Errorf("panic: %v", cause)
		}
	}()
	p.rule.Find(p)
}
