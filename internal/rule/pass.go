package rule

import (
	"cmp"
	"go/ast"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// New returns r with a way to find it in source.
func New(r Rule, find func(*Pass)) *Rule {
	r.Find = find
	return &r
}

// A Pass is one rule at work on one package.
type Pass struct {
	*analysis.Package

	rule    *Rule
	src     *source
	run     *run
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
	if !strings.HasSuffix(start.Filename, ".go") || p.silenced(start, p.rule.ID) {
		return
	}
	if end.Line != start.Line {
		first := p.restOfLine(s.Node.Pos())
		end.Column = start.Column + len(strings.TrimRight(first, "\r\n"))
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
		d.finish(s.Node)
		if !d.Refused() {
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
