package serialwork

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/evidence/profile"
)

// A Path is a chain of calls in the user's code, the outermost first, with absolute file names.
type Path struct {
	Frames  []profile.Frame
	Samples int
}

// A Loop is one whose rounds look independent.
type Loop struct {
	// At is its costliest line.
	At      profile.Frame
	Samples int
	// Runs is how many times the loops around it run it.
	Runs float64

	byLine map[int]int
}

// Find returns the outermost loops on the paths whose rounds look independent.
// It stops at a dependent loop of unknown length, since each run of a loop
// inside that one may be too short to share out.
func Find(pkgs []*packages.Package, paths []Path) []*Loop {
	prog := newProgram(pkgs)
	var loops []*Loop
	byStmt := map[ast.Stmt]*Loop{}
	for _, path := range paths {
		stmt, at, runs := prog.outermostIndependent(path)
		if stmt == nil {
			continue
		}
		l := byStmt[stmt]
		if l == nil {
			l = &Loop{At: at, byLine: map[int]int{}}
			byStmt[stmt], loops = l, append(loops, l)
		}
		l.Samples += path.Samples
		l.Runs = max(l.Runs, runs)
		if l.byLine[at.Line] += path.Samples; l.byLine[at.Line] > l.byLine[l.At.Line] {
			l.At = at
		}
	}
	return loops
}

// A function is a body with the types of its package.
type function struct {
	decl *ast.FuncDecl
	info *types.Info
}

type program struct {
	fset        *token.FileSet
	byFile      map[string][]function
	byObject    map[*types.Func]function
	methods     map[string][]*types.Func // by name
	closures    map[types.Object]*ast.FuncLit
	independent map[ast.Stmt]bool
}

func newProgram(pkgs []*packages.Package) *program {
	p := &program{
		byFile: map[string][]function{}, byObject: map[*types.Func]function{}, methods: map[string][]*types.Func{},
		closures: map[types.Object]*ast.FuncLit{}, independent: map[ast.Stmt]bool{},
	}
	for _, pkg := range pkgs {
		p.fset = pkg.Fset
		for _, file := range pkg.Syntax {
			for n := range ast.Preorder(file) {
				p.index(pkg.TypesInfo, n)
			}
		}
	}
	return p
}

func (p *program) index(info *types.Info, n ast.Node) {
	switch n := n.(type) {
	case *ast.FuncDecl:
		obj, _ := info.Defs[n.Name].(*types.Func)
		if n.Body == nil || obj == nil {
			return
		}
		fn, file := function{n, info}, p.fset.Position(n.Pos()).Filename
		p.byObject[obj], p.byFile[file] = fn, append(p.byFile[file], fn)
		if n.Recv != nil {
			p.methods[obj.Name()] = append(p.methods[obj.Name()], obj)
		}
	case *ast.AssignStmt:
		name, isName := n.Lhs[0].(*ast.Ident)
		if lit, ok := n.Rhs[0].(*ast.FuncLit); ok && isName {
			p.closures[info.ObjectOf(name)] = lit
		}
	}
}

func (p *program) outermostIndependent(path Path) (loop ast.Stmt, at profile.Frame, runs float64) {
	runs = 1
	seen := map[string]bool{}
	for _, frame := range path.Frames {
		if seen[frame.Name] {
			break // recursion repeats it an unknown number of times
		}
		seen[frame.Name] = true
		info, around := p.loopsAround(frame)
		for _, loop := range around {
			if p.isIndependent(info, loop) {
				return loop, frame, runs
			}
			n, ok := constantRounds(info, loop)
			if !ok {
				return nil, at, 0
			}
			runs *= n
		}
	}
	return nil, at, 0
}

// loopsAround returns the loops whose bodies hold a frame's line, the outermost first.
func (p *program) loopsAround(frame profile.Frame) (info *types.Info, loops []ast.Stmt) {
	holds := func(n ast.Node) bool {
		return p.fset.Position(n.Pos()).Line <= frame.Line && frame.Line <= p.fset.Position(n.End()).Line
	}
	for _, fn := range p.byFile[frame.File] {
		if !holds(fn.decl) {
			continue
		}
		info = fn.info
		ast.Inspect(fn.decl, func(n ast.Node) bool {
			if n == nil || !holds(n) {
				return false
			}
			switch n := n.(type) {
			case *ast.ForStmt:
				loops = append(loops, n)
			case *ast.RangeStmt:
				// What is ranged over is computed once, before the first round.
				if !holds(n.X) || !hasCall(info, n.X) {
					loops = append(loops, n)
				}
			}
			return true
		})
	}
	return info, loops
}

func hasCall(info *types.Info, e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if call, ok := n.(*ast.CallExpr); ok && !info.Types[call.Fun].IsBuiltin() && !info.Types[call.Fun].IsType() {
			return true
		}
	}
	return false
}

// constantRounds bounds the rounds of "range 10" and "i := 0; i < 10; i++".
func constantRounds(info *types.Info, loop ast.Stmt) (float64, bool) {
	var limit ast.Expr
	switch loop := loop.(type) {
	case *ast.RangeStmt:
		limit = loop.X
	case *ast.ForStmt:
		step, counts := loop.Post.(*ast.IncDecStmt)
		if cond, ok := loop.Cond.(*ast.BinaryExpr); ok && counts && step.Tok == token.INC {
			limit = cond.Y
		}
	}
	value := info.Types[limit].Value
	if value == nil || value.Kind() != constant.Int {
		return 0, false
	}
	n, _ := constant.Float64Val(value)
	return max(1, n), true
}
