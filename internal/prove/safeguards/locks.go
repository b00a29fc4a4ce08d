package safeguards

import (
	"cmp"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"
)

// held counts the locks that are held. Which ones they are is not followed, since they may be shards.
type held struct{ readers, writers int }

// mostHeld keeps a recursive function from having endless states.
const mostHeld = 3

func (h held) plus(readers, writers int) held {
	return held{min(max(h.readers+readers, 0), mostHeld), min(max(h.writers+writers, 0), mostHeld)}
}

// orElse is what is held after either of two paths.
func (h held) orElse(other held) held {
	writers := min(h.writers, other.writers)
	return held{min(h.readers+h.writers, other.readers+other.writers) - writers, writers}
}

// An entry is a function as it is called with some locks held.
type entry struct {
	*function
	held
}

// A walk is what an entry does by itself.
type walk struct {
	accesses []access
	calls    []entry
	// callbacks holds its calls of functions that it was given. Only held and position are set.
	callbacks []access
	exit      held
}

// A walker follows the locks through functions, statement by statement.
type walker struct {
	*program
	walks map[entry]*walk
}

// A pass is a walker's work on one entry.
type pass struct {
	*walker
	*walk
	state *sharedState
	now   held
	// unlocks is what the function's defers release.
	unlocks held
	// section counts the locks that it has taken so far.
	section int
	// block is the list of statements at hand, by its number among blocks.
	block, blocks int
}

func (w *walker) walkOf(e entry) *walk {
	if known := w.walks[e]; known != nil {
		return known
	}
	w.walks[e] = &walk{exit: e.held}
	p := &pass{walker: w, walk: w.walks[e], state: newSharedState(w.program, e.function), now: e.held}
	for _, node := range e.code {
		p.body(node)
	}
	p.exit = p.now.plus(-p.unlocks.readers, -p.unlocks.writers)
	return p.walk
}

// reach returns the accesses of a function and of all that it calls.
func (w *walker) reach(roots ...*function) []access {
	var queue []entry
	seen := map[entry]bool{}
	for _, f := range roots {
		queue, seen[entry{function: f}] = append(queue, entry{function: f}), true
	}
	var accesses []access
	for ; len(queue) > 0; queue = queue[1:] {
		found := w.walkOf(queue[0])
		accesses = append(accesses, found.accesses...)
		for _, call := range found.calls {
			if !seen[call] {
				queue, seen[call] = append(queue, call), true
			}
		}
	}
	return accesses
}

func (p *pass) node(root ast.Node) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BlockStmt:
			p.branch(node.List)
		case *ast.CaseClause:
			p.apart(p.now, asNodes(node.List)...)
			p.branch(node.Body)
		case *ast.CommClause:
			p.branch(append([]ast.Stmt{cmp.Or[ast.Stmt](node.Comm, new(ast.EmptyStmt))}, node.Body...))
		case *ast.FuncLit:
			p.apart(p.now, node.Body)
		case *ast.GoStmt:
			p.apart(held{}, node.Call)
		case *ast.DeferStmt:
			p.deferred(node.Call)
		case *ast.CallExpr:
			p.call(node)
		case ast.Expr:
			p.mention(node)
			return true
		default:
			return true
		}
		return false
	})
}

// body walks code that is sure to run.
func (p *pass) body(node ast.Node) {
	block, ok := node.(*ast.BlockStmt)
	if !ok {
		p.node(node)
		return
	}
	for _, stmt := range block.List {
		p.node(stmt)
	}
}

// branch walks statements that may not run.
func (p *pass) branch(list []ast.Stmt) {
	before, outer := p.now, p.block
	p.blocks++
	p.block = p.blocks
	p.body(&ast.BlockStmt{List: list})
	p.block = outer
	if last := lastOf(list); is[*ast.ReturnStmt](last) || is[*ast.BranchStmt](last) {
		p.now = before
	} else {
		p.now = p.now.orElse(before)
	}
}

// apart walks code that starts with some locks held, and has no bearing on those of the code around it.
func (p *pass) apart(start held, code ...ast.Node) {
	now, unlocks := p.now, p.unlocks
	p.now = start
	for _, node := range code {
		p.node(node)
	}
	p.now, p.unlocks = now, unlocks
}

func (p *pass) deferred(call *ast.CallExpr) {
	before := p.now
	if literal, ok := call.Fun.(*ast.FuncLit); ok {
		p.body(literal.Body)
	} else {
		p.call(call)
	}
	// In defer lock()(), the first call takes the lock now.
	if is[*ast.CallExpr](call.Fun) {
		p.unlocks = p.unlocks.plus(p.now.readers-before.readers, p.now.writers-before.writers)
		return
	}
	p.unlocks = p.unlocks.plus(before.readers-p.now.readers, before.writers-p.now.writers)
	p.now = before
}

func (p *pass) call(call *ast.CallExpr) {
	callee := typeutil.Callee(p.state.info, call)
	name := keyOf(callee)
	if runsOnce(name) {
		// What it does is guarded, and may be read from here on.
		p.apart(p.now.plus(0, 1), asNodes(call.Args)...)
		p.now = p.now.plus(1, 0)
		return
	}
	own := p.funcs[name]
	method, isMethod := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	switch {
	case own == nil || own.atStart:
		p.node(call.Fun)
	case isMethod:
		p.node(method.X)
	}
	for _, arg := range call.Args {
		p.node(arg)
	}
	switch {
	case own == nil:
		p.lock(callee)
		p.noteCallback(call, callee)
	case isMethod && p.state.isFresh(method.X): // nobody else has it yet
	case !own.atStart:
		p.calls = append(p.calls, entry{own, p.now})
		p.now = p.walkOf(entry{own, p.now}).exit
	}
}

func (p *pass) noteCallback(call *ast.CallExpr, callee types.Object) {
	v, ok := callee.(*types.Var)
	if !ok || !v.IsField() && v.Kind() != types.ParamVar {
		return
	}
	found := access{position: p.state.f.pkg.Fset.Position(call.Pos())}
	// Before it takes a lock of its own, only a sync.Once can make it seem to hold one.
	if p.section > 0 {
		found.held = p.now
	}
	p.callbacks = append(p.callbacks, found)
}

func (p *pass) lock(callee types.Object) {
	if fn, ok := callee.(*types.Func); !ok || fn.Signature().Recv() == nil {
		return
	}
	switch callee.Name() {
	case "Lock":
		p.now, p.section = p.now.plus(0, 1), p.section+1
	case "Unlock":
		p.now = p.now.plus(0, -1)
	case "RLock":
		p.now, p.section = p.now.plus(1, 0), p.section+1
	case "RUnlock":
		p.now = p.now.plus(-1, 0)
	}
}

// mention notes an access to shared state, or a function that is handed to something.
func (p *pass) mention(e ast.Expr) {
	if id, ok := e.(*ast.Ident); ok {
		if f := p.funcs[keyOf(p.state.info.Uses[id])]; f != nil && !f.atStart {
			p.calls = append(p.calls, entry{f, p.now})
		}
	}
	if found, ok := p.state.accessOf(e); ok {
		found.held, found.section, found.block = p.now, p.section, p.block
		p.accesses = append(p.accesses, found)
	}
}

func asNodes(list []ast.Expr) []ast.Node {
	nodes := make([]ast.Node, len(list))
	for i, e := range list {
		nodes[i] = e
	}
	return nodes
}
