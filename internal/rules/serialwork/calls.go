package serialwork

import (
	"go/ast"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/pitstop/pitstop/internal/analysis"
)

var (
	// computing matches the standard functions that touch only their receiver and arguments.
	computing = regexp.MustCompile(`^(bytes|cmp|compress/\w+|container/\w+|crypto/(aes|cipher|hmac|md5|pbkdf2|sha\d+|subtle)|encoding/\w+|errors|hash(/\w+)?|html|image(/\w+)?|` +
		`maps|math(/big|/bits|/cmplx)?|net/(url|netip)|path|regexp|slices|sort|strconv|strings|unicode(/\w+)?)\.|^fmt\.(Sprint|Errorf|Append)|^math/rand(/v2)?\.(New|Rand\.)`)
	// changing matches those of them that write to their first argument.
	changing = regexp.MustCompile(`^sort\.(Sort|Stable|Slice|Ints|Strings|Float64s)|^slices\.(Sort|Reverse|Insert|Delete|Compact|Replace)|^maps\.(Copy|Insert|Delete)|` +
		`^container/heap\.|\.(Put|Append|Encode$|Decode$|EncodeRune|Draw|XOR|Encrypt|Decrypt)`)
	// looking matches the methods that leave their receiver as it is.
	looking = regexp.MustCompile(`^regexp\.|^strings\.Replacer\.|^encoding/(base\d+|binary)\.|^image.*\.(\w*At|Bounds|PixOffset|ColorModel|Convert|RGBA)$`)
)

func (s *scope) builtin(call *ast.CallExpr) string {
	if b, ok := typeutil.Callee(s.info, call).(*types.Builtin); ok {
		return b.Name()
	}
	return ""
}

// receiver returns the value that a method is called on, or nil.
func (s *scope) receiver(call *ast.CallExpr) ast.Expr {
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && s.info.Selections[sel] != nil {
		return sel.X
	}
	return nil
}

// makesNew reports whether a call's result shares nothing that a round would write to with its arguments.
func (s *scope) makesNew(call *ast.CallExpr) bool {
	if s.builtin(call) == "append" {
		return !s.placeOf(call.Args[0]).shared()
	}
	fn, _ := typeutil.Callee(s.info, call).(*types.Func)
	return fn != nil && (fn.Name() == "Clone" || strings.HasPrefix(strings.ToLower(fn.Name()), "new"))
}

func (s *scope) call(call *ast.CallExpr) {
	receiver := s.receiver(call)
	s.walkIndexes(receiver)
	for _, arg := range call.Args {
		s.walk(arg)
	}
	switch callee := typeutil.Callee(s.info, call).(type) {
	case *types.Builtin:
		s.callBuiltin(callee.Name(), call)
	case *types.Func:
		s.callFunc(callee, call, receiver)
	default:
		lit, ok := ast.Unparen(call.Fun).(*ast.FuncLit)
		if !ok {
			lit = s.closures[callee]
		}
		if lit != nil {
			s.follow(lit, &scope{s.round, s.info, maps.Clone(s.locals)}, lit.Type, lit.Body, call.Args)
		} else if !s.info.Types[call.Fun].IsType() {
			s.dependent = true
		}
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
	if name := analysis.Name(fn); computing.MatchString(name) || fn.Pkg() == nil {
		s.callStandard(name, call, receiver)
		return
	}
	targets := []*types.Func{fn.Origin()}
	if recv := fn.Signature().Recv(); recv != nil && types.IsInterface(recv.Type()) {
		// Only the user's own interfaces can be taken to have no implementations but theirs.
		targets = s.methods[fn.Name()]
		if !slices.ContainsFunc(targets, func(m *types.Func) bool { return m.Pkg() == fn.Pkg() }) {
			s.dependent = true
		}
	}
	for _, target := range targets {
		body, ok := s.byObject[target]
		if !ok {
			s.dependent = true
			return
		}
		inner := &scope{s.round, body.info, map[types.Object]value{}}
		if recv := body.decl.Recv; recv != nil && receiver != nil {
			for _, name := range recv.List[0].Names {
				inner.declare(name, value{refersTo: s.placeOf(receiver), formula: s.formula(receiver)})
			}
		}
		s.follow(body.decl, inner, body.decl.Type, body.decl.Body, call.Args)
	}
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

func (s *scope) callStandard(name string, call *ast.CallExpr, receiver ast.Expr) {
	if receiver != nil {
		p := s.placeOf(receiver)
		pixel := ""
		if strings.HasPrefix(name, "image") && len(call.Args) >= 2 {
			pixel = s.formula(call.Args[0]) + s.formula(call.Args[1])
		}
		switch {
		case pixel != "" && p.index == "":
			if p = (place{p.then("[]").path, pixel}); strings.Contains(name, ".Set") {
				s.writeTo(p, false, false)
			} else if strings.HasSuffix(name, "At") {
				s.reads[p] = true
			}
		case !looking.MatchString(name) && mayChangeReceiver(s.info, call):
			s.writeTo(p, false, true)
		}
	}
	for i, arg := range call.Args {
		t := s.info.TypeOf(arg)
		if !refers(t) {
			continue
		}
		_, isSlice := t.Underlying().(*types.Slice)
		_, isFunc := t.Underlying().(*types.Signature)
		_, isLiteral := arg.(*ast.FuncLit)
		switch p := s.placeOf(arg); {
		case isFunc:
			s.dependent = s.dependent || !isLiteral && p.shared()
		case i == 0 && changing.MatchString(name):
			s.writeTo(p.then("[]"), false, false)
		case isSlice || isMap(t) || strings.HasPrefix(name, "fmt.") || strings.Contains(name, "Marshal") || strings.HasPrefix(name, "math/big.") || strings.HasPrefix(name, "image"):
			s.reads[p.then("[]")] = true
		default: // a reader, a writer or a pointer to fill in
			s.writeTo(p, false, true)
		}
	}
}

func mayChangeReceiver(info *types.Info, call *ast.CallExpr) bool {
	fn := typeutil.Callee(info, call).(*types.Func)
	return fn.Pkg() != nil && refers(fn.Signature().Recv().Type())
}
