package rule

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"reflect"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/pitstop/pitstop/internal/analysis/flow"
)

// New returns r with an Analyzer that calls find once for each package.
func New(r Rule, find func(*Pass)) *Rule {
	r.Analyzer = &analysis.Analyzer{
		Name:       strings.ReplaceAll(r.ID, "-", ""),
		Doc:        r.Title + "\n\n" + r.Why + "\n\n" + r.Remedy,
		Requires:   []*analysis.Analyzer{sourceAnalyzer, flow.Analyzer},
		ResultType: reflect.TypeFor[[]Match](),
		Run: func(pass *analysis.Pass) (any, error) {
			src := pass.ResultOf[sourceAnalyzer].(*source)
			p := &Pass{Pass: pass, Root: src.root, Flow: flow.Of(pass), rule: &r, src: src}
			find(p)
			return p.matches, p.err
		},
	}
	return &r
}

// A Pass is one rule at work on one package.
type Pass struct {
	*analysis.Pass
	// Root is the cursor above the package's files.
	Root inspector.Cursor
	Flow *flow.Package

	rule    *Rule
	src     *source
	matches []Match
	err     error
}

// A Site is what a rule says about a place where it found its cause.
type Site struct {
	// Node is underlined, as far as its first line goes.
	Node ast.Node
	// Title, Why and Remedy replace the rule's, if set.
	Title, Why, Remedy string
	// Costs default to everything under Node's lines.
	Costs []Cost
	// Fixes are alternatives, the most promising first. Nil and refused ones are dropped.
	Fixes []*Draft
	// Withheld says why there is no fix. It defaults to the first refusal.
	Withheld string
	// Doubtful is as in Match.
	Doubtful bool
}

// Found records a match, unless a directive silences it.
func (p *Pass) Found(s Site) {
	start, end := p.Fset.Position(s.Node.Pos()), p.Fset.Position(s.Node.End())
	if !strings.HasSuffix(start.Filename, ".go") || p.src.silenced(start, p.rule.ID) {
		return
	}
	if end.Line != start.Line {
		first, _, _ := strings.Cut(p.Text(s.Node), "\n")
		end.Column = start.Column + len(strings.TrimRight(first, "\r"))
	}
	if s.Costs == nil {
		s.Costs = []Cost{p.Cost(s.Node)}
	}
	m := Match{
		Rule: p.rule, Pkg: p.Pkg.Path(), Func: p.FuncName(s.Node),
		File: start.Filename, Line: start.Line, Column: start.Column, EndColumn: end.Column,
		Title: cmp.Or(s.Title, p.rule.Title), Why: cmp.Or(s.Why, p.rule.Why), Remedy: cmp.Or(s.Remedy, p.rule.Remedy),
		Costs: s.Costs, Doubtful: s.Doubtful, pos: s.Node.Pos(), end: s.Node.End(),
	}
	for _, d := range s.Fixes {
		if d == nil {
			continue
		}
		if d.finish(); d.refusal == "" {
			m.Fixes = append(m.Fixes, d.fix)
		}
		s.Withheld = cmp.Or(s.Withheld, d.refusal)
	}
	if len(m.Fixes) == 0 {
		m.Withheld = s.Withheld
	}
	p.matches = append(p.matches, m)
}

// Cost selects the samples under n's lines; see Cost.Under.
func (p *Pass) Cost(n ast.Node, under ...string) Cost {
	start := p.Fset.Position(n.Pos())
	return Cost{File: start.Filename, From: start.Line, To: p.Fset.Position(n.End()).Line, Under: under}
}

// Text returns n as it is written.
func (p *Pass) Text(n ast.Node) string { return p.TextRange(n.Pos(), n.End()) }

// TextRange returns the source between two positions of one file.
func (p *Pass) TextRange(start, end token.Pos) string {
	file := p.Fset.File(start)
	data, err := p.src.content(file)
	if err != nil {
		p.err = err
		return ""
	}
	return string(data[file.Offset(start):file.Offset(end)])
}

// Cursor returns the cursor of a node of the package.
func (p *Pass) Cursor(n ast.Node) inspector.Cursor {
	file, _ := p.Root.FindNode(p.File(n.Pos()))
	c, _ := file.FindNode(n)
	return c
}

// File returns the file that holds pos, or nil if it is not in the package.
func (p *Pass) File(pos token.Pos) *ast.File {
	for _, f := range p.Files {
		if f.FileStart <= pos && pos <= f.FileEnd {
			return f
		}
	}
	return nil
}

// GoAtLeast reports whether n's file may use the language and library of a
// version such as "go1.22".
func (p *Pass) GoAtLeast(n ast.Node, want string) bool {
	file := p.File(n.Pos())
	have := p.Pkg.GoVersion()
	if p.Module != nil && p.Module.Main && p.Module.GoVersion == "" {
		have = "go1.16" // what the go command assumes without a go line
	}
	// A build constraint overrides the go line, downwards too.
	if file.GoVersion != "" {
		have = file.GoVersion
	}
	return have == "" || version.Compare(version.Lang(have), want) >= 0
}

// Lookup returns what name means at pos, or nil.
func (p *Pass) Lookup(pos token.Pos, name string) types.Object {
	_, obj := p.scopeAt(pos).LookupParent(name, pos)
	return obj
}

func (p *Pass) scopeAt(pos token.Pos) *types.Scope {
	fileScope := p.TypesInfo.Scopes[p.File(pos)]
	return cmp.Or(fileScope.Innermost(pos), fileScope)
}
