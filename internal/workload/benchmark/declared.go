package benchmark

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

// A function is a top-level benchmark. One that a given binary lists has only its name.
type function struct {
	name string
	file string // absolute
	line int
	// mayPause is set if its source does not rule out that it stops its timer in every operation.
	mayPause bool
}

// declared lists a package's benchmark functions without building it.
func declared(v variant.Variant, pkg *gotool.Package) ([]function, error) {
	var functions []function
	helperMayPause := false
	fset := token.NewFileSet()
	for _, name := range slices.Concat(pkg.TestGoFiles, pkg.XTestGoFiles) {
		path := filepath.Join(pkg.Dir, name)
		src, err := v.ReadFile(path)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(fset, v.Project.Rel(path), src, parser.SkipObjectResolution)
		if err != nil {
			return nil, &binaries.BuildError{Pkg: pkg.ImportPath, Output: err.Error()}
		}
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && isBenchmark(fn) {
				functions = append(functions, function{fn.Name.Name, path, fset.Position(fn.Pos()).Line, mayPause(fn)})
			} else {
				helperMayPause = helperMayPause || mayPause(decl)
			}
		}
	}
	for i, f := range functions {
		functions[i].mayPause = f.mayPause || helperMayPause
	}
	return functions, nil
}

func isBenchmark(fn *ast.FuncDecl) bool { return fn.Recv == nil && isBenchmarkName(fn.Name.Name) }

// isBenchmarkName reports whether go test takes a function of this name for a benchmark.
func isBenchmarkName(name string) bool {
	rest, ok := strings.CutPrefix(name, "Benchmark")
	first, _ := utf8.DecodeRuneInString(rest)
	return ok && token.IsIdentifier(name) && !unicode.IsLower(first)
}

func mayPause(decl ast.Decl) (found bool) {
	ast.PreorderStack(decl, nil, func(n ast.Node, outer []ast.Node) bool {
		if selector, ok := n.(*ast.SelectorExpr); ok && selector.Sel.Name == "StopTimer" {
			found = found || mayRepeat(outer)
		}
		return true
	})
	return found
}

// mayRepeat reports whether code inside the given nodes, the outermost first, may run in every operation.
func mayRepeat(outer []ast.Node) bool {
	for i, around := range slices.Backward(outer) {
		switch around := around.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return true
		case *ast.FuncDecl:
			return !isBenchmark(around)
		case *ast.FuncLit:
			// The body of a sub-benchmark runs once, even in a loop over several. A callback may not.
			call, ok := outer[i-1].(*ast.CallExpr)
			return !ok || !strings.HasSuffix(types.ExprString(call.Fun), ".Run")
		}
	}
	return true
}

// listedBy asks a test binary that was given, and so has no source, for its benchmark functions.
func listedBy(ctx context.Context, bin *binaries.Binary, patience time.Duration) ([]function, error) {
	res, err := proc.Run(ctx, proc.Cmd{Path: bin.Path, Args: []string{"-test.list=^Benchmark"}, Dir: bin.Pkg.Dir, Env: bin.Variant.Environ(), Timeout: patience})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, problem.New("cannot run %s: %v", filepath.Base(bin.Path), err).Advise("It must be built for this machine, and be executable.")
	case !res.OK():
		return nil, problem.New("%s fails before it lists its benchmarks", filepath.Base(bin.Path)).Showing(res.Output()).
			Advise("If it needs its package's files, run compare in that folder, or point to it with -C.")
	}
	var functions []function
	for name := range strings.FieldsSeq(string(res.Stdout)) {
		if isBenchmarkName(name) {
			functions = append(functions, function{name: name, mayPause: true})
		}
	}
	return functions, nil
}
