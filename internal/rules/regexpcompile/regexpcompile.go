// Package regexpcompile is the cause regexp-compile.
package regexpcompile

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "regexp-compile",
	Area:   "Work done again",
	Title:  "compiling a regexp on every call",
	Why:    "Compiling parses the pattern and builds a program for it, which costs many times more than a match.",
	Remedy: "Compile the pattern once, in a package-level variable. A Regexp is safe for concurrent use.",
	Before: "func valid(id string) bool {\n\treturn regexp.MustCompile(`^\\w+$`).MatchString(id)\n}",
	After:  "var validPattern = regexp.MustCompile(`^\\w+$`)\n\nfunc valid(id string) bool {\n\treturn validPattern.MatchString(id)\n}",
	HoldsBack: []string{
		"An invalid pattern gets no edit, so that its error or panic stays where it is.",
		"A Regexp that is changed, as by Longest, or compared by address gets no edit.",
		"A Regexp that is returned, stored or handed to unknown code is for review.",
		"A pattern that is only known at run time is compiled once for each loop or, for review, kept in a small cache.",
		"A large pattern is compiled at its first use, not at start-up.",
	},
}, find)

// A site is a call that compiles a pattern.
type site struct {
	*rule.Pass
	call *ast.CallExpr
	name string // of the function called, without its package
}

func find(p *rule.Pass) {
	compilers := []string{"Compile", "CompilePOSIX", "MustCompile", "MustCompilePOSIX", "Match", "MatchString", "MatchReader"}
	for call := range analysis.InFuncs[*ast.CallExpr](p.Package) {
		name, ok := strings.CutPrefix(p.Called(call), "regexp.")
		s := site{p, call, name}
		if !ok || !slices.Contains(compilers, name) || p.RunsOnce(call) || s.fillsGlobal() {
			continue
		}
		found := rule.Site{Node: call, Costs: []rule.Cost{p.Cost(call, "regexp.compile", "regexp.Compile", "regexp.MustCompile")}}
		switch {
		case s.matches() && len(call.Args) != 2:
			found.Withheld = "the pattern is one of a call's several results"
		case s.usage()&(analysis.Changed|analysis.Compared) != 0:
			found.Withheld = "the Regexp is changed or compared by address, so calls cannot share one"
		case p.Constant(call.Args[0]):
			found.Fixes = []*rule.Draft{s.hoist()}
		default:
			found.Remedy = "Compile each pattern once, where it first becomes known, and keep the Regexp."
			found.Fixes = []*rule.Draft{p.OutOfLoop(call, "compile the pattern on the loop's first turn only; it is the same on every turn")}
			if found.Fixes[0] == nil {
				found.Fixes[0], found.Doubtful = s.cache(), true
			}
		}
		p.Found(found)
	}
}

// matches reports whether the call matches as well, and never shows its Regexp.
func (s site) matches() bool { return strings.HasPrefix(s.name, "Match") }

// fillsGlobal reports whether the code keeps the Regexp for later calls already.
func (s site) fillsGlobal() bool {
	targets := s.Targets(s.call)
	if s.matches() || len(targets) == 0 {
		return false
	}
	root, _ := s.Root(targets[0])
	return root != nil && analysis.Global(root)
}

func (s site) usage() analysis.Usage {
	if s.matches() {
		return 0
	}
	return s.UsageOf(s.call)
}

// reviewSharing lowers the grade if the Regexp goes out of sight.
func (s site) reviewSharing(d *rule.Draft) {
	if s.usage().Outlives() {
		d.Review("the Regexp leaves this function and is now shared; check that nothing calls Longest on it or compares its address")
	}
}
