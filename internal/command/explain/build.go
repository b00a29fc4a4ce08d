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
func (s *subject) compile(ctx context.Context, v variant.Variant) (err error) {
	s.build = build{v, []string{s.Pkg.ImportPath}, s.InTest()}
	generic := s.generic()
	if generic != nil {
		for _, pkg := range v.Project.Own {
			if slices.Contains(pkg.Deps, s.Pkg.ImportPath) {
				s.build.paths = append(s.build.paths, pkg.ImportPath)
			}
		}
	}
	if s.out, err = s.build.run(ctx, s.File); err != nil {
		return err
	}
	var fallbacks []build
	if generic != nil && !s.InTest() && v.Project.Module != "std" { // testing the standard library rebuilds much of it
		fallbacks = append(fallbacks, build{v, s.build.paths, true})
	}
	instance := instanceOf(generic)
	if source, err := v.ReadFile(s.File); instance != "" && err == nil {
		source = fmt.Appendf(source, "\nvar PitstopInstance = %s\n", instance)
		fallbacks = append(fallbacks, build{v.With(map[string][]byte{s.File: source}), s.build.paths[:1], s.InTest()})
	}
	for _, b := range fallbacks {
		if s.compiled() {
			break
		}
		if out, err := b.run(ctx, s.File); err == nil {
			s.build, s.out = b, out
		}
	}
	if len(s.build.variant.Files) > 0 {
		s.job.Report.Warn("No code here instantiates %s, so these are the decisions for %s.", s.Name, instance)
	}
	if why := s.whyNoCode(); why != "" {
		s.job.Report.Warn("%s", why)
	}
	return ctx.Err()
}

// compiled reports whether the declaration around the subject has code.
func (s *subject) compiled() bool {
	decl := s.declaration()
	return decl == nil || s.hasCode(decl)
}

func (s *subject) whyNoCode() string {
	decl := s.declaration()
	switch {
	case s.hasCode(s.node.Node()):
		return ""
	case decl != nil && decl.Body == nil:
		return s.Name + " has no Go body: it is written in assembly, or linked from another package."
	case s.position(s.node.Node().Pos()).Filename != s.File:
		return "A //line directive gives this code the positions of another file, so the compiler's decisions cannot be placed here."
	case !s.compiled() && s.generic() != nil:
		return "No code here instantiates " + s.Name + ", and no built-in type fits it. The compiler decides nothing until a call or a test gives it types."
	case decl != s.node.Node():
		return s.Name + " has no code of its own: it is inlined wherever it is called, and its bounds checks and assembly stand at those calls."
	}
	return "The compiler made no code for " + s.Name + "."
}

// generic returns the subject's declared function if that has type parameters, its own or its receiver's.
func (s *subject) generic() *types.Func {
	if decl := s.declaration(); decl != nil {
		if fn, ok := s.pkg.TypesInfo.Defs[decl.Name].(*types.Func); ok && fn.Signature().TypeParams().Len()+fn.Signature().RecvTypeParams().Len() > 0 {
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
	var generic types.Type = fn.Signature()
	params, format := fn.Signature().TypeParams(), fn.Name()+"[%s]"
	if named := lookup.Receiver(fn); named != nil {
		generic, params, format = named, named.TypeParams(), "(*"+named.Obj().Name()+"[%s])."+fn.Name()
	}
	_, args, err := lookup.Instantiate(generic, params)
	if err != nil {
		return ""
	}
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.String()
	}
	return fmt.Sprintf(format, strings.Join(names, ", "))
}

// hasCode reports whether a function, or the body of a range over a function, was compiled by itself and not only inlined.
func (s *subject) hasCode(fn ast.Node) bool {
	at := s.position(fn.Pos())
	_, isLoop := fn.(*ast.RangeStmt)
	return at.Filename == s.File && slices.ContainsFunc(s.out.Funcs, func(f compiler.Func) bool {
		return f.Line == at.Line && (!isLoop || strings.Contains(f.Name, "-range"))
	})
}
