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

// A region is the statements during which writes go to a buffer.
type region struct {
	*stream
	d        *rule.Draft
	stmts    []ast.Stmt
	span     rewrite.Span
	name     string
	buffered []use
	checked  bool // the code looks at the errors of its writes
	deferred bool // a deferred Flush covers returns and panics
	flushed  map[ast.Stmt]bool
}

// bufferWrites writes through a buffer from first to the last statement with a busy use.
func (s *stream) bufferWrites(d *rule.Draft, first ast.Stmt, busy []use) {
	d.Summarize("write to %s through a bufio.Writer, and flush it on every way out", s.text)
	d.Review("bytes now reach %s later, and so do its errors; check that nothing waits for them or is interleaved with them", s.text)
	r := &region{stream: s, d: d, name: s.LocalName(first, "bw", "buffered"), flushed: map[ast.Stmt]bool{}}
	r.extend(first, busy)
	r.deferred = s.Flow.Loop(first) == nil
	for _, u := range s.uses {
		if flow.Within(u.node, r.span) && u.only(writes) {
			r.buffered = append(r.buffered, u)
			redirect(s.Pass, d, u, r.name)
		}
	}
	r.checked = slices.ContainsFunc(transfersOf(r.buffered, writes), func(t transfer) bool { return looksAtError(s.Pass, t.call) })
	r.guard()

	text := r.name + " := " + d.Qualify("bufio", "NewWriter") + "(" + s.expr(d, first) + ")"
	if r.deferred {
		text += "\ndefer " + r.name + ".Flush() // for an early return or a panic"
	}
	d.AddAbove(first, text)
	r.flushEarly()
	r.flushLast()
}

// extend takes in the statements up to the last busy use, or the last use of what holds the buffer.
func (r *region) extend(first ast.Stmt, busy []use) {
	var exprs []ast.Expr
	for _, u := range busy {
		exprs = append(exprs, u.node)
	}
	for last := ast.Stmt(nil); last != r.LastMention(first, exprs); {
		last = r.LastMention(first, exprs)
		r.span = rewrite.Span{From: first.Pos(), To: last.End()}
		for _, u := range r.uses {
			if holder := r.holderOf(u); holder != nil && flow.Within(u.node, r.span) {
				exprs = append(exprs, r.Flow.Follow(holder, r.Rest(first)).Exprs...)
			}
		}
	}
	for _, stmt := range rule.Statements(r.Flow.Parent(first)) {
		if flow.Within(stmt, r.span) {
			r.stmts = append(r.stmts, stmt)
		}
	}
}

// holderOf returns the closure, or the use itself, through which later statements may write.
func (r *region) holderOf(u use) (holder ast.Expr) {
	if u.held {
		holder = u.node
	}
	for fn := r.Flow.Func(u.node); fn != r.fn; fn = r.Flow.Func(fn) {
		holder = fn.(*ast.FuncLit)
	}
	return holder
}

func looksAtError(p rewrite.Pass, call *ast.CallExpr) bool {
	if targets := p.Flow.Targets(call); len(targets) > 0 {
		return !rewrite.Blank(targets[len(targets)-1])
	}
	return !rule.Is[*ast.ExprStmt](p.Flow.Parent(call)) && !rule.Is[*ast.DeferStmt](p.Flow.Parent(call))
}

// guard refuses the fix where a flush cannot be put in every place that needs one.
func (r *region) guard() {
	if len(r.buffered) == 0 {
		r.d.Refuse("%s goes to code that cannot take a buffer in its place", r.text)
	}
	if r.spawns(r.Rest(r.stmts[0]), r.buffered) {
		r.d.Refuse("a goroutine or a value that outlives this function writes to %s", r.text)
	}
	for _, u := range r.uses {
		switch early := u.node.Pos() < r.span.From; {
		case r.Flow.Assigned(u.node) && !early || flow.Within(u.node, r.span) && u.unknown:
			r.d.Refuse("line %d uses %s in a way that a buffer cannot follow", r.Fset.Position(u.node.Pos()).Line, r.text)
		case early && (u.held || u.unknown && !r.Flow.Assigned(u.node) && !r.finished(u) || r.holderOf(u) != nil && flow.Enclosing[*ast.DeferStmt](r.Flow, u.node) == nil):
			r.d.Refuse("line %d makes another way to write to %s, which would overtake the buffer", r.Fset.Position(u.node.Pos()).Line, r.text)
		}
	}
	for _, stmt := range r.stmts {
		r.guardCode(stmt, "the loop")
		for obj := range r.Flow.Reach(stmt) {
			if fn, ok := obj.(*types.Func); ok && r.Flow.Decl(fn) != nil {
				r.guardCode(r.Flow.Decl(fn), fn.Name())
				r.guardCallee(r.Flow.Decl(fn))
			}
		}
		if rewrite.Any(stmt, func(late *ast.DeferStmt) bool { return r.Flow.Func(late) == r.fn && r.writesLate(late) }) && !r.deferred {
			r.d.Refuse("a deferred call writes to %s after its turn of the loop", r.text)
		}
	}
}

// finished reports whether a use cannot leave anything behind that refers to the stream.
func (r *region) finished(u use) bool {
	if rule.Is[*ast.BinaryExpr](r.Flow.Parent(u.node)) {
		return true
	}
	call, ok := r.Flow.Parent(u.node).(*ast.CallExpr)
	return ok && r.callsOwn(u) && rule.Is[*ast.DeferStmt](r.Flow.Parent(call))
}

func (r *region) writesLate(late *ast.DeferStmt) bool {
	return slices.ContainsFunc(transfersOf(r.buffered, writes), func(t transfer) bool { return flow.Within(t.call, late) })
}

// guardCode refuses code that waits, since whoever it waits for may need the bytes first.
func (r *region) guardCode(n ast.Node, what string) {
	if r.Waits(n) {
		r.d.Refuse("%s waits or starts goroutines, so its output may be needed at once", what)
	}
}

// guardCallee refuses a function that the region calls if it could get past the buffer.
func (r *region) guardCallee(decl *ast.FuncDecl) {
	if rewrite.Any(decl, r.EndsProgram) {
		r.d.Refuse("%s may end the program while the buffer is full", decl.Name.Name)
	}
	if rewrite.Any(decl, func(id *ast.Ident) bool {
		obj := r.TypesInfo.Uses[id]
		t, implied := implicit(r.Pass, r.Flow.CallOf(id))
		prints := implied && t.dir == writes || obj != nil && obj.Pkg() != nil && obj.Pkg().Path() == "os" && obj.Name() == "Stdout"
		return prints && r.mayBeStdout() || obj == r.holder && (r.field() || flow.Global(r.holder))
	}) {
		r.d.Refuse("%s may also write to %s, and would overtake the buffer", decl.Name.Name, r.text)
	}
}

// mayBeStdout is false only for a file that the function opens.
func (r *region) mayBeStdout() bool {
	init, _ := r.Flow.Init(r.root)
	name := r.Called(init)
	return !r.local() || r.Flow.Reassigned(r.root) || !strings.HasPrefix(name, "os.") && !strings.HasPrefix(name, "net.")
}
