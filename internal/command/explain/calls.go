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
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
)

// noteCalls gives every call one note: inlined, or not and why. The compiler
// gives its reason only at the callee's declaration, so the callees' packages are compiled too.
func (t *target) noteCalls(ctx context.Context) error {
	var made []inspector.Cursor
	var foreign []string
	for c := range t.node.Preorder((*ast.CallExpr)(nil)) {
		call := c.Node().(*ast.CallExpr)
		if fun := t.pkg.TypesInfo.Types[call.Fun]; fun.IsType() || fun.IsBuiltin() {
			continue
		}
		if t.mergeInlined(call) || slices.ContainsFunc(t.notes, t.isAt(call.Lparen, compiler.Intrinsic, compiler.NoInline)) {
			continue
		}
		made = append(made, c)
		// The runtime takes many seconds to compile, and its costs are nothing that a user can change.
		if callee := typeutil.StaticCallee(t.pkg.TypesInfo, call); callee != nil && callee.Pkg() != t.pkg.Types && callee.Pkg().Path() != "runtime" {
			foreign = append(foreign, callee.Pkg().Path())
		}
	}
	slices.Sort(foreign)
	foreign = slices.Compact(foreign)
	if len(foreign) > 0 {
		t.job.Progress.Step("compiling what it calls in %s", report.Some(foreign))
	}
	others, err := compiler.Compile(ctx, t.build.variant, foreign, compiler.Options{InliningOnly: true})
	if err != nil {
		others = t.out // the calls are listed all the same, without a reason
	}
	for _, c := range made {
		t.noteCall(c, others)
	}
	return ctx.Err()
}

// mergeInlined joins the notes of one inlined call, which has one for every call inside it too. It reports whether there are any.
func (t *target) mergeInlined(call *ast.CallExpr) bool {
	here := t.isAt(call.Lparen, compiler.Inline)
	var names []string
	for _, d := range t.notes {
		if name := profile.CleanName(d.About); here(d) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return false
	}
	t.notes = slices.DeleteFunc(t.notes, here)
	inside := t.isAt(call.Lparen, compiler.Escape, compiler.NoEscape, compiler.Intrinsic, compiler.BoundsCheck)
	for i, d := range t.notes {
		// An escape of the call's own result, or of its variadic arguments, is the caller's doing.
		if inside(d) && !strings.HasPrefix(d.About, "~") && d.About != "... argument" {
			t.notes[i].Detail = "within " + calleeName(call) + ", " + strings.TrimSuffix(d.Detail, " in "+d.About)
		}
	}
	callee := typeutil.StaticCallee(t.pkg.TypesInfo, call)
	detail := "the call to " + calleeName(call) + " is inlined"
	if _, cost := t.inlinable(callee, t.out); cost != "" {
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
	t.note(compiler.Inline, call.Lparen, "%s", detail)
	return true
}

func (t *target) noteCall(c inspector.Cursor, others *compiler.Output) {
	call := c.Node().(*ast.CallExpr)
	callee := typeutil.StaticCallee(t.pkg.TypesInfo, call)
	can, reason := t.inlinable(callee, t.out, others)
	_, isLiteral := ast.Unparen(call.Fun).(*ast.FuncLit)
	_, isMethod := typeutil.Callee(t.pkg.TypesInfo, call).(*types.Func)
	switch c.Parent().Node().(type) {
	case *ast.GoStmt, *ast.DeferStmt:
		return // these are never inlined where they stand
	}
	switch {
	case isLiteral || slices.ContainsFunc(t.notes, t.isAt(call.Lparen, compiler.Devirtualized)):
		return // it has a note already
	case callee == nil && isMethod:
		reason = "it goes through an interface"
	case callee == nil:
		reason = "it goes through a function value"
	case !t.calls(call):
		return // it is dead, or the compiler replaced it
	case can:
		reason = "it could be, at " + reason + ", but not here: the compiler holds back in recursion, in very large callers and, before Go 1.26, in b.Loop"
	}
	if t.compiled() {
		t.note(compiler.NoInline, call.Lparen, "%s", strings.TrimSuffix("the call to "+calleeName(call)+" is not inlined: "+reason, ": "))
	}
}

// calls reports whether the code of a call's line calls anything. It is true where that cannot be seen.
func (t *target) calls(call *ast.CallExpr) bool {
	line := t.position(call.Lparen).Line
	for in := range t.instructions(line, line) {
		if in.Op == "CALL" {
			return true
		}
	}
	c, _ := t.node.FindNode(call)
	return !t.inOwnCode(c)
}

func (t *target) inlinable(callee *types.Func, outputs ...*compiler.Output) (can bool, reason string) {
	for i := 0; callee != nil && reason == "" && i < len(outputs); i++ {
		at := t.position(callee.Pos())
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
