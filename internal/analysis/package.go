// Package analysis answers what rules and gates ask about Go source: what a name
// means, what code does when it runs, what becomes of a value, what reaches
// what, and what differs in another build.
//
// Every answer errs on the side of "something could happen". Calls are followed
// into the package's own functions. The user's other packages are known by their
// summaries, and the standard library by the table in std.go. Assignments are not
// ordered: a variable stands for every value that it is ever given.
//
// A question costs time in proportion to the code that it is about, never to the
// whole package. What needs the whole package is worked out once, with Cached.
package analysis

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"sort"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/evidence/funcname"
)

// A Package answers questions about one package. It is for one goroutine.
type Package struct {
	*index
	cache  map[any]any
	params map[*types.Var]Usage
	trusts bool   // other packages are taken to leave exported variables alone
	trail  *Trail // set while one is being followed
}

// An index is a package's source, arranged for look-up. Its lists are in order of position.
type index struct {
	Fset       *token.FileSet
	Files      []*ast.File
	Pkg        *types.Package
	TypesInfo  *types.Info
	TypesSizes types.Sizes
	Module     *packages.Module // nil outside a module
	// ReadFile gives the source that was loaded.
	ReadFile func(path string) ([]byte, error)
	// Tree is the cursor above the package's files.
	Tree inspector.Cursor

	summaryOf func(types.Object) *Summary // nil for what is not the user's
	imports   importIndex                 // shared by the packages of a Program
	links     map[ast.Node]link
	files     map[*token.File]*ast.File
	idents    []*ast.Ident
	byName    map[string][]*ast.Ident
	defs      map[types.Object]*ast.Ident
	uses      map[types.Object][]*ast.Ident
	methods   map[string][]*types.Func // by name, those of interfaces too
	gotos     []*ast.BranchStmt
}

// A link ties a node to the tree.
type link struct {
	parent ast.Node
	cursor int32
}

func newPackage(pkg *packages.Package, read func(string) ([]byte, error), summaryOf func(types.Object) *Summary) *Package {
	x := &index{
		Fset: pkg.Fset, Files: pkg.Syntax, Pkg: pkg.Types, TypesInfo: pkg.TypesInfo, TypesSizes: pkg.TypesSizes, Module: pkg.Module,
		ReadFile: read, Tree: inspector.New(pkg.Syntax).Root(), summaryOf: summaryOf, imports: importIndex{},
		links: make(map[ast.Node]link, len(pkg.TypesInfo.Types)), files: map[*token.File]*ast.File{}, byName: map[string][]*ast.Ident{},
		defs: map[types.Object]*ast.Ident{}, uses: map[types.Object][]*ast.Ident{}, methods: map[string][]*types.Func{},
	}
	// Files are parsed at the same time, so their positions come in any order.
	files := slices.SortedFunc(x.Tree.Children(), func(a, b inspector.Cursor) int { return cmp.Compare(a.Node().Pos(), b.Node().Pos()) })
	for _, file := range files {
		for c := range file.Preorder() {
			x.add(c)
		}
	}
	return &Package{index: x, cache: map[any]any{}, params: map[*types.Var]Usage{}}
}

func (x *index) add(c inspector.Cursor) {
	x.links[c.Node()] = link{c.Parent().Node(), c.Index()}
	switch n := c.Node().(type) {
	case *ast.File:
		x.files[x.Fset.File(n.FileStart)] = n
	case *ast.BranchStmt:
		if n.Tok == token.GOTO {
			x.gotos = append(x.gotos, n)
		}
	case *ast.Ident:
		x.idents = append(x.idents, n)
		x.byName[n.Name] = append(x.byName[n.Name], n)
		if obj := x.TypesInfo.Defs[n]; obj != nil {
			x.defs[obj] = n
		}
		if fn, ok := x.TypesInfo.Defs[n].(*types.Func); ok && fn.Signature().Recv() != nil {
			x.methods[n.Name] = append(x.methods[n.Name], fn)
		}
		if obj := origin(x.TypesInfo.Uses[n]); obj != nil {
			x.uses[obj] = append(x.uses[obj], n)
		}
	}
}

// Trusting returns answers that take other packages to leave this one's variables alone.
func (p *Package) Trusting() *Package {
	return &Package{index: p.index, trusts: true, cache: map[any]any{}, params: map[*types.Var]Usage{}}
}

// Forget drops the cached answers. After a panic, some may be half done.
func (p *Package) Forget() {
	clear(p.cache)
	clear(p.params)
}

type cacheKey struct {
	question string
	about    any
}

// Cached returns the answer to a question, which it works out only once for each
// thing that the question is about. While it does, the same question gets the zero V.
func Cached[V any](p *Package, question string, about any, compute func() V) V {
	key := cacheKey{question, about}
	if answer, known := p.cache[key]; known {
		v, _ := answer.(V)
		return v
	}
	p.cache[key] = nil
	v := compute()
	p.cache[key] = v
	return v
}

// Between returns the nodes of a list, which is in order of position, that start in n.
func Between[T ast.Node](list []T, n ast.Node) []T {
	from := sort.Search(len(list), func(i int) bool { return list[i].Pos() >= n.Pos() })
	to := sort.Search(len(list), func(i int) bool { return list[i].Pos() >= n.End() })
	return list[from:max(from, to)]
}

// Holding returns the statement of a list that holds n, or nil.
func Holding(list []ast.Stmt, n ast.Node) ast.Stmt {
	if before := Between(list, Span{To: n.Pos() + 1}); len(before) > 0 && Within(n, before[len(before)-1]) {
		return before[len(before)-1]
	}
	return nil
}

// cachedIfLarge is Cached where n is a block or a loop, of which every match inside may ask the same. Of other nodes it keeps nothing.
func cachedIfLarge[V any](p *Package, question string, n ast.Node, more any, compute func() V) V {
	if !Is[*ast.BlockStmt](n) && Body(n) == nil || Is[*ast.FuncDecl](n) {
		return compute()
	}
	key := cacheKey{question, [2]any{n, more}}
	if _, known := p.cache[key]; !known {
		p.cache[key] = compute()
	}
	return p.cache[key].(V)
}

// Idents lists the names that are written in n.
func (p *Package) Idents(n ast.Node) []*ast.Ident { return Between(p.idents, n) }

// Named lists the places in n where a name is written, whatever it means there.
func (p *Package) Named(name string, n ast.Node) []*ast.Ident { return Between(p.byName[name], n) }

// UsesIn lists the mentions of obj in n.
func (p *Package) UsesIn(obj types.Object, n ast.Node) []*ast.Ident { return Between(p.Uses(obj), n) }

// Cursor returns the cursor of a node of the package.
func (p *Package) Cursor(n ast.Node) inspector.Cursor {
	return p.Tree.Inspector().At(p.links[n].cursor)
}

// parent is Parent, but stops at parentheses.
func (p *Package) parent(n ast.Node) ast.Node { return p.links[n].parent }

// Decl returns the declaration of one of the package's functions. It is nil if there
// is none with a body, or if another build has a declaration of its own.
func (p *Package) Decl(fn *types.Func) *ast.FuncDecl {
	if fn == nil || p.Def(fn) == nil || p.redeclared(fn) {
		return nil
	}
	if decl, ok := p.parent(p.Def(fn)).(*ast.FuncDecl); ok && decl.Body != nil {
		return decl
	}
	return nil
}

// CalledDecl returns the Decl of the function that n calls, or nil.
func (p *Package) CalledDecl(n ast.Node) *ast.FuncDecl {
	if call, _ := p.Call(n); call != nil {
		return p.Decl(p.Callee(call))
	}
	return nil
}

// Enclosing returns the innermost node of type T around n, or the zero T. p is a Package, or embeds one.
func Enclosing[T ast.Node](p interface{ Parent(ast.Node) ast.Node }, n ast.Node) T {
	for n = p.Parent(n); n != nil; n = p.Parent(n) {
		if t, ok := n.(T); ok {
			return t
		}
	}
	var none T
	return none
}

// FuncName returns the function that holds n as a profile names it, less the package.
func (p *Package) FuncName(n ast.Node) string {
	return Cached(p, "function names", nil, func() funcname.Names { return funcname.All(p.Tree) }).At(p.Cursor(n))
}

// File returns the file that holds pos, or nil if it is not in the package.
func (p *Package) File(pos token.Pos) *ast.File { return p.files[p.Fset.File(pos)] }

// Lookup returns what name means at pos, or nil.
func (p *Package) Lookup(pos token.Pos, name string) types.Object {
	_, obj := p.ScopeAt(pos).LookupParent(name, pos)
	return obj
}

// ScopeAt is types.Scope.Innermost, which would try every function of the file in turn.
func (p *Package) ScopeAt(pos token.Pos) *types.Scope {
	scope := p.TypesInfo.Scopes[p.File(pos)]
	for {
		inner := Cached(p, "inner scopes", scope, func() []*types.Scope {
			return slices.SortedFunc(scope.Children(), func(a, b *types.Scope) int { return cmp.Compare(a.Pos(), b.Pos()) })
		})
		before := Between(inner, Span{To: pos + 1})
		if len(before) == 0 || !before[len(before)-1].Contains(pos) {
			return scope
		}
		scope = before[len(before)-1]
	}
}

var word = regexp.MustCompile(`[\pL_][\pL\p{Nd}_]*`)

// Eval is types.Eval at pos. It works in a package that has only the names in
// text, since types.Eval would search for pos as Innermost does.
func (p *Package) Eval(pos token.Pos, text string) (types.TypeAndValue, error) {
	small := types.NewPackage(p.Pkg.Path(), p.Pkg.Name())
	for _, name := range word.FindAllString(text, -1) {
		switch obj := p.Lookup(pos, name).(type) {
		case nil:
		case *types.PkgName:
			small.Scope().Insert(types.NewPkgName(token.NoPos, small, name, obj.Imported()))
		default:
			small.Scope().Insert(obj)
		}
	}
	return types.Eval(token.NewFileSet(), small, token.NoPos, text)
}

// origin undoes the instantiation of a generic function or field.
func origin(obj types.Object) types.Object {
	if fn, ok := obj.(*types.Func); ok && fn != nil {
		return fn.Origin()
	}
	if v, ok := obj.(*types.Var); ok && v != nil {
		return v.Origin()
	}
	return obj
}

// Parent returns the node that holds n, passing over parentheses, or nil for a file.
func (p *Package) Parent(n ast.Node) ast.Node {
	n = p.parent(n)
	for Is[*ast.ParenExpr](n) {
		n = p.parent(n)
	}
	return n
}

// outermost returns n with the parentheses around it.
func (p *Package) outermost(n ast.Node) ast.Node {
	for {
		paren, ok := p.parent(n).(*ast.ParenExpr)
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

// Func returns the innermost function declaration or literal around n, or nil.
func (p *Package) Func(n ast.Node) ast.Node {
	for n = p.parent(n); n != nil; n = p.parent(n) {
		switch n.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			return n
		}
	}
	return nil
}

// Loop returns the innermost loop of n's own function that runs n again and
// again, or nil. A loop's range expression and first clause run only once.
func (p *Package) Loop(n ast.Node) ast.Stmt {
	for ; n != nil; n = p.parent(n) {
		switch outer := p.parent(n).(type) {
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
	return Cached(p, "calls", fn, func() (calls []*ast.CallExpr) {
		for _, id := range p.Uses(fn) {
			if call := p.CallOf(id); call != nil {
				calls = append(calls, call)
			}
		}
		return calls
	})
}

// CallOf returns the call whose function id names, or nil.
func (p *Package) CallOf(id *ast.Ident) *ast.CallExpr {
	var fun ast.Node = id
	if sel, ok := p.parent(id).(*ast.SelectorExpr); ok && sel.Sel == id {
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

// A Span is a stretch of source, such as several statements.
type Span struct{ From, To token.Pos }

// Pos makes a Span a node.
func (s Span) Pos() token.Pos { return s.From }

// End makes a Span a node.
func (s Span) End() token.Pos { return s.To }

// Top returns the package-level declaration that holds n.
func (p *Package) Top(n ast.Node) ast.Decl {
	for !Is[*ast.File](p.Parent(n)) {
		n = p.Parent(n)
	}
	return n.(ast.Decl)
}

// Owner returns the function or package variable whose declaration holds n.
func (p *Package) Owner(n ast.Node) (owner types.Object) {
	for ; n != nil; n = p.Parent(n) {
		switch decl := n.(type) {
		case *ast.FuncDecl:
			owner = p.TypesInfo.Defs[decl.Name]
		case *ast.ValueSpec:
			owner = p.TypesInfo.Defs[decl.Names[0]]
		}
	}
	return owner
}
