package serialwork

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
)

// receiver returns the value that a method is called on, or nil.
func (s *scope) receiver(call *ast.CallExpr) ast.Expr {
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && s.TypesInfo.Selections[sel] != nil {
		return sel.X
	}
	return nil
}

// makesNew reports whether a call's result shares nothing that a round would write to with its arguments.
func (s *scope) makesNew(call *ast.CallExpr) bool {
	if s.Builtin(call) == "append" {
		return !s.placeOf(call.Args[0]).shared()
	}
	fn := s.Callee(call)
	return fn != nil && (fn.Name() == "Clone" || strings.HasPrefix(strings.ToLower(fn.Name()), "new"))
}

func (s *scope) call(call *ast.CallExpr) {
	receiver := s.receiver(call)
	s.walkIndexes(receiver)
	for _, arg := range call.Args {
		s.walk(arg)
	}
	switch {
	case s.Builtin(call) != "":
		s.callBuiltin(s.Builtin(call), call)
	case s.Callee(call) != nil:
		s.callFunc(s.Callee(call), call, receiver)
	case s.Converted(call) == nil:
		s.callClosure(call)
	}
}

// callClosure follows a literal, or the last that is given to the variable that is called.
func (s *scope) callClosure(call *ast.CallExpr) {
	values := append([]ast.Expr{ast.Unparen(call.Fun)}, s.Values(call.Fun, s.Top(call))...)
	if lit, ok := values[len(values)-1].(*ast.FuncLit); ok {
		s.follow(lit, &scope{s.round, s.Package, maps.Clone(s.locals)}, lit.Type, lit.Body, call.Args)
	} else {
		s.dependent = true
	}
}

func (s *scope) callBuiltin(name string, call *ast.CallExpr) {
	switch name {
	case "copy", "clear", "delete", "append":
		s.writeTo(s.placeOf(call.Args[0]).then("[]"), false, false)
		if name == "copy" {
			s.reads[s.placeOf(call.Args[1]).then("[]")] = true
		}
	case "close", "print", "println":
		s.dependent = true
	}
}

func (s *scope) callFunc(fn *types.Func, call *ast.CallExpr, receiver ast.Expr) {
	if fn.Pkg() == nil {
		return // the Error method of an error
	}
	if analysis.Standard(fn).Is(analysis.Computes | analysis.Isolated) {
		s.callStandard(fn, call, receiver)
		return
	}
	// Only the user's own interfaces can be taken to have no implementations but theirs.
	home := s.program.Package(fn.Pkg())
	switch {
	case home == nil:
		s.dependent = true
	case receiver != nil && types.IsInterface(fn.Signature().Recv().Type()):
		for _, pkg := range s.program.Packages() {
			for _, method := range pkg.Methods(fn.Name()) {
				if !types.IsInterface(method.Signature().Recv().Type()) {
					s.callOwn(pkg, method, call, receiver)
				}
			}
		}
	default:
		s.callOwn(home, fn, call, receiver)
	}
}

func (s *scope) callOwn(pkg *analysis.Package, fn *types.Func, call *ast.CallExpr, receiver ast.Expr) {
	decl := pkg.Decl(fn)
	if decl == nil {
		s.dependent = true
		return
	}
	inner := &scope{s.round, pkg, map[types.Object]value{}}
	if decl.Recv != nil && receiver != nil {
		for _, name := range decl.Recv.List[0].Names {
			inner.declare(name, value{refersTo: s.placeOf(receiver), formula: s.formula(receiver)})
		}
	}
	s.follow(decl, inner, decl.Type, decl.Body, call.Args)
}

// follow walks a callee's body in its own scope, with its parameters bound to the arguments.
func (s *scope) follow(fn ast.Node, inner *scope, signature *ast.FuncType, body *ast.BlockStmt, args []ast.Expr) {
	// The second time round, the arguments are those that a recursive call passes.
	if first := slices.Index(s.active, fn); first >= 0 && slices.Contains(s.active[first+1:], fn) {
		return
	}
	if s.budget--; s.budget < 0 {
		s.dependent = true
		return
	}
	inner.walk(signature)
	i := 0
	for _, field := range signature.Params.List {
		for _, name := range field.Names {
			if i < len(args) {
				inner.declare(name, s.valueOf(args[i]))
			}
			i++
		}
	}
	s.active = append(s.active, fn)
	inner.walk(body)
	s.active = s.active[:len(s.active)-1]
}

func (s *scope) callStandard(fn *types.Func, call *ast.CallExpr, receiver ast.Expr) {
	facts, name := analysis.Standard(fn), analysis.Name(fn)
	if receiver != nil {
		p := s.placeOf(receiver)
		pixel := ""
		if strings.HasPrefix(name, "image") && len(call.Args) >= 2 {
			pixel = s.formula(call.Args[0]) + s.formula(call.Args[1])
		}
		switch usage, known := facts.Usage(analysis.Receiver); {
		case pixel != "" && p.index == "" && strings.Contains(name, ".Set"):
			s.writeTo(place{p.then("[]").path, pixel}, false, false)
		case pixel != "" && p.index == "" && strings.HasSuffix(name, "At"):
			s.reads[place{p.then("[]").path, pixel}] = true
		case known && usage&(analysis.Changed|analysis.OutOfSight) == 0:
		case analysis.Shares(fn.Signature().Recv().Type()):
			s.writeTo(p, false, true)
		}
	}
	for i, arg := range call.Args {
		usage, known := facts.Usage(i)
		hasElements := analysis.Is[*types.Slice](s.Under(arg)) || analysis.Is[*types.Map](s.Under(arg))
		switch p := s.placeOf(arg); {
		case !analysis.Shares(s.TypeOf(arg)):
		case analysis.Is[*types.Signature](s.Under(arg)):
			s.dependent = s.dependent || p.shared()
		case usage&analysis.Changed != 0 && hasElements:
			s.writeTo(p.then("[]"), false, false)
		case known && usage&analysis.Changed == 0, hasElements, strings.HasPrefix(name, "math/big."), strings.HasPrefix(name, "image."):
			s.reads[p.then("[]")] = true
		default: // a reader, a writer or a pointer to fill in
			s.writeTo(p, false, true)
		}
	}
}
