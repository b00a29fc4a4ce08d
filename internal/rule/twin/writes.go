package twin

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/piece"
)

// A writeSite is a call whose result is a piece of what a statement writes to a Builder or a Buffer,
// or of what a writer returns.
type writeSite struct {
	at   place
	stmt ast.Stmt
	sink piece.Sink
	text piece.List
	// owner is the writer whose result the statement builds, if that gets a twin too.
	owner *writer
}

func (s *writeSite) place() place { return s.at }

// writeOf reads a statement that adds to a Builder or a Buffer. It returns nil for any other.
func writeOf(p *rule.Pass, stmt ast.Stmt) *writeSite {
	alone, ok := stmt.(*ast.ExprStmt)
	if !ok || !p.InList(stmt) {
		return nil
	}
	if sink, text, ok := piece.Written(p, stmt); ok && isSinkType(sink.Type) {
		return &writeSite{stmt: stmt, sink: sink, text: piece.Split(p, text)}
	}
	call, name := p.Call(alone.X)
	if name != buffer+".Write" || len(call.Args) != 1 {
		return nil
	}
	if sink, ok := piece.SinkOf(p, analysis.Operand(call, analysis.Receiver)); ok && sink.Type == buffer {
		return &writeSite{stmt: stmt, sink: sink, text: piece.List{{Kind: piece.Bytes, Expr: ast.Unparen(call.Args[0])}}}
	}
	return nil
}

// sites returns one for each piece of the text that is a writer's result.
func (s writeSite) sites(p *rule.Pass) (sites []site) {
	if s.sink.Expr != nil && slices.ContainsFunc(s.text.Operands(), func(e ast.Expr) bool { return len(p.Occurrences(s.sink.Expr, e)) > 0 }) {
		return nil
	}
	for _, c := range s.text {
		call, _ := p.Call(c.Expr)
		asItIs := (c.Kind == piece.String || c.Kind == piece.Bytes) && piece.List{c}.Converted() == 0
		if call == nil || !asItIs || !isDirect(p, call) {
			continue
		}
		if callee := writerOf(p, call, s.sink.Type); callee != nil {
			s.at = place{p, call, callee}
			sites = append(sites, new(s))
		}
	}
	return sites
}

func writtenOut(p *rule.Pass, call *ast.CallExpr) site {
	var sites []site
	stmt := analysis.Enclosing[ast.Stmt](p, call)
	if s := writeOf(p, stmt); s != nil {
		sites = s.sites(p)
	} else if analysis.Is[*ast.ReturnStmt](stmt) && p.CalledDecl(call) == p.Func(call) {
		// A function that concatenates its own results copies each of them at every level.
		if w := writerOf(p, call, piece.Builder); w != nil {
			sites = w.inner()
		}
	}
	if i := slices.IndexFunc(sites, func(s site) bool { return s.place().call == call }); i >= 0 {
		return sites[i]
	}
	return nil
}

// rewrites reports whether a statement gives way to calls of twins.
func (f *family) rewrites(stmt ast.Stmt) bool { return f.firstIn(stmt) != nil }

func (f *family) firstIn(stmt ast.Stmt) *writeSite {
	for _, s := range f.sites {
		if s, ok := s.(*writeSite); ok && s.stmt == stmt {
			return s
		}
	}
	return nil
}

// convert replaces the whole statement, for all of its sites. A return is its writer's to replace.
func (s *writeSite) convert(f *family, d *rule.Draft) {
	if analysis.Is[*ast.ReturnStmt](s.stmt) {
		return
	}
	p, pointer := s.at.Pass, s.sink.Name
	if s.owner == nil {
		s.guard(d)
		if !analysis.Is[*types.Pointer](p.Under(s.sink.Expr)) {
			pointer = "&" + pointer
		}
	}
	if f.firstIn(s.stmt) == s {
		d.Replace(s.stmt, f.writes(d, p, s.sink, pointer, s.text))
	}
}

// guard holds the fix to account for writing to the sink while the callee runs, and not after it.
func (s *writeSite) guard(d *rule.Draft) {
	p, name := s.at, s.at.callee.source().obj.Name()
	if s.isPrivate() {
		return
	}
	// The Builder and the Buffer are both slices of bytes.
	if p.Effects(p.call)&(analysis.Unknown|analysis.Locks) != 0 || mayRead(p, s.sink.Expr, types.Typ[types.Byte]) {
		d.Review("%s must not use %s, which now fills while it runs", name, s.sink.Name)
	} else {
		d.Prove("if %s panics, %s now keeps a part of its text", name, s.sink.Name)
	}
}

// isPrivate reports whether the sink is new in its function, and is lent only to be written to.
func (s *writeSite) isPrivate() bool {
	p := s.at
	v := p.Var(s.sink.Expr)
	if v == nil || v.Kind() != types.LocalVar || p.Captured(v) {
		return false
	}
	init, _ := p.Init(v)
	isNew := p.StartsZero(v) || analysis.Is[*ast.CompositeLit](analysis.Pointee(init)) || p.Called(init) == "new"
	return isNew && !slices.ContainsFunc(p.Uses(v), func(id *ast.Ident) bool {
		_, user := p.User(id)
		return !strings.HasPrefix(user, s.sink.Type+".") && !onlyWrites(p.Pass, id, s.sink.Type)
	})
}

// writes returns the statements that add a text to a sink, each piece as soon as it is made.
func (f *family) writes(d *rule.Draft, p *rule.Pass, sink piece.Sink, pointer string, text piece.List) string {
	if !text.OrderFree(p) {
		d.Refuse("a call among the operands may change another of them")
	}
	var lines []string
	for _, c := range text {
		i := slices.IndexFunc(f.sites, func(s site) bool { return ast.Expr(s.place().call) == c.Expr })
		if i < 0 {
			lines = append(lines, piece.Writer{P: p, D: d}.Statements(sink, piece.List{c}))
			continue
		}
		at := f.sites[i].place()
		args := p.TextRange(at.call.Lparen+1, at.call.Rparen)
		if len(at.call.Args) > 0 {
			args = ", " + args
		}
		lines = append(lines, f.twinOf(at)+"("+pointer+args+")")
	}
	return strings.Join(lines, "\n")
}
