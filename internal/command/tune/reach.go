package tune

import (
	"bytes"
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"time"

	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/workload"
)

// A function is a declaration that holds code: a function, a method, or a variable with function literals.
type function struct{ file, name string }

// A reach is the yardsticks that run a function.
type reach []*yardstick

// reachedBy returns the sound yardsticks that run code which t changes, its lead first.
func (r *round) reachedBy(ctx context.Context, t *trial) ([]*yardstick, error) {
	reached := []*yardstick{t.lead}
	for f := range editedFunctions(t) {
		if _, known := r.reaches[f]; !known {
			if err := r.probe(ctx, t); err != nil {
				return nil, err
			}
		}
		reached = union(reached, r.reaches[f])
	}
	return slices.DeleteFunc(reached, func(y *yardstick) bool { return y.unfit != "" }), nil
}

// probe finds out which yardsticks run the functions that the round's candidates
// edit. A profile would miss a brief call, so each function says when it first runs.
// In doubt, a yardstick whose package imports the function counts as reaching it.
func (r *round) probe(ctx context.Context, first *trial) error {
	bodies := editedFunctions(first)
	for _, t := range r.candidates {
		maps.Copy(bodies, editedFunctions(t))
	}
	maps.DeleteFunc(bodies, func(f function, _ []int) bool { _, known := r.reaches[f]; return known })
	functions := slices.Collect(maps.Keys(bodies))
	var markers edit.Change
	for i, f := range functions {
		path := r.Project.Abs(f.file)
		for _, offset := range bodies[f] {
			markers.Edits = append(markers.Edits, edit.Edit{File: path, Start: offset, End: offset,
				Text: fmt.Sprintf("if !pitstopReached%d { pitstopReached%[1]d = true; println(%q) };", i, marker(i))})
		}
		text, err := r.base.Variant.ReadFile(path)
		if err != nil {
			return err
		}
		markers.Edits = append(markers.Edits, edit.Edit{File: path, Start: len(text), End: len(text), Text: fmt.Sprintf("\nvar pitstopReached%d bool\n", i)})
		r.reaches[f] = reach{}
	}
	marked, markErr := edit.Apply(r.base.Variant.ReadFile, markers)
	binaries, deadline := map[string]*workload.Binary{}, time.Now().Add(r.Budget/10)
	for _, y := range r.yardsticks {
		imported := func(f function) bool {
			return r.Project.Reaches(y.Pkg, map[string]bool{r.Project.PackageOf(r.Project.Abs(f.file)).ImportPath: true})
		}
		if y.unfit != "" || !slices.ContainsFunc(functions, imported) {
			continue
		}
		var said []byte
		if y.program == nil && len(r.yardsticks) > 1 && markErr == nil && time.Now().Before(deadline) {
			if _, tried := binaries[y.Pkg.ImportPath]; !tried {
				binaries[y.Pkg.ImportPath], _ = workload.BuildTests(ctx, r.base.Variant.With(marked), y.Pkg, workload.BuildOptions{Strip: true})
			}
			said = stderrOf(ctx, binaries[y.Pkg.ImportPath], y)
		}
		for i, f := range functions {
			if said == nil && imported(f) || bytes.Contains(said, []byte(marker(i))) {
				r.reaches[f] = append(r.reaches[f], y)
			}
		}
	}
	for _, bin := range binaries {
		if bin != nil {
			bin.Remove()
		}
	}
	return ctx.Err()
}

func marker(i int) string { return fmt.Sprintf("<pitstop reached %d>", i) }

// stderrOf runs a benchmark for a few operations. It returns nil if that tells nothing.
func stderrOf(ctx context.Context, bin *workload.Binary, y *yardstick) []byte {
	if bin == nil {
		return nil
	}
	// A benchmark may walk through a list of inputs, one for each operation.
	const mostOps = 100
	ops := min(mostOps, 1+int(20*time.Millisecond/max(y.PerOp, 1)))
	_, res, err := bin.BenchOutput(ctx, y.Benchmark, workload.BenchRun{N: ops, SplitOutput: true})
	if err != nil || res.Flooded {
		return nil
	}
	return append([]byte{}, res.Stderr...)
}

// editedFunctions returns the functions that a trial edits, each with the offsets at which its bodies start.
func editedFunctions(t *trial) map[function][]int {
	functions := map[function][]int{}
	for name, src := range t.step.Base {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "", src, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		offset := fset.File(file.FileStart).Offset
		for _, decl := range file.Decls {
			inside := func(e edit.Edit) bool {
				return e.File == name && e.Start < offset(decl.End()) && e.End > offset(decl.Pos())
			}
			if !slices.ContainsFunc(t.change().Edits, inside) {
				continue
			}
			f := function{name, declName(decl)}
			ast.Inspect(decl, func(n ast.Node) bool {
				body, isBody := n.(*ast.BlockStmt)
				if isBody {
					functions[f] = append(functions[f], offset(body.Lbrace)+1)
				}
				return !isBody
			})
		}
	}
	return functions
}

func declName(decl ast.Decl) string {
	if fn, ok := decl.(*ast.FuncDecl); ok {
		if fn.Recv != nil && len(fn.Recv.List) > 0 {
			return types.ExprString(fn.Recv.List[0].Type) + "." + fn.Name.Name
		}
		return fn.Name.Name
	}
	for n := range ast.Preorder(decl) {
		if id, ok := n.(*ast.Ident); ok {
			return id.Name
		}
	}
	return ""
}
