package unbufferedio

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A region is the statements during which writes go to a buffer.
type region struct {
	*stream
	d        *rule.Draft
	stmts    []ast.Stmt
	span     analysis.Span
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
	r.deferred = s.Loop(first) == nil
	for _, u := range s.uses {
		if analysis.Within(u.node, r.span) && u.only(writes) {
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
		r.span = analysis.Span{From: first.Pos(), To: last.End()}
		for _, u := range r.uses {
			if holder := r.holderOf(u); holder != nil && analysis.Within(u.node, r.span) {
				exprs = append(exprs, r.Follow(holder, r.Rest(first)).Exprs...)
			}
		}
	}
	r.stmts = analysis.Between(analysis.Statements(r.Parent(first)), r.span)
}

// holderOf returns the closure, or the use itself, through which later statements may write.
func (r *region) holderOf(u use) (holder ast.Expr) {
	if u.held {
		holder = u.node
	}
	for fn := r.Func(u.node); fn != r.fn; fn = r.Func(fn) {
		holder = fn.(*ast.FuncLit)
	}
	return holder
}

func looksAtError(p *rule.Pass, call *ast.CallExpr) bool {
	if targets := p.Targets(call); len(targets) > 0 {
		return !analysis.Blank(targets[len(targets)-1])
	}
	return !analysis.Is[*ast.ExprStmt](p.Parent(call)) && !analysis.Is[*ast.DeferStmt](p.Parent(call))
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
		early := u.node.Pos() < r.span.From
		outOfSight := u.unknown && !r.Assigned(u.node) && !r.finished(u)
		lives := u.held || r.holderOf(u) != nil && analysis.Enclosing[*ast.DeferStmt](r, u.node) == nil
		switch {
		case r.Assigned(u.node) && !early, analysis.Within(u.node, r.span) && u.unknown:
			r.d.Refuse("line %d uses %s in a way that a buffer cannot follow", r.Fset.Position(u.node.Pos()).Line, r.text)
		case early && (outOfSight || lives):
			r.d.Refuse("line %d makes another way to write to %s, which would overtake the buffer", r.Fset.Position(u.node.Pos()).Line, r.text)
		}
	}
	for _, stmt := range r.stmts {
		r.guardCode(stmt)
		if analysis.Any(stmt, func(late *ast.DeferStmt) bool { return r.Func(late) == r.fn && r.writesLate(late) }) && !r.deferred {
			r.d.Refuse("a deferred call writes to %s after its turn of the loop", r.text)
		}
	}
}

// finished reports whether a use cannot leave anything behind that refers to the stream.
func (r *region) finished(u use) bool {
	if analysis.Is[*ast.BinaryExpr](r.Parent(u.node)) {
		return true
	}
	call, ok := r.Parent(u.node).(*ast.CallExpr)
	return ok && r.callsOwn(u) && analysis.Is[*ast.DeferStmt](r.Parent(call))
}

func (r *region) writesLate(late *ast.DeferStmt) bool {
	return slices.ContainsFunc(transfersOf(r.buffered, writes), func(t transfer) bool { return analysis.Within(t.call, late) })
}

// guardCode refuses a statement that waits, or that calls a function that could get past the buffer.
func (r *region) guardCode(stmt ast.Stmt) {
	// Whoever it waits for may need the bytes first.
	const waiting = "%s waits or starts goroutines, so its output may be needed at once"
	if r.Waits(stmt) {
		r.d.Refuse(waiting, "the loop")
	}
	if fn := r.Reaches(stmt, "a wait", func(_ types.Object, decl ast.Node) bool { return r.Waits(decl) }); fn != nil {
		r.d.Refuse(waiting, fn.Name())
	}
	if fn := r.Reaches(stmt, "an exit", func(_ types.Object, decl ast.Node) bool { return analysis.Any(decl, r.EndsProgram) }); fn != nil {
		r.d.Refuse("%s may end the program while the buffer is full", fn.Name())
	}
	var writer types.Object
	if r.mayBeStdout() {
		writer = r.Reaches(stmt, "standard output", r.prints)
	}
	if r.field() || analysis.Global(r.holder) {
		writer = cmp.Or(writer, r.ReachesUse(stmt, r.holder))
	}
	if writer != nil {
		r.d.Refuse("%s may also write to %s, and would overtake the buffer", writer.Name(), r.text)
	}
}

func (r *region) prints(_ types.Object, decl ast.Node) bool {
	return slices.ContainsFunc(r.Idents(decl), func(id *ast.Ident) bool {
		name := analysis.Name(r.TypesInfo.Uses[id])
		return name == "os.Stdout" || strings.HasPrefix(name, "fmt.Print")
	})
}

// mayBeStdout is false only for a file that the function opens.
func (r *region) mayBeStdout() bool {
	init, _ := r.Init(r.root)
	name := r.Called(init)
	isOpenedHere := strings.HasPrefix(name, "os.") || strings.HasPrefix(name, "net.")
	return !r.local() || r.Reassigned(r.root) || !isOpenedHere
}
