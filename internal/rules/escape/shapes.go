package escape

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/evidence/compiler"
)

// The runtime's entries for a variable, a literal and a make, and for a value on its way into an interface.
var (
	allocators = []string{"runtime.newobject", "runtime.makeslice"}
	boxers     = []string{"runtime.convT"}
)

// A program is the source that the compiler's decisions are about.
type program struct {
	*analysis.Program
	decided *compiler.Output
}

// An escape is one decision of the compiler, at its place in the source.
type escape struct {
	*analysis.Package
	code program
	d    compiler.Decision
	node ast.Node
	last compiler.Step // the step that matters
}

// staticCallee returns the function that n is known to call, or nil.
func staticCallee(p *analysis.Package, n ast.Node) *types.Func {
	if call, ok := n.(*ast.CallExpr); ok && typeutil.StaticCallee(p.TypesInfo, call) != nil {
		return p.Callee(call)
	}
	return nil
}

// argumentOf returns the call that n is an argument of, and which one it is; -1 if none.
func argumentOf(p *analysis.Package, n ast.Node) (*ast.CallExpr, int) {
	call, ok := p.Parent(n).(*ast.CallExpr)
	if !ok {
		return nil, -1
	}
	return call, slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return ast.Unparen(arg) == n })
}

// boundTo returns the name of the local variable that n is the whole value of, or nil.
func boundTo(p *analysis.Package, n ast.Node) *ast.Ident {
	value, _ := n.(ast.Expr)
	if v := p.Target(value); v != nil && !analysis.Global(v) {
		return p.Targets(value)[0].(*ast.Ident)
	}
	return nil
}

// underlining returns an avoidable escape that underlines as much of n as is on the escape's line.
func (e escape) underlining(n ast.Node, title, remedy string, under []string) *avoidable {
	found := &avoidable{title: title, remedy: remedy, under: under}
	if from, to := e.Fset.Position(n.Pos()), e.Fset.Position(n.End()); from.Line == e.d.Line && to.Line == e.d.Line {
		found.column, found.width = from.Column, to.Column-from.Column
	}
	return found
}

// moved returns the variable, where the escape is of one that the compiler moves.
func (e escape) moved() *ast.Ident {
	if id, ok := e.node.(*ast.Ident); ok && id.Name == e.d.About && e.TypesInfo.Defs[id] != nil {
		return id
	}
	return nil
}

// isAllocation reports whether the escape is of an expression that makes a new value or buffer.
func (e escape) isAllocation() bool {
	return slices.ContainsFunc([]string{"&", "new(", "make([]", "[]"}, func(prefix string) bool { return strings.HasPrefix(e.d.About, prefix) })
}

// allocating lists where the samples of the escape are. Those of an inlined constructor stand in its own frame.
func (e escape) allocating() []string {
	fn := staticCallee(e.Package, e.node)
	if fn == nil || fn.Pkg() == nil || fn.Signature().Recv() != nil {
		return allocators
	}
	pkg := fn.Pkg().Path()
	if fn.Pkg().Name() == "main" {
		pkg = "main"
	}
	return append([]string{pkg + "." + fn.Name()}, allocators...)
}

// lentVariable is scratch space that escapes only because a call is given its address:
//
//	var one [1]byte
//	r.Read(one[:])
func (e escape) lentVariable() *avoidable {
	id := e.moved()
	// A buffer that a library's constructor makes is not the variable's own.
	if id == nil && e.isAllocation() && (staticCallee(e.Package, e.node) == nil || !strings.HasPrefix(e.d.About, "make(")) {
		id = boundTo(e.Package, e.node)
	}
	var remedy string
	switch {
	case id == nil:
		return nil
	case e.last.Why == "too large for stack" && !e.isReturned(id):
		remedy = "Make it smaller, or keep one for all calls: in a struct that outlives them, or in a sync.Pool."
	case e.isOnlyLent() && !e.isReturned(id):
		remedy = "Call a concrete function or method that does not let it escape, or pass it by value. Failing that, declare it once, outside the loop or in a struct that outlives the calls."
	default:
		return nil
	}
	return e.underlining(id, fmt.Sprintf("moving the variable %s to the heap", id.Name), remedy, e.allocating())
}

// isReturned reports whether the variable's memory is also a result, or is put in
// another variable. The compiler gives only the first of its reasons.
func (e escape) isReturned(id *ast.Ident) bool {
	return slices.ContainsFunc(e.Uses(e.Var(id)), func(id *ast.Ident) bool {
		var use ast.Expr = id
		cut, _ := e.Parent(use).(*ast.SliceExpr)
		switch {
		case analysis.IsAddress(e.Parent(use)), cut != nil && cut.X == use:
			use = e.Parent(use).(ast.Expr)
		case e.moved() != nil:
			return false // its value is copied
		}
		switch parent := e.Parent(use).(type) {
		case *ast.ReturnStmt, *ast.SendStmt:
			return true
		case *ast.AssignStmt:
			return e.Targets(use) != nil && boundTo(e.Package, use) == nil && !analysis.Blank(e.Targets(use)[0])
		case *ast.CallExpr:
			return e.Builtin(parent) == "append" && parent.Args[0] != use && !parent.Ellipsis.IsValid()
		}
		return false
	})
}

// keepers holds the first words of calls that are meant to keep their argument.
var keepers = []string{"add", "after", "append", "enqueue", "go", "insert", "new", "push", "put", "register", "set", "store", "submit", "withvalue", "panic", "swap", "compareandswap", "loadorstore"}

// reflective lists the packages that can take nothing but an interface, and whose own work far outweighs its allocation.
var reflective = []string{"fmt", "encoding/json", "encoding/xml", "encoding/gob", "database/sql", "text/template", "html/template", "reflect"}

func (e escape) callsReflective(call *ast.CallExpr) bool {
	fn := staticCallee(e.Package, call)
	return fn != nil && fn.Pkg() != nil && slices.Contains(reflective, fn.Pkg().Path())
}

// isOnlyLent reports whether the value escapes into a call that is not made in order to keep it.
func (e escape) isOnlyLent() bool {
	_, n := e.code.At(e.last.File, e.last.Line, e.last.Column)
	if n == nil || e.last.Why != "call parameter" || e.last.File != e.d.File {
		return false
	}
	for ; n != nil && !analysis.Is[ast.Stmt](n); n = e.Parent(n) {
		call, ok := n.(*ast.CallExpr)
		if !ok {
			continue
		}
		name := strings.ToLower(types.ExprString(call.Fun))
		name = name[strings.LastIndexByte(name, '.')+1:]
		if e.callsReflective(call) || slices.ContainsFunc(keepers, func(word string) bool { return strings.HasPrefix(name, word) }) {
			return false
		}
	}
	return !analysis.Is[*ast.GoStmt](n)
}

// rarelyKept is a variable that is allocated every time round, though its address
// is taken only on the way out of its loop, or to report an error:
//
//	for _, item := range items {
//		if item.ID == id {
//			return &item
func (e escape) rarelyKept() *avoidable {
	id := e.moved()
	if id == nil || !strings.HasPrefix(e.d.Chain[0].Expr, "&") {
		return nil
	}
	addresses := slices.DeleteFunc(slices.Clone(e.Uses(e.Var(id))), func(use *ast.Ident) bool { return !analysis.IsAddress(e.Parent(use)) })
	isFirstStep := func(use *ast.Ident) bool { return e.Fset.Position(use.Pos()).Line == e.d.Chain[0].Line }
	if !slices.ContainsFunc(addresses, isFirstStep) || slices.ContainsFunc(addresses, func(use *ast.Ident) bool { return !e.isRare(use) }) {
		return nil
	}
	remedy := fmt.Sprintf("Only line %d needs it on the heap. Copy it there (kept := %s) and take the copy's address, or take the address of the slice's element.", e.d.Chain[0].Line, id.Name)
	return e.underlining(id, fmt.Sprintf("moving the variable %s to the heap", id.Name), remedy, allocators)
}

// isRare reports whether use is in a branch, entered after the escape, that leaves the escape's loop or gives an error.
func (e escape) isRare(use ast.Node) bool {
	inLoop := e.Loop(e.node) != nil || analysis.Body(e.Parent(e.node)) != nil || analysis.Is[*ast.ForStmt](e.Parent(e.Parent(e.node)))
	for c := range e.Cursor(use).Enclosing((*ast.BlockStmt)(nil)) {
		block := c.Node().(*ast.BlockStmt)
		if !analysis.Is[*ast.IfStmt](e.Parent(block)) || analysis.Within(e.node, block) {
			continue
		}
		switch end := block.List[len(block.List)-1].(type) {
		case *ast.BranchStmt:
			return inLoop && end.Tok == token.BREAK
		case *ast.ReturnStmt:
			return inLoop || slices.ContainsFunc(end.Results, e.isError)
		case *ast.ExprStmt:
			return e.Called(end.X) == "panic"
		}
	}
	return false
}

func (e escape) isError(result ast.Expr) bool {
	t := e.TypeOf(result)
	return t != nil && types.Implements(t, types.Universe.Lookup("error").Type().Underlying().(*types.Interface))
}

// boxedArgument is a value that is copied to the heap for a parameter of interface type:
//
//	debugf("row %d", i)
func (e escape) boxedArgument() *avoidable {
	value, ok := e.node.(ast.Expr)
	call, i := argumentOf(e.Package, e.node)
	if !ok || i < 0 {
		return nil
	}
	if analysis.Is[*ast.FuncLit](value) || e.isAllocation() {
		return nil // it is on the heap for its own sake
	}
	fun := call.Fun
	if !e.TypesInfo.Types[fun].IsValue() || e.callsReflective(call) {
		return nil
	}
	remedy := fmt.Sprintf("Give %s a parameter of the concrete type, or a type parameter, or pass a pointer to a value that already exists. If the call often does nothing, as with a disabled log, test for that before making it.", types.ExprString(fun))
	return e.underlining(value, fmt.Sprintf("copying %s to the heap to pass it as an interface", e.d.About), remedy, boxers)
}

// closureArgument is a function literal that is allocated for a call that only calls it:
//
//	tree.Walk(func(n *Node) { sum += n.Size })
func (e escape) closureArgument() *avoidable {
	if e.d.About != "func literal" || !e.isOnlyLent() {
		return nil
	}
	return &avoidable{
		title: "allocating a closure", column: e.d.Column, width: len("func"), under: allocators,
		remedy: "Make the closure once, outside the loop, or give it to a concrete function that only calls it.",
	}
}
