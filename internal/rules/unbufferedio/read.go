package unbufferedio

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis/flow"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/rewrite"
)

const fillingReader = `// A NAME fills every read until the end, as a file does.
// A bufio.Reader alone would stop short at the edge of its buffer.
type NAME struct{ r *@bufio.Reader }

func (f NAME) Read(p []@.byte) (n @.int, err @.error) {
	for n < @.len(p) && err == nil {
		var more @.int
		more, err = f.r.Read(p[n:])
		n += more
	}
	if n > 0 && err == @io.EOF {
		err = nil
	}
	return n, err
}`

// bufferReads reads through a buffer from first to the end of the stream's life.
func (s *stream) bufferReads(d *rule.Draft, first ast.Stmt) {
	d.Summarize("read %s through a bufio.Reader; it gives the same bytes and the same errors", s.text)
	if s.field() || flow.Global(s.root) {
		d.Refuse("%s outlives this function, and what a buffer had read ahead would be lost", s.text)
		return
	}
	rest := s.Rest(first)
	name := s.LocalName(first, "br", "buffered")
	var later []use
	for _, u := range s.uses {
		switch {
		case u.harmless() || u.method == "Stat" || u.method == "Close" && s.closesLast(u):
		case u.node.Pos() < rest.From && !u.unknown && !u.held && s.Flow.Func(u.node) == s.fn && flow.Enclosing[*ast.DeferStmt](s.Flow, u.node) == nil:
		case u.node.Pos() < rest.From && s.Flow.Assigned(u.node) && s.Flow.Func(u.node) == s.fn:
		case flow.Within(u.node, rest) && u.only(reads):
			later = append(later, u)
			redirect(s.Pass, d, u, name)
		case flow.Within(u.node, rest) && u.only(writes) && strings.HasSuffix(flow.TypeName(s.holder.Type()), "Conn"):
		default:
			d.Refuse("line %d also uses %s, and could tell that a buffer has read ahead", s.Fset.Position(u.node.Pos()).Line, s.text)
		}
	}
	if s.spawns(rest, later) {
		d.Refuse("a goroutine reads %s, and a bufio.Reader is not safe for concurrent use", s.text)
	}
	if !s.soleReader(rest, later) {
		d.Review("%s is now read ahead; check that nothing else reads it, seeks in it or writes to it afterwards", s.text)
	}
	all := transfersOf(later, reads)
	if slices.ContainsFunc(all, isPartial) && s.certain && flow.TypeName(s.holder.Type()) != "os.File" {
		all = slices.DeleteFunc(all, isPartial) // a connection stops short anyway
	}
	d.AddAbove(first, name+" := "+s.Expand(d, first, newReader(s.Pass, d, s.expr(d, first), all, later)))
}

func isPartial(t transfer) bool { return t.partial }

// newReader returns a buffered reader that the transfers cannot tell from the bare stream.
func newReader(p rewrite.Pass, d *rule.Draft, stream string, all []transfer, uses []use) string {
	buffered := rewrite.Std("bufio.NewReader") + "(" + stream + ")"
	switch {
	case slices.ContainsFunc(all, isPartial):
		d.Review("a Read now waits until its slice is full, as it does on a file; check that %s is not a pipe, a terminal or a connection", stream)
		return p.Helper(d, "fillingReader", rewrite.Code(fillingReader)) + "{" + buffered + "}"
	case slices.ContainsFunc(all, func(t transfer) bool { return t.scans }):
		return "struct{ " + rewrite.Std("io.Reader") + " }{" + buffered + "} // without UnreadRune, fmt scans as it does on a file"
	case slices.ContainsFunc(uses, func(u use) bool { return u.probed }):
		d.Review("code looks at the reader's type, which is now *bufio.Reader; check that it reads the same")
	}
	return buffered
}

// closesLast reports whether nothing is read after a Close.
func (s *stream) closesLast(u use) bool {
	if flow.Enclosing[*ast.DeferStmt](s.Flow, u.node) != nil {
		return true
	}
	if s.Flow.Func(u.node) != s.fn {
		return false
	}
	var after ast.Node = rewrite.Span{From: u.node.Pos(), To: s.fn.End()}
	block := flow.Enclosing[*ast.BlockStmt](s.Flow, u.node)
	if rule.Is[*ast.ReturnStmt](block.List[len(block.List)-1]) {
		after = rewrite.Span{From: u.node.Pos(), To: block.End()}
	} else if s.repeats(u.node) {
		return false
	}
	return !slices.ContainsFunc(s.uses, func(other use) bool { return len(other.transfers) > 0 && flow.Within(other.node, after) })
}

// spawns reports whether a goroutine, or code that outlives the span, may get the buffer.
func (s *stream) spawns(span rewrite.Span, uses []use) bool {
	return slices.ContainsFunc(uses, func(u use) bool {
		var from ast.Expr = u.node
		for fn := s.Flow.Func(u.node); fn != s.fn; fn = s.Flow.Func(fn) {
			from = fn.(*ast.FuncLit)
			if call, ok := s.Flow.Parent(from).(*ast.CallExpr); ok && s.Flow.Callee(call) != nil && s.Flow.Callee(call).Name() == "Go" {
				return true
			}
		}
		if flow.Enclosing[*ast.GoStmt](s.Flow, u.node) != nil {
			return true
		}
		if _, implied := from.(*ast.CallExpr); implied || from == u.node && !u.held && !s.callsOwn(u) {
			return false
		}
		return s.Flow.Follow(from, span).Fate&(flow.Kept|flow.Returned) != 0
	})
}

// callsOwn reports whether the use hands the stream to one of the package's functions.
func (s *stream) callsOwn(u use) bool {
	call, ok := s.Flow.Parent(u.node).(*ast.CallExpr)
	return ok && (s.Flow.Callee(call) == nil || s.Flow.Decl(s.Flow.Callee(call)) != nil)
}

// soleReader reports whether the function opens the file itself, and does
// nothing while it reads that could change it.
func (s *stream) soleReader(rest rewrite.Span, uses []use) bool {
	init, _ := s.Flow.Init(s.root)
	if s.Called(init) != "os.Open" || s.Flow.Reassigned(s.root) || len(uses) == 0 {
		return false
	}
	reading := rewrite.Span{From: rest.From, To: s.top(uses[len(uses)-1].node).End()}
	code := []ast.Node{s.fn}
	for _, stmt := range rule.Statements(s.Flow.Parent(s.top(uses[0].node))) {
		for obj := range s.Flow.Reach(stmt) {
			if fn, ok := obj.(*types.Func); ok && flow.Within(stmt, reading) && s.Flow.Decl(fn) != nil {
				code = append(code, s.Flow.Decl(fn))
			}
		}
	}
	all := transfersOf(uses, reads)
	return !slices.ContainsFunc(code, func(fn ast.Node) bool {
		// While it waits on a channel, another goroutine may change the file.
		waits := func(stmt ast.Stmt) bool { return (fn != s.fn || flow.Within(stmt, reading)) && s.Waits(stmt) }
		return rewrite.Any(fn, waits) || rewrite.Any(fn, func(call *ast.CallExpr) bool {
			name := s.Called(call)
			if fn == s.fn && !flow.Within(call, reading) || name == "os.File.Close" || name == "fmt.Errorf" || strings.HasPrefix(name, "errors.") ||
				s.Flow.Decl(s.Flow.Callee(call)) != nil || slices.ContainsFunc(all, func(t transfer) bool { return t.call == call }) {
				return false
			}
			return !s.Flow.Computes(call)
		})
	})
}
