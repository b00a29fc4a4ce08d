package unbufferedio

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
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
	if s.field() || analysis.Global(s.root) {
		d.Refuse("%s outlives this function, and what a buffer had read ahead would be lost", s.text)
		return
	}
	rest := s.Rest(first)
	name := s.LocalName(first, "br", "buffered")
	var later []use
	for _, u := range s.uses {
		comesBefore := u.node.Pos() < rest.From && s.Func(u.node) == s.fn
		mayActLater := u.unknown || u.held || analysis.Enclosing[*ast.DeferStmt](s, u.node) != nil
		switch {
		case u.harmless(), u.method == "Stat", u.method == "Close" && s.closesLast(u):
		case comesBefore && (!mayActLater || s.Assigned(u.node)):
		case analysis.Within(u.node, rest) && u.only(reads):
			later = append(later, u)
			redirect(s.Pass, d, u, name)
		case analysis.Within(u.node, rest) && u.only(writes) && strings.HasSuffix(analysis.TypeName(s.holder.Type()), "Conn"):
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
	if !s.readsToEnd(later) {
		d.Review("reading may stop before the end, and the buffer has then taken more; check that %s is never a pipe or a terminal that others go on reading", s.text)
	}
	all := transfersOf(later, reads)
	if slices.ContainsFunc(all, isPartial) && s.certain && analysis.TypeName(s.holder.Type()) != "os.File" {
		all = slices.DeleteFunc(all, isPartial) // a connection stops short anyway
	}
	d.AddAbove(first, name+" := "+d.Expand(first, newReader(s.Pass, d, s.expr(d, first), all, later)))
}

func isPartial(t transfer) bool { return t.partial }

// newReader returns a buffered reader that the transfers cannot tell from the bare stream.
func newReader(p *rule.Pass, d *rule.Draft, stream string, all []transfer, uses []use) string {
	buffered := rule.Std("bufio.NewReader") + "(" + stream + ")"
	switch {
	case slices.ContainsFunc(all, isPartial):
		d.Review("a Read now waits until its slice is full, as it does on a file; check that %s is not a pipe, a terminal or a connection", stream)
		return d.Helper("fillingReader", fillingReader) + "{" + buffered + "}"
	case slices.ContainsFunc(all, func(t transfer) bool { return t.scans }):
		return "struct{ " + rule.Std("io.Reader") + " }{" + buffered + "} // without UnreadRune, fmt scans as it does on a file"
	case slices.ContainsFunc(uses, func(u use) bool { return u.probed }):
		d.Review("code looks at the reader's type, which is now *bufio.Reader; check that it reads the same")
	}
	return buffered
}

// closesLast reports whether nothing is read after a Close.
func (s *stream) closesLast(u use) bool {
	if analysis.Enclosing[*ast.DeferStmt](s, u.node) != nil {
		return true
	}
	if s.Func(u.node) != s.fn {
		return false
	}
	var after ast.Node = analysis.Span{From: u.node.Pos(), To: s.fn.End()}
	block := analysis.Enclosing[*ast.BlockStmt](s, u.node)
	if analysis.Is[*ast.ReturnStmt](block.List[len(block.List)-1]) {
		after = analysis.Span{From: u.node.Pos(), To: block.End()}
	} else if s.repeats(u.node) {
		return false
	}
	return !slices.ContainsFunc(s.uses, func(other use) bool { return len(other.transfers) > 0 && analysis.Within(other.node, after) })
}

// spawns reports whether a goroutine, or code that outlives the span, may get the buffer.
func (s *stream) spawns(span analysis.Span, uses []use) bool {
	return slices.ContainsFunc(uses, func(u use) bool {
		var from ast.Expr = u.node
		for fn := s.Func(u.node); fn != s.fn; fn = s.Func(fn) {
			from = fn.(*ast.FuncLit)
			if call, ok := s.Parent(from).(*ast.CallExpr); ok && s.Callee(call) != nil && s.Callee(call).Name() == "Go" {
				return true
			}
		}
		if analysis.Enclosing[*ast.GoStmt](s, u.node) != nil {
			return true
		}
		if _, implied := from.(*ast.CallExpr); implied || from == u.node && !u.held && !s.callsOwn(u) {
			return false
		}
		return s.Follow(from, span).Usage&(analysis.Kept|analysis.Returned) != 0
	})
}

// callsOwn reports whether the use hands the stream to one of the package's functions.
func (s *stream) callsOwn(u use) bool {
	call, ok := s.Parent(u.node).(*ast.CallExpr)
	return ok && (s.Callee(call) == nil || s.Decl(s.Callee(call)) != nil)
}

// soleReader reports whether the function opens the file itself, and does
// nothing while it reads that could change it.
func (s *stream) soleReader(rest analysis.Span, uses []use) bool {
	init, _ := s.Init(s.root)
	if s.Called(init) != "os.Open" || s.Reassigned(s.root) || len(uses) == 0 {
		return false
	}
	reading := analysis.Span{From: rest.From, To: s.top(uses[len(uses)-1].node).End()}
	return !slices.ContainsFunc(analysis.Between(analysis.Statements(s.Parent(s.top(uses[0].node))), reading), func(stmt ast.Stmt) bool {
		return s.mayChangeFile(nil, stmt) || s.Reaches(stmt, "a change to a file", s.mayChangeFile) != nil
	})
}

// mayChangeFile reports whether n does more than compute and read. While it waits, another goroutine may change the file.
func (s *stream) mayChangeFile(_ types.Object, n ast.Node) bool {
	return s.Waits(n) || analysis.Any(n, func(call *ast.CallExpr) bool {
		name := s.Called(call)
		known, listed := library[name+"#0"]
		switch {
		case s.CalledDecl(call) != nil: // it is looked at by itself
		case name == "os.File.Close", name == "fmt.Errorf", strings.HasPrefix(name, "errors."):
		case name == "os.File.Read", name == "io.Reader.Read", listed && known.dir == reads:
		default:
			return !s.Computes(call)
		}
		return false
	})
}

// readsToEnd reports whether the uses go on reading until a read fails. What they
// leave in a pipe, which a file's name may stand for, is then the same with a buffer.
func (s *stream) readsToEnd(uses []use) bool {
	if len(uses) == 0 {
		return true
	}
	last := uses[len(uses)-1]
	if slices.ContainsFunc(last.transfers, func(t transfer) bool { return strings.HasSuffix(s.Called(t.call), ".ReadAll") }) {
		return true
	}
	// The outermost loop around the last use, or else around its reads, settles when reading stops.
	calls := []*ast.CallExpr{analysis.Enclosing[*ast.CallExpr](s, last.node)}
	if s.OutermostLoop(last.node, s.root.Pos()) == nil {
		calls = nil
		for _, t := range last.transfers {
			calls = append(calls, t.call)
		}
	}
	return !slices.ContainsFunc(calls, func(call *ast.CallExpr) bool { return !s.endsOnFailure(call) })
}

// endsOnFailure reports whether the outermost loop around a read ends only on what the reads of the stream return.
func (s *stream) endsOnFailure(read *ast.CallExpr) bool {
	born := token.NoPos
	if s.Func(read) == s.fn {
		born = s.root.Pos()
	}
	loop, ok := s.OutermostLoop(read, born).(*ast.ForStmt)
	if !ok || loop.Cond != nil && !s.testsRead(loop.Cond) {
		return false
	}
	return !analysis.Any(loop.Body, func(exit ast.Stmt) bool {
		if s.Func(exit) != s.Func(loop) || !s.ends(exit, loop) {
			return false
		}
		guard := analysis.Enclosing[*ast.IfStmt](s, exit)
		return guard == nil || !analysis.Within(exit, guard.Body) || !s.testsRead(guard.Cond)
	})
}

// ends reports whether stmt itself ends a loop.
func (s *stream) ends(stmt, loop ast.Stmt) bool {
	switch stmt := stmt.(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return s.Exits(stmt, loop)&^analysis.Continues != 0
	case *ast.ExprStmt:
		return s.Called(stmt.X) == "panic" || s.CallIs(stmt.X, analysis.Exits)
	}
	return false
}

// readResults holds the variables that get nothing but the counts and errors of the stream's reads.
func (s *stream) readResults() map[*types.Var]bool {
	targets := map[ast.Expr]bool{}
	for _, u := range s.uses {
		for _, t := range u.transfers {
			for _, target := range s.Targets(t.call) {
				targets[target] = !t.scans // scanning also fails on text that does not fit
			}
		}
		if call := analysis.Enclosing[*ast.CallExpr](s, u.node); s.CalledDecl(call) != nil && s.passesErrorsOn(call, u) {
			for _, target := range s.Targets(call) {
				targets[target] = analysis.IsError(s.TypeOf(target))
			}
		}
	}
	results := map[*types.Var]bool{}
	for target, fromRead := range targets {
		if v := s.Var(target); v != nil && fromRead {
			results[v] = !slices.ContainsFunc(s.Setters(v), func(id *ast.Ident) bool { return !targets[id] && s.Loop(id) != nil })
		}
	}
	return results
}

// passesErrorsOn reports whether the function that call names returns no errors but those of the use's reads.
func (s *stream) passesErrorsOn(call *ast.CallExpr, u use) bool {
	return !analysis.Any(s.CalledDecl(call), func(ret *ast.ReturnStmt) bool {
		return s.ReturnsError(ret) && !slices.ContainsFunc(u.transfers, func(t transfer) bool {
			isMentioned := func(target ast.Expr) bool {
				return analysis.IsError(s.TypeOf(target)) && s.Mentions(ret, s.Var(target))
			}
			return !t.scans && (analysis.Within(t.call, ret) || slices.ContainsFunc(s.Targets(t.call), isMentioned))
		})
	})
}

// testsRead reports whether a condition depends on nothing but the counts and errors of the stream's reads.
func (s *stream) testsRead(cond ast.Expr) bool {
	fromRead := analysis.Cached(s.Package, "results of reads", s, s.readResults)
	free := s.Free(cond)
	if analysis.Any(cond, func(call *ast.CallExpr) bool { return s.CalledDecl(call) != nil }) {
		return false
	}
	return len(free) > 0 && !slices.ContainsFunc(free, func(v *types.Var) bool { return !fromRead[v] })
}
