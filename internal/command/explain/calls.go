package explain

import (
	"context"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/pitstop/pitstop/internal/evidence/compiler"
	"github.com/pitstop/pitstop/internal/report"
)

// noteCalls gives every call one note: inlined, or not and why. The compiler
// gives its reason only at the callee's declaration, so the callees' packages are compiled too.
func (s *subject) noteCalls(ctx context.Context) error {
	var made []inspector.Cursor
	var foreign []string
	for c := range s.node.Preorder((*ast.CallExpr)(nil)) {
		call := c.Node().(*ast.CallExpr)
		if fun := s.pkg.TypesInfo.Types[call.Fun]; fun.IsType() || fun.IsBuiltin() || s.mergeInlined(call) ||
			slices.ContainsFunc(s.notes, s.isAt(call.Lparen, compiler.Intrinsic, compiler.NoInline)) {
			continue
		}
		made = append(made, c)
		// The runtime takes many seconds to compile, and its costs are nothing that a user can change.
		if callee := typeutil.StaticCallee(s.pkg.TypesInfo, call); callee != nil && callee.Pkg() != s.pkg.Types && callee.Pkg().Path() != "runtime" {
			foreign = append(foreign, callee.Pkg().Path())
		}
	}
	slices.Sort(foreign)
	if foreign = slices.Compact(foreign); len(foreign) > 0 {
		s.job.Progress.Step("compiling what it calls in %s", report.Some(foreign))
	}
	others, err := compiler.Compile(ctx, s.build.variant, foreign, compiler.Options{InliningOnly: true})
	if err != nil {
		others = s.out // the calls are listed all the same, without a reason
	}
	for _, c := range made {
		s.noteCall(c, others)
	}
	return ctx.Err()
}

// mergeInlined joins the notes of one inlined call, which has one for every call inside it too. It reports whether there are any.
func (s *subject) mergeInlined(call *ast.CallExpr) bool {
	here := s.isAt(call.Lparen, compiler.Inline)
	var names []string
	for _, d := range s.notes {
		if name := shape.ReplaceAllString(d.Subject, "[...]"); here(d) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return false
	}
	s.notes = slices.DeleteFunc(s.notes, here)
	inside := s.isAt(call.Lparen, compiler.Escape, compiler.NoEscape, compiler.Intrinsic, compiler.BoundsCheck)
	for i, d := range s.notes {
		// An escape of the call's own result, or of its variadic arguments, is the caller's doing.
		if inside(d) && !strings.HasPrefix(d.Subject, "~") && d.Subject != "... argument" {
			s.notes[i].Detail = "within " + calleeName(call) + ", " + strings.TrimSuffix(d.Detail, " in "+d.Subject)
		}
	}
	callee := typeutil.StaticCallee(s.pkg.TypesInfo, call)
	detail := "the call to " + calleeName(call) + " is inlined"
	if _, cost := s.inlinable(callee, s.out); cost != "" {
		detail += " (" + cost + ")"
	}
	own := 0
	if callee != nil {
		own = max(0, slices.IndexFunc(names, func(name string) bool {
			return strings.HasSuffix("."+strings.TrimSuffix(name, "[...]"), "."+callee.Name())
		}))
	}
	if inner := slices.Delete(names, own, own+1); len(inner) > 0 {
		detail += ", and within it " + report.Some(inner)
	}
	s.note(compiler.Inline, call.Lparen, "%s", detail)
	return true
}

func (s *subject) noteCall(c inspector.Cursor, others *compiler.Output) {
	call := c.Node().(*ast.CallExpr)
	callee := typeutil.StaticCallee(s.pkg.TypesInfo, call)
	can, reason := s.inlinable(callee, s.out, others)
	_, isLiteral := ast.Unparen(call.Fun).(*ast.FuncLit)
	_, isMethod := typeutil.Callee(s.pkg.TypesInfo, call).(*types.Func)
	switch c.Parent().Node().(type) {
	case *ast.GoStmt, *ast.DeferStmt:
		return // these are never inlined where they stand
	}
	switch {
	case isLiteral || slices.ContainsFunc(s.notes, s.isAt(call.Lparen, compiler.Devirtualized)):
		return // it has a note already
	case callee == nil && isMethod:
		reason = "it goes through an interface"
	case callee == nil:
		reason = "it goes through a function value"
	case !s.calls(call):
		return // it is dead, or the compiler replaced it
	case can:
		reason = "it could be, at " + reason + ", but not here: the compiler holds back in recursion, in very large callers and, before Go 1.26, in b.Loop"
	}
	if s.compiled() {
		s.note(compiler.NoInline, call.Lparen, "%s", strings.TrimSuffix("the call to "+calleeName(call)+" is not inlined: "+reason, ": "))
	}
}

// calls reports whether the code of a call's line calls anything. It is true where that cannot be seen.
func (s *subject) calls(call *ast.CallExpr) bool {
	line := s.position(call.Lparen).Line
	for in := range s.instructions(line, line) {
		if in.Op == "CALL" {
			return true
		}
	}
	c, _ := s.node.FindNode(call)
	return !s.inOwnCode(c)
}

func (s *subject) inlinable(callee *types.Func, outputs ...*compiler.Output) (can bool, reason string) {
	for i := 0; callee != nil && reason == "" && i < len(outputs); i++ {
		at := s.position(callee.Pos())
		can, reason = outputs[i].Inlinable(at.Filename, at.Line, callee.Name())
	}
	return can, reason
}

func calleeName(call *ast.CallExpr) string {
	if _, isLiteral := ast.Unparen(call.Fun).(*ast.FuncLit); isLiteral {
		return "the closure"
	}
	return compiler.Tidy(strings.Replace(types.ExprString(ast.Unparen(call.Fun)), "_Cfunc_", "C.", 1))
}
