// Package stringconcat is the cause string-concat.
package stringconcat

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/piece"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "string-concat",
	Area:   "Allocation",
	Title:  "building a string with +=",
	Why:    "Strings never change, so each += allocates a new one and copies all the text so far. In a loop, the cost grows with the square of the length.",
	Remedy: "Write the pieces to a strings.Builder. Outside a loop, one expression with + is enough.",
	Before: "out := \"\"\nfor _, d := range docs {\n\tout += d.Title + \"\\n\"\n}\nreturn out",
	After:  "var out strings.Builder\nfor _, d := range docs {\n\tout.WriteString(d.Title)\n\tout.WriteByte('\\n')\n}\nreturn out.String()",
	HoldsBack: []string{
		"No edit where the string's address is taken, or a loop that puts text in front of it also reads it.",
		"A field becomes a Builder only if it is unexported and its struct is never copied; that is graded review if the struct leaves the package's sight.",
		"Graded review for any other field or a package variable, since other code could look at it while the loop runs.",
	},
}, find)

const concatenating = "runtime.concatstring"

// A target is a string that one function adds to.
type target struct {
	*rule.Pass
	expr  ast.Expr
	scope ast.Node // the outermost function, since closures may add to it too
	steps []step
}

// A step is s += a + b, or s = s + a + b. It has no operands for s = a + s.
type step struct {
	stmt     *ast.AssignStmt
	operands []ast.Expr
}

func find(p *rule.Pass) {
	var targets []*target
	byPlace := map[analysis.Place]*target{}
	for stmt := range analysis.Nodes[*ast.AssignStmt](p.Package) {
		if s, ok := stepOf(p, stmt); ok {
			scope := p.Top(stmt)
			place := p.PlaceIn(scope, stmt.Lhs[0])
			if byPlace[place] == nil {
				byPlace[place] = &target{Pass: p, expr: ast.Unparen(stmt.Lhs[0]), scope: scope}
				targets = append(targets, byPlace[place])
			}
			byPlace[place].steps = append(byPlace[place].steps, s)
		}
		findWrite(p, stmt)
	}
	for stmt := range analysis.Nodes[*ast.ExprStmt](p.Package) {
		findWrite(p, stmt)
	}
	for _, t := range targets {
		t.report(byPlace)
	}
}

func stepOf(p *rule.Pass, stmt *ast.AssignStmt) (step, bool) {
	if len(stmt.Lhs) != 1 || !p.IsBasic(stmt.Lhs[0], types.IsString) || stmt.Tok == token.DEFINE {
		return step{}, false
	}
	operands := summands(p, stmt.Rhs[0])
	if stmt.Tok == token.ADD_ASSIGN {
		return step{stmt, operands}, true
	}
	switch i := slices.IndexFunc(operands, func(e ast.Expr) bool { return p.Same(e, stmt.Lhs[0]) }); {
	case i < 0 || len(operands) == 1:
		return step{}, false
	case i > 0:
		return step{stmt: stmt}, true
	}
	return step{stmt, operands[1:]}, true
}

// summands returns a, b and c for a + b + c.
func summands(p *rule.Pass, e ast.Expr) []ast.Expr {
	if sum, ok := e.(*ast.BinaryExpr); ok && !p.IsConstant(e) {
		return append(summands(p, sum.X), sum.Y)
	}
	return []ast.Expr{e}
}

func (s step) text(p *rule.Pass) (text piece.List) {
	for _, e := range s.operands {
		text = piece.Join(text, piece.Split(p, e))
	}
	return text
}

func (t *target) report(all map[analysis.Place]*target) {
	site := rule.Site{Node: t.steps[0].stmt}
	var loop ast.Stmt
	for _, s := range t.steps {
		site.Costs = append(site.Costs, t.Cost(s.stmt, concatenating, "runtime.intstring"))
		if l := t.loopOf(s.stmt); l != nil && loop == nil {
			loop, site.Node = l, s.stmt
		}
	}
	v := t.Var(t.expr)
	local := v != nil && !analysis.Global(v)
	switch d := t.convertField(all); {
	case d != nil && !d.Refused():
		site.Fixes, site.Doubtful = []*rule.Draft{d}, loop == nil
	case loop != nil:
		site.Fixes = t.loopFixes(loop)
	case local && t.Captured(v):
		site.Fixes = []*rule.Draft{t.convert(piece.Builder, nil)}
		site.Doubtful = true
	case local && len(t.steps) == 1:
		return
	case local:
		site.Fixes = t.chainFixes()
		site.Doubtful = true
	}
	if site.Fixes == nil {
		site.Withheld = "no one loop builds the string"
	}
	t.Found(site)
}

// loopOf returns the largest loop around stmt that does not declare the target anew.
func (t *target) loopOf(stmt ast.Stmt) ast.Stmt {
	born := token.NoPos
	for _, v := range t.Free(t.expr) {
		born = max(born, v.Pos())
	}
	return t.OutermostLoop(stmt, born)
}

func (t *target) loopFixes(loop ast.Stmt) []*rule.Draft {
	if d := t.backwards(loop); d != nil {
		return []*rule.Draft{d}
	}
	if d := t.convert(piece.Builder, loop); d != nil && !d.Refused() {
		return []*rule.Draft{d}
	}
	return []*rule.Draft{t.around(loop)}
}

func (t *target) chainFixes() []*rule.Draft {
	if d := t.convert(piece.Slice, nil); d != nil && !d.Refused() {
		return []*rule.Draft{d}
	}
	merged, whole := t.merge()
	if whole || len(t.steps) < 3 {
		return []*rule.Draft{merged}
	}
	return []*rule.Draft{t.convert(piece.Builder, nil), merged}
}

// findWrite reports b.WriteString(x + y), which makes a string only to copy it.
func findWrite(p *rule.Pass, stmt ast.Stmt) {
	sink, text, ok := piece.Written(p, stmt)
	if !ok || len(summands(p, text)) < 2 {
		return
	}
	w := piece.Writer{P: p, D: p.Draft(stmt, "write the pieces to %s one by one; it ends up with the same bytes", sink.Name)}
	w.Rewrite(stmt, sink, piece.Split(p, text))
	p.Found(rule.Site{
		Node: text, Costs: []rule.Cost{p.Cost(text, concatenating)}, Fixes: []*rule.Draft{w.D},
		Title:    "joining strings only to write them",
		Why:      "The + makes a new string, which is copied into the buffer and thrown away.",
		Remedy:   "Write the pieces one by one.",
		Doubtful: p.Loop(stmt) == nil,
	})
}
