// Package flow answers the data-flow questions that rules ask of one package:
// what code does when it runs, what becomes of a value, and what never changes.
//
// Every answer errs on the side of "something could happen". Calls are followed
// into the package's own functions; other packages are known only through the
// tables in std.go. Assignments are not ordered: a variable stands for every
// value that it is ever given.
package flow

import (
	"go/ast"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/analysis"
)

// Analyzer indexes a package. A rule requires it and calls Of.
var Analyzer = &analysis.Analyzer{
	Name:       "flow",
	Doc:        "index a package's definitions and uses for data-flow questions",
	Run:        func(pass *analysis.Pass) (any, error) { return newIndex(pass), nil },
	ResultType: reflect.TypeFor[*index](),
}

// An index never changes once built, as rules that run at once share it.
type index struct {
	parents map[ast.Node]ast.Node
	defs    map[types.Object]*ast.Ident
	uses    map[types.Object][]*ast.Ident
	methods map[string][]*types.Func // by name
	// unseen is the text of the package's files that are not in this build.
	unseen func() unseenFiles
}

func newIndex(pass *analysis.Pass) *index {
	x := &index{
		parents: map[ast.Node]ast.Node{},
		defs:    map[types.Object]*ast.Ident{},
		uses:    map[types.Object][]*ast.Ident{},
		methods: map[string][]*types.Func{},
		unseen:  lazyUnseen(pass),
	}
	for _, file := range pass.Files {
		ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
			if len(stack) > 0 {
				x.parents[n] = stack[len(stack)-1]
			}
			if id, ok := n.(*ast.Ident); ok {
				if obj := pass.TypesInfo.Defs[id]; obj != nil {
					x.defs[obj] = id
					if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() != nil {
						x.methods[id.Name] = append(x.methods[id.Name], fn)
					}
				}
				if obj := origin(pass.TypesInfo.Uses[id]); obj != nil {
					x.uses[obj] = append(x.uses[obj], id)
				}
			}
			return true
		})
	}
	return x
}

// origin undoes the instantiation of a generic function or field.
func origin(obj types.Object) types.Object {
	switch obj := obj.(type) {
	case *types.Func:
		return obj.Origin()
	case *types.Var:
		return obj.Origin()
	}
	return obj
}

// A Package answers questions about one package. It is for one goroutine.
type Package struct {
	*index
	info    *types.Info
	pkg     *types.Package
	params  map[*types.Var]Fate
	effects map[*types.Func]Effect
	fixed   map[*types.Var]bool
	breaks  map[string]bool
	trusts  bool   // other packages are taken to leave exported variables alone
	trail   *Trail // set while one is being followed
}

// Of returns the answers for a pass that requires Analyzer.
func Of(pass *analysis.Pass) *Package {
	return &Package{
		index:   pass.ResultOf[Analyzer].(*index),
		info:    pass.TypesInfo,
		pkg:     pass.Pkg,
		params:  map[*types.Var]Fate{},
		effects: map[*types.Func]Effect{},
		fixed:   map[*types.Var]bool{},
		breaks:  map[string]bool{},
	}
}

// Trusting returns answers that take other packages to leave this one's variables alone.
func (p *Package) Trusting() *Package {
	return &Package{
		index: p.index, info: p.info, pkg: p.pkg, trusts: true,
		params: map[*types.Var]Fate{}, effects: map[*types.Func]Effect{}, fixed: map[*types.Var]bool{},
		breaks: map[string]bool{},
	}
}

// Parent returns the node that holds n, passing over parentheses, or nil for a file.
func (p *Package) Parent(n ast.Node) ast.Node {
	return p.parents[p.outermost(n)]
}

// outermost returns n with the parentheses around it.
func (p *Package) outermost(n ast.Node) ast.Node {
	for {
		paren, ok := p.parents[n].(*ast.ParenExpr)
		if !ok {
			return n
		}
		n = paren
	}
}

// Uses lists the mentions of obj other than its declaration, in source order.
func (p *Package) Uses(obj types.Object) []*ast.Ident { return p.uses[origin(obj)] }

// Def returns the name that declares obj, or nil if this package's source has none.
func (p *Package) Def(obj types.Object) *ast.Ident { return p.defs[origin(obj)] }

// Decl returns the declaration of one of the package's functions, or nil if
// there is none with a body.
func (p *Package) Decl(fn *types.Func) *ast.FuncDecl {
	if fn == nil || p.Def(fn) == nil {
		return nil
	}
	if decl, ok := p.parents[p.Def(fn)].(*ast.FuncDecl); ok && decl.Body != nil {
		return decl
	}
	return nil
}

// Func returns the innermost function declaration or literal around n, or nil.
func (p *Package) Func(n ast.Node) ast.Node {
	for n = p.parents[n]; n != nil; n = p.parents[n] {
		switch n.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			return n
		}
	}
	return nil
}

// Enclosing returns the innermost node of type T around n, or the zero T.
func Enclosing[T ast.Node](p *Package, n ast.Node) T {
	for n = p.parents[n]; n != nil; n = p.parents[n] {
		if t, ok := n.(T); ok {
			return t
		}
	}
	var none T
	return none
}

// Loop returns the innermost loop of n's own function that runs n again and
// again, or nil. A loop's range expression and first clause run only once.
func (p *Package) Loop(n ast.Node) ast.Stmt {
	for ; n != nil; n = p.parents[n] {
		switch outer := p.parents[n].(type) {
		case *ast.FuncLit:
			return nil
		case *ast.ForStmt:
			if n != outer.Init {
				return outer
			}
		case *ast.RangeStmt:
			if n == outer.Body {
				return outer
			}
		}
	}
	return nil
}

// Calls lists the places where the package calls fn by name.
func (p *Package) Calls(fn *types.Func) []*ast.CallExpr {
	var calls []*ast.CallExpr
	for _, id := range p.Uses(fn) {
		if call := p.CallOf(id); call != nil {
			calls = append(calls, call)
		}
	}
	return calls
}

// CallOf returns the call whose function id names, or nil.
func (p *Package) CallOf(id *ast.Ident) *ast.CallExpr {
	var fun ast.Node = id
	if sel, ok := p.parents[id].(*ast.SelectorExpr); ok && sel.Sel == id {
		fun = sel
	}
	if inst, ok := p.Parent(fun).(*ast.IndexExpr); ok && ast.Unparen(inst.X) == fun {
		fun = inst
	}
	if call, ok := p.Parent(fun).(*ast.CallExpr); ok && ast.Unparen(call.Fun) == fun {
		return call
	}
	return nil
}

// Within reports whether the source of inner lies in that of outer.
func Within(inner, outer ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// DeclaredIn reports whether obj is declared in the source of n.
func DeclaredIn(obj types.Object, n ast.Node) bool {
	return n.Pos() <= obj.Pos() && obj.Pos() < n.End()
}
