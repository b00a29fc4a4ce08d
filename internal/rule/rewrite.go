package rule

import (
	"cmp"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// A Rewrite is a set of replacements that may lie inside one another, where a Draft's may not.
// It can be made in place, or give the text of a changed copy.
type Rewrite struct {
	p     *Pass
	texts map[ast.Node]func() string
}

// Rewrite returns an empty one.
func (p *Pass) Rewrite() *Rewrite { return &Rewrite{p, map[ast.Node]func() string{}} }

// Set replaces n by text.
func (r *Rewrite) Set(n ast.Node, text string) { r.texts[n] = func() string { return text } }

// SetLater replaces n by text that is made at the end, and so may ask for the Text of n's parts.
func (r *Rewrite) SetLater(n ast.Node, text func() string) { r.texts[n] = text }

// Delete removes a statement: with its line if nothing else is on it, and in a header with its semicolon.
func (r *Rewrite) Delete(stmt ast.Stmt) {
	span := analysis.Span{From: stmt.Pos(), To: stmt.End()}
	rest := r.p.restOfLine(span.To)
	switch trimmed := strings.TrimSpace(rest); {
	case trimmed == "" && r.p.startsLine(span.From):
		span.To += token.Pos(len(rest))
	case strings.HasPrefix(trimmed, ";"):
		span.To += token.Pos(strings.Index(rest, ";") + 1)
	}
	r.Set(span, "")
}

// Text returns n as it is after the replacements.
func (r *Rewrite) Text(n ast.Node) string {
	swaps := map[ast.Node]string{}
	for _, inner := range r.outermost(func(inner ast.Node) bool { return analysis.Within(inner, n) }) {
		swaps[inner] = r.texts[inner]()
	}
	return r.p.Spliced(n, swaps)
}

// Apply makes the replacements part of a fix.
func (r *Rewrite) Apply(d *Draft) {
	for _, n := range r.outermost(func(ast.Node) bool { return true }) {
		d.Replace(n, r.texts[n]())
	}
}

// outermost lists the replaced nodes that are wanted and lie in no other such, in source order.
func (r *Rewrite) outermost(wanted func(ast.Node) bool) (nodes []ast.Node) {
	outerFirst := func(a, b ast.Node) int { return cmp.Or(cmp.Compare(a.Pos(), b.Pos()), cmp.Compare(b.End(), a.End())) }
	for _, n := range slices.SortedFunc(maps.Keys(r.texts), outerFirst) {
		if wanted(n) && (len(nodes) == 0 || n.Pos() >= nodes[len(nodes)-1].End()) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// Prune deletes the statements of region that only compute values for the dropped code, which
// will be gone, and returns the dropped code with them. The caller has made sure that
// those values have no effect. It refuses the fix if a variable would be left unused.
func (r *Rewrite) Prune(d *Draft, region ast.Node, dropped []ast.Node) []ast.Node {
	p := r.p
	dropped = slices.Clone(dropped)
	for i := 0; i < len(dropped); i++ {
		for _, id := range p.Idents(dropped[i]) {
			if stmt := p.definedBy(id); stmt != nil && analysis.Within(stmt, region) && p.onlyServes(stmt, dropped) {
				r.Delete(stmt)
				dropped = append(dropped, stmt)
			}
		}
	}
	for _, n := range dropped {
		for _, v := range p.Free(n) {
			read := func(id *ast.Ident) bool { return !p.Assigned(id) && !analysis.WithinAny(id, dropped) }
			stays := analysis.IsLocal(v) && analysis.DeclaredIn(v, region) && !analysis.WithinAny(p.Def(v), dropped)
			if stays && !slices.ContainsFunc(p.Uses(v), read) {
				d.Refuse("%s would be left unused", v.Name())
			}
			// Another fix could take its other uses, and so must conflict with this one.
			for _, id := range p.Uses(v) {
				if stays && read(id) && r.texts[id] == nil {
					r.Set(id, id.Name)
				}
			}
		}
	}
	return dropped
}

// definedBy returns the assignment that gave the value which id reads, or nil.
func (p *Pass) definedBy(id *ast.Ident) *ast.AssignStmt {
	if p.TypesInfo.Uses[id] == nil || p.Var(id) == nil || p.Assigned(id) {
		return nil
	}
	value, _ := p.Definition(id)
	if value == nil {
		return nil
	}
	stmt, _ := p.Parent(value).(*ast.AssignStmt)
	return stmt
}

// onlyServes reports whether stmt is still there, and only the dropped code needs it.
func (p *Pass) onlyServes(stmt *ast.AssignStmt, dropped []ast.Node) bool {
	if analysis.WithinAny(stmt, dropped) {
		return false
	}
	return !slices.ContainsFunc(stmt.Lhs, func(target ast.Expr) bool {
		v := p.Var(target)
		return v == nil || slices.ContainsFunc(p.Uses(v), func(id *ast.Ident) bool {
			needs := p.Def(v) == target || p.definedBy(id) == stmt
			return needs && !analysis.WithinAny(id, dropped)
		})
	})
}

// DeclareOnce is Declare for a declaration that several parts of one fix may need.
func (d *Draft) DeclareOnce(at ast.Node, text string) {
	d.once(sharedKey{name: text}, func() { d.Declare(at, text) })
}
