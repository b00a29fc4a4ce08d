package escape

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/compiler"
)

// The runtime's entries for a variable, a literal and a make, and for a value on its way into an interface.
var (
	allocators = []string{"runtime.newobject", "runtime.makeslice"}
	boxers     = []string{"runtime.convT"}
)

// An escape is one decision of the compiler, at its place in the source.
type escape struct {
	compiler.Decision
	node
	code *program
	last compiler.Step // the step that matters
}

func (p *program) escapeAt(d compiler.Decision) (escape, bool) {
	n, ok := p.at(d.File, d.Line, d.Column)
	return escape{d, n, p, d.Chain[len(d.Chain)-1]}, ok
}

// underlining returns an avoidable escape that underlines as much of n as is on the escape's line.
func (e escape) underlining(n ast.Node, title, remedy string, under []string) *avoidable {
	found := &avoidable{title: title, remedy: remedy, under: under}
	if from, to := e.pkg.Fset.Position(n.Pos()), e.pkg.Fset.Position(n.End()); from.Line == e.Line && to.Line == e.Line {
		found.column, found.width = from.Column, to.Column-from.Column
	}
	return found
}

// moved returns the variable, where the escape is of one that the compiler moves.
func (e escape) moved() *ast.Ident {
	if id, ok := e.Node().(*ast.Ident); ok && id.Name == e.About && e.pkg.TypesInfo.Defs[id] != nil {
		return id
	}
	return nil
}

// isAllocation reports whether the escape is of an expression that makes a new value or buffer.
func (e escape) isAllocation() bool {
	return slices.ContainsFunc([]string{"&", "new(", "make([]", "[]"}, func(prefix string) bool { return strings.HasPrefix(e.About, prefix) })
}

// allocating lists where the samples of the escape are. Those of an inlined constructor stand in its own frame.
func (e escape) allocating() []string {
	fn := e.callee()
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
	if id == nil && e.isAllocation() && (e.callee() == nil || !strings.HasPrefix(e.About, "make(")) {
		id = e.boundTo()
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
	return slices.ContainsFunc(e.uses(id), func(use node) bool {
		isReference := e.moved() == nil
		switch parent := use.up().Node().(type) {
		case *ast.UnaryExpr:
			use, isReference = use.up(), parent.Op == token.AND
		case *ast.SliceExpr:
			use, isReference = use.up(), parent.X == use.Node()
		}
		switch parent := use.up().Node().(type) {
		case *ast.ReturnStmt, *ast.SendStmt:
			return isReference
		case *ast.AssignStmt:
			return isReference && slices.Contains(parent.Rhs, use.Node().(ast.Expr)) && use.boundTo() == nil
		case *ast.CallExpr:
			return isReference && types.ExprString(parent.Fun) == "append" && parent.Args[0] != use.Node() && !parent.Ellipsis.IsValid()
		}
		return false
	})
}

// keeping holds the first words of calls that are meant to keep their argument.
var keeping = []string{"add", "after", "append", "enqueue", "go", "insert", "new", "push", "put", "register", "set", "store", "submit", "withvalue", "panic", "swap", "compareandswap", "loadorstore"}

// reflective lists the packages that can take nothing but an interface, and whose own work far outweighs its allocation.
var reflective = []string{"fmt", "encoding/json", "encoding/xml", "encoding/gob", "database/sql", "text/template", "html/template", "reflect"}

func (n node) callsReflective() bool {
	fn := n.callee()
	return fn != nil && fn.Pkg() != nil && slices.Contains(reflective, fn.Pkg().Path())
}

// isOnlyLent reports whether the value escapes into a call that is not made in order to keep it.
func (e escape) isOnlyLent() bool {
	n, ok := e.code.at(e.last.File, e.last.Line, e.last.Column)
	if !ok || e.last.Why != "call parameter" || e.last.File != e.File {
		return false
	}
	for c := range n.Enclosing() {
		switch n := c.Node().(type) {
		case *ast.GoStmt:
			return false
		case *ast.CallExpr:
			if (node{c, e.pkg}).callsReflective() {
				return false
			}
			name := strings.ToLower(types.ExprString(n.Fun))
			name = name[strings.LastIndexByte(name, '.')+1:]
			if slices.ContainsFunc(keeping, func(word string) bool { return strings.HasPrefix(name, word) }) {
				return false
			}
		case ast.Stmt:
			return true
		}
	}
	return true
}

// rarelyKept is a variable that is allocated every time round, though its address
// is taken only on the way out of its loop, or to report an error:
//
//	for _, item := range items {
//		if item.ID == id {
//			return &item
func (e escape) rarelyKept() *avoidable {
	id := e.moved()
	if id == nil || !strings.HasPrefix(e.Chain[0].Expr, "&") {
		return nil
	}
	addresses := slices.DeleteFunc(e.uses(id), func(use node) bool {
		unary, ok := use.up().Node().(*ast.UnaryExpr)
		return !ok || unary.Op != token.AND
	})
	isFirstStep := func(use node) bool { return e.pkg.Fset.Position(use.Node().Pos()).Line == e.Chain[0].Line }
	if !slices.ContainsFunc(addresses, isFirstStep) || slices.ContainsFunc(addresses, func(use node) bool { return !e.isRare(use) }) {
		return nil
	}
	remedy := fmt.Sprintf("Only line %d needs it on the heap. Copy it there (kept := %s) and take the copy's address, or take the address of the slice's element.", e.Chain[0].Line, id.Name)
	return e.underlining(id, fmt.Sprintf("moving the variable %s to the heap", id.Name), remedy, allocators)
}

// isRare reports whether use is in a branch, entered after the escape, that leaves the escape's loop or gives an error.
func (e escape) isRare(use node) bool {
	inLoop := false
	for c := range e.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		inLoop = inLoop || e.function().Contains(c)
	}
	for c := range use.Enclosing((*ast.BlockStmt)(nil)) {
		block := c.Node().(*ast.BlockStmt)
		if _, isBranch := c.Parent().Node().(*ast.IfStmt); !isBranch || c.Contains(e.Cursor) {
			continue
		}
		switch end := block.List[len(block.List)-1].(type) {
		case *ast.BranchStmt:
			return inLoop && end.Tok == token.BREAK
		case *ast.ReturnStmt:
			return inLoop || slices.ContainsFunc(end.Results, e.isError)
		case *ast.ExprStmt:
			return strings.HasPrefix(types.ExprString(end.X), "panic(")
		}
	}
	return false
}

func (e escape) isError(result ast.Expr) bool {
	t := e.pkg.TypesInfo.TypeOf(result)
	return t != nil && types.Implements(t, types.Universe.Lookup("error").Type().Underlying().(*types.Interface))
}

// boxedArgument is a value that is copied to the heap for a parameter of interface type:
//
//	debugf("row %d", i)
func (e escape) boxedArgument() *avoidable {
	value, ok := e.Node().(ast.Expr)
	call, i := e.argumentOf()
	if _, isClosure := value.(*ast.FuncLit); !ok || i < 0 || isClosure || e.isAllocation() {
		return nil
	}
	fun := call.Node().(*ast.CallExpr).Fun
	if !e.pkg.TypesInfo.Types[fun].IsValue() || call.callsReflective() {
		return nil
	}
	remedy := fmt.Sprintf("Give %s a parameter of the concrete type, or a type parameter, or pass a pointer to a value that already exists. If the call often does nothing, as with a disabled log, test for that before making it.", types.ExprString(fun))
	return e.underlining(value, fmt.Sprintf("copying %s to the heap to pass it as an interface", e.About), remedy, boxers)
}

// closureArgument is a function literal that is allocated for a call that only calls it:
//
//	tree.Walk(func(n *Node) { sum += n.Size })
func (e escape) closureArgument() *avoidable {
	if e.About != "func literal" || !e.isOnlyLent() {
		return nil
	}
	return &avoidable{
		title: "allocating a closure", column: e.Column, width: len("func"), under: allocators,
		remedy: "Make the closure once, outside the loop, or give it to a concrete function that only calls it.",
	}
}
