package explain

import (
	"context"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis/lookup"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/compiler"
)

// A build is one call of the compiler.
type build struct {
	variant variant.Variant
	paths   []string
	tests   bool
}

// run compiles, and keeps the assembly of one file.
func (b build) run(ctx context.Context, file string) (*compiler.Output, error) {
	return compiler.Compile(ctx, b.variant, b.paths, compiler.Options{Tests: b.tests, Assembly: func(f string) bool { return f == file }})
}

// compile finds a build that gives the function code. A generic function has
// code only where it is instantiated: in the module, in its tests, or else in an instance of our own.
func (t *target) compile(ctx context.Context, v variant.Variant) (err error) {
	t.build = build{v, []string{t.Pkg.ImportPath}, t.InTest()}
	generic := t.generic()
	if generic != nil {
		for _, pkg := range v.Project.Own {
			if slices.Contains(pkg.Deps, t.Pkg.ImportPath) {
				t.build.paths = append(t.build.paths, pkg.ImportPath)
			}
		}
	}
	if t.out, err = t.build.run(ctx, t.File); err != nil {
		return err
	}
	var fallbacks []build
	if generic != nil && !t.InTest() && v.Project.Module != "std" { // testing the standard library rebuilds much of it
		fallbacks = append(fallbacks, build{v, t.build.paths, true})
	}
	instance := instanceOf(generic)
	if source, err := v.ReadFile(t.File); instance != "" && err == nil {
		source = fmt.Appendf(source, "\nvar PitstopInstance = %s\n", instance)
		fallbacks = append(fallbacks, build{v.With(map[string][]byte{t.File: source}), t.build.paths[:1], t.InTest()})
	}
	for _, b := range fallbacks {
		if t.compiled() {
			break
		}
		if out, err := b.run(ctx, t.File); err == nil {
			t.build, t.out = b, out
		}
	}
	if len(t.build.variant.Files) > 0 {
		t.job.Report.Warn("No code here instantiates %s, so these are the decisions for %s.", t.Name, instance)
	}
	if why := t.whyNoCode(); why != "" {
		t.job.Report.Warn("%s", why)
	}
	return ctx.Err()
}

// compiled reports whether the declaration around the target has code.
func (t *target) compiled() bool {
	decl := t.declaration()
	return decl == nil || t.hasCode(decl)
}

func (t *target) whyNoCode() string {
	decl := t.declaration()
	switch {
	case t.hasCode(t.node.Node()):
		return ""
	case decl != nil && decl.Body == nil:
		return t.Name + " has no Go body: it is written in assembly, or linked from another package."
	case t.position(t.node.Node().Pos()).Filename != t.File:
		return "A //line directive gives this code the positions of another file, so the compiler's decisions cannot be placed here."
	case !t.compiled() && t.generic() != nil:
		return "No code here instantiates " + t.Name + ", and no built-in type fits it. The compiler decides nothing until a call or a test gives it types."
	case decl != t.node.Node():
		return t.Name + " has no code of its own: it is inlined wherever it is called, and its bounds checks and assembly stand at those calls."
	}
	return "The compiler made no code for " + t.Name + "."
}

// generic returns the target's declared function if that has type parameters, its own or its receiver's.
func (t *target) generic() *types.Func {
	if decl := t.declaration(); decl != nil {
		if fn, ok := t.pkg.TypesInfo.Defs[decl.Name].(*types.Func); ok && fn.Signature().TypeParams().Len()+fn.Signature().RecvTypeParams().Len() > 0 {
			return fn
		}
	}
	return nil
}

// instanceOf returns an expression for fn with everyday types, or "" if none fit.
func instanceOf(fn *types.Func) string {
	if fn == nil {
		return ""
	}
	instance, err := lookup.InstanceOf(fn)
	if err != nil {
		return ""
	}
	qualify := types.RelativeTo(fn.Pkg())
	if instance.Receiver == nil {
		return instance.Name(qualify)
	}
	return "(*" + types.TypeString(instance.Receiver, qualify) + ")." + instance.Name(qualify)
}

// hasCode reports whether a function, or the body of a range over a function, was compiled by itself and not only inlined.
func (t *target) hasCode(fn ast.Node) bool {
	at := t.position(fn.Pos())
	_, isLoop := fn.(*ast.RangeStmt)
	return at.Filename == t.File && slices.ContainsFunc(t.out.Funcs, func(f compiler.Func) bool {
		return f.Line == at.Line && (!isLoop || strings.Contains(f.Name, "-range"))
	})
}
