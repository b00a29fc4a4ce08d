// Package slicegrowth is the cause slice-growth.
package slicegrowth

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/bound"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "slice-growth",
	Area:   "Allocation",
	Title:  "growing a slice step by step",
	Why:    "Each time append runs out of room, it allocates a larger array and copies everything into it.",
	Remedy: "Give the slice its capacity before the loop, or reuse one from an earlier call. If the caller only copies it, have the function append to the caller's.",
	Before: "var titles []string\nfor _, d := range docs {\n\ttitles = append(titles, d.Title)\n}",
	After:  "var titles []string\nif len(docs) > 0 {\n\ttitles = make([]string, 0, len(docs))\n}\nfor _, d := range docs {\n\ttitles = append(titles, d.Title)\n}",
	HoldsBack: []string{
		"Where no loop's header says how often it runs, only tune offers an edit: room for a few elements of a local slice. One that is returned loses its spare room there.",
		"A small constant capacity is raised, and a strings.Builder becomes a slice, where the memory then stays on the stack. A long text is then copied once more, so a Builder that is given its room stays one unless it is filled a character at a time.",
		"No edit where each round appends to another slice.",
		"A slice that stayed nil still does. A size that is only a number is capped.",
		"Graded review where the loop filters or may stop early, since room for all of its rounds would stay in memory; and where a number that may come from outside gives the size, and a round can fail.",
		"Graded review where the package may rely on the capacity: it calls cap, appends twice to one slice or to a copy of it, slices past the length, or keeps a pointer to an element.",
		"Graded review where another package may get the slice, unless the loop fills it exactly and so leaves no spare room to share, and no importer in the module looks at its capacity.",
		"A slice that is gone when its function returns is then also offered a safe capacity, of at most 32 kB.",
		"Such a slice is also offered for use again, above its loop or from a pool.",
		"A function whose callers only append its result, write it out or walk through it gets a twin that builds it in their slice, Builder or Buffer. Its own signature stays wherever anything else may call it.",
		"No twin where the function recovers, or a result may be shared memory that another caller counts on. One that may read the caller's spare room is for review, and so is one that a package outside internal would export.",
	},
}, find)

const growing = "runtime.growslice"

// A target is a slice that one function appends to, in place.
type target struct {
	*rule.Pass
	expr ast.Expr
	fn   ast.Node
	adds []bound.Add
}

func find(p *rule.Pass) {
	var targets []*target
	byPlace := map[analysis.Place]*target{}
	for stmt := range analysis.Nodes[*ast.AssignStmt](p.Package) {
		add, ok := selfAppend(p, stmt)
		if !ok {
			continue
		}
		fn := p.Func(stmt)
		place := p.PlaceIn(fn, stmt.Lhs[0])
		if byPlace[place] == nil {
			byPlace[place] = &target{Pass: p, expr: ast.Unparen(stmt.Lhs[0]), fn: fn}
			targets = append(targets, byPlace[place])
		}
		byPlace[place].adds = append(byPlace[place].adds, add)
	}
	r := &results{Pass: p, targets: byPlace}
	r.findTwins()
	for _, t := range targets {
		if site, ok := t.site(); ok {
			r.found(site, t.Var(t.expr))
		}
	}
	findBuilders(r)
	r.reportTwins()
}

// selfAppend recognises x = append(x, ...).
func selfAppend(p *rule.Pass, stmt *ast.AssignStmt) (bound.Add, bool) {
	add := bound.Add{Stmt: stmt}
	if _, _, name := p.Replaced(stmt); appendedBytes(name) > 0 {
		add.Count, add.Guessed = appendedBytes(name), !strings.Contains(name, "Endian.")
		return add, true
	}
	if stmt.Tok != token.ASSIGN || len(stmt.Lhs) != 1 || !p.Same(stmt.Lhs[0], p.AppendBase(stmt.Rhs[0])) {
		return add, false
	}
	for call, name := p.Call(stmt.Rhs[0]); name == "append"; call, name = p.Call(call.Args[0]) {
		if !call.Ellipsis.IsValid() {
			add.Count += len(call.Args) - 1
		} else if text, ok := p.StringValue(call.Args[1]); ok {
			add.Count += len(text)
		} else {
			add.Spread = append(add.Spread, call.Args[1])
		}
	}
	return add, add.Count > 0 || add.Spread != nil
}

// appendedBytes guesses how much a library's function appends. It is 0 unless that always appends something.
func appendedBytes(name string) int {
	pkg, fn, _ := strings.Cut(name, ".Append")
	if pkg != "strconv" && pkg != "unicode/utf8" && !strings.HasPrefix(pkg, "encoding/binary") {
		return 0
	}
	return map[string]int{"Uint16": 2, "Uint32": 4, "Uint64": 8, "Uvarint": 2, "Varint": 2, "Rune": 1, "Int": 4, "Uint": 4, "Float": 8, "Quote": 8}[fn]
}

// site reports false where growth is no fault, or could not be told from other costs.
func (t *target) site() (rule.Site, bool) {
	site := rule.Site{Node: t.adds[0].Stmt}
	for _, add := range t.adds {
		site.Costs = append(site.Costs, t.Cost(add.Stmt, growing))
	}
	i := slices.IndexFunc(t.adds, func(a bound.Add) bool { return t.loopOf(a.Stmt) != nil })
	if i >= 0 {
		site.Node = t.adds[i].Stmt
	}
	switch sized, guessed := t.sized(); {
	case (sized || i < 0) && slices.ContainsFunc(t.adds, t.allocatesElements):
		// A memory profile could not tell growth from the elements' own memory.
		return site, false
	case guessed && i >= 0 && t.local() != nil:
		t.offer(&site, t.adds[i].Stmt)
		site.Doubtful = true
	case sized:
		site.Withheld = "the slice is given a capacity, which turns out too small"
	case i >= 0:
		t.offer(&site, t.adds[i].Stmt)
	case len(t.adds) == 1 && t.local() != nil && t.Loop(site.Node) == nil:
		return site, false
	default:
		site.Withheld = "no one loop makes all the appends"
	}
	if d := t.onStack(); d != nil {
		site.Fixes, site.Doubtful = slices.Insert(site.Fixes, 0, d), true
	}
	t.offerReuse(&site)
	return site, true
}

func (t *target) allocatesElements(add bound.Add) bool {
	return analysis.Any(add.Stmt, func(e ast.Expr) bool {
		call, name := t.Call(e)
		if call != nil && t.Callee(call) == nil { // make, new, a conversion or a closure
			return name != "append" && !t.IsBasic(e, types.IsNumeric)
		}
		return analysis.IsAddress(e) || analysis.Is[*ast.BinaryExpr](e) && t.IsBasic(e, types.IsString)
	})
}
