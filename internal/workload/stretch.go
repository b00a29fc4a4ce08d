package workload

import (
	"bytes"
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/report"
)

// mostStretch is how many times longer than its timed work a run may take.
const mostStretch = 4

// Shortened returns the timed work that keeps a run of about d within bounds.
func (b Benchmark) Shortened(d time.Duration) time.Duration {
	return time.Duration(float64(d) * mostStretch / max(b.Stretch, mostStretch))
}

// measureStretch raises N until the run's time shows what an operation costs in all.
func (b *Binary) measureStretch(ctx context.Context, bm Benchmark) float64 {
	const (
		clearly = 50 * time.Millisecond // more than the noise of starting a process
		mostN   = 1 << 20
	)
	var first time.Duration
	for n := 2; n < mostN; n *= 8 {
		results, res, err := b.BenchOutput(ctx, bm, BenchRun{N: n})
		if err != nil {
			break // whoever measures it will say why
		}
		if first == 0 {
			first = res.Wall
		}
		timed, extra := float64(n)*results[0].Values[report.UnitTime], res.Wall-first
		if timed <= 0 || timed > clearly.Seconds()/mostStretch && extra < clearly {
			break
		}
		if extra > max(clearly, first/2) {
			return extra.Seconds() / timed
		}
	}
	return 0
}

// mayPause reports whether a benchmark function, or a helper in its package, stops the timer inside a loop.
func (b *Binary) mayPause(function string) bool {
	for _, name := range slices.Concat(b.Pkg.TestGoFiles, b.Pkg.XTestGoFiles) {
		src, _ := b.Variant.ReadFile(filepath.Join(b.Pkg.Dir, name))
		if !bytes.Contains(src, []byte("StopTimer")) {
			continue
		}
		file, _ := parser.ParseFile(token.NewFileSet(), name, src, parser.SkipObjectResolution)
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && (fn.Name.Name == function || !IsBenchmarkName(fn.Name.Name)) && stopsTimerInLoop(fn) {
				return true
			}
		}
	}
	return false
}

func stopsTimerInLoop(fn *ast.FuncDecl) (found bool) {
	ast.PreorderStack(fn, nil, func(n ast.Node, outer []ast.Node) bool {
		if sel, ok := n.(*ast.SelectorExpr); !ok || sel.Sel.Name != "StopTimer" {
			return true
		}
		for _, around := range slices.Backward(outer) {
			switch around.(type) {
			case *ast.FuncLit: // as in a loop over sub-benchmarks
				return true
			case *ast.ForStmt, *ast.RangeStmt:
				found = true
			}
		}
		return true
	})
	return found
}
