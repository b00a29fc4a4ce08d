package benchcheck

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// A leaf is what the source says of one function that go test may time: a
// top-level benchmark, or one given to b.Run, with the helpers that it calls.
type leaf struct {
	src  *source
	name namePattern
	body *ast.BlockStmt // nil where the function given to b.Run could not be found

	// loops are the timed loops that b.N, b.Loop or pb.Next drives.
	loops []*loop
	// timed are the statements that do work outside those loops, with the timer running.
	timed []ast.Stmt
	// sizedByN are those of them whose work depends on b.N.
	sizedByN []ast.Stmt
	// reads are the reads of b.N so far that are not a loop's bound or a capacity.
	reads []ast.Node
	// earlyN is a read of b.N that comes before b.Loop has set it.
	earlyN ast.Node
	// inputs are the timed calls and inner loops that b.N or the index flows into.
	inputs []input
	// opaque is set where b goes to code that was not followed.
	opaque bool
	// mayCutShort is set where a loop could end early, or counts to the N of another benchmark.
	mayCutShort bool
	// ownTime is set where the benchmark reports its ns/op by hand.
	ownTime bool
	// parallel is set where it calls b.RunParallel, whose first operation waits for goroutines to start.
	parallel bool
}

type loop struct {
	stmt ast.Stmt
	body *ast.BlockStmt
	// steps are the simple statements that run in it, in helpers and closures too.
	steps []ast.Stmt
}

type input struct {
	node ast.Node
	// whole is set where b.N itself, or a whole collection of that size, is the argument.
	whole bool
	// grows is set where node is a string that each operation adds to.
	grows bool
}

// maxDepth bounds how far helpers are followed.
const maxDepth = 6

// A walker goes through one leaf in source order, as if every branch ran once.
// What it gets wrong costs a measurement, never a finding.
type walker struct {
	*leaf
	vars    *bindings
	found   *[]*leaf
	active  []*ast.BlockStmt // the functions being followed
	loop    *loop
	stopped bool
	bLoop   bool // a b.Loop loop is running
}

// leaves returns the leaves of one top-level benchmark.
func (s *source) leaves(decl *ast.FuncDecl) []*leaf {
	var found []*leaf
	w := walker{vars: newBindings(s), found: &found}
	w.start(s, literalName(decl.Name.Name), &function{decl.Type, decl.Body})
	return found
}

func (w *walker) start(s *source, name namePattern, fn *function) {
	l := &leaf{src: s, name: name, opaque: fn == nil}
	*w.found = append(*w.found, l)
	if fn != nil {
		l.body, l.mayCutShort = fn.body, s.readsOuterN(fn)
		sub := walker{leaf: l, vars: w.vars, found: w.found, active: w.active}
		sub.follow(fn, nil)
	}
}

func (w *walker) follow(fn *function, args []ast.Expr) {
	if len(w.active) >= maxDepth || slices.Contains(w.active, fn.body) {
		w.opaque = true
		return
	}
	w.vars.bindParams(fn, args)
	outer := w.active
	w.active = append(slices.Clip(outer), fn.body)
	w.visit(fn.body)
	w.active = outer
}

func (w *walker) visit(n ast.Node) {
	if n == nil {
		return
	}
	ast.Inspect(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ForStmt:
			w.forStmt(n)
		case *ast.RangeStmt:
			w.rangeStmt(n)
		case *ast.AssignStmt, *ast.ExprStmt, *ast.DeclStmt, *ast.IncDecStmt:
			w.simple(n.(ast.Stmt))
		case *ast.CallExpr:
			w.call(n)
		case *ast.SelectorExpr:
			w.read(n)
			return true
		default:
			return true
		}
		return false
	})
}

func (w *walker) read(sel *ast.SelectorExpr) {
	if !w.src.isN(sel) {
		return
	}
	w.reads = append(w.reads, sel)
	if w.bLoop && w.earlyN == nil {
		w.earlyN = sel
	}
}

func (w *walker) simple(stmt ast.Stmt) {
	loops, timed, leaves := len(w.loops), len(w.timed), len(*w.found)
	lhs, rhs := sides(stmt)
	for _, e := range rhs {
		// A function that is only named here is followed where it is called.
		if _, isFunc := e.(*ast.FuncLit); !isFunc || len(lhs) == 0 || w.src.variable(lhs[0]) == nil {
			w.visit(e)
		}
	}
	w.vars.assign(stmt, w.loop != nil)
	switch {
	case w.stopped:
	case w.loop != nil:
		w.loop.steps = append(w.loop.steps, stmt)
		if w.src.lengthens(stmt, w.loop.stmt) {
			w.inputs = append(w.inputs, input{node: lhs[0], grows: true})
		}
	case len(w.loops) == loops && len(w.timed) == timed && len(*w.found) == leaves:
		w.outside(stmt, rhs...)
	}
}

// outside notes a timed statement that is in no benchmark loop.
func (w *walker) outside(stmt ast.Stmt, exprs ...ast.Expr) {
	if !w.src.doesWork(stmt) {
		return
	}
	w.timed = append(w.timed, stmt)
	if slices.ContainsFunc(exprs, func(e ast.Expr) bool { return w.vars.taint(e)&sized != 0 }) {
		w.sizedByN = append(w.sizedByN, stmt)
	}
}

func (w *walker) forStmt(n *ast.ForStmt) {
	reads := len(w.reads)
	if n.Init != nil {
		w.visit(n.Init)
	}
	driver := w.src.testingCallIn(n.Cond)
	bound := w.vars.mentioned(n.Cond)
	if bound != 0 || driver != "" {
		w.reads = w.reads[:reads]
	}
	if driver == "Loop" && w.loop == nil {
		if len(w.reads) > 0 {
			w.earlyN = w.reads[0]
		}
		w.resetTimer()
		w.bLoop = true
		defer func() { w.bLoop, w.stopped = false, true }()
	}
	lhs, _ := sides(n.Init)
	w.loopStmt(n, n.Body, driver == "Loop" || driver == "Next" || bound&count != 0, bound, lhs...)
}

func (w *walker) rangeStmt(n *ast.RangeStmt) {
	bound := w.vars.taint(n.X)
	if bound&count == 0 {
		w.visit(n.X)
	}
	w.loopStmt(n, n.Body, bound&(count|sized) != 0, bound, n.Key)
}

func (w *walker) loopStmt(stmt ast.Stmt, body *ast.BlockStmt, driven bool, bound taint, counters ...ast.Expr) {
	switch {
	case w.loop != nil:
		if bound != 0 && !w.stopped {
			w.inputs = append(w.inputs, input{node: stmt})
		}
		w.visit(body)
	case driven:
		for _, counter := range counters {
			w.vars.set(counter, index)
		}
		l := &loop{stmt: stmt, body: body}
		w.loop, w.mayCutShort = l, w.mayCutShort || w.src.Exits(body, stmt)&(analysis.Breaks|analysis.Returns) != 0
		w.visit(body)
		w.loop = nil
		if len(l.steps) > 0 || !w.stopped {
			w.loops = append(w.loops, l)
		}
	default:
		loops, timed := len(w.loops), len(w.timed)
		w.visit(body)
		if !w.stopped && len(w.loops) == loops && len(w.timed) >= timed {
			w.timed = append(w.timed[:timed], stmt)
		}
	}
}

func (w *walker) resetTimer() {
	w.loops, w.timed, w.sizedByN, w.inputs = nil, nil, nil, nil
}

func (w *walker) call(call *ast.CallExpr) {
	if method := w.src.testingMethod(call); method != "" {
		w.testingCall(method, call)
		return
	}
	args := call.Args
	// The last argument of a make only reserves room, unless it is the length of a slice.
	hasRoom := len(args) == 3 || len(args) == 2 && !analysis.Is[*types.Slice](w.src.Under(call))
	if hasRoom && w.src.Builtin(call) == "make" {
		args = args[:len(args)-1]
	}
	fn := w.vars.function(call.Fun)
	takesB := slices.ContainsFunc(args, func(e ast.Expr) bool { return isTestingType(w.src.TypeOf(e)) })
	if fn != nil && !takesB && !w.src.InTest(fn.body) {
		fn = nil // the code under test
	}
	if fn == nil {
		w.visit(call.Fun)
		w.opaque = w.opaque || takesB
		w.noteInput(call, args)
	}
	for _, arg := range args {
		if passed := w.vars.function(arg); passed == nil {
			w.visit(arg)
		} else if fn == nil && w.src.InTest(passed.body) {
			w.follow(passed, nil)
		}
	}
	if fn != nil {
		w.follow(fn, args)
	}
}

func (w *walker) noteInput(call *ast.CallExpr, args []ast.Expr) {
	if w.stopped || !w.src.isWork(call) {
		return
	}
	var all taint
	whole := false
	for _, arg := range args {
		t := w.vars.taint(arg)
		all |= t
		isSizedInput := t&sized != 0 && w.src.isCollection(arg)
		whole = whole || t&count != 0 || isSizedInput
	}
	if sel, ok := call.Fun.(*ast.SelectorExpr); ok {
		all |= w.vars.taint(sel.X)
	}
	if all != 0 {
		w.inputs = append(w.inputs, input{node: call, whole: whole && all&index == 0})
	}
}

func (w *walker) testingCall(method string, call *ast.CallExpr) {
	switch method {
	case "ResetTimer":
		if w.loop == nil {
			w.resetTimer()
		}
	case "StopTimer", "StartTimer":
		w.stopped = method == "StopTimer"
	case "Run":
		if len(call.Args) == 2 {
			w.start(w.src, w.name.below(w.vars.name(call.Args[0])), w.vars.function(call.Args[1]))
		}
	case "RunParallel":
		w.parallel = true
		if fn := w.vars.function(call.Args[0]); fn != nil {
			w.follow(fn, nil)
		} else {
			w.opaque = true
		}
	case "Loop", "Next":
		w.opaque = true // not as the condition of a loop
	case "ReportMetric":
		w.ownTime = w.ownTime || strings.Contains(types.ExprString(call), `"ns/op"`)
	}
}
