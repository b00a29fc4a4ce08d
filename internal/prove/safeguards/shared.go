package safeguards

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// A variable is a field or a package's variable, as it is known on both sides.
type variable struct {
	owner string // the field's type, or the variable's package
	name  string
}

// An access is one use of a variable that several goroutines may share.
type access struct {
	variable
	isField, writes bool
	// atomic is set for an atomic operation. inTwoSteps is set for a Store of what a Load gave, which is none.
	atomic, inTwoSteps bool
	held
	// section numbers the critical sections of the function that it is in.
	section int
	// block numbers the lists of statements there.
	block    int
	in       *function
	position token.Position
}

func (a access) isProtected() bool {
	if a.atomic && !a.inTwoSteps {
		return true
	}
	return a.writers > 0 || a.readers > 0 && !a.writes
}

// sharedState tells what one function does to the variables that it mentions.
type sharedState struct {
	*program
	f    *function
	info *types.Info
	// These hold expressions, by what is done to them.
	written, atomic, inTwoSteps map[ast.Expr]bool
	// values holds what each local variable was first given; nil for the zero value.
	values map[types.Object]ast.Expr
	// replaced holds the fields that it assigns as a whole.
	replaced map[types.Object]bool
}

func newSharedState(p *program, f *function) *sharedState {
	s := &sharedState{
		program: p, f: f, info: f.pkg.TypesInfo, values: map[types.Object]ast.Expr{}, replaced: map[types.Object]bool{},
		written: map[ast.Expr]bool{}, atomic: map[ast.Expr]bool{}, inTwoSteps: map[ast.Expr]bool{},
	}
	for _, code := range f.code {
		for node := range ast.Preorder(code) {
			switch node := node.(type) {
			case *ast.AssignStmt:
				s.assignment(node)
			case *ast.ValueSpec:
				if len(node.Values) == 0 {
					for _, name := range node.Names {
						s.values[s.info.Defs[name]] = nil
					}
				}
			case *ast.IncDecStmt:
				s.write(node.X)
			case *ast.CallExpr:
				s.call(node)
			}
		}
	}
	return s
}

func (s *sharedState) assignment(stmt *ast.AssignStmt) {
	for i, target := range stmt.Lhs {
		if id, ok := target.(*ast.Ident); ok && s.info.Defs[id] != nil {
			s.values[s.info.Defs[id]] = stmt.Rhs[min(i, len(stmt.Rhs)-1)]
			continue
		}
		if field, ok := target.(*ast.SelectorExpr); ok {
			s.replaced[s.info.Uses[field.Sel]] = true
		}
		s.write(target)
	}
}

// write marks an expression as written, with the map, slice or struct that it is part of.
func (s *sharedState) write(e ast.Expr) {
	e = ast.Unparen(e)
	s.written[e] = true
	switch e := e.(type) {
	case *ast.IndexExpr:
		s.write(e.X)
	case *ast.SliceExpr:
		s.write(e.X)
	case *ast.StarExpr:
		s.write(e.X)
	case *ast.UnaryExpr:
		s.write(e.X)
	}
}

var (
	// unsafeToShare matches the packages whose values need a lock around them.
	unsafeToShare = regexp.MustCompile(`^(bytes|strings|bufio|container/\w+|math/rand(/v2)?|math/big|hash(/\w+)?|encoding/\w+|compress/\w+|io|os|net)$`)
	onlyReads     = regexp.MustCompile(`^(Len|Cap|Size|String|Bytes|Front|Back|Next|Prev|Name|Buffered|Available|Cmp|Sign|Sum\d*|Replace|\w+At|\w+Addr|(En|De)code(To)?String)$`)
)

func (s *sharedState) call(call *ast.CallExpr) {
	callee := typeutil.Callee(s.info, call)
	if callee == nil {
		return
	}
	name := keyOf(callee)
	method, _ := call.Fun.(*ast.SelectorExpr)
	isMethod := strings.HasPrefix(name, "(") && method != nil
	_, isBuiltin := callee.(*types.Builtin)
	switch {
	case strings.Contains(name, "sync/atomic.") && isMethod:
		s.atomicOperation(callee.Name(), method.X, call.Args)
	case strings.Contains(name, "sync/atomic.") && len(call.Args) > 0:
		s.atomicOperation(callee.Name(), call.Args[0], call.Args[1:])
	case isMethod:
		if unsafeToShare.MatchString(packageOf(s.info.TypeOf(method.X))) && !onlyReads.MatchString(callee.Name()) {
			s.write(method.X)
		}
	case len(call.Args) == 0:
	case isBuiltin && slices.Contains([]string{"delete", "clear", "copy"}, callee.Name()):
		s.write(call.Args[0])
	case strings.HasPrefix(name, "fmt.Fprint") || strings.HasPrefix(name, "container/heap."):
		s.write(call.Args[0])
	case strings.HasPrefix(name, "slices.Sort") || strings.HasPrefix(name, "sort.S") && name != "sort.Search":
		s.write(call.Args[0])
	}
}

func (s *sharedState) atomicOperation(name string, target ast.Expr, args []ast.Expr) {
	if address, ok := target.(*ast.UnaryExpr); ok {
		target = address.X
	}
	s.atomic[target], s.written[target] = true, !strings.HasPrefix(name, "Load")
	if !strings.HasPrefix(name, "Store") || len(args) != 1 {
		return
	}
	// A pointer that is loaded and stored is usually a cache, which may be filled twice.
	if _, isNumber := s.info.TypeOf(args[0]).Underlying().(*types.Basic); !isNumber {
		return
	}
	mentionsTarget := func(node ast.Node) bool {
		e, ok := node.(ast.Expr)
		return ok && types.ExprString(e) == types.ExprString(target)
	}
	s.inTwoSteps[target] = contains(args[0], func(node ast.Node) bool {
		if id, ok := node.(*ast.Ident); ok && s.values[s.info.Uses[id]] != nil {
			return contains(s.values[s.info.Uses[id]], mentionsTarget)
		}
		return mentionsTarget(node)
	})
}

// isFresh reports whether an expression is, or is part of, a value that the function made or has its own copy of.
func (s *sharedState) isFresh(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return s.isFresh(e.X)
	case *ast.IndexExpr:
		return s.isFresh(e.X)
	case *ast.Ident:
		v, ok := s.info.Uses[e].(*types.Var)
		if !ok || keyOf(v) != "" {
			return false
		}
		value, isLocal := s.values[v]
		if _, isStruct := v.Type().Underlying().(*types.Struct); isStruct && isLocal {
			return true
		}
		return value != nil && makesValue(value)
	}
	return false
}

func makesValue(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.UnaryExpr:
		return is[*ast.CompositeLit](e.X)
	case *ast.CallExpr:
		return types.ExprString(e.Fun) == "new"
	}
	return false
}

// accessOf describes an expression that names a field or a package's variable.
func (s *sharedState) accessOf(e ast.Expr) (access, bool) {
	found := access{writes: s.written[e], atomic: s.atomic[e], inTwoSteps: s.inTwoSteps[e], in: s.f, position: s.f.pkg.Fset.Position(e.Pos())}
	switch e := s.unaliased(e).(type) {
	case *ast.SelectorExpr:
		field, ok := s.info.Uses[e.Sel].(*types.Var)
		if !ok || s.owners[field.Origin()] == "" || s.isFresh(e.X) {
			return found, false
		}
		found.variable, found.isField = variable{s.owners[field.Origin()], field.Name()}, true
		return found, packageOf(field.Type()) != "sync"
	case *ast.Ident:
		v, ok := s.info.Uses[e].(*types.Var)
		if !ok || keyOf(v) == "" {
			return found, false
		}
		found.variable = variable{v.Pkg().Path(), v.Name()}
		return found, v.Pkg() == s.f.pkg.Types && packageOf(v.Type()) != "sync"
	}
	return found, false
}

// unaliased returns the field that a local map was taken from, as in m := r.m, since both are the same map.
func (s *sharedState) unaliased(e ast.Expr) ast.Expr {
	id, ok := e.(*ast.Ident)
	if !ok {
		return e
	}
	field, ok := s.values[s.info.Uses[id]].(*ast.SelectorExpr)
	// Once the field has another map, the old one is the function's alone.
	if !ok || s.replaced[s.info.Uses[field.Sel]] {
		return e
	}
	if _, isMap := s.info.TypeOf(field).Underlying().(*types.Map); isMap && s.editsInPlace(field) {
		return field
	}
	return e
}

// editsInPlace reports whether the package sets an element of a field's map, and does not only replace the whole.
func (s *sharedState) editsInPlace(field *ast.SelectorExpr) bool {
	setsElement := func(target ast.Expr) bool {
		element, ok := target.(*ast.IndexExpr)
		if !ok {
			return false
		}
		set, ok := element.X.(*ast.SelectorExpr)
		return ok && s.info.Uses[set.Sel] == s.info.Uses[field.Sel]
	}
	return slices.ContainsFunc(s.f.pkg.Syntax, func(file *ast.File) bool {
		return contains(file, func(node ast.Node) bool {
			if count, ok := node.(*ast.IncDecStmt); ok {
				return setsElement(count.X)
			}
			assign, ok := node.(*ast.AssignStmt)
			return ok && slices.ContainsFunc(assign.Lhs, setsElement)
		})
	})
}
