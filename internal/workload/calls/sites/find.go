package sites

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
)

// Find type-checks a package's tests, and finds their sites.
func Find(ctx context.Context, v variant.Variant, pkg *gotool.Package) (*Tests, error) {
	loaded, err := v.Load(ctx, true, pkg.ImportPath)
	if err != nil {
		return nil, cmp.Or(compiles(ctx, v, pkg), err)
	}
	t := &Tests{pkg: pkg}
	for _, p := range loaded {
		for _, syntax := range p.Syntax {
			path := p.Fset.File(syntax.FileStart).Name()
			if !strings.HasSuffix(path, "_test.go") {
				continue
			}
			source, err := v.ReadFile(path)
			if err != nil {
				return nil, err
			}
			f := &finder{Tests: t, project: v.Project, loaded: p, file: newFile(p, syntax, source)}
			t.files = append(t.files, f.file)
			ast.PreorderStack(syntax, nil, f.visit)
		}
	}
	return t, nil
}

// A finder goes through one file.
type finder struct {
	*Tests
	project *project.Project
	loaded  *packages.Package
	file    *file
}

func (f *finder) visit(n ast.Node, outer []ast.Node) bool {
	switch n := n.(type) {
	case *ast.TypeSpec:
		if f.loaded.PkgPath == f.pkg.ImportPath {
			f.types = append(f.types, n.Name.Name)
		}
	case *ast.CallExpr:
		switch outer[len(outer)-1].(type) {
		case *ast.DeferStmt: // it cleans up, and may call recover
		case *ast.GoStmt: // it may never return
		default:
			f.visitCall(n)
		}
	}
	return true
}

func (f *finder) visitCall(call *ast.CallExpr) {
	info := f.loaded.TypesInfo
	fun := info.Types[call.Fun]
	if !fun.IsValue() || fun.Type == nil {
		return // a conversion, or a built-in function
	}
	sig, ok := fun.Type.Underlying().(*types.Signature)
	if !ok || takesTest(sig) {
		return
	}
	position := f.loaded.Fset.PositionFor(call.Pos(), false)
	s := &Site{File: f.file.path, Line: position.Line, imports: map[string]string{}}
	s.Place = fmt.Sprintf("%s:%d", filepath.Base(s.File), s.Line)
	s.Func, _ = typeutil.Callee(info, call).(*types.Func)
	selector, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	s.Method = info.Selections[selector] != nil && info.Selections[selector].Kind() == types.MethodVal

	r := &rewriter{finder: f, site: s, call: call, sig: sig, id: len(f.Sites)}
	switch {
	case isTestServer(s.Func):
		r.rewriteServer()
	case !f.classify(s, call):
		return
	case sig.Params().Len() > mostParams || sig.Results().Len() > mostResults:
		s.Skipped = "it has too many parameters or results"
	case s.Method:
		r.rewriteMethod(selector)
	default:
		r.rewriteFunc()
	}
	if len(s.edits) > 0 || s.Skipped != "" {
		f.Sites, f.file.sites = append(f.Sites, s), append(f.file.sites, s)
	}
}

// classify names a site's callee, and reports whether that is, or may lead to, the user's code.
func (f *finder) classify(s *Site, call *ast.CallExpr) bool {
	fn := s.Func
	if fn == nil {
		_, isLiteral := ast.Unparen(call.Fun).(*ast.FuncLit)
		s.Dynamic = true
		return !isLiteral
	}
	if fn.Pkg() == nil {
		return false // the Error method of an error, which a test calls to check it
	}
	recv := fn.Signature().Recv()
	if recv != nil && types.IsInterface(recv.Type()) {
		s.Callee, s.Dynamic, s.Indirect = fn.Name(), true, fn.Name() == "ServeHTTP"
		return s.Method && !slices.Contains([]string{"testing", "reflect", "context"}, fn.Pkg().Path())
	}
	s.Callee = fn.Name()
	if named := receiverOf(fn); named != nil {
		s.Callee = named.Obj().Name() + "." + s.Callee
	}
	if fn.Pkg().Path() != f.pkg.ImportPath {
		s.Callee = path.Base(fn.Pkg().Path()) + "." + s.Callee
	}
	if f.isOwn(fn) {
		return true
	}
	s.Indirect = true
	return f.mayCallBack(fn, call)
}

func receiverOf(fn *types.Func) *types.Named {
	if fn.Signature().Recv() == nil {
		return nil
	}
	named, _ := types.Unalias(withoutPointer(fn.Signature().Recv().Type())).(*types.Named)
	return named
}

func withoutPointer(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// isOwn reports whether an object is declared in the user's code, outside its tests and their helpers.
func (f *finder) isOwn(obj types.Object) bool {
	if obj.Pkg() == nil || f.inTestFile(obj.Pos()) {
		return false
	}
	pkg := f.project.Package(obj.Pkg().Path())
	return pkg != nil && (pkg.ImportPath == f.pkg.ImportPath || !isForTests(pkg))
}

func (f *finder) inTestFile(pos token.Pos) bool {
	return strings.HasSuffix(f.loaded.Fset.PositionFor(pos, false).Filename, "_test.go")
}

// isForTests reports whether a package holds fixtures, assertions or mocks for the tests of others.
func isForTests(pkg *gotool.Package) bool {
	helperNames := []string{"testutil", "testutils", "testhelper", "testhelpers", "testdata", "fixtures", "mock", "mocks"}
	return slices.Contains(pkg.Imports, "testing") || slices.Contains(helperNames, pkg.Name)
}

// takesTest reports whether a function is handed a test, as helpers and assertions are.
func takesTest(sig *types.Signature) bool {
	for param := range sig.Params().Variables() {
		named, ok := types.Unalias(withoutPointer(param.Type())).(*types.Named)
		if ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "testing" {
			return true
		}
	}
	return false
}
